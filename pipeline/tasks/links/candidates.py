"""The nodes worth suggesting to each source, and the signals by which they are ranked."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from socialgnn.graph.links import Rows
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.detours import Detours
from socialgnn.tasks.links.nearest import Nearest
from socialgnn.tasks.links.neighbourhoods import Neighbourhoods
from socialgnn.tasks.links.network import PairScorer
from socialgnn.tasks.links.paths import CLOSED, LIKENESS, PATHS, Quotas, Terrain, walk
from socialgnn.tasks.task import unit_length

BASELINES = ("popularity", "recent_activity", *PATHS[:4])

# Bounds the memory that the detours from them take.
_SOURCES_AT_ONCE = 500


@dataclass(frozen=True)
class Candidates:
    """`targets` is [sources, places], each row the most popular first and then -1s.

    `signals` has a row for each target that is not -1, and a column for each of `names`.
    """

    targets: Tensor
    names: tuple[str, ...]
    signals: Tensor

    @cached_property
    def present(self) -> Tensor:
        return self.targets >= 0

    def laid_out(self, scores: Tensor) -> Tensor:
        """One score for each row of `signals` as [sources, places], minus infinity for no one."""
        return torch.full(self.targets.shape, -torch.inf).masked_scatter(self.present, scores)

    def signal(self, name: str) -> Tensor:
        return self.laid_out(self.signals[:, self.names.index(name)])


class Finder:
    """Finds candidates in one state of the graph.

    They include each baseline's best `top_k` of all non-neighbours, so that ranking the
    candidates by a baseline's signal gives just what ranking every node would.
    """

    def __init__(self, arena: Arena, scorer: PairScorer, top_k: int, breadth: int) -> None:
        """`breadth` multiplies the usual number of candidates, which is about a hundred."""
        links, self._across = arena.links, arena.across
        embedded = scorer(arena.graph.relations)
        self.embeddings: Tensor = embedded.embeddings
        self._around = around = Neighbourhoods.of(links, arena.size)
        self._detours = Detours(arena)
        surroundings = _surroundings(arena, self.embeddings)
        activity = around.traits.get("recent_activity", around.traits["popularity"])
        alike = _unit_rows(arena)[around.node_at]
        self._offered = offered = np.flatnonzero(arena.offered[around.node_at])
        barred_by, barred = (around.place_of[each] for each in divmod(arena.barred, 2**32))
        order = np.argsort(barred_by)
        self._terrain = Terrain(
            links.directed,
            around.starts,
            around.neighbours,
            around.directions,
            around.closeness,
            np.where(arena.offered[around.node_at], 0, CLOSED).astype(np.uint8),
            barred_by[order].searchsorted(np.arange(arena.size + 1)),
            barred[order],
            offered,
            offered[np.argsort(-activity[offered], kind="stable")],
            embedded.queries.numpy()[around.node_at],
            self.embeddings.numpy()[around.node_at],
            surroundings.numpy()[around.node_at],
            embedded.appeal.numpy()[around.node_at],
            alike.indptr.astype(np.int64),
            alike.indices.astype(np.int32),
            alike.data,
            alike.shape[1],
        )
        self._nearest = Nearest(self._terrain.embeddings[offered], self._terrain.appeal[offered])
        self._traits = _on_log_scale(np.column_stack(list(around.traits.values())))
        self._quotas = Quotas(
            paths=np.array([top_k, top_k, *[max(top_k, 30 * breadth)] * 2]),
            followers=30 * breadth * links.directed,
            active=max(top_k, 30 * breadth) * (links.event_time is not None),
            popular=max(top_k, 10 * breadth),
            offered=max(top_k, 40 * breadth) * (2 if self._detours else 1),
        )

    @property
    def signals(self) -> tuple[str, ...]:
        traits = self._around.traits
        own = [f"own_{name}" for name in traits]
        detours = [f"detour_{at}" for at in range(len(self._detours))]
        return (*PATHS, *LIKENESS, "jaccard", *traits, *own, *detours)

    @property
    def baselines(self) -> list[str]:
        """Nodes of two labels have no neighbours in common, and are three steps apart."""
        paths = PATHS[3:4] if self._across else PATHS[:3]
        return [name for name in BASELINES if name in paths or name in self._around.traits]

    def candidates(self, sources: Rows) -> Candidates:
        queries = self._terrain.queries[self._around.place_of[sources]]
        # Some of the nearest are neighbours already, so there have to be more than the quota.
        nearest = self._nearest(queries, self._quotas.offered + 24)
        return self._measured(sources, np.append(self._offered, -1)[nearest], self._quotas)

    def exactly(self, sources: Rows, targets: Rows) -> Candidates:
        """The given [sources, places] as candidates, less repeats and existing links."""
        quotas = Quotas(np.zeros(0, np.int64), 0, 0, 0, targets.shape[1])
        return self._measured(sources, self._around.place_of[targets], quotas)

    def _walk(self, sources: Rows, offers: Rows, quotas: Quotas) -> tuple[np.ndarray, ...]:
        around, paths = self._around, self._detours.counts(sources)
        if paths and quotas is self._quotas:
            best = self._detours.best(paths, quotas.offered * 2 // 3)
            offers = np.hstack([np.append(around.place_of, -1)[best], offers])
        counts, targets, measures = walk(self._terrain, quotas, around.place_of[sources], offers)
        rows = np.arange(len(sources)).repeat(counts)
        return (
            counts,
            targets,
            measures,
            self._detours.measures(paths, rows, around.node_at[targets]),
        )

    def _measured(self, sources: Rows, offers: Rows, quotas: Quotas) -> Candidates:
        places = self._around.place_of[sources]
        threads = torch.get_num_threads()
        parts = max(2 * threads, len(sources) // _SOURCES_AT_ONCE)
        with ThreadPoolExecutor(threads) as pool:
            shares = pool.map(
                lambda rows: self._walk(sources[rows], offers[rows], quotas),
                np.array_split(np.arange(len(sources)), parts),
            )
            counts, targets, measures, detours = map(np.concatenate, zip(*shares, strict=True))
        laid_out = np.full((len(sources), counts.max(initial=1)), -1)
        laid_out[np.arange(laid_out.shape[1]) < counts[:, None]] = self._around.node_at[targets]
        degrees = np.diff(self._around.starts)
        own, common = places.repeat(counts), measures[:, 0]
        jaccard = common / (degrees[own] + degrees[targets] - common).clip(min=1).astype(np.float32)
        signals = [
            _on_log_scale(measures[:, : len(PATHS)]),
            torch.from_numpy(measures[:, len(PATHS) :]),
            _on_log_scale(jaccard[:, None]),
            self._traits.index_select(0, torch.from_numpy(targets)),
            self._traits.index_select(0, torch.from_numpy(own)),
            _on_log_scale(detours),
        ]
        return Candidates(torch.from_numpy(laid_out), self.signals, torch.cat(signals, dim=1))


def _on_log_scale(values: np.ndarray) -> Tensor:
    return (torch.from_numpy(values) + 3e-3).log_()


def _surroundings(arena: Arena, embeddings: Tensor) -> Tensor:
    """The direction of each node's neighbours' embeddings."""
    rows = {arena.places[-1]: slice(arena.offset, None), 0: slice(arena.offset or None)}
    sums = torch.zeros_like(embeddings)
    for each in arena.graph.relations:
        if each.triple == arena.triple:
            sums[rows[each.target]] += each.arcs @ embeddings[rows[each.source]]
    return unit_length(sums)


def _unit_rows(arena: Arena) -> sparse.csr_array:
    """Each node's features, for comparing. Those of two labels have nothing in common."""
    if arena.across:
        return sparse.csr_array((arena.size, 0), dtype=np.float32)
    features = arena.graph.features[arena.triple[0]]
    matrix = sparse.hstack([sparse.csr_array(features.dense * 0.25), features.sets], "csr")
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix
