"""The graph convolutional network of Kipf and Welling (2017)."""

from socialgnn.graph.build import Relation
from socialgnn.models.architecture import Architecture
from socialgnn.models.layer import Hop, LoopedLayer


class Layer(LoopedLayer):
    """H' = b + the sum over relations of D_in^-1/2 (A + I) D_out^-1/2 H W.

    The degrees D are those of A + I, so a node without neighbours keeps its own state.
    """

    @staticmethod
    def normalise(relation: Relation, architecture: Architecture) -> Hop:
        arcs, inward = relation.arcs.symmetric(loops=1)
        if not relation.within:
            return Hop(arcs)
        return Hop(arcs, (inward * (relation.arcs.transposed.row_sums() + 1).rsqrt())[:, None])
