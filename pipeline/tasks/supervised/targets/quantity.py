"""A number for each item."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import huber_loss

from socialgnn.errors import InputError
from socialgnn.evaluation import Scores
from socialgnn.graph.links import Numbers
from socialgnn.tasks.supervised.targets.base import Target, ranks

# Values are skewed where their standard deviation is this many times their typical deviation. For
# a normal distribution it is 1.5 times.
_SKEWED = 3


class Quantity(Target):
    """Learned in standard deviations, of asinh((value - origin) / unit) where values are skewed.

    That is a logarithm which also takes zero and both signs, so a few giants cannot decide the fit.
    """

    guess_name = "mean"
    kind: Literal["quantity"] = "quantity"
    origin: float
    unit: float | None
    centre: float = 0
    spread: float = 1
    bounds: tuple[float, float]
    whole: bool

    @classmethod
    def fit(cls, values: pd.Series, balance: bool) -> Self:
        numbers = _numbers(values)
        if len(np.unique(numbers)) < 2:
            raise InputError(
                f"{values.name} has fewer than two different values among the nodes to train on. "
                "Give more nodes one, and check any `where` or `split`."
            )
        median, low = np.median(numbers), numbers.min()
        typical = np.median(np.abs(numbers - median)) or np.abs(numbers - median).mean()
        origin = low if low >= 0 else median
        sizes = np.abs(numbers - origin)
        shaped = cls(
            origin=origin,
            unit=np.quantile(sizes[sizes > 0], 0.05) if numbers.std() > _SKEWED * typical else None,
            bounds=(low, numbers.max()),
            whole=values.dtype.kind == "i",
        )
        shrunk = shaped._standard(numbers)
        return shaped.model_copy(update={"centre": shrunk.mean(), "spread": shrunk.std()})

    @property
    def width(self) -> int:
        return 1

    def encode(self, values: pd.Series) -> Tensor:
        standard = np.nan_to_num(self._standard(_numbers(values)))
        return torch.tensor(standard, dtype=torch.float32)[:, None]

    def loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        return huber_loss(outputs, truth, delta=2)

    def outcomes(self, guesses: Tensor, truth: Tensor) -> Tensor:
        return 1 - (guesses - truth)[:, 0] ** 2

    def scores(self, beliefs: Tensor, guesses: Tensor, truth: Tensor) -> Scores:
        explained = 1 - ((guesses - truth) ** 2).mean() / truth.var(correction=0).clamp(min=1e-9)
        order = torch.stack([ranks(guesses[:, 0]), ranks(truth[:, 0])])
        errors = np.abs(self.original(guesses).clip(*self.bounds) - self.original(truth))
        return {
            "log_r2" if self.unit else "r2": float(explained),
            "spearman": float(order.corrcoef()[0, 1].nan_to_num()) if len(truth) > 1 else 0.0,
            "mean_error": float(errors.mean()),
            "median_error": float(np.median(errors)),
        }

    def stated(self, beliefs: Tensor, guesses: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
        return torch.zeros(0), torch.zeros(0)

    def values(self, beliefs: Tensor, guesses: Tensor, threshold: float) -> dict[str, Any]:
        """Never outside the values that were trained on."""
        numbers = self.original(guesses).clip(*self.bounds)
        whole = self.whole and np.isfinite(numbers).all()
        return {"prediction": numbers.round().astype(np.int64) if whole else numbers}

    @staticmethod
    def grade(predicted: list[Any], arrived: list[Any]) -> Scores:
        return {"median_error": float(np.median(np.abs(np.subtract(predicted, arrived))))}

    @staticmethod
    def summary(values: pd.Series) -> str:
        if values.empty:
            return "none"
        return f"from {values.min():g} to {values.max():g}, with a median of {values.median():g}"

    def notes(self, truth: Tensor) -> list[str]:
        skewed = "The target is skewed, so it is learned on a log scale. A prediction is a median."
        return [skewed] if self.unit else []

    def _standard(self, numbers: Numbers) -> Numbers:
        moved = numbers - self.origin
        return ((np.arcsinh(moved / self.unit) if self.unit else moved) - self.centre) / self.spread

    def original(self, standard: Tensor) -> Numbers:
        shrunk = standard[:, 0].double().numpy(force=True) * self.spread + self.centre
        moved = np.sinh(shrunk.clip(-700, 700)) * self.unit if self.unit else shrunk
        return np.asarray(moved + self.origin)


def _numbers(values: pd.Series) -> Numbers:
    numbers = values.to_numpy(float, na_value=np.nan)
    if huge := (np.abs(numbers) > 1e150).sum():
        raise InputError(f"{values.name} is infinite, or above 1e150, on {huge:,} nodes. Unset it.")
    return numbers
