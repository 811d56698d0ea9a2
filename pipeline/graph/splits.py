"""Dealing nodes and pairs into the parts that are fitted, validated and tested."""

from collections.abc import Sequence

import numpy as np

from socialgnn.graph.hashing import Hashes, uniform
from socialgnn.graph.links import Links, Rows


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
    places = np.empty(len(links))
    places[np.lexsort((uniform(hashes, seed), links.first_time))] = np.arange(len(links))
    return np.cumsum(shares[:-1]).round(9).searchsorted(places / len(links), "right")
