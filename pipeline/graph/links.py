"""One kind of relationship, as distinct pairs and the stored relationships behind them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from socialgnn.errors import InputError
from socialgnn.graph.encodings import Encoding
from socialgnn.graph.features import encode_features, fit_features
from socialgnn.graph.hashing import Hashes, mix, signs
from socialgnn.settings import Relationships
from socialgnn.tables import FEATURE

Numbers = NDArray[np.float64]
Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]

_FOLDED_WIDTH = 16
_STRAY_REPEATS = 0.01


@dataclass(frozen=True)
class Links:
    """Distinct pairs of different nodes, sorted. Without direction, `source` < `target`.

    An event is one stored relationship, and `event_pair` says which pair it belongs to. Whatever
    is summed over a pair's events is derived on demand, so it cannot outlive a cut.
    """

    name: str
    directed: bool
    source: Rows
    target: Rows
    event_pair: NDArray[np.int32]
    event_turned: Mask
    """Whether an event is stored from its pair's target to its source."""
    event_weight: Numbers | None
    event_time: Numbers | None
    """Minus infinity where a relationship has no time: it counts as the oldest."""
    event_values: pd.DataFrame
    """The relationships' features, as they were read."""
    encodings: dict[str, Encoding]

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        settings: Relationships,
        across: bool,
        encodings: dict[str, Encoding] | None,
    ) -> Self:
        """Links `across` two labels are directed, as their ends differ anyway."""
        directed = settings.directed or across
        if not across and (loops := table["source"] == table["target"]).any():
            table = table[~loops]
        source, target = table["source"].to_numpy(np.int64), table["target"].to_numpy(np.int64)
        turned = np.zeros(len(table), bool) if directed else source > target
        codes = np.where(turned, target << 32 | source, source << 32 | target)
        pairs, event_pair = np.unique(codes, return_inverse=True)
        values = pd.DataFrame(
            {name: table[FEATURE + name].array for name in settings.encodings}, range(len(table))
        )
        if encodings is None:
            encodings = fit_features(values, settings.type, settings.encodings)
        return cls(
            settings.type,
            directed,
            pairs >> 32,
            pairs & 0xFFFFFFFF,
            event_pair.astype(np.int32),
            turned,
            _weights(table["weight"].to_numpy(), settings) if settings.weight else None,
            table["time"].fillna(-np.inf).to_numpy() if "time" in table else None,
            values,
            encodings,
        )

    def __len__(self) -> int:
        return len(self.source)

    def keeping(self, pairs: Mask) -> Self:
        """Only these pairs, as they were before the first of the others was made."""
        events = pairs[self.event_pair]
        if self.event_time is not None and not pairs.all():
            events &= self.event_time <= self.first_time[~pairs].min()
        return self._with(events)

    def without(self, pairs: Mask) -> Self:
        return self._with(~pairs[self.event_pair])

    def before(self, time: float) -> Self:
        return self if self.event_time is None else self._with(self.event_time < time)

    def fitted_to(self, part: "Links") -> Self:
        """With encodings that have seen only the events of `part`."""
        kinds = {name: each.kind for name, each in self.encodings.items()}
        return replace(self, encodings=fit_features(part.event_values, self.name, kinds))

    def _with(self, events: Mask) -> Self:
        pairs, values = np.zeros(len(self), bool), self.event_values
        pairs[self.event_pair[events]] = True
        return replace(
            self,
            source=self.source[pairs],
            target=self.target[pairs],
            event_pair=(np.cumsum(pairs, dtype=np.int32) - 1)[self.event_pair[events]],
            event_turned=self.event_turned[events],
            event_weight=None if self.event_weight is None else self.event_weight[events],
            event_time=None if self.event_time is None else self.event_time[events],
            event_values=values[events] if values.shape[1] else values[: events.sum()],
        )

    def arcs(self, kind: DTypeLike = np.int64) -> tuple[Rows, Rows]:
        """The sources and targets of all arcs. Arc i belongs to pair i modulo their number."""
        ends, ways = [self.source, self.target], 1 if self.directed else 2
        sources, targets = (np.concatenate(x[:ways], dtype=kind) for x in (ends, ends[::-1]))
        return sources, targets

    def arrivals(self, nodes: int) -> Rows:
        """How many arcs lead to each node."""
        ends = [self.target] if self.directed else [self.target, self.source]
        return np.asarray(sum(np.bincount(each, minlength=nodes) for each in ends))

    def arcs_of(self, pairs: Mask) -> tuple[Rows, Rows]:
        return replace(self, source=self.source[pairs], target=self.target[pairs]).arcs()

    def hashes(self, of_nodes: Hashes) -> Hashes:
        """A hash for each pair, which depends only on its two keys."""
        return mix(of_nodes[self.source], of_nodes[self.target])

    @cached_property
    def strength(self) -> Numbers:
        """Each pair's summed weight on a log scale, on which the typical pair has 1."""
        if self.event_weight is None or not self.event_weight.any():
            return np.broadcast_to(1.0, len(self))
        totals = np.bincount(self.event_pair, self.event_weight / self.event_weight.max())
        ratios = totals.clip(max=1e6 * (typical := np.median(totals[totals > 0]))) / typical
        return np.asarray(np.log2(1 + ratios))

    @property
    def counts(self) -> Rows:
        """Each pair's events in its busier direction, as many store one link both ways."""
        both = np.bincount(
            np.int64(2) * self.event_pair + self.event_turned, minlength=2 * len(self)
        )
        return np.maximum(both[::2], both[1::2])

    @cached_property
    def last_age(self) -> Numbers:
        """The age of each pair's latest event."""
        if self.event_time is None:
            return np.broadcast_to(0.0, len(self))
        ages = np.ones(len(self))
        np.minimum.at(ages, self.event_pair, self.event_age)
        return ages

    @cached_property
    def described(self) -> bool:
        """Whether `features` can tell pairs apart. A few stray repeats are not worth its cost."""
        if self.encodings or self.event_time is not None:
            return True
        strays = len(self) * _STRAY_REPEATS
        return len(self.event_pair) > len(self) + strays and bool((self.counts > 1).sum() > strays)

    @cached_property
    def features(self) -> NDArray[np.float32]:
        """[pairs, columns]: the count, the latest time, and the mean of the events' features."""
        events = encode_features(self.event_values, self.name, self.encodings)
        # Sets are folded into a few columns, as there can be far more pairs than nodes.
        members = np.arange(events.sets.shape[1], dtype=np.uint64)
        folded = events.sets @ signs(members, _FOLDED_WIDTH * bool(len(members)), 0) / 2
        rows = np.arange(len(self.event_pair))
        shares = 1 / np.bincount(self.event_pair)[self.event_pair]
        mean = sparse.csr_array((shares, (self.event_pair, rows)), (len(self), len(rows)))
        columns = [np.log(self.counts), 1 - 2 * self.last_age, mean @ events.dense, mean @ folded]
        return np.column_stack(columns).astype(np.float32)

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
            return np.broadcast_to(0.0, len(self.event_pair))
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
