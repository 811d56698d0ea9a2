"""Node classification: a graph network that reads features, links and the known labels."""

from socialgnn.tasks.classes.fitting import fit
from socialgnn.tasks.classes.predicting import grade, predict

__all__ = ["fit", "grade", "predict"]
