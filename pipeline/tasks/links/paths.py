"""The compiled walk around each source: it counts paths, picks candidates and measures them.

Nodes are numbered as in `Neighbourhoods`. Nothing here holds the GIL.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from socialgnn.tasks.links.measures import ADAMIC, COMMON, MEASURES, PATHS, RESOURCE, THREE, measure
from socialgnn.tasks.links.neighbourhoods import OUT
from socialgnn.tasks.links.terrain import CLOSED, HUB_CAP, PICKED, SEEN, Array, Terrain

# They bound the work for a source, whatever the size of the hubs.
_THIRD_STEP_NODES = 64
_THIRD_STEP_CAP = 400

_TAKEN = OUT | CLOSED


class Quotas(NamedTuple):
    """How many candidates each rule may add. `paths` goes with the start of PATHS."""

    paths: Array
    followers: int
    active: int
    popular: int
    offered: int


@njit(nogil=True, cache=True)
def walk(
    terrain: Terrain, quotas: Quotas, sources: Array, offers: Array
) -> tuple[Array, Array, Array]:
    """Each source's candidates, which are neither itself nor nodes that it links to,
    nor ones that are closed to it.

    Returns their number for each source; the candidates themselves, source after source and the
    most popular first; and a row of MEASURES for each. `offers[i]` proposes more for
    source i, with -1 for none.
    """
    nodes = len(terrain.starts) - 1
    most = quotas.paths.sum() + quotas.followers + quotas.active + quotas.popular + quotas.offered
    counts = np.zeros(len(sources), np.int64)
    targets = np.empty(len(sources) * most, np.int64)
    measures = np.zeros((len(targets), len(MEASURES)), np.float32)
    paths = np.zeros((nodes, len(PATHS)), np.float32)
    marks = terrain.closed.copy()
    # One to spare, as a node is written before it is known to be new.
    seen = np.empty(nodes + 1, np.uint32)
    profile = np.zeros((len(terrain.feature_rarity), 2), np.float32)
    end = 0
    for row, source in enumerate(sources):
        near = seen[: _two_steps(terrain, source, paths, marks, seen)]
        reached = seen[: _third_step(terrain, len(near), paths, marks, seen)]
        barred = terrain.barred[terrain.barred_starts[source] : terrain.barred_starts[source + 1]]
        for node in barred:
            marks[node] |= CLOSED
        start = end
        for column, quota in enumerate(quotas.paths):
            among = reached if column == THREE else near
            best = _best(paths, column, among, marks, _TAKEN, quota)
            end = _pick(best, quota, marks, targets, end)
        own = terrain.neighbours[terrain.starts[source] : terrain.starts[source + 1]]
        end = _pick(own, quotas.followers, marks, targets, end)
        end = _pick(terrain.by_activity, quotas.active, marks, targets, end)
        end = _pick(terrain.by_popularity, quotas.popular, marks, targets, end)
        end = _pick(offers[row], quotas.offered, marks, targets, end)
        counts[row] = end - start
        targets[start:end].sort()
        measure(terrain, source, targets[start:end], paths, marks, profile, measures[start:end])
        for node in barred:
            marks[node] = terrain.closed[node]
        for node in targets[start:end]:
            marks[node] = 0
        for node in reached:
            marks[node] = terrain.closed[node]
            for column in range(len(PATHS)):
                paths[node, column] = 0
    return counts, targets[:end], measures[:end]


@njit(nogil=True, cache=True)
def _two_steps(terrain: Terrain, source: int, paths: Array, marks: Array, seen: Array) -> int:
    """Fill `paths` and `marks` around the source, list those nodes in `seen`, and count them."""
    starts, neighbours, directions = terrain.starts, terrain.neighbours, terrain.directions
    marks[source] |= SEEN | OUT
    seen[0] = source
    count = 1
    for arc in range(starts[source], starts[source + 1]):
        marks[neighbours[arc]] |= SEEN | directions[arc]
        seen[count] = neighbours[arc]
        count += 1
    for arc in range(starts[source], starts[source + 1]):
        first, last = starts[neighbours[arc]], starts[neighbours[arc] + 1]
        share, adamic = np.float32(1 / (last - first)), np.float32(1 / np.log(max(last - first, 2)))
        for node in neighbours[first : min(last, first + HUB_CAP)]:
            seen[count] = node
            count += not marks[node] & SEEN
            marks[node] |= SEEN
            paths[node, COMMON] += np.float32(1)
            paths[node, ADAMIC] += adamic
            paths[node, RESOURCE] += share
    return count


@njit(nogil=True, cache=True)
def _third_step(terrain: Terrain, count: int, paths: Array, marks: Array, seen: Array) -> int:
    """Go on from those of the `count` nodes seen that are most like the source for their size."""
    starts, neighbours, damping = terrain.starts, terrain.neighbours, terrain.damping
    near = seen[1:count]
    for node in near:
        paths[node, THREE] = paths[node, RESOURCE] * damping[node]
    peers = _best(paths, THREE, near, marks, 0, _THIRD_STEP_NODES)
    for node in near:
        paths[node, THREE] = 0
    for peer in peers:
        weight = paths[peer, RESOURCE] * damping[peer]
        first, last = starts[peer], starts[peer + 1]
        for node in neighbours[first : min(last, first + _THIRD_STEP_CAP)]:
            seen[count] = node
            count += not marks[node] & SEEN
            marks[node] |= SEEN
            paths[node, THREE] += weight
    return count


@njit(nogil=True, cache=True)
def _best(paths: Array, column: int, nodes: Array, marks: Array, barred: int, most: int) -> Array:
    """The nodes with the highest positive values in a column, leaving out those marked `barred`."""
    best, values = np.empty(most + 1, np.int64), np.empty(most + 1, np.float32)
    count, floor = 0, np.float32(1e-30)
    for node in nodes[: len(nodes) if most else 0]:
        value = paths[node, column]
        if value < floor or marks[node] & barred:
            continue
        place = count
        while place and (
            value > values[place - 1] or (value == values[place - 1] and node < best[place - 1])
        ):
            best[place], values[place] = best[place - 1], values[place - 1]
            place -= 1
        best[place], values[place] = node, value
        count = min(count + 1, most)
        if count == most:
            floor = values[most - 1]
    return best[:count]


@njit(nogil=True, cache=True)
def _pick(nodes: Array, quota: int, marks: Array, targets: Array, end: int) -> int:
    """See that the first `quota` of `nodes` that the source may link to are among its targets."""
    for node in nodes:
        if not quota:
            break
        if node >= 0 and not marks[node] & _TAKEN:
            quota -= 1
            if not marks[node] & PICKED:
                marks[node] |= PICKED
                targets[end] = node
                end += 1
    return end
