"""What a kind of model provides: how it weighs arcs, and one layer of message passing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module

from torch import Tensor, nn

from socialgnn.graph.sparse import Sparse
from socialgnn.job import ModelKind


@dataclass(frozen=True)
class Hop:
    """One relation's arcs into a block's targets, normalised by the whole graph's degrees.

    The targets are the first of the sources. `own` is [targets, 1]: the weight of each target's
    own state, for models that mix it into the sum.
    """

    arcs: Sparse
    own: Tensor | None = None

    def __call__(self, states: Tensor) -> Tensor:
        summed = self.arcs @ states
        return summed if self.own is None else summed.addcmul(self.own, states[: len(summed)])


Block = list[Hop]
"""What one layer reads: a hop for each relation. The simplest block is the whole graph."""


class GraphLayer(nn.Module, ABC):
    """Maps the states of a block's sources, [sources, width], to its targets', [targets, width]."""

    @abstractmethod
    def __init__(self, width: int, relations: int) -> None:
        super().__init__()

    @staticmethod
    @abstractmethod
    def normalise(arcs: Sparse) -> Hop:
        """Weigh the arcs of one relation of the whole graph."""

    @abstractmethod
    def forward(self, block: Block, states: Tensor) -> Tensor: ...


def layer_of(kind: ModelKind) -> type[GraphLayer]:
    layer: type[GraphLayer] = import_module(f"socialgnn.models.{kind}").Layer
    return layer
