"""The spectral network of Bruna, Zaremba, Szlam and LeCun (2014)."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from socialgnn.graph.build import Relation
from socialgnn.graph.sparse import Sparse
from socialgnn.graph.spectrum import DENSE_UP_TO, null_space, whole_frequencies
from socialgnn.models.architecture import Architecture
from socialgnn.models.layer import GraphLayer, Hop

KNOTS = (0, 0.05, 0.15, 0.4, 1, 2)
"""Eigenvalues at which a filter has weights. Most of what tells nodes apart is at the low end."""

_LOWEST = 128


@dataclass(frozen=True, kw_only=True)
class Basis(Hop):
    """The symmetric Laplacian's eigenvectors. `arcs` has those of 0, one for each component."""

    vectors: Tensor
    """[nodes, frequencies]: the others."""
    kernel: Tensor
    """[components + frequencies, knots]: how each eigenvalue is interpolated from the knots."""


# Each network of a run would find the same eigenvectors.
_bases: WeakKeyDictionary[Sparse, dict[int, Basis]] = WeakKeyDictionary()


class Layer(GraphLayer):
    """Channel j of H' = (H W_own + b)_j + the sum over channels i of U g_ij(Λ) U^T h_i.

    U is the full basis of a small graph, and else the lowest eigenvectors. Each filter g_ij is a
    spline, as in the paper's smooth construction. It is one of the eigenvalue, not of its place, so
    a filter is free of the vectors' signs and order, and is right for a changed graph's new basis.
    """

    @staticmethod
    def normalise(relation: Relation, architecture: Architecture) -> Hop:
        nodes = relation.arcs.shape[0]
        count = architecture.eigenvectors or (nodes if nodes <= DENSE_UP_TO else _LOWEST)
        known = _bases.setdefault(relation.arcs, {})
        if count not in known:
            weights = relation.arcs.to_scipy().astype(float)
            null = null_space(weights, "symmetric")
            values, vectors = whole_frequencies(weights, count)
            values = np.r_[np.zeros(null.shape[1]), values]
            kernel = np.column_stack([np.interp(values, KNOTS, x) for x in np.eye(len(KNOTS))])
            known[count] = Basis(
                Sparse.of_scipy(null),
                vectors=torch.tensor(vectors, dtype=torch.float32),
                kernel=torch.tensor(kernel, dtype=torch.float32),
            )
        return known[count]

    def weights_for(self, relation: Relation) -> nn.Module:
        width = self.architecture.width
        return nn.Linear(width, len(KNOTS) * width, bias=False)

    def message(self, weights: nn.Linear, hop: Hop, sources: Tensor, targets: Tensor) -> Tensor:
        assert isinstance(hop, Basis)
        amounts = torch.cat([hop.arcs.transposed @ sources, hop.vectors.T @ sources])
        by_knot = weights(amounts).unflatten(1, (len(KNOTS), -1))
        filtered = (by_knot * hop.kernel[:, :, None]).sum(dim=1)
        constant, varying = filtered.tensor_split([hop.arcs.shape[1]])
        return torch.addmm(hop.arcs @ constant, hop.vectors, varying)
