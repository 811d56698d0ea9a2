"""Suggestions for every node from a fitted model, and how earlier ones have turned out."""

import numpy as np
import pandas as pd
import torch

from socialgnn.evaluation import Scores
from socialgnn.graph.build import Graph
from socialgnn.job import Job, LinkPrediction
from socialgnn.predictions import Predictions, RankedLists
from socialgnn.progress import progress
from socialgnn.tasks.links.candidates import Finder
from socialgnn.tasks.links.held_out import HeldOut, best_of
from socialgnn.tasks.links.network import PairScorer
from socialgnn.tasks.links.ranker import Ranker
from socialgnn.tasks.links.scoring import Details, predicted_triple, scores_by
from socialgnn.tasks.task import Fitted

# Bounds the memory that candidates and their signals take at one time.
_SUGGESTIONS_AT_ONCE = 40_000


def predict(job: Job, graph: Graph, fitted: Fitted) -> Predictions:
    assert isinstance(job.task, LinkPrediction)
    details, triple, top_k = Details(**fitted.details), predicted_triple(job), job.task.top_k
    scorer = fitted.restore("scorer", PairScorer(graph, triple, details.architecture))
    finder = Finder(graph, triple, scorer, top_k, details.breadth)
    ranker = fitted.restore("ranker", Ranker(len(finder.signals))) if details.ranked else None
    keys = graph.nodes[job.label].index
    chunks = []
    with progress("Choosing suggestions", len(keys)) as advance:
        for sources in torch.arange(len(keys)).split(_SUGGESTIONS_AT_ONCE // max(top_k, 10)):
            candidates = finder.candidates(sources.numpy())
            scores = scores_by(fitted.evaluation.predictor, ranker, candidates)
            chunks.append(best_of(candidates, scores, top_k))
            advance(len(sources))
    targets, log_shares = (torch.cat(part) for part in zip(*chunks, strict=True))
    probabilities = np.where(targets >= 0, details.calibration.probabilities(log_shares), 0)
    return Predictions(
        values=pd.DataFrame(index=keys),
        embeddings=finder.embeddings.numpy(),
        lists=RankedLists(targets.numpy(), probabilities.round(6)),
        known=graph.links[triple].hashes(graph.hashes[job.label]),
    )


def grade(job: Job, graph: Graph, earlier: Predictions) -> Scores:
    """Of the links made since between nodes that had lists, the share that was suggested."""
    assert earlier.lists is not None
    links, hashes = graph.links[predicted_triple(job)], graph.hashes[job.label]
    keys = graph.nodes[job.label].index
    row_then = earlier.keys.get_indexer(keys)
    new = ~np.isin(links.hashes(hashes), earlier.known)
    new &= (row_then[links.source] >= 0) & (row_then[links.target] >= 0)
    if not new.any():
        return {"new_links": 0}
    made = HeldOut.of(links, new, hashes, len(keys))
    row_now = np.append(keys.get_indexer(earlier.keys), -1)
    lists = torch.from_numpy(row_now[earlier.lists.targets[row_then[made.sources]]])
    return {
        "new_links": int(new.sum()),
        "suggestions_come_true": int(made.hits(lists).sum()),
        f"recall@{lists.shape[1]}": float(made.recall(lists).mean()),
    }
