"""Each source's list, with its scores and reasons."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor

from socialgnn.graph.links import Rows
from socialgnn.predictions import RankedLists, Reasons
from socialgnn.progress import progress
from socialgnn.settings import LinkPrediction
from socialgnn.spilling import on_disk
from socialgnn.spreading import spread, workers
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.candidates import Candidates, Finder
from socialgnn.tasks.links.detours import Steps
from socialgnn.tasks.links.held_out import at_places, best_places, log_shares_at
from socialgnn.tasks.links.mutual import VIA, connections
from socialgnn.tasks.links.network import Embedded
from socialgnn.tasks.links.ranker import Ranker
from socialgnn.tasks.links.rationing import rationed
from socialgnn.tasks.links.reasons import REASONS, strongest
from socialgnn.tasks.links.scoring import Details, Predictor
from socialgnn.tasks.task import Fitted

# Bounds the memory that candidates and their signals take at one time.
_SUGGESTIONS_AT_ONCE = 20_000
# How far past its end a list may reach for others, when its targets are in too many lists.
_RESERVE = 90
_SOURCES_TO_A_LANDMARK = 400


def suggestions(
    task: LinkPrediction, arena: Arena, embedded: Embedded, fitted: Fitted
) -> RankedLists:
    asking, size = (
        _alike_together(np.flatnonzero(arena.asking), embedded),
        _SUGGESTIONS_AT_ONCE // max(task.top_k, 10),
    )
    chunks = np.split(asking, range(size, len(asking), size))
    # A cap ties every list to the others.
    shards = 1 if task.max_suggested else min(workers(), len(chunks))
    suggester = _Suggester(task, arena, embedded, fitted)
    shape = len(arena.graph.nodes[arena.triple[0]]), task.top_k
    targets, scores = on_disk(shape, -1, np.int64), on_disk(shape, 0, np.float64)
    why = Reasons(
        on_disk(shape, 0, np.int32),
        on_disk((*shape, VIA), -1, np.int32),
        on_disk(shape, 0, np.uint8),
        REASONS,
    )
    works = [partial(_gathered, suggester, chunks[at::shards]) for at in range(shards)]
    for shard in spread(works) if shards > 1 else [suggester.lists(chunks)]:
        for rows, *columns in shard:
            targets[rows], scores[rows], why.mutual[rows], why.via[rows], why.signal[rows] = columns
    return RankedLists(targets, scores, arena.graph.nodes[arena.triple[2]].index, why)


def _gathered(suggester: "_Suggester", chunks: list[Rows]) -> list[tuple[np.ndarray, ...]]:
    return [*suggester.lists(chunks)]


def _alike_together(sources: Rows, embedded: Embedded) -> Rows:
    """Nodes with one nearest landmark walk the same ground, which then stays in the cache."""
    states = embedded.embeddings
    landmarks = states[sources[:: max(_SOURCES_TO_A_LANDMARK, len(sources) // 2048)]].T
    chunks = torch.from_numpy(sources).split(1024)
    nearest = np.concatenate([(states[each] @ landmarks).numpy().argmax(axis=1) for each in chunks])
    return sources[np.argsort(nearest, kind="stable")]


class _Suggester:
    def __init__(
        self, task: LinkPrediction, arena: Arena, embedded: Embedded, fitted: Fitted
    ) -> None:
        details = Details(**fitted.details)
        self._task, self._arena, self._calibration = task, arena, details.calibration
        self._embedded, self._details, self._fitted = embedded, details, fitted

    @cached_property
    def _finder(self) -> Finder:
        """Made where it is used, as it cannot be sent to a worker."""
        return Finder(self._arena, self._embedded, self._task.top_k, self._details.breadth, Steps())

    @cached_property
    def _predictor(self) -> Predictor:
        ranker = None
        if shape := self._details.ranker:
            ranker = self._fitted.restore("ranker", Ranker(len(self._finder.signals), shape))
            ranker.to(self._embedded.device)
        return Predictor(self._fitted.evaluation.predictor, ranker)

    def lists(self, chunks: list[Rows]) -> Iterator[tuple[np.ndarray, ...]]:
        """For each chunk: its sources, and their targets, scores, mutual, via and signal."""
        arena, task = self._arena, self._task
        granted = self._granted(chunks, task.max_suggested) if task.max_suggested else None
        for sources, candidates, ranking in self._ranked("Choosing suggestions", chunks):
            if granted is None:
                places = best_places(candidates, ranking, task.top_k)
            else:
                places = candidates.places_of(granted[sources]).where(granted[sources] >= 0, -1)
            places, scores = self._likely(sources, ranking, places)
            found = at_places(candidates.targets, places, -1).numpy()
            mutual, through = connections(self._finder.around, arena.across, sources, found)
            targets, via = (np.where(x >= 0, x - arena.offset, -1) for x in (found, through))
            signal = strongest(self._predictor, candidates, places).numpy()
            yield sources, targets, scores, mutual, via, signal

    def _granted(self, chunks: list[Rows], most: int) -> Tensor:
        """Each source's targets under the cap. It takes a pass of its own, as the signals of all
        candidates would not fit in memory until the reasons can be read from them."""
        shape = len(self._arena.graph.nodes[self._arena.triple[0]]), self._task.top_k + _RESERVE
        targets, scores = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
        for sources, candidates, ranking in self._ranked("Sharing out suggestions", chunks):
            places = best_places(candidates, ranking, shape[1])
            places, scores[sources] = self._likely(sources, ranking, places)
            targets[sources] = at_places(candidates.targets, places, -1).numpy()
        return torch.from_numpy(rationed(targets, scores, self._task.top_k, most))

    def _ranked(self, title: str, chunks: list[Rows]) -> Iterator[tuple[Rows, Candidates, Tensor]]:
        with progress(title, sum(map(len, chunks))) as advance:
            for sources in chunks:
                candidates = self._finder.candidates(sources)
                yield sources, candidates, self._predictor(candidates)
                advance(len(sources))

    def _likely(self, sources: Rows, ranking: Tensor, places: Tensor) -> tuple[Tensor, np.ndarray]:
        """The places that reach the threshold, and their scores."""
        degrees = self._finder.around.degrees_of(sources)
        scores = self._calibration.probabilities(log_shares_at(ranking, places), degrees).round(6)
        kept = scores >= self._task.threshold
        return places.where(torch.from_numpy(kept), -1), scores * kept
