"""The networks and the baselines behind one face: known labels in, beliefs out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict
from scipy import optimize
from torch import Tensor

from socialgnn.models.architecture import Architecture
from socialgnn.tasks.supervised.labels import Labels
from socialgnn.tasks.supervised.networks import Network
from socialgnn.tasks.supervised.subject import Subject
from socialgnn.tasks.supervised.targets import AnyTarget

FEATURES_ONLY = "features_only"

_RULES_REACHES = (0.85, 0.5)


class Finish(BaseModel):
    """The last touches to a predictor's beliefs, which validation chooses."""

    model_config = ConfigDict(frozen=True)

    reach: float = 0.0
    """How far beliefs are smoothed along links."""
    sharpness: float = 1.0
    """One over the temperature, which makes the confidence a probability."""
    bend: float = 0.0
    """How the temperature depends on how sure the beliefs are."""
    leaning: float = 0.0
    """How a guess is made from the beliefs."""


class Details(BaseModel):
    """What a model keeps beside its weights."""

    model_config = ConfigDict(frozen=True)

    architectures: list[Architecture]
    """Of the graph networks. The first gives the embeddings."""
    shares: list[float]
    """Of their outputs and, if there is one more, of the network on features alone."""
    target: AnyTarget
    finish: Finish


@dataclass(frozen=True)
class Predictor:
    """A weighted sum of some networks, or without any, the baseline `name`."""

    name: str
    subject: Subject
    labels: Labels
    networks: Sequence[Network] = ()
    shares: Sequence[float] = (1.0,)
    finish: Finish = field(default_factory=Finish)

    def __call__(self, shown: Tensor, outputs: Sequence[Tensor] | None = None) -> Tensor:
        """[items, width] beliefs, given the labels of the items `shown`.

        The networks' `outputs` may be given, if they are at hand.
        """
        outputs = self.outputs(shown) if outputs is None else outputs
        spread = self._spread(outputs, shown, self.finish.reach)
        target, finish = self.labels.target, self.finish
        return target.beliefs(target.sharpened(spread, finish.sharpness, finish.bend))

    def outputs(self, shown: Tensor) -> list[Tensor]:
        return [each(shown, torch.arange(len(self.labels.truth))) for each in self.networks]

    def guesses(self, beliefs: Tensor) -> Tensor:
        return self.labels.target.decide(beliefs, self.finish.leaning)

    def finished(self, outputs: Sequence[Tensor]) -> Self:
        """With the finish that does best on validation, given the `outputs` for the fitted part."""
        labels, target = self.labels, self.labels.target
        valid, reaches = labels.checked, self._reaches()
        if not len(valid):
            return replace(self, finish=Finish(reach=reaches[0]))
        truth = labels.truth[valid]
        spread = {reach: self._spread(outputs, labels.fitted, reach)[valid] for reach in reaches}
        tried = {reach: _calibrated(target, each, truth) for reach, each in spread.items()}
        reach = min(tried, key=tried.__getitem__)
        _, sharpness, bend = tried[reach]
        beliefs = target.beliefs(target.sharpened(spread[reach], sharpness, bend))
        leaning = max(
            target.leanings(), key=lambda each: target.merit(target.decide(beliefs, each), truth)
        )
        finish = Finish(reach=reach, sharpness=sharpness, bend=bend, leaning=leaning)
        return replace(self, finish=finish)

    def _reaches(self) -> Sequence[float]:
        if self.name == self.subject.rule:
            return _RULES_REACHES
        return self.subject.reaches if self.networks and self.name != FEATURES_ONLY else [0.0]

    def _spread(self, outputs: Sequence[Tensor], shown: Tensor, reach: float) -> Tensor:
        """Outputs, after the known labels and the beliefs have spread."""
        labels, target = self.labels, self.labels.target
        if not outputs and self.name != self.subject.rule:
            return target.outputs(labels.prior(shown)).expand(len(labels.truth), -1)
        if not outputs:
            return target.outputs(self.subject.spread(labels, shown, None, reach))
        mixed = torch.stack([*outputs], dim=-1) @ torch.tensor(self.shares)
        if not reach:
            return mixed
        return target.outputs(self.subject.spread(labels, shown, target.beliefs(mixed), reach))


def _calibrated(target: AnyTarget, outputs: Tensor, truth: Tensor) -> tuple[float, float, float]:
    """The least loss, and the sharpness and bend that give it."""

    def loss(point: np.ndarray) -> float:
        sharpened = target.sharpened(outputs, np.exp(point[0]), point[1])
        # A few examples that are all right are no reason to be certain.
        doubt = point[0] ** 2 + 10 * point[1] ** 2
        return float(target.loss(sharpened, truth).nan_to_num() * len(truth) + doubt)

    options = {"initial_simplex": [[0, 0], [0.5, 0], [0, 0.2]], "xatol": 0.005, "fatol": 0.01}
    found = optimize.minimize(
        loss, [0, 0], method="Nelder-Mead", bounds=[(-4, 3), (-0.7, 1.5)], options=options
    )
    return found.fun, np.exp(found.x[0]), found.x[1]
