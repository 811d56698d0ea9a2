"""A made-up social network of any size, with communities, skewed degrees and one great hub."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

RELATIONSHIPS_A_NODE = 20
SMALLEST = 200

_HUB_SHARE = 0.2
_COMMUNITY_SIZE = 200
_WITHIN_COMMUNITY = 0.8
_CLASSES = 5
_TYPICAL = 0.7


def social_network(size: int, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Nodes (id, age, city, label) and edges (source, target), with no loop or repeated pair."""
    if size < SMALLEST:
        raise ValueError(f"{size} nodes are too few for their relationships. Ask for {SMALLEST}.")
    chance = np.random.default_rng(seed)
    count = max(size // _COMMUNITY_SIZE, _CLASSES)
    shares = chance.lognormal(0, 0.7, count)
    communities = np.sort(chance.choice(count, size, p=shares / shares.sum()))
    pairs = chance.permutation(_pairs(chance, communities))
    # Real keys tell nothing of communities, and neighbours in memory would flatter the caches.
    ids = chance.permutation(size)
    sources, targets = ids[pairs // size], ids[pairs % size]
    typical = np.where(chance.random(size) < _TYPICAL, communities, chance.permutation(communities))
    nodes = pd.DataFrame(
        {
            "id": ids,
            "age": 18 + typical % 40 + chance.integers(0, 20, size),
            "city": np.char.add("city ", (typical % 100).astype(str)),
            "label": np.char.add("segment ", (communities % _CLASSES).astype(str)),
        }
    )
    edges = pd.DataFrame({"source": sources, "target": targets})
    return nodes.sort_values("id", ignore_index=True), edges


def _pairs(chance: np.random.Generator, communities: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each as low * size + high. `communities` is sorted, and node 0 is the hub."""
    size, wanted = len(communities), len(communities) * RELATIONSHIPS_A_NODE
    # Each node owns a stretch of a line, as long as it is popular, and so does each community.
    ends = np.cumsum(np.minimum(1 + chance.pareto(2, size), np.sqrt(size)))
    marks = np.append(0, ends)
    first, last = (marks[np.searchsorted(communities, communities, by)] for by in ("left", "right"))
    pairs = 1 + chance.choice(size - 1, int(size * _HUB_SHARE), replace=False)
    while missing := wanted - len(pairs):
        draws = min(2 * missing + 1000, 5_000_000)
        # Sorted points are found much faster.
        near = np.searchsorted(ends, np.sort(chance.uniform(ends[0], ends[-1], draws)))
        within = chance.random(draws) < _WITHIN_COMMUNITY
        stretch = np.where(within, first[near], 0), np.where(within, last[near], ends[-1])
        far = np.searchsorted(ends, chance.uniform(*stretch))
        drawn = np.sort(
            (np.minimum(near, far) * size + np.maximum(near, far))[(near != far) & (far > 0)]
        )
        new = np.setdiff1d(drawn[np.diff(drawn, prepend=-1) > 0], pairs, assume_unique=True)
        pairs = np.append(pairs, chance.permutation(new)[:missing])
    return pairs
