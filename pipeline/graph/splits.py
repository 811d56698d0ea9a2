"""Dealing nodes and pairs into the parts that are fitted, validated and tested."""

from collections.abc import Sequence

import numpy as np

from socialgnn.graph.hashing import Hashes, uniform
from socialgnn.graph.links import Links, Numbers, Rows


def split_by_hash(hashes: Hashes, shares: Sequence[float], seed: int) -> Rows:
    """Each item's part, counted from 0. It depends on nothing but the item and the seed."""
    return np.cumsum(shares[:-1]).searchsorted(uniform(hashes, seed), "right")


def split_pairs(links: Links, of_nodes: Hashes, shares: Sequence[float], seed: int) -> Rows:
    """Each pair's part: in the order in which pairs were first made, or by hash without times.

    Part 0 is never empty.
    """
    hashes = links.hashes(of_nodes)
    if links.event_time is None:
        parts = split_by_hash(hashes, shares, seed)
        return np.where(parts == parts.min(), 0, parts)
    return split_by_time(links.first_time, hashes, shares, seed)


def split_by_time(times: Numbers, hashes: Hashes, shares: Sequence[float], seed: int) -> Rows:
    """Each item's part, the earliest first. Items of one time and hash stay together."""
    order = np.lexsort((uniform(hashes, seed), times))
    same = (hashes[order][1:] == hashes[order][:-1]) & (times[order][1:] == times[order][:-1])
    places = np.arange(len(times))
    places[order] = np.maximum.accumulate(np.where(np.r_[False, same][: len(times)], 0, places))
    return np.cumsum(shares[:-1]).round(9).searchsorted(places / len(times), "right")
