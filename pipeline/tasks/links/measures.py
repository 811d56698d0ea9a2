"""The compiled measures of a source's candidates, taken while the walk stands at that source.

Each function fills its own columns of [candidates, signals], which start at 0.
"""

import numpy as np
from numba import njit

from socialgnn.tasks.links.neighbourhoods import IN, OUT
from socialgnn.tasks.links.terrain import HUB_CAP, PICKED, Array, Terrain

PATHS = ("common_neighbours", "adamic_adar", "resource_allocation", "three_steps")
COMMON, ADAMIC, RESOURCE, THREE = range(len(PATHS))
CIRCLE = (
    "circle_size",
    "circle_sum",
    "circle_squares",
    "circle_best",
    "circle_walk",
    "circle_flow",
)
PROFILE = ("feature_cosine", "feature_rarities", "feature_neighbours")
GRADED = (
    "close_paths",
    "close_to_source",
    "close_to_target",
    "chains",  # u -> w -> v
    "shared_followers",  # u <- w -> v
    "shared_follows",  # u -> w <- v
    "follows_back",
)
NETWORK = ("gnn_match", "gnn_cosine", "gnn_ours", "gnn_theirs", "gnn_circles", "gnn_closest")
AMOUNTS = (*PATHS, *CIRCLE, *PROFILE[1:], *GRADED)
"""The measures that span orders of magnitude."""
MEASURES = (*PATHS, *CIRCLE, *PROFILE, *GRADED, *NETWORK)
_CIRCLE, _PROFILE, _GRADED, _NETWORK = (
    MEASURES.index(each[0]) for each in (CIRCLE, PROFILE, GRADED, NETWORK)
)

# How many neighbours stand for those of a candidate, and of the source.
_CIRCLE_SAMPLE = 64
_OWN_SAMPLE = 16

_ZERO = np.float32(0)


@njit(nogil=True, cache=True)
def measure(
    terrain: Terrain,
    source: int,
    targets: Array,
    paths: Array,
    marks: Array,
    profile: Array,
    measures: Array,
) -> None:
    """`paths` and `marks` are the walk's. `profile` is [feature columns, 2] zeros to work in."""
    for row, target in enumerate(targets):
        for column in range(len(PATHS)):
            measures[row, column] = paths[target, column]
    first, last = terrain.starts[source], terrain.starts[source + 1]
    # The least popular neighbours say the most about a node.
    own = terrain.neighbours[max(first, last - _OWN_SAMPLE) : last]
    _circles(terrain, source, targets, paths, measures[:, _CIRCLE:])
    _profiles(terrain, source, own, targets, profile, measures[:, _PROFILE:])
    _embeddings(terrain, source, own, targets, measures[:, _NETWORK:])
    if terrain.graded:
        _graded_paths(terrain, source, targets, marks, measures[:, _GRADED:])


@njit(nogil=True, cache=True, fastmath=True)
def _circles(terrain: Terrain, source: int, targets: Array, paths: Array, out: Array) -> None:
    """How like the source each candidate's neighbours are, by the neighbours that they share."""
    starts, neighbours, damping = terrain.starts, terrain.neighbours, terrain.damping
    own_damping = damping[source]
    for row, target in enumerate(targets):
        stride = (starts[target + 1] - starts[target]) // _CIRCLE_SAMPLE + 1
        size = total = squares = best = walk = flow = _ZERO
        for step in range(starts[target], starts[target + 1], stride):
            node = neighbours[step]
            weight = damping[node] * np.float32(node != source)
            cosine = paths[node, COMMON] * weight * own_damping
            size += np.float32(cosine > 0)
            total += cosine
            squares += cosine * cosine
            best = max(best, cosine)
            walk += paths[node, RESOURCE] * weight * weight
            flow += paths[node, RESOURCE] * weight
        sums = size * stride, total * stride, squares * stride, best * 1.0, walk * stride
        for column, value in enumerate((*sums, flow * stride)):
            out[row, column] = value


@njit(nogil=True, cache=True, fastmath=True)
def _profiles(
    terrain: Terrain, source: int, own: Array, targets: Array, profile: Array, out: Array
) -> None:
    """Each candidate's features against the source's, and against those of its neighbours."""
    starts, columns = terrain.feature_starts, terrain.feature_columns
    values, rarity = terrain.feature_values, terrain.feature_rarity
    for entry in range(starts[source], starts[source + 1]):
        profile[columns[entry], 0] = values[entry]
    for node in own:
        for entry in range(starts[node], starts[node + 1]):
            profile[columns[entry], 1] += values[entry] / len(own)
    for row, target in enumerate(targets):
        cosine = rarities = theirs = _ZERO
        for entry in range(starts[target], starts[target + 1]):
            column = columns[entry]
            cosine += profile[column, 0] * values[entry]
            rarities += profile[column, 0] * values[entry] * rarity[column]
            theirs += profile[column, 1] * values[entry]
        out[row, 0], out[row, 1], out[row, 2] = cosine, max(rarities, _ZERO), max(theirs, _ZERO)
    for entry in range(starts[source], starts[source + 1]):
        profile[columns[entry], 0] = 0
    for node in own:
        for entry in range(starts[node], starts[node + 1]):
            profile[columns[entry], 1] = 0


@njit(nogil=True, cache=True, fastmath=True)
def _embeddings(terrain: Terrain, source: int, own: Array, targets: Array, out: Array) -> None:
    """The network's view of the pair, and of each end against the other's neighbours."""
    embeddings, queries, surroundings = terrain.embeddings, terrain.queries, terrain.surroundings
    for row, target in enumerate(targets):
        out[row, 0] = _dot(queries, source, embeddings, target)
        out[row, 1] = _dot(embeddings, source, embeddings, target)
        out[row, 2] = _dot(surroundings, source, embeddings, target)
        out[row, 3] = _dot(embeddings, source, surroundings, target)
        out[row, 4] = _dot(surroundings, source, surroundings, target)
        for node in own:
            out[row, 5] = max(out[row, 5], _dot(embeddings, node, embeddings, target))


@njit(inline="always")
def _dot(left: Array, row: int, right: Array, other: int) -> np.float32:
    total = _ZERO
    for axis in range(left.shape[1]):
        total += left[row, axis] * right[other, axis]
    return total


@njit(nogil=True, cache=True)
def _graded_paths(terrain: Terrain, source: int, targets: Array, marks: Array, out: Array) -> None:
    """Two-step paths by how close and which way their links are. `targets` are sorted."""
    starts, neighbours = terrain.starts, terrain.neighbours
    directions, closeness = terrain.directions, terrain.closeness
    for arc in range(starts[source], starts[source + 1]):
        first, last = starts[neighbours[arc]], starts[neighbours[arc] + 1]
        share, damping = 1 / (last - first), terrain.damping[neighbours[arc]]
        outward, inward = share * (directions[arc] & OUT > 0), share * (directions[arc] & IN > 0)
        row = 0
        for step in range(first, min(last, first + HUB_CAP)):
            if marks[neighbours[step]] & PICKED:
                while targets[row] != neighbours[step]:
                    row += 1
                out[row, 0] += share * closeness[arc] * closeness[step]
                out[row, 1] += damping * closeness[arc]
                out[row, 2] += damping * closeness[step]
                out[row, 3] += outward * (directions[step] & OUT > 0)
                out[row, 4] += inward * (directions[step] & OUT > 0)
                out[row, 5] += outward * (directions[step] & IN > 0)
    for row, target in enumerate(targets):
        out[row, 6] = marks[target] & IN > 0
