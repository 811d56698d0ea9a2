"""How far features, classes and embeddings have moved since the live run."""

import numpy as np
from numpy.typing import NDArray

from socialgnn.differences import shared_rows
from socialgnn.evaluation import Scores
from socialgnn.graph.features import Features
from socialgnn.predictions import Predictions

Rotation = NDArray[np.float32]


def feature_means(features: Features) -> dict[str, NDArray[np.float64]]:
    return {
        name: np.asarray(columns.sum(axis=0, dtype=np.float64)) / features.count
        for name, columns in features.columns.items()
    }


def feature_drift(features: Features, then: dict[str, NDArray[np.float64]]) -> Scores:
    """How far each feature's mean has moved, under the encodings that gave `then`."""
    return {
        f"feature:{name}": float(np.linalg.norm(mean - then[name]))
        for name, mean in feature_means(features).items()
    }


def prediction_drift(predictions: Predictions, live: Predictions) -> Scores:
    """The total variation between the classes' shares, and the embeddings' mean cosine distance."""
    drift = {}
    if len(now := predictions.class_shares()) and len(then := live.class_shares()):
        moved = now.rename(repr).sub(then.rename(repr), fill_value=0)
        drift["classes"] = float(moved.abs().sum() / 2)
    if shared := _shared_embeddings(predictions, live):
        drift["embeddings"] = max(0.0, float(1 - (shared[0] * shared[1]).sum(axis=1).mean()))
    return drift


def aligning_rotation(predictions: Predictions, live: Predictions | None) -> Rotation:
    """The rotation that brings the embeddings nearest to the live ones (orthogonal Procrustes).

    It keeps every cosine between two new embeddings as it is.
    """
    shared = _shared_embeddings(predictions, live) if live else None
    if shared is None or not np.isfinite(shared[0]).all():
        return np.eye(predictions.embeddings.shape[1], dtype=np.float32)
    left, _, right = np.linalg.svd(shared[0].T @ shared[1])
    return np.asarray(left @ right, dtype=np.float32)


def _shared_embeddings(
    predictions: Predictions, live: Predictions
) -> tuple[NDArray[np.float64], NDArray[np.float64]] | None:
    rows, there = shared_rows(predictions, live)
    if predictions.embeddings.shape[1] != live.embeddings.shape[1] or not len(rows):
        return None
    now, then = predictions.embeddings[rows], live.embeddings[there]
    return now.astype(np.float64), then.astype(np.float64)
