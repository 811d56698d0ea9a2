"""Suggestions for every node from a fitted model, and how earlier ones have turned out."""

import numpy as np
import pandas as pd
import torch

from socialgnn.evaluation import Scores
from socialgnn.graph.backend import on_the_cpu
from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.predictions import Predictions
from socialgnn.settings import LinkPrediction
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.held_out import HeldOut
from socialgnn.tasks.links.network import PairScorer
from socialgnn.tasks.links.scoring import Details
from socialgnn.tasks.links.suggesting import suggestions
from socialgnn.tasks.task import Fitted, embeddings_by_label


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
        lists = suggestions(job.task, arena, embedded, fitted)
    return Predictions(
        values=pd.DataFrame(index=keys),
        embeddings=embedded.embeddings[: len(keys)].numpy(),
        lists=lists,
        known=arena.links.hashes(arena.hashes),
        others=embeddings_by_label(graph, by_label),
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
