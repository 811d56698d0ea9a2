"""GraphSAGE, of Hamilton, Ying and Leskovec (2017), with the mean aggregator."""

from socialgnn.graph.sparse import Sparse
from socialgnn.models.layer import GraphLayer, Hop


class Layer(GraphLayer):
    """H' = H W_own + b + the sum over relations of D_in^-1 A H W.

    The mean is weighted, and is zero for a node without neighbours.
    """

    def needs_own(self, label: int) -> bool:
        return True

    @staticmethod
    def normalise(arcs: Sparse, within: bool) -> Hop:
        return Hop(arcs.scaled(arcs.row_sums().clamp(min=1e-12).reciprocal()))
