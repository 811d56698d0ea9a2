"""A multi-layer perceptron, which shows what the features tell without the graph."""

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Relation
from socialgnn.models.layer import GraphLayer, Hop


class Layer(GraphLayer):
    """H' = H W + b."""

    def weights_for(self, relation: Relation) -> nn.Module:
        return nn.Identity()

    def message(self, weights: nn.Module, hop: Hop, sources: Tensor, targets: Tensor) -> Tensor:
        return torch.zeros(())
