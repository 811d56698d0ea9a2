"""The graph network that scores a pair of nodes from their embeddings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Graph
from socialgnn.graph.sparse import Sparse
from socialgnn.job import Triple
from socialgnn.models.encoder import Architecture, Encoder, Inputs, log_degrees
from socialgnn.models.trainer import Learner
from socialgnn.tasks.task import unit_length

NEGATIVES = 512
MAX_BATCH = 4096
BATCH_SHARE = 0.2


@dataclass(frozen=True)
class Embedded:
    """The score of the pair (u, v) is `queries[u] . embeddings[v] + appeal[v]`."""

    embeddings: Tensor
    queries: Tensor
    appeal: Tensor


class PairScorer(nn.Module):
    """Unit-length embeddings, a learned temperature, and a learned term for popularity."""

    def __init__(self, graph: Graph, triple: Triple, architecture: Architecture) -> None:
        super().__init__()
        size = architecture.embedding_size
        self.inputs = Inputs.of(graph, triple[0], architecture.identity_width)
        self.encoder = Encoder(architecture, self.inputs, len(graph.relations))
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(8.0)))
        self.appeal = nn.Linear(size + len(graph.relations), 1, bias=False)
        nn.init.zeros_(self.appeal.weight[:, :size])
        nn.init.constant_(self.appeal.weight[:, size:], 0.7 / len(graph.relations))
        # With direction, what a node looks for can differ from what it is.
        self.turn = nn.Parameter(torch.eye(size)) if graph.links[triple].directed else None

    def forward(self, relations: list[Sparse]) -> Embedded:
        degrees = log_degrees(relations)
        raw = self.encoder(self.encoder.blocks(relations), self.inputs, degrees)
        embeddings = unit_length(raw)
        queries = embeddings if self.turn is None else unit_length(raw @ self.turn)
        appeal = self.appeal(torch.cat([embeddings, degrees], dim=1))[:, 0]
        return Embedded(embeddings, queries * self.log_sharpness.exp(), appeal)


class PairLearner(Learner):
    """Teaches a scorer to pick a node's partner out of a crowd, with their link out of sight."""

    def __init__(
        self, graph: Graph, triple: Triple, architecture: Architecture, validation: Tensor
    ) -> None:
        """`validation` is [2, arcs]: links that `graph` lacks."""
        super().__init__()
        self.scorer = PairScorer(graph, triple, architecture)
        self.relations = graph.relations
        self.pairs = len(graph.links[triple])
        self.arcs = torch.stack([torch.from_numpy(ends) for ends in graph.links[triple].arcs()])
        # Popular nodes make the telling negatives, so half of the draws go by degree.
        degrees = torch.bincount(self.arcs[1], minlength=len(graph.nodes[triple[0]]))
        self.odds = (degrees / degrees.sum() + 1 / len(degrees)) / 2
        fixed = torch.Generator().manual_seed(0)
        validation = validation if validation.numel() else self.arcs
        self.validation = validation[:, torch.randperm(validation.shape[1], generator=fixed)[:8192]]
        self.validation_crowd = self._crowd(fixed)

    def losses(self) -> Iterator[Tensor]:
        visible = torch.ones(self.pairs)
        visible[
            torch.randint(self.pairs, (min(MAX_BATCH, math.ceil(self.pairs * BATCH_SHARE)),))
        ] = 0
        visible = visible.repeat(self.arcs.shape[1] // self.pairs)
        embedded = self.scorer([arcs.weighted(arcs.weights * visible) for arcs in self.relations])
        yield self._loss(embedded, self.arcs[:, visible == 0], self._crowd(None))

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
