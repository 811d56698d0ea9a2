"""The network and the baselines behind one face: known labels in, beliefs about classes out."""

from dataclasses import dataclass, field, replace
from typing import Self

import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor
from torch.nn.functional import cross_entropy

from socialgnn.models.encoder import Architecture
from socialgnn.tasks.classes.labels import ClassName, Labels
from socialgnn.tasks.classes.networks import FeatureClassifier, GraphClassifier

MAJORITY, FEATURES_ONLY, PROPAGATION = "majority_class", "features_only", "label_propagation"


class Finish(BaseModel):
    """The last touches to a predictor's beliefs, which validation chooses."""

    model_config = ConfigDict(frozen=True)

    reach: float = 0.0
    """How far beliefs are smoothed along links."""
    sharpness: float = 1.0
    """One over the temperature, which makes the confidence a probability."""


class Details(BaseModel):
    """What a class model keeps beside its weights."""

    model_config = ConfigDict(frozen=True)

    architecture: Architecture
    classes: list[ClassName]
    finish: Finish


@dataclass(frozen=True)
class Predictor:
    """The baseline `name`, or else the network."""

    name: str
    labels: Labels
    network: GraphClassifier
    features_only: FeatureClassifier | None
    finish: Finish = field(default_factory=Finish)
    validation_loss: float = torch.inf

    def __call__(self, shown: Tensor) -> Tensor:
        """[nodes, classes] probabilities, given the labels of the nodes `shown`."""
        smoothed = self._smoothed(self._start(shown), shown, self.finish.reach)
        return (smoothed * self.finish.sharpness).softmax(dim=1)

    def finished(self, shown: Tensor, valid: Tensor) -> Self:
        """The predictor with the finish that gives the nodes `valid` the lowest loss."""
        valid = valid[self.labels.codes[valid] >= 0]
        reaches = {MAJORITY: [0.0], FEATURES_ONLY: [0.0], PROPAGATION: [0.85, 0.5]}.get(
            self.name, [0.0, 0.6, 0.85]
        )
        losses = {Finish(reach=reaches[0]): torch.inf}
        start = self._start(shown)
        for reach in reaches if len(valid) else []:
            logits = self._smoothed(start, shown, reach)[valid]
            for sharpness in torch.logspace(-1, 1, 33):
                loss = cross_entropy(logits * sharpness, self.labels.codes[valid], reduction="sum")
                # A few examples that are all right are no reason to be certain.
                losses[Finish(reach=reach, sharpness=sharpness)] = loss + sharpness.log() ** 2
        best = min(losses, key=losses.__getitem__)
        return replace(self, finish=best, validation_loss=float(losses[best]))

    def _start(self, shown: Tensor) -> Tensor:
        known = self.labels.shown(shown)
        prior = (known.sum(dim=0) + 1) / (len(shown) + known.shape[1])
        if self.name == MAJORITY:
            return prior.expand_as(known)
        if self.name == PROPAGATION:
            # A trace of the prior decides for a node that no label reaches.
            return (prior * 1e-4).expand_as(known)
        network = self.features_only if self.name == FEATURES_ONLY else self.network
        assert network is not None
        logits: Tensor = network(shown)
        return logits.softmax(dim=1)

    def _smoothed(self, start: Tensor, shown: Tensor, reach: float) -> Tensor:
        """Log-probabilities, after the known labels and the beliefs have spread."""
        if reach:
            start = start.index_copy(0, shown, self.labels.shown(shown)[shown])
        return self.network.propagation(start, reach).clamp(min=1e-9).log()
