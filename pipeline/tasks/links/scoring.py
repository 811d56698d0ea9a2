"""From candidates to scores, and from scores to probabilities."""

from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict
from scipy import optimize, special
from torch import Tensor

from socialgnn.models.architecture import Architecture
from socialgnn.tasks.links.candidates import BASELINES, Candidates
from socialgnn.tasks.links.ranker import Ranker


class Calibration(BaseModel):
    """Platt scaling of a suggestion's log share of its list's softmax."""

    model_config = ConfigDict(frozen=True)

    slope: float = 1.0
    offset: float = 0.0

    @classmethod
    def fit(cls, log_shares: Tensor, hits: Tensor) -> Self:
        shares, truth = log_shares.double().numpy(), hits.numpy()

        def loss(line: np.ndarray) -> float:
            logits = line[0] * shares + line[1]
            # The pull towards no change decides where there are few examples.
            prior = (line[0] - 1) ** 2 + line[1] ** 2
            return float((np.logaddexp(0, logits) - truth * logits).sum() + prior / 2)

        slope, offset = optimize.minimize(loss, [1.0, 0.0], bounds=[(0.05, 20), (-30, 30)]).x
        return cls(slope=slope, offset=offset)

    def probabilities(self, log_shares: Tensor) -> np.ndarray:
        return np.asarray(special.expit(self.slope * log_shares.double().numpy() + self.offset))


class Details(BaseModel):
    """What a link model keeps beside its weights."""

    model_config = ConfigDict(frozen=True)

    architecture: Architecture
    breadth: int
    ranked: bool
    calibration: Calibration


def scores_by(predictor: str, ranker: Ranker | None, candidates: Candidates) -> Tensor:
    """[sources, places]: the scores of a baseline, or else of the network and its ranker."""
    if predictor in BASELINES:
        return candidates.signal(predictor)
    if ranker is None:
        return candidates.signal("gnn")
    return candidates.laid_out(ranker(candidates.signals))
