"""Each node's neighbours and activity, laid out for walking the graph quickly."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from socialgnn.graph.links import Links, Rows

OUT, IN = 1, 2
"""Bits that say which arcs join a node to a neighbour. An undirected link has both."""

# Half-lives of activity, as shares of all events. The second is the "recent activity" baseline's.
_HALF_LIVES = (0.005, 0.03, 0.15)
# Into how many spells of equally many events the history is divided.
_SPELLS = (100, 1000)

# How many neighbours, and how many of each one's, a node's clustering is estimated from.
_CLUSTERING_SAMPLE = 16, 64


@dataclass(frozen=True)
class Neighbourhoods:
    """The graph with its nodes renumbered by popularity, the most popular first.

    So the lower number wins every tie, and the start of a hub's list is the part worth walking.
    Node i's neighbours, in either direction, are `neighbours[starts[i]:starts[i + 1]]`.
    """

    node_at: Rows
    place_of: Rows
    starts: Rows
    neighbours: NDArray[np.uint32]
    """Unsigned, which spares compiled loops the check for a negative index."""
    directions: NDArray[np.uint8]
    closeness: NDArray[np.float32]
    """For each neighbour: the link's strength, faded by the time since its last event."""
    traits: dict[str, NDArray[np.float32]]
    """Numbers from 0 that describe each node."""

    @classmethod
    def of(cls, links: Links, nodes: int) -> Self:
        popularity = links.arrivals(nodes)
        node_at = np.argsort(-popularity, kind="stable")
        place_of = np.argsort(node_at)
        starts, neighbours, directions, closeness = _lists(links, place_of)

        traits = {"popularity": popularity.astype(np.float64)}
        if links.directed:
            traits["following"] = np.bincount(links.source, minlength=nodes).astype(np.float64)
        if links.event_time is not None:
            traits |= _activity(links, nodes)
        placed = {name: values[node_at] for name, values in traits.items()}
        placed |= _company(starts, neighbours)
        return cls(
            node_at,
            place_of,
            starts,
            neighbours,
            directions,
            closeness,
            traits={name: values.astype(np.float32) for name, values in placed.items()},
        )

    @cached_property
    def degrees(self) -> Rows:
        return np.diff(self.starts)

    def degrees_of(self, nodes: Rows) -> Rows:
        """For nodes in the arena's numbering."""
        return self.degrees[self.place_of[nodes]]


def _lists(links: Links, place_of: Rows) -> tuple[NDArray[Any], ...]:
    """`starts`, `neighbours`, `directions` and `closeness`."""
    closeness = links.strength * 0.5 ** (links.last_age / _HALF_LIVES[-1])
    ends = tuple(place_of.astype(np.int32)[each] for each in (links.source, links.target))
    # The bits ride along as imaginary parts, so that one sparse sum sorts and merges both.
    values = closeness.astype(np.complex64) + np.complex64(OUT * 1j)
    outward = sparse.csr_array((values, ends), (len(place_of),) * 2)
    inward = outward.T.tocsr()
    inward.data.imag = IN
    both = outward + inward
    directions = both.data.imag.astype(np.uint8) | (0 if links.directed else OUT | IN)
    starts, neighbours = both.indptr.astype(np.int64), both.indices.astype(np.uint32)
    return starts, neighbours, directions, both.data.real.copy()


def _company(starts: Rows, neighbours: NDArray[np.uint32]) -> dict[str, NDArray[Any]]:
    """What kind of neighbours each node has, which says what kind it will take next."""
    degrees = np.diff(starts).clip(min=1)

    def mean(of_nodes: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(_sums(starts, neighbours, of_nodes) / degrees)

    return {
        "clustering": _clustering(starts, neighbours),
        "neighbours_degree": np.expm1(mean(np.log1p(degrees))),
        "neighbours_attention": mean(1 / degrees),
    }


@njit(nogil=True, cache=True)
def _sums(starts: Rows, neighbours: NDArray[np.uint32], of_nodes: NDArray[Any]) -> NDArray[Any]:
    sums = np.zeros(len(starts) - 1)
    for node in range(len(sums)):
        for other in neighbours[starts[node] : starts[node + 1]]:
            sums[node] += of_nodes[other]
    return sums


@njit(nogil=True, cache=True)
def _clustering(starts: Rows, neighbours: NDArray[np.uint32]) -> NDArray[np.float64]:
    """About the share of the pairs of each node's neighbours that are linked."""
    nodes = len(starts) - 1
    shares, neighbour_of = np.zeros(nodes), np.full(nodes, -1, np.int32)
    for node in range(nodes):
        own = neighbours[starts[node] : starts[node + 1]]
        if len(own) < 2:
            continue
        for other in own:
            neighbour_of[other] = node
        sample, closed = own[:: len(own) // _CLUSTERING_SAMPLE[0] + 1], 0
        for other in sample:
            stride = (starts[other + 1] - starts[other]) // _CLUSTERING_SAMPLE[1] + 1
            for step in range(starts[other], starts[other + 1], stride):
                closed += stride * (neighbour_of[neighbours[step]] == node)
        shares[node] = closed / (len(sample) * len(own))
    return shares


def _activity(links: Links, nodes: int) -> dict[str, NDArray[Any]]:
    ends = np.r_[links.source[links.event_pair], links.target[links.event_pair]]
    ages = np.tile(links.event_age, 2)
    instant, recent, lasting = (
        np.bincount(ends, 0.5 ** (ages / half_life), nodes) for half_life in _HALF_LIVES
    )
    idle, seniority, pair_age = np.ones(nodes), np.zeros(nodes), np.zeros(len(links))
    np.minimum.at(idle, ends, ages)
    np.maximum.at(seniority, ends, ages)
    np.maximum.at(pair_age, links.event_pair, links.event_age)
    makers, made = np.r_[links.source, links.target], np.tile(pair_age, 2)
    partners = np.roll(makers, len(links))
    fresh, lately = (0.5 ** (made / half_life) for half_life in _HALF_LIVES[1:])
    welcomes = made == seniority[partners]
    traits = {
        "instant_activity": instant,
        "recent_activity": recent,
        "lasting_activity": lasting,
        "idle": idle,
        "seniority": seniority,
        "new_links": np.bincount(makers, fresh, nodes),
        "newer_links": np.bincount(makers, 0.5 ** (made / _HALF_LIVES[0]), nodes),
        "newish_links": np.bincount(makers, lately, nodes),
        # Those who were a newcomer's first link tend to be the next one's too.
        "newcomers_met": np.bincount(makers, fresh * welcomes, nodes),
        "newcomers_met_lately": np.bincount(makers, lately * welcomes, nodes),
    }
    if links.directed:
        traits["new_followers"] = np.bincount(links.target, fresh[: len(links)], nodes)
    return traits | _steadiness(ends, ages, nodes)


def _steadiness(ends: Rows, ages: NDArray[Any], nodes: int) -> dict[str, NDArray[Any]]:
    """In how many recent spells each node was active, which tells a regular from one burst."""
    traits = {}
    for spells in _SPELLS:
        at = ends, (ages * spells).astype(np.int64)
        active = sparse.csr_array((np.ones(len(ends), bool), at), (nodes, spells))
        for half_life in _HALF_LIVES[1:]:
            fading = 0.5 ** (np.arange(spells) / spells / half_life)
            traits[f"steady_{spells}_{half_life}"] = active @ fading
    return traits
