"""The graph convolutional network of Kipf and Welling (2017)."""

from socialgnn.graph.sparse import Sparse
from socialgnn.models.layer import GraphLayer, Hop


class Layer(GraphLayer):
    """H' = b + the sum over relations of D_in^-1/2 (A + I) D_out^-1/2 H W.

    The degrees D are those of A + I, so a node without neighbours keeps its own state. Between two
    labels there is no I, and a label with only such relations has weights for its own state.
    """

    def needs_own(self, label: int) -> bool:
        return (label, label) not in self.routes

    @staticmethod
    def normalise(arcs: Sparse, within: bool) -> Hop:
        inward = (arcs.row_sums() + 1).rsqrt()
        outward = (arcs.transposed.row_sums() + 1).rsqrt()
        return Hop(arcs.scaled(inward, outward), (inward * outward)[:, None] if within else None)
