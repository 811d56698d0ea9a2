"""From candidates to scores, and from scores to probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict
from scipy import optimize, special
from torch import Tensor

from socialgnn.graph.links import Rows
from socialgnn.models.architecture import Architecture
from socialgnn.tasks.links.candidates import BASELINES, Candidates
from socialgnn.tasks.links.ranker import Ranker, RankerShape


class Calibration(BaseModel):
    """Logistic regression on a suggestion's log share of its list's softmax, and on the degree of
    its source, as a node with many links makes several at a time."""

    model_config = ConfigDict(frozen=True)

    slope: float = 1.0
    degree_slope: float = 0.0
    offset: float = 0.0

    @classmethod
    def fit(cls, log_shares: Tensor, degrees: Rows, hits: Tensor) -> Self:
        """From [sources, places], in which an empty place has no finite share."""
        listed = log_shares.isfinite().numpy()
        inputs, truth = _inputs(log_shares, degrees)[listed], hits.numpy()[listed]
        unchanged = np.array([1.0, 0.0, 0.0])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            # The pull towards no change decides where there are few examples.
            logits, change = inputs @ weights, weights - unchanged
            value = (np.logaddexp(0, logits) - truth * logits).sum() + change @ change / 2
            return value, (special.expit(logits) - truth) @ inputs + change

        bounds = [(0.05, 20), (-5, 5), (-30, 30)]
        slope, degree_slope, offset = optimize.minimize(loss, unchanged, jac=True, bounds=bounds).x
        return cls(slope=slope, degree_slope=degree_slope, offset=offset)

    def probabilities(self, log_shares: Tensor, degrees: Rows) -> np.ndarray:
        """[sources, places], with 0 for an empty place."""
        weights = [self.slope, self.degree_slope, self.offset]
        return np.asarray(special.expit((_inputs(log_shares, degrees) * weights).sum(axis=2)))


def _inputs(log_shares: Tensor, degrees: Rows) -> np.ndarray:
    columns = log_shares.double().numpy(), np.log1p(degrees)[:, None], np.ones(1)
    return np.stack(np.broadcast_arrays(*columns), axis=2)


class Details(BaseModel):
    """What a link model keeps beside its weights."""

    model_config = ConfigDict(frozen=True)

    architecture: Architecture
    breadth: int
    ranker: RankerShape | None
    calibration: Calibration


@dataclass(frozen=True)
class Predictor:
    """The baseline of this name, or else the network and its ranker."""

    name: str
    ranker: Ranker | None

    def __call__(self, candidates: Candidates) -> Tensor:
        """[sources, places]."""
        return candidates.laid_out(self.of_signals(candidates.names, candidates.signals))

    def of_signals(self, names: tuple[str, ...], signals: Tensor) -> Tensor:
        """[rows, signals] to [rows]."""
        if self.name in BASELINES:
            return signals[:, names.index(self.name)]
        if self.ranker is None:
            return signals[:, names.index("gnn_match")] + signals[:, names.index("gnn_appeal")]
        scores: Tensor = self.ranker(signals)
        return scores
