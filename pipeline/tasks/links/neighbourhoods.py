"""Each node's neighbours and activity, laid out for walking the graph quickly."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from socialgnn.graph.links import Links, Rows

OUT, IN = 1, 2
"""Bits that say which arcs join a node to a neighbour. An undirected link has both."""

# Half-lives of activity, as shares of all events. The second is the "recent activity" baseline's.
_HALF_LIVES = (0.005, 0.03, 0.15)


@dataclass(frozen=True)
class Neighbourhoods:
    """The graph with its nodes renumbered by popularity, the most popular first.

    So the lower number wins every tie, and the start of a hub's list is the part worth walking.
    Node i's neighbours, in either direction, are `neighbours[starts[i]:starts[i + 1]]`.
    """

    node_at: Rows
    place_of: Rows
    starts: Rows
    neighbours: NDArray[np.int32]
    directions: NDArray[np.uint8]
    closeness: NDArray[np.float32]
    """For each neighbour: the link's strength, faded by the time since its last event."""
    traits: dict[str, NDArray[np.float32]]
    """Numbers from 0 that describe each node."""

    @classmethod
    def of(cls, links: Links, nodes: int) -> Self:
        sources, targets = links.arcs()
        popularity = np.bincount(targets, minlength=nodes)
        node_at = np.argsort(-popularity, kind="stable")
        place_of = np.argsort(node_at)
        source, target = place_of[links.source], place_of[links.target]
        codes, entry = np.unique(
            np.r_[source << 32 | target, target << 32 | source], return_inverse=True
        )
        bits = np.repeat([OUT, IN] if links.directed else [OUT | IN] * 2, len(links))
        closeness = np.tile(links.strength * 0.5 ** (links.last_age / _HALF_LIVES[-1]), 2)
        traits = {"popularity": popularity.astype(np.float64)}
        if links.directed:
            traits["following"] = np.bincount(sources, minlength=nodes).astype(np.float64)
        if links.event_time is not None:
            traits |= _activity(links, nodes)
        return cls(
            node_at,
            place_of,
            starts=(codes >> 32).searchsorted(np.arange(nodes + 1)),
            neighbours=(codes & 0xFFFFFFFF).astype(np.int32),
            directions=np.bincount(entry, bits).astype(np.uint8),
            closeness=np.bincount(entry, closeness).astype(np.float32),
            traits={name: values[node_at].astype(np.float32) for name, values in traits.items()},
        )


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
    fresh_pairs = 0.5 ** (pair_age / _HALF_LIVES[1])
    return {
        "instant_activity": instant,
        "recent_activity": recent,
        "lasting_activity": lasting,
        "idle": idle,
        "seniority": seniority,
        "new_sources": np.bincount(links.target, fresh_pairs, nodes),
        "new_targets": np.bincount(links.source, fresh_pairs, nodes),
    }
