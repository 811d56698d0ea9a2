"""Embeddings for every node from a fitted model, and for every group from its members'."""

import numpy as np
import torch

from socialgnn.evaluation import Scores
from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.models.architecture import Architecture
from socialgnn.predictions import Predictions
from socialgnn.tasks.embedding.network import Embedder
from socialgnn.tasks.groups import Groups
from socialgnn.tasks.task import Fitted, embeddings_by_label, of_every_label, unit_length


def predict(job: Job, graph: Graph, fitted: Fitted) -> Predictions:
    architecture = Architecture(**fitted.details["architecture"])
    embeddings = fitted.restore("embedder", Embedder(graph, architecture))(graph.relations)
    if not (job.membership or job.output("group")):
        return of_every_label(graph, embeddings)
    groups = Groups.of(job, graph)
    members = embeddings[list(graph.nodes).index(groups.member_label)]
    pooled = torch.zeros(len(groups.keys), members.shape[1])
    pooled.index_add_(0, torch.as_tensor(groups.group), members[groups.node])
    if job.membership:
        empty = torch.as_tensor(np.diff(groups.starts) == 0)
        pooled[empty] = embeddings[0][empty]
    results = Predictions.of_embeddings(groups.keys, unit_length(pooled).numpy(force=True))
    return groups.beside(results, job, embeddings_by_label(graph, embeddings))


def grade(job: Job, graph: Graph, earlier: Predictions) -> Scores:
    """Embeddings predict nothing that could come true."""
    return {}
