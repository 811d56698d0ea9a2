"""Which labels a model and those that it started from have seen, and so when it may be a start."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from socialgnn.settings import NodeTask
from socialgnn.tasks.supervised.labels import TEST, TRAIN, VALID, Labels
from socialgnn.tasks.supervised.predictors import Details
from socialgnn.tasks.supervised.subject import Subject
from socialgnn.tasks.task import Fitted
from socialgnn.tasks.warm_start import WarmStart

_SEEN = {TRAIN: "lineage.fitted", VALID: "lineage.checked"}


def warm_starts(subject: Subject, labels: Labels, start: Fitted | None) -> list[WarmStart | None]:
    """For each recipe, the network of `start` that it could have made."""
    usable = _usable(subject, labels, start)
    return [
        next((each for each in usable if each.architecture in subject.architectures(recipe)), None)
        for recipe in subject.recipes(labels)
    ]


def _usable(subject: Subject, labels: Labels, start: Fitted | None) -> list[WarmStart]:
    """None that has met a label which is now held out."""
    if not start or _SEEN[TRAIN] not in start.weights:
        return []
    details = Details(**start.details)
    # A number's scale is fitted anew and moves a little, but classes must be the very same.
    if any(
        getattr(details.target, x, None) != getattr(labels.target, x, None)
        for x in ("kind", "classes")
    ):
        return []
    for part, name in _SEEN.items():
        held_out = np.concatenate([_hashes(labels, each) for each in range(part + 1, TEST + 1)])
        if pd.Index(held_out).isin(start.weights[name].numpy()).any():
            return []
    starts = (
        WarmStart.of(start, f"network{at}", each, subject.graph)
        for at, each in enumerate(details.architectures)
        if not each.paper
    )
    return [*filter(None, starts)]


def lineage(subject: Subject, labels: Labels, start: Fitted | None) -> dict[str, Tensor]:
    """To be saved with the weights of a model for nodes. Without it, a model is never a start."""
    if not isinstance(subject.task, NodeTask):
        return {}
    seen = {name: _hashes(labels, part) for part, name in _SEEN.items()}
    if start:
        seen = {name: np.union1d(each, start.weights[name].numpy()) for name, each in seen.items()}
    return {name: torch.from_numpy(each) for name, each in seen.items()}


def _hashes(labels: Labels, part: int) -> np.ndarray:
    return labels.items.hashes.view(np.int64).take(labels.rows(part).numpy(force=True))
