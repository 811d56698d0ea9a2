"""What a kind of model provides: how it weighs arcs, and one layer of message passing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module

import torch
from torch import Tensor, nn

from socialgnn.graph.sparse import Sparse
from socialgnn.settings import ModelKind

Route = tuple[int, int]
"""The places of a relation's source and target labels."""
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

    def __call__(self, states: Tensor, weigh: nn.Module) -> Tensor:
        """`weigh` is linear, so it goes where there are fewer rows."""
        fewer_sources = len(states) < self.arcs.shape[0]
        states = weigh(states) if fewer_sources else states
        summed = self.arcs @ states
        if self.own is not None:
            summed = summed.addcmul(self.own, states[: len(summed)])
        return summed if fewer_sources else weigh(summed)


Block = list[Hop]
"""What one layer reads: a hop for each of its routes. The simplest block is the whole graph."""


class GraphLayer(nn.Module, ABC):
    """Maps the states of a block's sources to those of its targets, with weights for each route."""

    def __init__(self, width: int, routes: list[Route]) -> None:
        super().__init__()
        self.routes = routes
        self.targets = sorted({target for _, target in routes})
        self.own = nn.ModuleDict(
            {str(each): nn.Linear(width, width) for each in self.targets if self.needs_own(each)}
        )
        self.biases = nn.ParameterDict(
            {str(each): torch.zeros(width) for each in self.targets if not self.needs_own(each)}
        )
        self.neighbours = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in routes)

    @abstractmethod
    def needs_own(self, label: int) -> bool:
        """Whether the label's own states get weights, as no hop carries them."""

    @staticmethod
    @abstractmethod
    def normalise(arcs: Sparse, within: bool) -> Hop:
        """Weigh the arcs of one relation of the whole graph, perhaps `within` one label."""

    def forward(self, block: Block, states: States) -> States:
        results: States = {}
        for (source, target), weigh, hop in zip(self.routes, self.neighbours, block, strict=True):
            if target not in results:
                name, own = str(target), states[target][: hop.arcs.shape[0]]
                results[target] = self.own[name](own) if name in self.own else self.biases[name]
            results[target] = results[target] + hop(states[source], weigh)
        return results


def layer_of(kind: ModelKind) -> type[GraphLayer]:
    layer: type[GraphLayer] = import_module(f"socialgnn.models.{kind}").Layer
    return layer
