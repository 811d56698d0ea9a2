"""Where a model is right and wrong, on examples that it was not fitted to. Reports draw these."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict

_CONFIDENCE_BINS = 10
_CLASSES_SHOWN = 12


class _Figures(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")


class Check(_Figures):
    """The losses after an epoch."""

    epoch: int
    training: float
    validation: float


class Reliability(_Figures):
    """Predictions of about the same probability: its mean, and how often they came true."""

    predicted: float
    observed: float
    count: int


class DegreeBand(_Figures):
    """The headline score of each predictor, on nodes with from `least` to `most` links."""

    least: int
    most: int
    count: int
    scores: dict[str, float]


class Confusion(_Figures):
    """`counts[true][predicted]`. Rare classes are together in the last row and column."""

    classes: list[str]
    counts: list[list[int]]


class Diagnostics(_Figures):
    curves: dict[str, list[Check]] = {}
    """By what was trained."""
    part: Literal["test", "validation"] = "test"
    """What the rest was measured on."""
    calibration: list[Reliability] = []
    by_degree: list[DegreeBand] = []
    confusion: Confusion | None = None


def reliability(probabilities: ArrayLike, came_true: ArrayLike) -> list[Reliability]:
    """In bins of equal size, as most suggestions are unlikely and most classes nearly sure."""
    predicted, observed = np.asarray(probabilities, float), np.asarray(came_true, float)
    bins = np.array_split(np.argsort(predicted), np.clip(len(predicted) // 20, 1, _CONFIDENCE_BINS))
    return [
        Reliability(predicted=predicted[at].mean(), observed=observed[at].mean(), count=len(at))
        for at in bins
        if len(at)
    ]


def calibration_error(probabilities: ArrayLike, came_true: ArrayLike) -> float:
    """The mean gap between what was stated and what happened, over 15 bins of equal width."""
    predicted = np.asarray(probabilities, float)
    gaps = np.bincount((predicted * 15).astype(int).clip(0, 14), predicted - np.asarray(came_true))
    return float(np.abs(gaps).sum() / max(len(predicted), 1))


def by_degree(degrees: ArrayLike, outcomes: Mapping[str, ArrayLike]) -> list[DegreeBand]:
    """Mean outcomes for 0 links, 1, 2 to 3, 4 to 7 and so on."""
    bands = np.frexp(np.asarray(degrees))[1].clip(max=8)
    table = pd.DataFrame({name: np.asarray(each, float) for name, each in outcomes.items()})
    return [
        DegreeBand(
            least=2**band // 2,
            most=2**band - 1 if band < 8 else int(np.max(degrees)),
            count=(bands == band).sum(),
            scores={name: table[name][bands == band].mean() for name in outcomes},
        )
        for band in np.unique(bands).tolist()
    ]


def confusion(truth: ArrayLike, guesses: ArrayLike, classes: list[str]) -> Confusion:
    """Of codes into `classes`, where -1 is a class that training never saw."""
    true, guessed = np.asarray(truth), np.asarray(guesses)
    sizes = np.bincount(true[true >= 0], minlength=len(classes))
    shown = np.sort(np.argsort(-sizes, kind="stable")[:_CLASSES_SHOWN])
    place = np.full(len(classes) + 1, len(shown))
    place[shown] = np.arange(len(shown))
    counts = np.zeros((len(shown) + 1,) * 2, int)
    np.add.at(counts, (place[true], place[guessed]), 1)
    names = [classes[code] for code in shown]
    if counts[-1].any() or counts[:, -1].any():
        names.append("(others)")
    return Confusion(classes=names, counts=counts[: len(names), : len(names)].tolist())
