"""The graph network that scores a pair of nodes from their embeddings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Relation
from socialgnn.models.architecture import Architecture
from socialgnn.models.encoder import Encoder, log_degrees
from socialgnn.models.trainer import Learner
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.task import unit_length

NEGATIVES = 512
MAX_BATCH = 4096
BATCH_SHARE = 0.2


@dataclass(frozen=True)
class Embedded:
    """The score of the pair (u, v) is `queries[u] . embeddings[v] + appeal[v]`, in an arena."""

    embeddings: Tensor
    queries: Tensor
    appeal: Tensor


class PairScorer(nn.Module):
    """Unit-length embeddings, a learned temperature, and a learned term for popularity."""

    def __init__(self, arena: Arena, architecture: Architecture) -> None:
        super().__init__()
        size, self.places, self.offset = architecture.embedding_size, arena.places, arena.offset
        self.encoder = Encoder(architecture, arena.graph, self.places)
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(8.0)))
        arriving = [each for each in arena.graph.relations if each.target == self.places[-1]]
        predicted = torch.tensor([float(each.triple == arena.triple) for each in arriving])
        self.appeal = nn.Parameter(
            torch.cat([torch.zeros(size), 0.7 * predicted / predicted.sum()])
        )
        # With direction, what a node looks for can differ from what it is.
        self.turn = nn.Parameter(torch.eye(size)) if arena.links.directed else None

    def forward(self, relations: list[Relation]) -> Embedded:
        by_label = self.encoder(self.encoder.view(relations), self.places)
        raw = torch.cat([*by_label.values()]) if self.offset else by_label[0]
        embeddings = unit_length(raw)
        queries = embeddings if self.turn is None else unit_length(raw @ self.turn)
        targets = embeddings[self.offset :]
        degrees = log_degrees(relations, self.places[-1], len(targets))
        appeal = nn.functional.pad(
            torch.cat([targets, degrees], dim=1) @ self.appeal, (self.offset, 0)
        )
        return Embedded(embeddings, queries * self.log_sharpness.exp(), appeal)


class PairLearner(Learner):
    """Teaches a scorer to pick a node's partner out of a crowd, with their link out of sight."""

    def __init__(self, arena: Arena, architecture: Architecture, validation: Tensor) -> None:
        """`validation` is [2, arcs]: links that `arena` lacks."""
        super().__init__()
        self.scorer = PairScorer(arena, architecture)
        self.arena, self.relations = arena, arena.graph.relations
        self.arcs = torch.stack([torch.from_numpy(ends) for ends in arena.links.arcs()])
        # Popular nodes make the telling negatives, so half of the draws go by degree.
        degrees = torch.bincount(self.arcs[1], minlength=arena.size)
        offered = torch.from_numpy(arena.offered)
        self.odds = (degrees / degrees.sum() + offered / offered.sum()).clamp(min=1e-30) / 2
        fixed = torch.Generator().manual_seed(0)
        validation = validation if validation.numel() else self.arcs
        self.validation = validation[:, torch.randperm(validation.shape[1], generator=fixed)[:8192]]
        self.validation_crowd = self._crowd(fixed)

    def losses(self) -> Iterator[Tensor]:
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
        yield self._loss(self.scorer(relations), self.arcs[:, hidden], self._crowd(None))

    def validation_loss(self) -> float:
        return float(
            self._loss(self.scorer(self.relations), self.validation, self.validation_crowd)
        )

    def _crowd(self, generator: torch.Generator | None) -> Tensor:
        draws = torch.rand(NEGATIVES, generator=generator, dtype=torch.float64)
        return torch.searchsorted(self.odds.cumsum(0, dtype=torch.float64)[:-1], draws)

    def _loss(self, embedded: Embedded, arcs: Tensor, crowd: Tensor) -> Tensor:
        """Sampled softmax: less the log of its odds, a draw stands for all the nodes like it."""
        source, target = arcs
        appeal = embedded.appeal - self.odds.log()
        queries = embedded.queries.index_select(0, source)
        partner = (queries * embedded.embeddings.index_select(0, target)).sum(dim=1)
        partner = partner + appeal.index_select(0, target)
        others = torch.addmm(
            appeal.index_select(0, crowd), queries, embedded.embeddings.index_select(0, crowd).T
        )
        # One log-softmax entry gives the log of the sum in a single pass over the matrix.
        total = others[:, 0] - others.log_softmax(dim=1)[:, 0]
        return nn.functional.softplus(total - partner).mean()
