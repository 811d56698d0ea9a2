"""Laplacian eigenvectors as a node feature that keeps its meaning on a later graph."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from socialgnn.graph.build import Graph
from socialgnn.graph.signals import GraphSignals
from socialgnn.graph.spectrum import waves

_VECTORS, _HASHES = "positions.vectors", "positions.hashes"


def fit_positions(graph: Graph, label: str, count: int) -> dict[str, Tensor]:
    """To be saved with the weights, as another graph's eigenvectors would be other axes."""
    _, vectors = waves(GraphSignals.of(graph, label).weights, "symmetric", count, tolerance=1e-3)
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6)
    return {
        _VECTORS: torch.tensor(vectors * 4, dtype=torch.float32),
        _HASHES: torch.tensor(graph.hashes[label].view(np.int64)),
    }


def with_positions(graph: Graph, label: str, weights: dict[str, Tensor]) -> Graph:
    """With any positions that `weights` holds. A new node gets the mean of its neighbours'."""
    if _VECTORS not in weights:
        return graph
    vectors, hashes = (weights[each].numpy(force=True) for each in (_VECTORS, _HASHES))
    rows = pd.Index(hashes).get_indexer(pd.Index(graph.hashes[label].view(np.int64)))
    known = rows >= 0
    positions = vectors[rows] * known[:, None]
    links = GraphSignals.of(graph, label).weights[~known]
    positions[~known] = links @ positions / (links @ known).clip(min=1e-12)[:, None]
    features = graph.features[label]
    features = replace(features, columns=features.columns | {"\\positions": positions})
    return replace(graph, features=graph.features | {label: features})
