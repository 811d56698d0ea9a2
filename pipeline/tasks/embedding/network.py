"""The network that learns to put a node near its neighbours, and far from the rest."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Graph, Relation
from socialgnn.models.architecture import Architecture
from socialgnn.models.encoder import Encoder
from socialgnn.models.layer import States
from socialgnn.models.trainer import Learner
from socialgnn.settings import Triple
from socialgnn.tasks.task import unit_length

_NEGATIVES = 512
_MAX_BATCH = 8192
_BATCH_SHARE = 0.2
_SHARPNESS = 10

Pairs = dict[Triple, Tensor]
"""[2, pairs]: the rows of the sources, and of the targets."""


def pairs_of(graph: Graph) -> Pairs:
    return {
        triple: torch.stack([torch.as_tensor(links.source), torch.as_tensor(links.target)])
        for triple, links in graph.links.items()
        if links
    }


class Embedder(nn.Module):
    def __init__(self, graph: Graph, architecture: Architecture) -> None:
        super().__init__()
        self.labels = range(len(graph.nodes))
        self.encoder = Encoder(architecture, graph, self.labels)

    def forward(self, relations: list[Relation]) -> States:
        states = self.encoder(self.encoder.view(relations), self.labels)
        return {at: unit_length(each) for at, each in states.items()}


class NeighbourLearner(Learner):
    """Each end of a hidden link has to pick the other out of a crowd, by the cosine alone."""

    def __init__(self, graph: Graph, architecture: Architecture, validation: Pairs) -> None:
        super().__init__()
        self.graph, self.embedder, self.pairs = (
            graph,
            Embedder(graph, architecture),
            pairs_of(graph),
        )
        self.validation = {
            triple: each[:, :: each.shape[1] // _MAX_BATCH + 1]
            for triple, each in (validation or self.pairs).items()
        }

    def losses(self) -> Iterator[Tensor]:
        share = min(_BATCH_SHARE, _MAX_BATCH / sum(x.shape[1] for x in self.pairs.values()))
        visible, hidden = {}, {}
        for triple, pairs in self.pairs.items():
            drawn = torch.randint(pairs.shape[1], (math.ceil(pairs.shape[1] * share),))
            visible[triple] = torch.ones(pairs.shape[1]).index_fill_(0, drawn, 0)
            hidden[triple] = pairs[:, drawn]
        relations = [x.scaled(visible[x.triple]) if x.links else x for x in self.graph.relations]
        yield self._loss(relations, hidden)

    def validation_loss(self) -> float:
        return float(self._loss(self.graph.relations, self.validation))

    def _loss(self, relations: list[Relation], pairs: Pairs) -> Tensor:
        states = dict(zip(self.graph.nodes, self.embedder(relations).values(), strict=True))
        losses = []
        for triple, rows in pairs.items():
            labels = [states[label] for label in triple[::2]]
            ends = [each.index_select(0, row) for each, row in zip(labels, rows, strict=True)]
            partner = (ends[0] * ends[1]).sum(dim=1, keepdim=True)
            for own, others in zip(ends, reversed(labels), strict=True):
                # Validation meets the same crowd each time.
                crowd = torch.randint(len(others), (_NEGATIVES,)) if self.training else None
                drawn = others[:: len(others) // _NEGATIVES + 1] if crowd is None else others[crowd]
                logits = torch.cat([partner, own @ drawn.T], dim=1) * _SHARPNESS
                losses.append(-logits.log_softmax(dim=1)[:, 0])
        return torch.cat(losses).mean()
