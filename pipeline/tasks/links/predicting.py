"""Suggestions for every node from a fitted model, and how earlier ones have turned out."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from socialgnn.evaluation import Scores
from socialgnn.graph.backend import on_the_cpu
from socialgnn.graph.build import Graph
from socialgnn.graph.links import Rows
from socialgnn.job import Job
from socialgnn.predictions import Predictions, RankedLists, Reasons
from socialgnn.progress import progress
from socialgnn.settings import LinkPrediction
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.candidates import Candidates, Finder
from socialgnn.tasks.links.detours import Steps
from socialgnn.tasks.links.held_out import HeldOut, at_places, best_places, log_shares_at
from socialgnn.tasks.links.mutual import VIA, connections
from socialgnn.tasks.links.network import Embedded, PairScorer
from socialgnn.tasks.links.ranker import Ranker
from socialgnn.tasks.links.rationing import rationed
from socialgnn.tasks.links.reasons import REASONS, strongest
from socialgnn.tasks.links.scoring import Details, Predictor
from socialgnn.tasks.task import Fitted, embeddings_by_label

# Bounds the memory that candidates and their signals take at one time.
_SUGGESTIONS_AT_ONCE = 20_000
# How far past its end a list may reach for others, when its targets are in too many lists.
_RESERVE = 90


def predict(job: Job, graph: Graph, fitted: Fitted) -> Predictions:
    assert isinstance(job.task, LinkPrediction)
    details, arena = Details(**fitted.details), Arena(graph, job.predicted)
    scorer = fitted.restore("scorer", PairScorer(arena, details.architecture))
    embedded, keys = scorer.embedded(arena), graph.nodes[job.label].index
    encoder, others = scorer.encoder, range(1, len(graph.nodes))
    by_label = encoder(encoder.view(graph.relations), others) if others else {}
    if arena.across:
        by_label[arena.places[-1]] = embedded.embeddings[arena.offset :]
    with on_the_cpu():
        lists = _Suggester(job.task, arena, embedded, fitted).lists()
    return Predictions(
        values=pd.DataFrame(index=keys),
        embeddings=embedded.embeddings[: len(keys)].numpy(),
        lists=lists,
        known=arena.links.hashes(arena.hashes),
        others=embeddings_by_label(graph, by_label),
    )


class _Suggester:
    def __init__(
        self, task: LinkPrediction, arena: Arena, embedded: Embedded, fitted: Fitted
    ) -> None:
        details, ranker = Details(**fitted.details), None
        self._task, self._arena, self._calibration = task, arena, details.calibration
        self._finder = Finder(arena, embedded, task.top_k, details.breadth, Steps())
        if details.ranker:
            ranker = fitted.restore("ranker", Ranker(len(self._finder.signals), details.ranker))
            ranker.to(embedded.device)
        self._predictor = Predictor(fitted.evaluation.predictor, ranker)
        self._sources = len(arena.graph.nodes[arena.triple[0]])

    def lists(self) -> RankedLists:
        arena, task = self._arena, self._task
        shape = self._sources, task.top_k
        targets, scores = np.full(shape, -1), np.zeros(shape)
        mutual, signal = np.zeros(shape, np.int32), np.zeros(shape, np.uint8)
        via = np.full((*shape, VIA), -1, np.int32)
        granted = self._granted(task.max_suggested) if task.max_suggested else None
        for sources, candidates, ranking in self._ranked("Choosing suggestions"):
            if granted is None:
                places = best_places(candidates, ranking, task.top_k)
            else:
                places = candidates.places_of(granted[sources]).where(granted[sources] >= 0, -1)
            places, scores[sources] = self._likely(sources, ranking, places)
            found = at_places(candidates.targets, places, -1).numpy()
            mutual[sources], through = connections(
                self._finder.around, arena.across, sources, found
            )
            targets[sources], via[sources] = (
                np.where(each >= 0, each - arena.offset, -1) for each in (found, through)
            )
            signal[sources] = strongest(self._predictor, candidates, places).numpy()
        keys = arena.graph.nodes[arena.triple[2]].index
        return RankedLists(targets, scores, keys, Reasons(mutual, via, signal, REASONS))

    def _granted(self, most: int) -> Tensor:
        """Each source's targets under the cap. It takes a pass of its own, as the signals of all
        candidates would not fit in memory until the reasons can be read from them."""
        shape = self._sources, self._task.top_k + _RESERVE
        targets, scores = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
        for sources, candidates, ranking in self._ranked("Sharing out suggestions"):
            places = best_places(candidates, ranking, shape[1])
            places, scores[sources] = self._likely(sources, ranking, places)
            targets[sources] = at_places(candidates.targets, places, -1).numpy()
        return torch.from_numpy(rationed(targets, scores, self._task.top_k, most))

    def _ranked(self, title: str) -> Iterator[tuple[Rows, Candidates, Tensor]]:
        asking = torch.from_numpy(np.flatnonzero(self._arena.asking))
        with progress(title, len(asking)) as advance:
            for chunk in asking.split(_SUGGESTIONS_AT_ONCE // max(self._task.top_k, 10)):
                candidates = self._finder.candidates(sources := chunk.numpy())
                yield sources, candidates, self._predictor(candidates)
                advance(len(sources))

    def _likely(self, sources: Rows, ranking: Tensor, places: Tensor) -> tuple[Tensor, np.ndarray]:
        """The places that reach the threshold, and their scores."""
        degrees = self._finder.around.degrees_of(sources)
        scores = self._calibration.probabilities(log_shares_at(ranking, places), degrees).round(6)
        kept = scores >= self._task.threshold
        return places.where(torch.from_numpy(kept), -1), scores * kept


def grade(job: Job, graph: Graph, earlier: Predictions) -> Scores:
    """Of the links made since between nodes that had lists, the share that was suggested."""
    assert earlier.lists is not None
    arena = Arena(graph, job.predicted)
    links, targets = graph.links[job.predicted], graph.nodes[job.predicted[2]].index
    row_then = earlier.keys.get_indexer(graph.nodes[job.label].index)
    new = ~np.isin(arena.links.hashes(arena.hashes), earlier.known)
    new &= (row_then[links.source] >= 0) & targets.isin(earlier.lists.keys)[links.target]
    made = HeldOut.of(arena, new, arena.size)
    if not len(made.sources):
        return {"new_links": 0}
    now = targets.get_indexer(earlier.lists.keys)
    row_now = np.append(np.where(now >= 0, now + arena.offset, -1), -1)
    lists = torch.from_numpy(row_now[earlier.lists.targets[row_then[made.sources]]])
    return {
        "new_links": int(new.sum()),
        "suggestions_come_true": int(made.hits(lists).sum()),
        f"recall@{lists.shape[1]}": float(made.recall(lists).mean()),
    }
