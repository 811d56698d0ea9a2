"""One class for each item."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import pandas as pd
import pyarrow as pa
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from socialgnn.diagnostics import calibration_error
from socialgnn.evaluation import Scores
from socialgnn.tasks.supervised.targets.base import Categorical, macro_f1, ranks

# Classes are imbalanced where the largest is this many times the mean size of the others.
_IMBALANCE = 3


class Classes(Categorical):
    """Beliefs are probabilities under the true shares, so imbalance is met only in deciding."""

    kind: Literal["classes"] = "classes"
    shares: list[float]
    imbalanced: bool

    @classmethod
    def fit(cls, values: pd.Series, balance: bool) -> Self:
        classes = cls.classes_in(values)
        counted = values.value_counts(normalize=True).to_dict()
        shares = [counted[each] for each in classes]
        others = (1 - max(shares)) / (len(shares) - 1)
        imbalanced = balance and max(shares) >= _IMBALANCE * others
        return cls(classes=classes, shares=shares, imbalanced=imbalanced)

    def learnable(self, truth: Tensor) -> Tensor:
        return truth.sum(dim=1) > 0

    def loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        return cross_entropy(outputs, truth)

    def beliefs(self, outputs: Tensor) -> Tensor:
        return outputs.softmax(dim=1)

    def outputs(self, beliefs: Tensor) -> Tensor:
        return beliefs.clamp(min=1e-9).log()

    def sharpened(self, outputs: Tensor, sharpness: float, bend: float) -> Tensor:
        centred = outputs - outputs.mean(dim=1, keepdim=True)
        return centred * sharpness * (centred.amax(dim=1, keepdim=True) + 0.1) ** bend

    def leanings(self) -> Sequence[float]:
        return [0.0, 0.2, 0.4, 0.6, 0.8, 0.99] if self.imbalanced else [0.0]

    def decide(self, beliefs: Tensor, leaning: float) -> Tensor:
        """The class whose belief is greatest for its share to the power of `leaning`."""
        best = (beliefs / torch.tensor(self.shares) ** leaning).argmax(dim=1, keepdim=True)
        return torch.zeros_like(beliefs).scatter_(1, best, 1)

    def merit(self, guesses: Tensor, truth: Tensor) -> float:
        return super().merit(guesses, truth) + macro_f1(guesses, truth)

    def outcomes(self, guesses: Tensor, truth: Tensor) -> Tensor:
        return (guesses * truth).sum(dim=1)

    def weights(self, truth: Tensor) -> Tensor:
        """With imbalance each class counts the same, or the majority would be hard to beat."""
        if not self.imbalanced:
            return super().weights(truth)
        weights = (truth / truth.sum(dim=0).clamp(min=5)).sum(dim=1)
        return weights / weights.mean().clamp(min=1e-12)

    def scores(self, beliefs: Tensor, guesses: Tensor, truth: Tensor) -> Scores:
        scores = {
            "accuracy": float(self.outcomes(guesses, truth).double().mean()),
            "macro_f1": macro_f1(guesses, truth),
        }
        scores = dict(reversed(scores.items())) if self.imbalanced else scores
        positives = int(truth[:, -1].sum())
        if self.width == 2 and (contests := positives * (len(truth) - positives)):
            won = ranks(beliefs[:, 1])[truth[:, 1] > 0].sum() - positives * (positives + 1) / 2
            scores["roc_auc"] = float(won / contests)
        stated = (each.numpy(force=True) for each in self.stated(beliefs, guesses, truth))
        return scores | {"calibration_error": calibration_error(*stated)}

    def values(self, beliefs: Tensor, guesses: Tensor, threshold: float) -> dict[str, Any]:
        confidence = beliefs[guesses > 0].double().numpy(force=True).round(6)
        names = pd.Series(self.classes).to_numpy()[guesses.argmax(dim=1).numpy(force=True)]
        if not threshold:
            return {"prediction": names, "confidence": confidence}
        sure = pd.arrays.ArrowExtensionArray(pa.array(names, mask=confidence < threshold))
        return {"prediction": sure, "confidence": confidence}

    @staticmethod
    def grade(predicted: list[Any], arrived: list[Any]) -> Scores:
        right = sum(guess == truth for guess, truth in zip(predicted, arrived, strict=True))
        return {"accuracy": right / len(arrived)}
