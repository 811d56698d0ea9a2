"""The known values of a subject's items, and the part that each item is in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from socialgnn.errors import InputError
from socialgnn.graph.hashing import Hashes, uniform
from socialgnn.graph.links import Numbers, Rows
from socialgnn.graph.splits import split_by_hash, split_by_time
from socialgnn.job import Job
from socialgnn.settings import Classification
from socialgnn.tasks.supervised.targets import AnyTarget, Classes, kind_of_target

PARTS = ("train", "valid", "test")
TRAIN, VALID, TEST = range(3)
UNUSED = -1

_SHARES = (0.8, 0.1, 0.1)


@dataclass(frozen=True)
class Items:
    """What gets predictions. Each series is indexed by key, and named as users know it."""

    values: pd.Series
    split: pd.Series | None
    hashes: Hashes
    lots: Hashes
    """Equal for items that would give each other away, which are dealt together."""
    degrees: Rows
    times: Numbers | None = None


@dataclass(frozen=True)
class Labels:
    """`truth` is [items, width], and `parts[i]` is item i's part, or UNUSED."""

    items: Items
    target: AnyTarget
    truth: Tensor
    parts: Tensor

    @classmethod
    def for_training(cls, job: Job, items: Items) -> Self:
        values, parts = items.values, _parts(job, items)
        kind = kind_of_target(job, values)
        if kind is Classes and items.split is None and items.times is None:
            # A class that the hash keeps out of training could never be predicted.
            order = np.argsort(uniform(items.lots, job.model.seed))
            firsts = order[~values.iloc[order].duplicated().to_numpy()]
            moved = np.isin(items.lots, items.lots[firsts[parts[firsts] != UNUSED]])
            parts[moved & (parts != UNUSED)] = TRAIN
        balance = isinstance(job.task, Classification) and job.task.balance
        target = kind.fit(values[parts == TRAIN], balance)
        return cls(items, target, target.encode(values), torch.as_tensor(parts))

    @classmethod
    def for_predicting(cls, job: Job, items: Items, target: AnyTarget) -> Self:
        """Every label that may be an input is in TRAIN: without a `split`, that is all of them."""
        if items.values.notna().any() and kind_of_target(job, items.values) is not type(target):
            raise InputError(
                f"{items.values.name} held {target.kind} when the live model was trained. Train a "
                "new one with `socialgnn run`."
            )
        truth, parts = target.encode(items.values), torch.as_tensor(_parts(job, items))
        usable = target.learnable(truth) & (parts >= 0 if items.split is None else parts == TRAIN)
        return cls(items, target, truth, torch.where(usable, TRAIN, UNUSED))

    def rows(self, part: int) -> Tensor:
        return (self.parts == part).nonzero()[:, 0]

    @cached_property
    def fitted(self) -> Tensor:
        return self.rows(TRAIN)

    @cached_property
    def checked(self) -> Tensor:
        """The validation part, less the classes that training lacks, which have no loss."""
        valid = self.rows(VALID)
        return valid[self.target.learnable(self.truth[valid])]

    def shown(self, rows: Tensor) -> Tensor:
        """[items, width + 1]: the truth and a 1 for `rows`, and zeros for the rest."""
        shown = torch.zeros(len(self.truth), self.target.width + 1)
        shown[rows, :-1], shown[rows, -1] = self.truth[rows], 1
        return shown

    def prior(self, rows: Tensor) -> Tensor:
        """[1, width]: the belief about an item of which nothing is known."""
        neutral = self.target.beliefs(torch.zeros(1, self.target.width))
        return (self.truth[rows].sum(dim=0) + neutral) / (len(rows) + 1)

    def deal(self, share: float) -> tuple[Tensor, Tensor]:
        """The training part as about `share` to show and the rest to hide: the later, by time."""
        places = self._places
        count = int(places.max()) + 1
        places = places if self.items.times is not None else torch.randperm(count)[places]
        shown = places < int(count * share)
        return self.fitted[shown], self.fitted[~shown]

    @cached_property
    def _places(self) -> Tensor:
        """Each training item's lot, counted from 0 in order of time."""
        rows, items = self.fitted.numpy(force=True), self.items
        times = np.zeros(len(rows)) if items.times is None else items.times[rows]
        order, places = np.argsort(times, kind="stable"), np.empty(len(rows), np.int64)
        places[order] = pd.factorize(items.lots[rows][order])[0]
        return torch.as_tensor(places)


def _parts(job: Job, items: Items) -> Rows:
    known, named = items.values.notna().to_numpy(), items.split
    parts = np.full(len(known), UNUSED)
    if named is not None:
        found = pd.Index(PARTS).get_indexer(pd.Index(named.astype(str)))
        if len(strange := named[named.notna() & (found < 0)]):
            raise InputError(
                f"{named.name} is {strange.iloc[0]!r}, or something else unknown, in "
                f"{len(strange):,} places. Set it to train, valid or test, or leave it unset."
            )
        parts[known] = found[known]
    elif items.times is None:
        parts[known] = split_by_hash(items.lots[known], _SHARES, job.model.seed)
    else:
        parts[known] = split_by_time(items.times[known], items.lots[known], _SHARES, job.model.seed)
    return parts
