"""ChebNet, of Defferrard, Bresson and Vandergheynst (2016)."""

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Relation
from socialgnn.graph.spectrum import chebyshev_terms
from socialgnn.models.architecture import Architecture
from socialgnn.models.layer import GraphLayer, Hop


class Layer(GraphLayer):
    """H' = b + the sum over k from 0 to `order` of T_k(L - I) H W_k.

    L is the symmetric Laplacian, whose eigenvalues are at most 2, so L - I has them in [-1, 1].
    """

    @staticmethod
    def normalise(relation: Relation, architecture: Architecture) -> Hop:
        arcs, inward = relation.arcs.symmetric()
        return Hop(arcs.weighted(-arcs.weights), -(inward == 0).float()[:, None])

    def weights_for(self, relation: Relation) -> nn.Module:
        width = self.architecture.width
        return nn.Linear(self.architecture.order * width, width, bias=False)

    def message(self, weights: nn.Linear, hop: Hop, sources: Tensor, targets: Tensor) -> Tensor:
        # The term of order 0 is the node's own state, which has weights already.
        _, *terms = chebyshev_terms(hop.summed, sources, self.architecture.order)
        heard: Tensor = weights(torch.cat(terms, dim=1))
        return heard
