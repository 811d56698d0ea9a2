"""One kind of relationship, as distinct pairs and the stored relationships behind them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from socialgnn.errors import InputError
from socialgnn.graph.hashing import Hashes, mix
from socialgnn.job import Relationships

Numbers = NDArray[np.float64]
Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Links:
    """Distinct pairs of different nodes, sorted. Without direction, `source` < `target`.

    An event is one stored relationship, and `event_pair` says which pair it belongs to. Whatever
    is summed over a pair's events is derived on demand, so it cannot outlive a cut.
    """

    directed: bool
    source: Rows
    target: Rows
    event_pair: Rows
    event_weight: Numbers | None
    event_time: Numbers | None
    """Minus infinity where a relationship has no time: it counts as the oldest."""

    @classmethod
    def of(cls, table: pd.DataFrame, settings: Relationships) -> Self:
        table = table[table["source"] != table["target"]]
        source, target = table["source"].to_numpy(np.int64), table["target"].to_numpy(np.int64)
        if not settings.directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        pairs, event_pair = np.unique(source << 32 | target, return_inverse=True)
        weight = _weights(table["weight"].to_numpy(), settings) if settings.weight else None
        time = table["time"].fillna(-np.inf).to_numpy() if settings.time else None
        return cls(settings.directed, pairs >> 32, pairs & 0xFFFFFFFF, event_pair, weight, time)

    def __len__(self) -> int:
        return len(self.source)

    def keeping(self, pairs: Mask) -> Self:
        """Only these pairs, as they were before the first of the others was made."""
        events = pairs[self.event_pair]
        if self.event_time is not None and not pairs.all():
            events &= self.event_time <= self.first_time[~pairs].min()
        return replace(
            self,
            source=self.source[pairs],
            target=self.target[pairs],
            event_pair=(np.cumsum(pairs) - 1)[self.event_pair[events]],
            event_weight=None if self.event_weight is None else self.event_weight[events],
            event_time=None if self.event_time is None else self.event_time[events],
        )

    def arcs(self) -> tuple[Rows, Rows]:
        """The sources and targets of all arcs. Arc i belongs to pair i modulo their number."""
        if self.directed:
            return self.source, self.target
        return np.r_[self.source, self.target], np.r_[self.target, self.source]

    def hashes(self, of_nodes: Hashes) -> Hashes:
        """A hash for each pair, which depends only on its two keys."""
        return mix(of_nodes[self.source], of_nodes[self.target])

    @cached_property
    def strength(self) -> Numbers:
        """Each pair's summed weight on a log scale, on which the typical pair has 1."""
        if self.event_weight is None or not self.event_weight.any():
            return np.ones(len(self))
        totals = np.bincount(self.event_pair, self.event_weight / self.event_weight.max())
        ratios = totals.clip(max=1e6 * (typical := np.median(totals[totals > 0]))) / typical
        return np.asarray(np.log2(1 + ratios))

    @cached_property
    def first_time(self) -> Numbers:
        first = np.full(len(self), np.inf)
        np.minimum.at(
            first, self.event_pair, -np.inf if self.event_time is None else self.event_time
        )
        return first

    @cached_property
    def event_age(self) -> Numbers:
        """The share of events that came after each: a clock that has no unit to get wrong."""
        if self.event_time is None:
            return np.zeros(len(self.event_pair))
        _, moment, counts = np.unique(self.event_time, return_inverse=True, return_counts=True)
        return 1 - np.cumsum(counts)[moment] / len(moment)


def _weights(weights: Numbers, settings: Relationships) -> Numbers:
    if bad := int(((weights < 0) | np.isinf(weights)).sum()):
        raise InputError(
            f"{settings.type}.{settings.weight} is negative or infinite on {bad:,} relationships. "
            f"Remove `weight`, or leave them out with a `where` on r.{settings.weight}."
        )
    gaps = np.isnan(weights)
    return np.where(gaps, 1.0 if gaps.all() else np.nanmedian(weights), weights)
