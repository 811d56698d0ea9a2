"""Which results of one model differ between two readings of the graph, and by enough to matter."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from socialgnn.predictions import Predictions, RankedLists, plain_values

LEAST_COSINE = 0.999
SCORE_SHARE = 0.05
CONFIDENCE_GAP = 0.005

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Same:
    """For each row, whether that part of its results is just what it was."""

    values: Mask
    embedding: Mask
    suggestions: Mask

    @classmethod
    def nothing(cls, rows: int) -> Self:
        return cls(*np.zeros((3, rows), bool))

    @classmethod
    def between(cls, now: Predictions, then: Predictions) -> Self:
        same, (rows, there) = cls.nothing(len(now.keys)), shared_rows(now, then)
        same.values[rows] = same.suggestions[rows] = True
        same.embedding[rows] = (now.embeddings[rows] == then.embeddings[there]).all(axis=1)
        for name, values in now.values.items():
            same.values[rows] &= _equal(values.iloc[rows], then.values[name].iloc[there])
        if now.lists and then.lists:
            same.suggestions[rows] = _alike(
                _columns(now.lists, rows), _columns(then.lists, there, now.lists), share=0
            )
        return same

    @property
    def whole(self) -> Mask:
        return self.values & self.embedding & self.suggestions

    def within(self, rows: Mask) -> Self:
        return type(self)(self.values & rows, self.embedding & rows, self.suggestions & rows)


def settle(now: Predictions, live: Predictions) -> None:
    """Give `now` the live results wherever its own are nearly the same.

    One new link moves the numbers of most nodes a little, and writing them is most of a scoring's
    time. What is kept is compared with fresh results each time, so the gaps do not add up.
    """
    for label in now.others.keys() & live.others.keys():
        settle(now.others[label], live.others[label])
    if now.relationships and live.relationships:
        settle(now.relationships, live.relationships)

    rows, there = shared_rows(now, live)
    near = np.vecdot(now.embeddings[rows], live.embeddings[there]) >= LEAST_COSINE
    now.embeddings[rows[near]] = live.embeddings[there[near]]
    if "confidence" in now.values and now.values["confidence"].dtype == float:
        fresh, old = (each.values["confidence"].to_numpy(copy=True) for each in (now, live))
        near = np.abs(fresh[rows] - old[there]) <= CONFIDENCE_GAP
        near &= _equal(now.values["prediction"].iloc[rows], live.values["prediction"].iloc[there])
        fresh[rows[near]] = old[there[near]]
        now.values["confidence"] = fresh
    if now.lists and live.lists:
        ours, theirs = _columns(now.lists, rows), _columns(live.lists, there, now.lists)
        near = _alike(_by_target(ours), _by_target(theirs), SCORE_SHARE)
        for mine, kept in zip(now.lists.arrays, theirs, strict=True):
            mine[rows[near]] = kept[near]


def shared_rows(now: Predictions, then: Predictions) -> tuple[Rows, Rows]:
    """Where the keys that both have are in `now`, and in `then`."""
    there = then.keys.get_indexer(now.keys)
    return np.flatnonzero(there >= 0), there[there >= 0]


def _equal(ours: pd.Series, theirs: pd.Series) -> Mask:
    pairs = zip(plain_values(ours), plain_values(theirs), strict=True)
    return np.array([a == b for a, b in pairs], bool)


def _columns(
    lists: RankedLists, rows: Rows, numbered_like: RankedLists | None = None
) -> list[NDArray[Any]]:
    targets, scores, *why = (each[rows] for each in lists.arrays)
    if numbered_like:
        # -1 stays the end of a list, and a node that is gone matches nothing.
        moved = numbered_like.keys.get_indexer(lists.keys)
        moved = np.append(np.where(moved >= 0, moved, -2), -1).astype(np.int32)
        targets, why = moved[targets], [moved[via] for via in why[:1]] + why[1:]
    return [targets, scores, *why]


def _by_target(columns: list[NDArray[Any]]) -> list[NDArray[Any]]:
    order = np.argsort(columns[0], axis=1)
    return [each[np.arange(len(order))[:, None], order] for each in columns]


def _alike(now: list[NDArray[Any]], then: list[NDArray[Any]], share: float) -> Mask:
    """Lists whose scores differ by at most `share`, and that are otherwise equal."""
    if now[0].shape != then[0].shape:
        return np.zeros(len(now[0]), bool)
    alike: Mask = (np.abs(now[1] - then[1]) <= share * now[1]).all(axis=1)
    for ours, theirs in zip([now[0], *now[2:]], [then[0], *then[2:]], strict=True):
        alike &= (ours == theirs).all(axis=tuple(range(1, ours.ndim)))
    return alike
