"""What a kind of model provides: how it weighs arcs, and one layer of message passing."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Relation
from socialgnn.graph.sparse import Sparse
from socialgnn.models.architecture import Architecture
from socialgnn.settings import ModelKind

States = dict[int, Tensor]
"""[nodes, width], by the place of their label."""


@dataclass(frozen=True)
class Hop:
    """One relation's arcs into a block's targets, normalised by the whole graph's degrees.

    A label's targets are the first of its sources. `own` is [targets, 1]: the weight of each
    target's own state, for models that mix it into the sum.
    """

    arcs: Sparse
    own: Tensor | None = None

    @classmethod
    def looped(cls, relation: Relation) -> "Hop":
        """A + I, or A between two labels."""
        return cls(
            relation.arcs, torch.ones(relation.arcs.shape[0], 1) if relation.within else None
        )

    def summed(self, states: Tensor) -> Tensor:
        summed = self.arcs @ states
        return (
            summed if self.own is None else summed.addcmul_(self.own, leading(states, len(summed)))
        )

    def __call__(self, states: Tensor, weigh: Callable[[Tensor], Tensor]) -> Tensor:
        """`weigh` is linear, so it goes where there are fewer rows."""
        fewer_sources = len(states) < self.arcs.shape[0]
        return self.summed(weigh(states)) if fewer_sources else weigh(self.summed(states))


Block = list[Hop]
"""What one layer reads: a hop for each of its routes. The simplest block is the whole graph."""


class GraphLayer(nn.Module):
    """Maps the states of a block's sources to those of its targets, with weights for each route."""

    def __init__(self, architecture: Architecture, relations: list[Relation]) -> None:
        super().__init__()
        width, self.architecture = architecture.width, architecture
        self.routes = [(each.source, each.target) for each in relations]
        self.targets = sorted({target for _, target in self.routes})
        self.own = nn.ModuleDict(
            {str(each): nn.Linear(width, width) for each in self.targets if self.needs_own(each)}
        )
        self.biases = nn.ParameterDict(
            {str(each): torch.zeros(width) for each in self.targets if not self.needs_own(each)}
        )
        self.neighbours = nn.ModuleList(self.weights_for(each) for each in relations)

    @staticmethod
    def normalise(relation: Relation, architecture: Architecture) -> Hop:
        """Weigh the arcs of one relation of the whole graph."""
        return Hop(relation.arcs)

    def needs_own(self, label: int) -> bool:
        """Whether the label's own states get weights, as no hop carries them."""
        return True

    def weights_for(self, relation: Relation) -> nn.Module:
        return nn.Linear(self.architecture.width, self.architecture.width, bias=False)

    def message(self, weights: Any, hop: Hop, sources: Tensor, targets: Tensor) -> Tensor:
        """What the targets hear along one relation, given its `weights_for`."""
        return hop(sources, weights)

    def forward(self, block: Block, states: States) -> States:
        results: States = {}
        for (source, target), weights, hop in zip(self.routes, self.neighbours, block, strict=True):
            name, own = str(target), leading(states[target], hop.arcs.shape[0])
            heard = self.message(weights, hop, states[source], own)
            if target in results:
                results[target].add_(heard)
            elif name in self.own:
                results[target] = self.own[name](own).add_(heard)
            else:
                results[target] = heard.add_(self.biases[name])
        return results

    def notes(self) -> list[str]:
        """What a user should know of the latest pass."""
        return []


class LoopedLayer(GraphLayer):
    """A layer in which a node is one of its own neighbours. Between two labels it cannot be, so a
    label with only such relations has weights for its own state."""

    def needs_own(self, label: int) -> bool:
        return (label, label) not in self.routes


def leading(states: Tensor, count: int) -> Tensor:
    """The first rows. The gradient of a slice is a copy, even where the slice is all of them."""
    return states if count == len(states) else states[:count]


def layer_of(kind: ModelKind) -> type[GraphLayer]:
    layer: type[GraphLayer] = import_module(f"socialgnn.models.{kind}").Layer
    return layer
