"""GraphSAGE, of Hamilton, Ying and Leskovec (2017), with the mean aggregator."""

from torch import Tensor, nn

from socialgnn.graph.sparse import Sparse
from socialgnn.models.layer import Block, GraphLayer, Hop


class Layer(GraphLayer):
    """H' = H W_own + b + the sum over relations of D_in^-1 A H W.

    The mean is weighted, and is zero for a node without neighbours.
    """

    def __init__(self, width: int, relations: int) -> None:
        super().__init__(width, relations)
        self.own = nn.Linear(width, width)
        self.neighbours = nn.ModuleList(
            nn.Linear(width, width, bias=False) for _ in range(relations)
        )

    @staticmethod
    def normalise(arcs: Sparse) -> Hop:
        return Hop(arcs.scaled(arcs.row_sums().clamp(min=1e-12).reciprocal()))

    def forward(self, block: Block, states: Tensor) -> Tensor:
        result: Tensor = self.own(states[: block[0].arcs.shape[0]])
        for weigh, hop in zip(self.neighbours, block, strict=True):
            result = result + weigh(hop(states))
        return result
