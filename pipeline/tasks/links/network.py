"""The graph network that scores a pair of nodes from their embeddings."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from socialgnn.graph.backend import on
from socialgnn.models.architecture import Architecture
from socialgnn.models.encoder import Encoder, View
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.task import unit_length

# Gives a direction to a node that is exactly average.
_NUDGE = 1e-3


@dataclass(frozen=True)
class Scored:
    """The score of the pair (u, v) is `queries[u] . embeddings[v] + appeal[v]`, in an arena."""

    embeddings: Tensor
    queries: Tensor
    appeal: Tensor


@dataclass(frozen=True)
class Embedded(Scored):
    """All nodes of an arena, on the CPU, for finding candidates."""

    surroundings: Tensor
    """The direction of each node's neighbours' embeddings."""
    device: torch.device
    """Where they came from, and are best searched."""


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

    def forward(self, view: View, adapt: bool = False) -> Scored:
        """With `adapt`, the axes are standardised anew, on these nodes."""
        by_label = self.encoder(view, self.places)
        standard = [self._standard(each, at, adapt) for at, each in enumerate(by_label.values())]
        raw, offset = (torch.cat(standard), len(standard[0])) if self.offset else (standard[0], 0)
        embeddings = unit_length(raw)
        queries = embeddings if self.turn is None else unit_length(raw @ self.turn)
        targets = embeddings[offset:] if offset else embeddings
        by_state, by_degree = self.appeal.tensor_split([raw.shape[1]])
        degrees = view.surroundings[self.places[-1]][: len(targets), : len(by_degree)]
        appeal = nn.functional.pad(targets @ by_state + degrees @ by_degree, (offset, 0))
        return Scored(embeddings, queries * self.log_sharpness.exp(), appeal)

    def embedded(self, arena: Arena) -> Embedded:
        with on(device := self.appeal.device):
            scored = self(self.encoder.view(arena.graph.relations))
            rows = {self.places[-1]: slice(self.offset, None), 0: slice(self.offset or None)}
            sums = torch.zeros_like(scored.embeddings)
            for each in arena.graph.relations:
                if each.triple == arena.triple:
                    sums[rows[each.target]] += each.arcs @ scored.embeddings[rows[each.source]]
        moved = {name: each.cpu() for name, each in vars(scored).items()}
        return Embedded(**moved, surroundings=unit_length(sums).cpu(), device=device)

    def _standard(self, states: Tensor, label: int, adapt: bool) -> Tensor:
        if not adapt:
            return (states - self.centre[label]) / self.spread[label] + _NUDGE
        centred = states - (centre := states.mean(dim=0))
        spread = (centred.square().mean(dim=0) + 1e-6).sqrt()
        self.centre[label], self.spread[label] = centre.detach(), spread.detach()
        return centred / spread + _NUDGE
