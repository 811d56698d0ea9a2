"""Learning from known values: a kind of target, for nodes, relationships or groups."""

from socialgnn.tasks.supervised.fitting import fit
from socialgnn.tasks.supervised.predicting import grade, predict

__all__ = ["fit", "grade", "predict"]
