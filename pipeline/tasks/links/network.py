"""The graph network that scores a pair of nodes from their embeddings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Relation
from socialgnn.models.encoder import Architecture, Encoder, log_degrees
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.averaging import Averaging
from socialgnn.tasks.links.crowd import log_total
from socialgnn.tasks.task import unit_length

NEGATIVES = 256
MAX_BATCH = 4096
BATCH_SHARE = 0.2
# Gives a direction to a node that is exactly average.
_NUDGE = 1e-3


@dataclass(frozen=True)
class Embedded:
    """The score of the pair (u, v) is `queries[u] . embeddings[v] + appeal[v]`, in an arena."""

    embeddings: Tensor
    queries: Tensor
    appeal: Tensor


class PairScorer(nn.Module):
    """Unit-length embeddings, a learned temperature, and a learned term for popularity.

    Each axis is first standardised over the nodes, or all embeddings start out nearly the same
    and training spends its steps on parting them. Once trained, the means and spreads stay fixed.
    """

    centre: Tensor
    spread: Tensor

    def __init__(self, arena: Arena, architecture: Architecture) -> None:
        super().__init__()
        size, self.places, self.offset = architecture.embedding_size, arena.places, arena.offset
        self.encoder = Encoder(architecture, arena.graph, self.places)
        self.register_buffer("centre", torch.zeros(len(self.places), size))
        self.register_buffer("spread", torch.ones(len(self.places), size))
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(8.0)))
        arriving = [each for each in arena.graph.relations if each.target == self.places[-1]]
        predicted = torch.tensor([float(each.triple == arena.triple) for each in arriving])
        self.appeal = nn.Parameter(
            torch.cat([torch.zeros(size), 0.7 * predicted / predicted.sum()])
        )
        # With direction, what a node looks for can differ from what it is.
        self.turn = nn.Parameter(torch.eye(size)) if arena.links.directed else None

    def forward(self, relations: list[Relation], adapt: bool = False) -> Embedded:
        """With `adapt`, the axes are standardised anew, on this graph."""
        by_label = self.encoder(self.encoder.view(relations), self.places)
        standard = [self._standard(each, at, adapt) for at, each in enumerate(by_label.values())]
        raw = torch.cat(standard) if self.offset else standard[0]
        embeddings = unit_length(raw)
        queries = embeddings if self.turn is None else unit_length(raw @ self.turn)
        targets = embeddings[self.offset :]
        degrees = log_degrees(relations, self.places[-1], len(targets))
        appeal = nn.functional.pad(
            torch.cat([targets, degrees], dim=1) @ self.appeal, (self.offset, 0)
        )
        return Embedded(embeddings, queries * self.log_sharpness.exp(), appeal)

    def _standard(self, states: Tensor, label: int, adapt: bool) -> Tensor:
        if not adapt:
            return (states - self.centre[label]) / self.spread[label] + _NUDGE
        centred = states - (centre := states.mean(dim=0))
        spread = (centred.square().mean(dim=0) + 1e-6).sqrt()
        self.centre[label], self.spread[label] = centre.detach(), spread.detach()
        return centred / spread + _NUDGE


class PairLearner(Averaging[PairScorer]):
    """Teaches a scorer to pick a node's partner out of a crowd, with their link out of sight."""

    def __init__(self, arena: Arena, start: Architecture | PairScorer, validation: Tensor) -> None:
        """`validation` is [2, arcs]: links that `arena` lacks."""
        scorer = PairScorer(arena, start) if isinstance(start, Architecture) else start
        super().__init__(scorer.requires_grad_())
        self.arena, self.relations = arena, arena.graph.relations
        self.arcs = torch.stack([torch.from_numpy(ends) for ends in arena.links.arcs()])
        # Popular nodes make the telling negatives, so half of the draws go by degree.
        degrees = torch.bincount(self.arcs[1], minlength=arena.size)
        offered = torch.from_numpy(arena.offered)
        self.odds = (degrees / degrees.sum() + offered / offered.sum()).clamp(min=1e-30) / 2
        fixed = torch.Generator().manual_seed(0)
        validation = validation if validation.numel() else self.arcs
        self.validation = validation[:, torch.randperm(validation.shape[1], generator=fixed)[:8192]]
        self.validation_crowd = self._crowd(2 * NEGATIVES, fixed)

    def batch_losses(self, network: PairScorer) -> Iterator[Tensor]:
        pairs = len(self.arena.links)
        visible = torch.ones(pairs)
        visible[torch.randint(pairs, (min(MAX_BATCH, math.ceil(pairs * BATCH_SHARE)),))] = 0
        # Other types between a hidden pair are hidden too, as they may have followed from it.
        by_type = {self.arena.triple: visible} | {
            triple: nn.functional.pad(visible, (0, 1), value=1)[echoes]
            for triple, echoes in self.arena.echoes.items()
        }
        relations = [
            each.scaled(by_type[each.triple]) if each.triple in by_type else each
            for each in self.relations
        ]
        hidden = visible.repeat(self.arcs.shape[1] // pairs) == 0
        yield self._loss(
            network(relations, adapt=True), self.arcs[:, hidden], self._crowd(NEGATIVES)
        )

    def validation_loss(self) -> float:
        embedded = self.network(self.relations, adapt=True)
        return float(self._loss(embedded, self.validation, self.validation_crowd))

    def _crowd(self, size: int, generator: torch.Generator | None = None) -> Tensor:
        draws = torch.rand(size, generator=generator, dtype=torch.float64)
        return torch.searchsorted(self.odds.cumsum(0, dtype=torch.float64)[:-1], draws)

    def _loss(self, embedded: Embedded, arcs: Tensor, crowd: Tensor) -> Tensor:
        """Sampled softmax: less the log of its odds, a draw stands for all the nodes like it."""
        source, target = arcs
        appeal = embedded.appeal - self.odds.log()
        queries = embedded.queries.index_select(0, source)
        partner = (queries * embedded.embeddings.index_select(0, target)).sum(dim=1)
        partner = partner + appeal.index_select(0, target)
        members = embedded.embeddings.index_select(0, crowd)
        total = log_total(queries, members, appeal.index_select(0, crowd))
        return nn.functional.softplus(total - partner).mean()
