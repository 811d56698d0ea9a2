"""Embeddings without labels, in which linked nodes lie close."""

from socialgnn.tasks.embedding.fitting import fit
from socialgnn.tasks.embedding.predicting import grade, predict

__all__ = ["fit", "grade", "predict"]
