"""The nodes worth suggesting to each source, and the signals by which they are ranked."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from socialgnn.graph.build import Graph
from socialgnn.graph.features import Features
from socialgnn.graph.links import Rows
from socialgnn.job import Triple
from socialgnn.tasks.links.nearest import Nearest
from socialgnn.tasks.links.neighbourhoods import Neighbourhoods
from socialgnn.tasks.links.network import PairScorer
from socialgnn.tasks.links.paths import LIKENESS, PATHS, Quotas, Terrain, walk
from socialgnn.tasks.task import unit_length

BASELINES = ("popularity", "recent_activity", *PATHS[:3])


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

    def __init__(
        self, graph: Graph, triple: Triple, scorer: PairScorer, top_k: int, breadth: int
    ) -> None:
        """`breadth` multiplies the usual number of candidates, which is about a hundred."""
        links, features = graph.links[triple], graph.features[triple[0]]
        embedded = scorer(graph.relations)
        self.embeddings: Tensor = embedded.embeddings
        self._around = around = Neighbourhoods.of(links, features.count)
        surroundings = unit_length(
            torch.stack([arcs @ self.embeddings for arcs in graph.relations]).sum(dim=0)
        )
        activity = around.traits.get("recent_activity", around.traits["popularity"])
        alike = _unit_rows(features)[around.node_at]
        self._terrain = Terrain(
            links.directed,
            around.starts,
            around.neighbours,
            around.directions,
            around.closeness,
            np.argsort(-activity, kind="stable"),
            embedded.queries.numpy()[around.node_at],
            self.embeddings.numpy()[around.node_at],
            surroundings.numpy()[around.node_at],
            embedded.appeal.numpy()[around.node_at],
            alike.indptr.astype(np.int64),
            alike.indices.astype(np.int32),
            alike.data,
            alike.shape[1],
        )
        self._nearest = Nearest(self._terrain.embeddings, self._terrain.appeal)
        self._traits = _on_log_scale(np.column_stack(list(around.traits.values())))
        self._quotas = Quotas(
            paths=np.array([top_k, top_k, max(top_k, 30 * breadth), 30 * breadth]),
            followers=30 * breadth * links.directed,
            active=max(top_k, 30 * breadth) * (links.event_time is not None),
            popular=max(top_k, 10 * breadth),
            offered=max(top_k, 40 * breadth),
        )

    @property
    def signals(self) -> tuple[str, ...]:
        traits = self._around.traits
        return (*PATHS, *LIKENESS, "jaccard", *traits, *(f"own_{name}" for name in traits))

    @property
    def baselines(self) -> list[str]:
        return [name for name in BASELINES if name in PATHS or name in self._around.traits]

    def candidates(self, sources: Rows) -> Candidates:
        queries = self._terrain.queries[self._around.place_of[sources]]
        # Some of the nearest are neighbours already, so there have to be more than the quota.
        return self._measured(
            sources, self._nearest(queries, self._quotas.offered + 24), self._quotas
        )

    def exactly(self, sources: Rows, targets: Rows) -> Candidates:
        """The given [sources, places] as candidates, less repeats and existing links."""
        quotas = Quotas(np.zeros(0, np.int64), 0, 0, 0, targets.shape[1])
        return self._measured(sources, self._around.place_of[targets], quotas)

    def _measured(self, sources: Rows, offers: Rows, quotas: Quotas) -> Candidates:
        places = self._around.place_of[sources]
        threads = torch.get_num_threads()
        with ThreadPoolExecutor(threads) as pool:
            shares = pool.map(
                lambda rows: walk(self._terrain, quotas, places[rows], offers[rows]),
                np.array_split(np.arange(len(sources)), 2 * threads),
            )
            counts, targets, measures = (np.concatenate(part) for part in zip(*shares, strict=True))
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
        ]
        return Candidates(torch.from_numpy(laid_out), self.signals, torch.cat(signals, dim=1))


def _on_log_scale(values: np.ndarray) -> Tensor:
    return (torch.from_numpy(values) + 3e-3).log_()


def _unit_rows(features: Features) -> sparse.csr_array:
    matrix = sparse.hstack([sparse.csr_array(features.dense * 0.25), features.sets], "csr")
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix
