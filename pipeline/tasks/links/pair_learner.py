"""Teaching the graph network to pick a node's partner out of a crowd."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from socialgnn.models.architecture import Architecture
from socialgnn.models.encoder import View
from socialgnn.models.sampling import Sampler
from socialgnn.models.trainer import Learner
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.crowd import log_total
from socialgnn.tasks.links.network import PairScorer, Scored

NEGATIVES = 256
MAX_BATCH = 4096
BATCH_SHARE = 0.2


class PairLearner(Learner):
    """The link between the two is out of sight."""

    def __init__(self, arena: Arena, start: Architecture | PairScorer, validation: Tensor) -> None:
        """`validation` is [2, arcs]: links that `arena` lacks."""
        super().__init__()
        scorer = PairScorer(arena, start) if isinstance(start, Architecture) else start
        self.network, self.arena, self.relations = (
            scorer.requires_grad_(),
            arena,
            arena.graph.relations,
        )
        fanout = scorer.encoder.architecture.fanout
        self.sampler = Sampler(scorer.encoder, self.relations, fanout) if fanout else None
        # Popular nodes make the telling negatives, so half of the draws go by degree.
        degrees = arena.links.arrivals(arena.size)
        odds = (degrees / degrees.sum() + arena.offered / arena.offered.sum()).clip(min=1e-30) / 2
        self.log_odds = torch.tensor(np.log(odds), dtype=torch.float32)
        self.bounds = torch.tensor(odds.cumsum()[:-1])
        self.ends = [torch.as_tensor(each) for each in (arena.links.source, arena.links.target)]
        fixed = np.random.default_rng(0)
        validation = torch.as_tensor(validation) if validation.numel() else torch.stack(self.ends)
        self.validation = validation[:, fixed.permutation(validation.shape[1])[:8192]]
        self.validation_crowd = torch.searchsorted(
            self.bounds, torch.tensor(fixed.random(2 * NEGATIVES))
        )

    def losses(self) -> Iterator[Tensor]:
        pairs = len(self.arena.links)
        hidden = torch.randint(pairs, (min(MAX_BATCH, math.ceil(pairs * BATCH_SHARE)),)).unique()
        visible = torch.ones(pairs).index_fill_(0, hidden, 0)
        # Other types between a hidden pair are hidden too, as they may have followed from it.
        by_type = {self.arena.triple: visible} | {
            triple: nn.functional.pad(visible, (0, 1), value=1)[echoes]
            for triple, echoes in self.arena.echoes.items()
        }
        arcs = torch.stack([each[hidden] for each in self.ends])
        arcs = arcs if self.arena.links.directed else torch.cat([arcs, arcs.flip(0)], dim=1)
        crowd = torch.searchsorted(self.bounds, torch.rand(NEGATIVES, dtype=torch.float64))
        log_odds = self.log_odds
        if self.sampler:
            used = torch.cat([*arcs, crowd]).unique()
            arcs, crowd = (torch.searchsorted(used, each) for each in (arcs, crowd))
            offset, log_odds = self.arena.offset, log_odds[used]
            seeds = {0: used[used < offset]} | {
                self.arena.places[-1]: used[used >= offset] - offset
            }
            view, _ = self.sampler.around(seeds, by_type)
        else:
            view = self.network.encoder.view(
                [x.scaled(by_type[x.triple]) if x.triple in by_type else x for x in self.relations]
            )
        yield _loss(self.network(view, adapt=True), log_odds, arcs, crowd)

    def validation_loss(self) -> float:
        view: View = (
            self.sampler.whole if self.sampler else self.network.encoder.view(self.relations)
        )
        scored = self.network(view, adapt=True)
        return float(_loss(scored, self.log_odds, self.validation, self.validation_crowd))


def _loss(scored: Scored, log_odds: Tensor, arcs: Tensor, crowd: Tensor) -> Tensor:
    """Sampled softmax: less the log of its odds, a draw stands for all the nodes like it."""
    source, target = arcs
    appeal = scored.appeal - log_odds
    queries = scored.queries.index_select(0, source)
    partner = (queries * scored.embeddings.index_select(0, target)).sum(dim=1)
    partner = partner + appeal.index_select(0, target)
    members = scored.embeddings.index_select(0, crowd)
    total = log_total(queries, members, appeal.index_select(0, crowd))
    return nn.functional.softplus(total - partner).mean()
