"""Links that a graph lacks, and how well scores over candidates find them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from socialgnn.evaluation import Outcomes, Scores
from socialgnn.graph.hashing import uniform
from socialgnn.graph.links import Mask, Rows
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.candidates import Candidates


@dataclass(frozen=True)
class HeldOut:
    """Arcs to be found. `sources[i]` has `partners[i]` of them, and `codes` are all, sorted."""

    sources: Rows
    partners: Rows
    codes: Rows

    @classmethod
    def of(cls, arena: Arena, pairs: Mask, most: int) -> Self:
        """The arcs of `pairs` that could be suggested, for a seeded sample of `most` sources."""
        source, target = arena.links.arcs_of(pairs)
        chosen = arena.allows(source, target)
        sources, partners = np.unique(source[chosen], return_counts=True)
        sample = np.sort(np.argsort(uniform(arena.hashes[sources], 1))[:most])
        return cls(sources[sample], partners[sample], np.sort((source << 32 | target)[chosen]))

    def arcs(self) -> Tensor:
        """[2, arcs]: the sources, then the targets."""
        return torch.from_numpy(np.stack([self.codes >> 32, self.codes & 0xFFFFFFFF]))

    def hits(self, targets: Tensor) -> Tensor:
        """Which of `targets`, [sources, places] with -1 for no one, are held-out partners."""
        codes = self.sources[:, None] << 32 | targets.numpy()
        at = self.codes.searchsorted(codes).clip(max=len(self.codes) - 1)
        return torch.from_numpy(self.codes[at] == codes)

    def recall(self, lists: Tensor) -> Outcomes:
        """The share of each source's partners that its list holds."""
        return np.asarray(self.hits(lists).sum(dim=1).numpy() / self.partners)

    def ranking_scores(self, lists: Tensor, top_k: int) -> Scores:
        """Recall, the reciprocal rank of the first hit, and NDCG, each a mean over sources."""
        hits = self.hits(lists).numpy()
        ranks = np.arange(1, top_k + 1)
        gains = 1 / np.log2(ranks + 1)
        ideal = gains.cumsum()[self.partners.clip(max=top_k) - 1]
        return {
            f"recall@{top_k}": float(self.recall(lists).mean()),
            f"mrr@{top_k}": float((hits / ranks).max(axis=1).mean()),
            f"ndcg@{top_k}": float((hits @ gains / ideal).mean()),
        }

    def lineups(self, nodes: Rows, seed: int) -> Rows:
        """For each source, one of its partners and twenty of `nodes` at random."""
        random = np.random.default_rng(seed)
        partner = self.codes.searchsorted(self.sources << 32) + random.integers(self.partners)
        strangers = random.choice(nodes, size=(len(self.sources), 20))
        return np.column_stack([self.codes[partner] & 0xFFFFFFFF, strangers])

    def auc(self, lineups: Candidates, scores: Tensor) -> float:
        """How often a partner outscores a stranger of the same source, a tie counting half."""
        hits = self.hits(lineups.targets)
        contests = hits[:, :, None] & (lineups.present & ~hits)[:, None, :]
        margins = (scores[:, :, None] - scores[:, None, :])[contests]
        return float(margins.sign().mean() + 1) / 2 if len(margins) else 0.5


def best_of(candidates: Candidates, scores: Tensor, top_k: int) -> tuple[Tensor, Tensor]:
    """Each source's best targets, and the log of each one's share of the softmax.

    Both are [sources, top_k]. A short list ends in -1s. The more popular target wins a tie.
    """
    places = best_places(candidates, scores, top_k)
    return at_places(candidates.targets, places, -1), log_shares_at(scores, places)


def best_places(candidates: Candidates, scores: Tensor, top_k: int) -> Tensor:
    """[sources, top_k]: where those targets are among the candidates."""
    best = scores.argsort(dim=1, descending=True, stable=True)[:, :top_k]
    best = best.where(candidates.present.gather(1, best), -1)
    return torch.nn.functional.pad(best, (0, top_k - best.shape[1]), value=-1)


def at_places(values: Tensor, places: Tensor, nobody: float) -> Tensor:
    return values.gather(1, places.clamp(min=0)).masked_fill(places < 0, nobody)


def log_shares_at(scores: Tensor, places: Tensor) -> Tensor:
    return at_places(scores.log_softmax(dim=1), places, -torch.inf)
