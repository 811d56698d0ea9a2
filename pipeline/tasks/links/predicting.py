"""Suggestions for every node from a fitted model, and how earlier ones have turned out."""

import numpy as np
import pandas as pd
import torch

from socialgnn.evaluation import Scores
from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.predictions import Predictions, RankedLists
from socialgnn.progress import progress
from socialgnn.settings import LinkPrediction
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.candidates import Finder
from socialgnn.tasks.links.held_out import HeldOut, best_of
from socialgnn.tasks.links.network import PairScorer
from socialgnn.tasks.links.ranker import Ranker
from socialgnn.tasks.links.scoring import Details, scores_by
from socialgnn.tasks.task import Fitted, embeddings_by_label

# Bounds the memory that candidates and their signals take at one time.
_SUGGESTIONS_AT_ONCE = 40_000


def predict(job: Job, graph: Graph, fitted: Fitted) -> Predictions:
    assert isinstance(job.task, LinkPrediction)
    details, arena, top_k = Details(**fitted.details), Arena(graph, job.predicted), job.task.top_k
    scorer = fitted.restore("scorer", PairScorer(arena, details.architecture))
    finder = Finder(arena, scorer, top_k, details.breadth)
    ranker = fitted.restore("ranker", Ranker(len(finder.signals))) if details.ranked else None
    keys, asking = graph.nodes[job.label].index, torch.from_numpy(np.flatnonzero(arena.asking))
    targets, scores = np.full((len(keys), top_k), -1), np.zeros((len(keys), top_k))
    with progress("Choosing suggestions", len(asking)) as advance:
        for chunk in asking.split(_SUGGESTIONS_AT_ONCE // max(top_k, 10)):
            candidates = finder.candidates(sources := chunk.numpy())
            ranked = scores_by(fitted.evaluation.predictor, ranker, candidates)
            best, log_shares = best_of(candidates, ranked, top_k)
            targets[sources] = np.where(best >= 0, best - arena.offset, -1)
            scores[sources] = np.where(best >= 0, details.calibration.probabilities(log_shares), 0)
            advance(len(sources))
    encoder, others = scorer.encoder, range(1, len(graph.nodes))
    return Predictions(
        values=pd.DataFrame(index=keys),
        embeddings=finder.embeddings[: len(keys)].numpy(),
        lists=RankedLists(targets, scores.round(6), graph.nodes[job.predicted[2]].index),
        known=arena.links.hashes(arena.hashes),
        others=embeddings_by_label(
            graph, encoder(encoder.view(graph.relations), others) if others else {}
        ),
    )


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
