"""The known classes of a graph's nodes, and the part that each node is in."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import torch
from torch import Tensor

from socialgnn.errors import InputError
from socialgnn.graph.build import Graph
from socialgnn.graph.encodings import shape_of
from socialgnn.graph.hashing import uniform
from socialgnn.graph.links import Rows
from socialgnn.graph.splits import split_by_hash
from socialgnn.job import Job
from socialgnn.settings import NodeClassification

MAX_CLASSES = 1000
PARTS = ("train", "valid", "test")
TRAIN, VALID, TEST = range(3)
UNUSED = -1

_SHARES = (0.8, 0.1, 0.1)

ClassName = bool | int | float | str


@dataclass(frozen=True)
class Labels:
    """`codes[i]` is node i's place in `classes`, or -1. `parts[i]` is its part, or UNUSED."""

    classes: list[ClassName]
    codes: Tensor
    parts: Tensor

    @classmethod
    def for_training(cls, job: Job, graph: Graph) -> Self:
        values, parts = targets(job, graph), _parts(job, graph)
        target = f"{job.label}.{_task(job).target}"
        if _task(job).split is None:
            # A class that the hash keeps out of training could never be predicted.
            order = np.argsort(uniform(graph.hashes[job.label], job.model.seed))
            firsts = order[~values.iloc[order].duplicated().to_numpy()]
            parts[firsts[parts[firsts] != UNUSED]] = TRAIN
        classes = sorted(values[parts == TRAIN].unique().tolist())
        if len(classes) < 2:
            found = f"only {classes[0]!r}" if classes else "no class"
            raise InputError(
                f"{target} has {found} among the nodes to train on. Label nodes of at least two "
                "classes, and check any `where` or `split`."
            )
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"{target} has {len(classes):,} different values, and the most is "
                f"{MAX_CLASSES:,} classes. Choose a target with fewer."
            )
        return cls(classes, _codes(values, classes), torch.from_numpy(parts))

    @classmethod
    def for_predicting(cls, job: Job, graph: Graph, classes: list[ClassName]) -> Self:
        """Every label that may be an input is in TRAIN: without a `split`, that is all of them."""
        codes, parts = _codes(targets(job, graph), classes), torch.from_numpy(_parts(job, graph))
        usable = (codes >= 0) & (parts == TRAIN if _task(job).split else True)
        return cls(classes, codes, torch.where(usable, TRAIN, UNUSED))

    def nodes(self, part: int) -> Tensor:
        return (self.parts == part).nonzero()[:, 0]

    def shown(self, nodes: Tensor) -> Tensor:
        """[all nodes, classes]: one-hot for `nodes`, and zero for the rest."""
        shown = torch.zeros(len(self.codes), len(self.classes))
        shown[nodes, self.codes[nodes]] = 1
        return shown

    def notes(self) -> list[str]:
        counts = torch.bincount(self.codes[self.nodes(TRAIN)], minlength=len(self.classes))
        rare = [repr(name) for name, count in zip(self.classes, counts, strict=True) if count < 3]
        if not rare:
            return []
        return [f"Classes with under 3 nodes to learn from ({len(rare)}): {', '.join(rare[:5])}."]


def targets(job: Job, graph: Graph) -> pd.Series:
    """Each node's class, in the property's own type, or a gap."""
    values = graph.nodes[job.label][_task(job).target]
    shape = shape_of(pa.array(values).type)
    if shape.startswith("lists") or (shape == "floats" and (values != values.round()).any()):
        raise InputError(
            f"{job.label}.{values.name} holds {shape}, which are not classes. Choose a target "
            "with one string, whole number or boolean for each node."
        )
    return values


def _task(job: Job) -> NodeClassification:
    assert isinstance(job.task, NodeClassification)
    return job.task


def _codes(values: pd.Series, classes: list[ClassName]) -> Tensor:
    code = {name: place for place, name in enumerate(classes)}
    return torch.tensor([code.get(value, -1) for value in values.tolist()])


def _parts(job: Job, graph: Graph) -> Rows:
    split = _task(job).split
    if split is None:
        parts = split_by_hash(graph.hashes[job.label], _SHARES, job.model.seed)
    else:
        named = graph.nodes[job.label][split]
        strange = named[named.notna() & ~named.astype(str).isin(PARTS)]
        if len(strange):
            raise InputError(
                f"{job.label}.{split} is {strange.iloc[0]!r}, or something else unknown, on "
                f"{len(strange):,} nodes. Set it to train, valid or test, or leave it unset."
            )
        parts = _codes(named, list(PARTS)).numpy()
    return np.where(targets(job, graph).notna(), parts, UNUSED)
