"""The arrays that the compiled walk reads. Nodes are numbered as in `Neighbourhoods`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.neighbourhoods import Neighbourhoods
from socialgnn.tasks.links.network import Embedded

Array = NDArray[Any]

SEEN, PICKED, CLOSED = 4, 8, 16
"""Bits that the walk marks a node with, beside `OUT` and `IN` for the source's neighbours."""

HUB_CAP = 3000
"""The most neighbours that one node leads on to."""


class Terrain(NamedTuple):
    graded: bool
    """Whether links differ, by direction, weight or time."""
    starts: Array
    neighbours: Array
    directions: Array
    closeness: Array
    damping: Array
    """One over the root of each node's degree."""
    closed: Array
    """CLOSED for the nodes that are never suggested, else 0."""
    barred_starts: Array
    barred: Array
    """Each source's own such nodes, in compressed rows."""
    by_popularity: Array
    by_activity: Array
    queries: Array
    embeddings: Array
    surroundings: Array
    feature_starts: Array
    feature_columns: Array
    feature_values: Array
    feature_rarity: Array


def terrain_of(arena: Arena, around: Neighbourhoods, embedded: Embedded) -> Terrain:
    links, node_at = arena.links, around.node_at
    activity = around.traits.get("recent_activity", around.traits["popularity"])
    offered = np.flatnonzero(arena.offered[node_at])
    barred_by, barred = (around.place_of[each] for each in divmod(arena.barred, 2**32))
    order = np.argsort(barred_by)
    profiles = _profiles(arena)[node_at]
    holders = np.bincount(profiles.indices, minlength=profiles.shape[1])
    return Terrain(
        links.directed or links.event_time is not None or links.event_weight is not None,
        around.starts,
        around.neighbours,
        around.directions,
        around.closeness,
        (around.degrees.clip(min=1) ** -0.5).astype(np.float32),
        np.where(arena.offered[node_at], 0, CLOSED).astype(np.uint8),
        barred_by[order].searchsorted(np.arange(arena.size + 1)),
        barred[order],
        offered,
        offered[np.argsort(-activity[offered], kind="stable")],
        embedded.queries.numpy()[node_at],
        embedded.embeddings.numpy()[node_at],
        embedded.surroundings.numpy()[node_at],
        profiles.indptr.astype(np.int64),
        profiles.indices.astype(np.uint32),
        profiles.data,
        (100 / holders.clip(min=1)).astype(np.float32),
    )


def _profiles(arena: Arena) -> sparse.csr_array:
    """Each node's features at unit length. Those of two labels have no column in common."""
    features = [arena.graph.features[label] for label in arena.labels]
    blocks = [sparse.hstack([sparse.csr_array(each.dense * 0.25), each.sets]) for each in features]
    matrix = sparse.csr_array(sparse.block_diag(blocks), dtype=np.float32)
    matrix.eliminate_zeros()
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix
