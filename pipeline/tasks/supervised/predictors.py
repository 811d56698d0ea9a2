"""The networks and the baselines behind one face: known labels in, beliefs out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import torch
from pydantic import BaseModel, ConfigDict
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
        return self.labels.target.beliefs(spread * self.finish.sharpness)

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
        truth, tried = labels.truth[valid], []
        for reach in reaches:
            spread = self._spread(outputs, labels.fitted, reach)[valid]
            sharpnesses = torch.logspace(-1, 1, 65)
            losses = torch.stack([target.loss(spread * each, truth) for each in sharpnesses])
            # A few examples that are all right are no reason to be certain.
            loss, at = (losses * len(valid) + sharpnesses.log() ** 2).min(dim=0)
            tried.append((float(loss), reach, float(sharpnesses[at]), spread * sharpnesses[at]))
        _, reach, sharpness, best = min(tried, key=lambda each: each[0])
        beliefs = target.beliefs(best)
        leaning = max(
            target.leanings(), key=lambda each: target.merit(target.decide(beliefs, each), truth)
        )
        finish = Finish(reach=reach, sharpness=sharpness, leaning=leaning)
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
