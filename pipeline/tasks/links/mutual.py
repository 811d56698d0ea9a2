"""The connections that lead from a source to each of its suggestions."""

import numpy as np
from numba import njit

from socialgnn.graph.links import Rows
from socialgnn.tasks.links.neighbourhoods import Neighbourhoods
from socialgnn.tasks.links.terrain import HUB_CAP, Array

VIA = 3

# Between two labels: how many of the source's neighbours are tried, and by how many of their links.
_OWN_TRIED = 64
_LINKS_TRIED = 100


def connections(
    around: Neighbourhoods, across: bool, sources: Rows, targets: Rows
) -> tuple[Array, Array]:
    """For [sources, k] targets: how many there are, and the [sources, k, VIA] that matter most.

    A connection matters more the fewer others it has, and the closer its links are. Between two
    labels, it is a neighbour of the source that shares a neighbour with the target.
    """
    counts, via = np.zeros(targets.shape, np.int32), np.full((*targets.shape, VIA), -1)
    rows, places = np.nonzero(targets >= 0)
    pairs = around.place_of[sources[rows]], around.place_of[targets[rows, places]]
    find = _leading if across else _shared
    counts[rows, places], best = find(around.starts, around.neighbours, around.closeness, *pairs)
    via[rows, places] = np.where(best >= 0, around.node_at[best], -1)
    return counts, via


@njit(nogil=True, cache=True)
def _shared(
    starts: Array, neighbours: Array, closeness: Array, sources: Array, targets: Array
) -> tuple[Array, Array]:
    counts, best = np.zeros(len(sources), np.int32), np.full((len(sources), VIA), -1)
    weights = np.empty(VIA)
    for pair in range(len(sources)):
        few, many = sources[pair], targets[pair]
        # Going by the shorter list keeps the count exact and the work small beside a hub.
        if starts[few + 1] - starts[few] > starts[many + 1] - starts[many]:
            few, many = many, few
        theirs = neighbours[starts[many] : starts[many + 1]]
        for arc in range(starts[few], starts[few + 1]):
            node = neighbours[arc]
            at = np.searchsorted(theirs, node)
            if at < len(theirs) and theirs[at] == node:
                close = closeness[arc] * closeness[starts[many] + at]
                weight = close / (starts[node + 1] - starts[node])
                _enter(node, weight, counts[pair], best[pair], weights)
                counts[pair] += 1
    return counts, best


@njit(nogil=True, cache=True)
def _leading(
    starts: Array, neighbours: Array, closeness: Array, sources: Array, targets: Array
) -> tuple[Array, Array]:
    counts, best = np.zeros(len(sources), np.int32), np.full((len(sources), VIA), -1)
    weights, marked_for = np.empty(VIA), np.full(len(starts), -1, np.int32)
    for pair in range(len(sources)):
        source, target = sources[pair], targets[pair]
        for step in range(starts[target], min(starts[target + 1], starts[target] + HUB_CAP)):
            marked_for[neighbours[step]] = target
        for arc in range(max(starts[source], starts[source + 1] - _OWN_TRIED), starts[source + 1]):
            first, last = starts[neighbours[arc]], starts[neighbours[arc] + 1]
            flow = 0.0
            for peer in neighbours[first : min(last, first + _LINKS_TRIED)]:
                if marked_for[peer] == target and peer != source:
                    flow += 1 / (starts[peer + 1] - starts[peer])
            if flow:
                weight = flow * closeness[arc] / min(last - first, _LINKS_TRIED)
                _enter(neighbours[arc], weight, counts[pair], best[pair], weights)
                counts[pair] += 1
    return counts, best


@njit(nogil=True, cache=True)
def _enter(node: int, weight: float, earlier: int, best: Array, weights: Array) -> None:
    """Put a node in its place among the heaviest of the `earlier` ones, if it has one."""
    place = min(earlier, VIA)
    while place and weight > weights[place - 1]:
        if place < VIA:
            best[place], weights[place] = best[place - 1], weights[place - 1]
        place -= 1
    if place < VIA:
        best[place], weights[place] = node, weight
