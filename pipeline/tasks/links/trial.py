"""Trying predictors on one held-out part, from the graph as it stood before it."""

import math
from collections.abc import Iterable

import numpy as np
from torch import Tensor

from socialgnn import diagnostics
from socialgnn.evaluation import Outcomes, Scores
from socialgnn.graph.links import Rows
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.candidates import Finder
from socialgnn.tasks.links.cuts import Cuts
from socialgnn.tasks.links.held_out import best_of
from socialgnn.tasks.links.scoring import Calibration, Predictor

# Scores are means over a sample of the sources, which bounds the work on a large graph.
_SOURCES_SCORED = 3000


class Trial:
    """It keeps only what concerns its sources, as a state of a large graph takes much memory."""

    def __init__(self, cuts: Cuts, part: int, arena: Arena, finder: Finder) -> None:
        self.held_out = held_out = cuts.held_out(part, _SOURCES_SCORED)
        self.candidates, self.baselines = finder.candidates(held_out.sources), finder.baselines
        around, offered, self._top_k = finder.around, arena.offered, cuts.top_k
        self._lineups = finder.exactly(
            held_out.sources, held_out.lineups(np.flatnonzero(offered), cuts.seed)
        )
        self._by_popularity = around.node_at[offered[around.node_at]]
        self._degrees = around.degrees_of(held_out.sources)
        self._degrees_in_all_types = arena.graph.degrees(arena.triple[0])[held_out.sources]
        self._lists: dict[Predictor, tuple[Tensor, Tensor]] = {}

    def recall(self, predictor: Predictor) -> Outcomes:
        return self.held_out.recall(self._best(predictor)[0])

    def scores(self, predictors: Iterable[Predictor]) -> dict[str, Scores]:
        """The same scores for each, the headline first."""
        held_out, lineups = self.held_out, self._lineups
        ceiling = float(held_out.recall(self.candidates.targets).mean())
        return {
            each.name: held_out.ranking_scores(self._best(each)[0], self._top_k)
            | {"auc": held_out.auc(lineups, each(lineups)), "candidate_recall": ceiling}
            | spread(self._best(each)[0].numpy(), self._by_popularity)
            for each in predictors
        }

    def calibration(self, predictor: Predictor) -> Calibration:
        targets, log_shares = self._best(predictor)
        return Calibration.fit(log_shares, self._degrees, self.held_out.hits(targets))

    def reliability(
        self, predictor: Predictor, calibration: Calibration
    ) -> list[diagnostics.Reliability]:
        targets, log_shares = self._best(predictor)
        listed = (targets >= 0).numpy()
        return diagnostics.reliability(
            calibration.probabilities(log_shares, self._degrees)[listed],
            self.held_out.hits(targets).numpy()[listed],
        )

    def by_degree(self, predictors: Iterable[Predictor]) -> list[diagnostics.DegreeBand]:
        outcomes = {each.name: self.recall(each) for each in predictors}
        return diagnostics.by_degree(self._degrees_in_all_types, outcomes)

    def _best(self, predictor: Predictor) -> tuple[Tensor, Tensor]:
        if predictor not in self._lists:
            scores = predictor(self.candidates)
            self._lists[predictor] = best_of(self.candidates, scores, self._top_k)
        return self._lists[predictor]


def spread(lists: Rows, by_popularity: Rows) -> Scores:
    """The share of the suggestible nodes that is in some list, and the share of the suggestions
    that goes to the most popular hundredth of them."""
    suggested = lists[lists >= 0]
    stars = by_popularity[: math.ceil(len(by_popularity) / 100)]
    return {
        "coverage": len(np.unique(suggested)) / len(by_popularity),
        "concentration": int(np.isin(suggested, stars).sum()) / max(len(suggested), 1),
    }
