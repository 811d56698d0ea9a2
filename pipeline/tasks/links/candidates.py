"""The nodes worth suggesting to each source, and the signals by which they are ranked."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from socialgnn.graph.links import Rows
from socialgnn.models.processor import give_memory_back
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.detours import Counts, Detours, Steps
from socialgnn.tasks.links.measures import AMOUNTS, COMMON, GRADED, MEASURES, PATHS, PROFILE
from socialgnn.tasks.links.nearest import nearest_on
from socialgnn.tasks.links.neighbourhoods import Neighbourhoods
from socialgnn.tasks.links.network import Embedded
from socialgnn.tasks.links.paths import Quotas, walk
from socialgnn.tasks.links.terrain import terrain_of

BASELINES = ("popularity", "recent_activity", *PATHS)

# Bounds the memory that the detours from them take.
_SOURCES_AT_ONCE = 500

_Offers = Callable[[Rows, Counts], Rows]
"""From some rows of the sources and their detours to the places that are proposed for them."""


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

    def places_of(self, chosen: Tensor) -> Tensor:
        """Where each of [sources, k] is in its row of `targets`. That of -1 means nothing."""
        ascending, places = self.targets.sort(dim=1)
        at = torch.searchsorted(ascending, chosen).clamp(max=ascending.shape[1] - 1)
        return places.gather(1, at)


class Finder:
    """Finds candidates in one state of the graph.

    They include each baseline's best `top_k` of all non-neighbours, so that ranking the
    candidates by a baseline's signal gives just what ranking every node would.
    """

    def __init__(
        self, arena: Arena, embedded: Embedded, top_k: int, breadth: int, steps: Steps
    ) -> None:
        """`breadth` multiplies the usual number of candidates, which is about a hundred."""
        links, self._across = arena.links, arena.across
        self._detours = Detours(arena, steps)
        arena.graph.forget_arcs()
        give_memory_back()
        self.around = around = Neighbourhoods.of(links, arena.size)
        self._terrain = terrain = terrain_of(arena, around, embedded)
        appeal, offered = embedded.appeal.numpy()[around.node_at], terrain.by_popularity
        rows = offered if len(offered) < arena.size else slice(None)
        self._nearest = nearest_on(embedded.device, terrain.embeddings[rows], appeal[rows])
        traits = _on_log_scale(torch.from_numpy(np.column_stack(list(around.traits.values()))))
        self._traits = torch.column_stack([traits, torch.from_numpy(appeal)])
        self._quotas = Quotas(
            paths=np.array([top_k, top_k, *[max(top_k, 30 * breadth)] * 2]),
            followers=30 * breadth * links.directed,
            active=max(top_k, 30 * breadth) * (links.event_time is not None),
            popular=max(top_k, 15 * breadth),
            offered=max(top_k, 40 * breadth) * (2 if self._detours else 1),
        )
        idle = (() if terrain.graded else GRADED) + (() if len(terrain.feature_rarity) else PROFILE)
        amounts = [name for name in AMOUNTS if name not in idle]
        others = [name for name in MEASURES if name not in (*idle, *AMOUNTS)]
        self._amounts, self._others = (
            [MEASURES.index(name) for name in names] for names in (amounts, others)
        )
        detours = [f"detour_{at}" for at in range(len(self._detours))]
        of_nodes = [*around.traits, "gnn_appeal"]
        own = [f"own_{name}" for name in of_nodes]
        self.signals = (*amounts, "jaccard", *detours, *others, *of_nodes, *own)

    @property
    def baselines(self) -> list[str]:
        """Nodes of two labels have no neighbours in common, and are three steps apart."""
        paths = PATHS[3:] if self._across else PATHS[:3]
        return [name for name in BASELINES if name in paths or name in self.around.traits]

    def candidates(self, sources: Rows) -> Candidates:
        place_of, quota = self.around.place_of, self._quotas.offered
        # Some of the nearest are neighbours already, so there have to be more than the quota.
        nearest = self._nearest(self._terrain.queries[place_of[sources]], quota + 24)
        nearest = np.append(self._terrain.by_popularity, -1)[nearest]

        def offers(rows: Rows, detours: Counts) -> Rows:
            if not detours:
                return nearest[rows]
            best = self._detours.best(detours, quota * 2 // 3)
            return np.hstack([np.where(best >= 0, place_of[best], -1), nearest[rows]])

        return self._measured(sources, offers, self._quotas)

    def exactly(self, sources: Rows, targets: Rows) -> Candidates:
        """The given [sources, places] as candidates, less repeats and existing links."""
        quotas = Quotas(np.zeros(0, np.int64), 0, 0, 0, targets.shape[1])
        return self._measured(sources, lambda rows, _: self.around.place_of[targets[rows]], quotas)

    def _measured(self, sources: Rows, offers: _Offers, quotas: Quotas) -> Candidates:
        around, threads = self.around, torch.get_num_threads()

        def share(rows: Rows) -> tuple[Rows, Rows, Tensor]:
            places, detours = around.place_of[sources[rows]], self._detours.counts(sources[rows])
            counts, targets, measures = walk(self._terrain, quotas, places, offers(rows, detours))
            asking, found = np.arange(len(rows)).repeat(counts), around.node_at[targets]
            through = self._detours.measures(detours, asking, found)
            return counts, found, self._signals(places[asking], targets, measures, through)

        parts = max(2 * threads, len(sources) // _SOURCES_AT_ONCE)
        with ThreadPoolExecutor(threads) as pool:
            shares = pool.map(share, np.array_split(np.arange(len(sources)), parts))
            counts, found, signals = zip(*shares, strict=True)
        lengths = np.concatenate(counts)
        targets = np.full((len(sources), lengths.max(initial=1)), -1)
        targets[np.arange(targets.shape[1]) < lengths[:, None]] = np.concatenate(found)
        return Candidates(torch.from_numpy(targets), self.signals, torch.cat(signals))

    def _signals(
        self, sources: Rows, targets: Rows, measures: np.ndarray, detours: np.ndarray
    ) -> Tensor:
        """A row for each pair of places."""
        degrees, common = self.around.degrees, measures[:, COMMON]
        either = (degrees[sources] + degrees[targets] - common).clip(min=1).astype(np.float32)
        amounts = np.column_stack([measures[:, self._amounts], common / either, detours])
        parts = [
            _on_log_scale(torch.from_numpy(amounts)),
            torch.from_numpy(measures[:, self._others]),
            self._traits.index_select(0, torch.from_numpy(targets)),
            self._traits.index_select(0, torch.from_numpy(sources)),
        ]
        return torch.cat(parts, dim=1)


def _on_log_scale(amounts: Tensor) -> Tensor:
    """In place. Nothing stays 0."""
    return amounts.mul_(300).add_(1).log_()
