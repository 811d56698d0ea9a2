"""The graph convolutional network of Kipf and Welling (2017)."""

import torch
from torch import Tensor, nn

from socialgnn.graph.sparse import Sparse
from socialgnn.models.layer import Block, GraphLayer, Hop


class Layer(GraphLayer):
    """H' = b + the sum over relations of D_in^-1/2 (A + I) D_out^-1/2 H W.

    The degrees D are those of A + I, so a node without neighbours keeps its own state.
    """

    def __init__(self, width: int, relations: int) -> None:
        super().__init__(width, relations)
        self.neighbours = nn.ModuleList(
            nn.Linear(width, width, bias=number == 0) for number in range(relations)
        )

    @staticmethod
    def normalise(arcs: Sparse) -> Hop:
        inward = (arcs.row_sums() + 1).rsqrt()
        outward = (arcs.transposed.row_sums() + 1).rsqrt()
        return Hop(arcs.scaled(inward, outward), (inward * outward)[:, None])

    def forward(self, block: Block, states: Tensor) -> Tensor:
        first, *others = (
            weigh(hop(states)) for weigh, hop in zip(self.neighbours, block, strict=True)
        )
        return sum(others, start=torch.as_tensor(first))
