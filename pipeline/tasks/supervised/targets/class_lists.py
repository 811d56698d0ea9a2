"""Any number of classes for each item."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from socialgnn.diagnostics import calibration_error
from socialgnn.evaluation import Scores
from socialgnn.tables import one_a_row
from socialgnn.tasks.supervised.targets.base import Categorical, macro_f1


class ClassLists(Categorical):
    """Each class has a probability of its own. An empty list is known to have no class."""

    kind: Literal["class lists"] = "class lists"
    never_empty: bool

    @classmethod
    def fit(cls, values: pd.Series, balance: bool) -> Self:
        return cls(classes=cls.classes_in(one_a_row(values)), never_empty=all(values.tolist()))

    def loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(outputs, truth) * self.width

    def beliefs(self, outputs: Tensor) -> Tensor:
        return outputs.sigmoid()

    def outputs(self, beliefs: Tensor) -> Tensor:
        return beliefs.logit(eps=1e-7)

    def leanings(self) -> Sequence[float]:
        return [step / 20 for step in range(10)]

    def decide(self, beliefs: Tensor, leaning: float) -> Tensor:
        """The classes that are likelier than a half less `leaning`."""
        guesses = (beliefs > 0.5 - leaning).float()
        if self.never_empty:
            guesses.scatter_(1, beliefs.argmax(dim=1, keepdim=True), 1)
        return guesses

    def merit(self, guesses: Tensor, truth: Tensor) -> float:
        return float(self.outcomes(guesses.view(1, -1), truth.reshape(1, -1)))

    def outcomes(self, guesses: Tensor, truth: Tensor) -> Tensor:
        """F1."""
        return (2 * (guesses * truth).sum(dim=1) / (guesses + truth).sum(dim=1)).nan_to_num(1)

    def scores(self, beliefs: Tensor, guesses: Tensor, truth: Tensor) -> Scores:
        stated = (each.numpy(force=True) for each in self.stated(beliefs, guesses, truth))
        return {
            "micro_f1": self.merit(guesses, truth),
            "macro_f1": macro_f1(guesses, truth),
            "calibration_error": calibration_error(*stated),
        }

    def values(self, beliefs: Tensor, guesses: Tensor, threshold: float) -> dict[str, Any]:
        """Two lists for each item, with the likeliest class first."""
        likely = beliefs.double().numpy(force=True).round(6)
        rows, codes = np.nonzero((guesses.numpy(force=True) > 0) & (likely >= threshold))
        order = np.lexsort((-likely[rows, codes], rows))
        rows, codes = rows[order], codes[order]
        ends = rows.searchsorted(np.arange(1, len(likely)))
        columns = {"prediction": np.array(self.classes)[codes], "confidence": likely[rows, codes]}
        return {name: [x.tolist() for x in np.split(each, ends)] for name, each in columns.items()}

    @staticmethod
    def grade(predicted: list[Any], arrived: list[Any]) -> Scores:
        pairs = [({*guess}, {*truth}) for guess, truth in zip(predicted, arrived, strict=True)]
        sizes = sum(len(guess) + len(truth) for guess, truth in pairs)
        return {"micro_f1": 2 * sum(len(x & y) for x, y in pairs) / sizes if sizes else 1.0}
