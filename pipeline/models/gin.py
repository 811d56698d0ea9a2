"""The graph isomorphism network of Xu, Hu, Leskovec and Jegelka (2019)."""

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Relation
from socialgnn.models.architecture import Architecture
from socialgnn.models.layer import Block, Hop, LoopedLayer, States


class Layer(LoopedLayer):
    """H' = MLP((1 + ε) H + A H), where the MLP's first weights are each relation's own.

    The MLP normalises by layer and not by batch, so that no node's result depends on far ones.
    """

    def __init__(self, architecture: Architecture, relations: list[Relation]) -> None:
        super().__init__(architecture, relations)
        width = architecture.width
        self.epsilon = nn.Parameter(torch.zeros(()))
        self.rest = nn.Sequential(nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, width))

    @staticmethod
    def normalise(relation: Relation, architecture: Architecture) -> Hop:
        return Hop.looped(relation)

    def message(self, weights: nn.Linear, hop: Hop, sources: Tensor, targets: Tensor) -> Tensor:
        own = None if hop.own is None else hop.own + self.epsilon
        return Hop(hop.arcs, own)(sources, weights)

    def forward(self, block: Block, states: States) -> States:
        return {at: self.rest(each) for at, each in super().forward(block, states).items()}
