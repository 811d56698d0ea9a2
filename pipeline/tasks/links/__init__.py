"""Link prediction: a graph network and path counts propose candidates, and a ranker orders them."""

from socialgnn.tasks.links.fitting import fit
from socialgnn.tasks.links.predicting import grade, predict

__all__ = ["fit", "grade", "predict"]
