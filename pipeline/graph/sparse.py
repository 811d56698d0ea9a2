"""The neighbour sum: a sparse matrix times a dense one, with its gradient."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from socialgnn.graph.backend import dgl

# So that their gathered states stay in the cache.
_ARCS_AT_ONCE = 4096


@dataclass(frozen=True)
class _Rows:
    """Compressed rows: row i holds the entries `starts[i]:starts[i + 1]`."""

    starts: Tensor
    columns: Tensor
    arcs: Tensor


@dataclass(frozen=True)
class Sparse:
    """A [targets, sources] matrix, with the entry `weights[arc]` for each arc of a graph.

    It is held by row and by column, so that the product and its gradient are each one
    `embedding_bag`, which is several times faster than DGL's weighted sum.
    """

    sources: Tensor
    targets: Tensor
    weights: Tensor
    _by_target: _Rows
    _by_source: _Rows

    @classmethod
    def of(cls, graph: dgl.DGLGraph, weights: Tensor) -> Self:
        """The matrix of a DGL graph or block that has one type of arc."""

        def rows(layout: str) -> _Rows:
            starts, columns, arcs = graph.adj_tensors(layout)
            # DGL leaves the arc numbers out when they are in order already.
            return _Rows(starts, columns, arcs if len(arcs) else torch.arange(len(columns)))

        sources, targets = graph.edges()
        return cls(sources, targets, weights, rows("csc"), rows("csr"))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._by_target.starts) - 1, len(self._by_source.starts) - 1

    @cached_property
    def transposed(self) -> "Sparse":
        return Sparse(self.targets, self.sources, self.weights, self._by_source, self._by_target)

    def weighted(self, weights: Tensor) -> Self:
        """The same arcs with other weights."""
        return replace(self, weights=weights)

    def to_scipy(self) -> sparse.csr_array:
        at = self.targets.numpy(), self.sources.numpy()
        return sparse.csr_array((self.weights.numpy(), at), self.shape)

    def row_sums(self) -> Tensor:
        """The weight that arrives at each target."""
        return torch.zeros(self.shape[0]).index_add_(0, self.targets, self.weights)

    def scaled(self, by_target: Tensor, by_source: Tensor | None = None) -> Self:
        """The matrix with each row, and perhaps each column, multiplied by a number."""
        weights = self.weights * by_target.index_select(0, self.targets)
        if by_source is not None:
            weights = weights * by_source.index_select(0, self.sources)
        return self.weighted(weights)

    def __matmul__(self, values: Tensor) -> Tensor:
        """[sources, width] to [targets, width]. The gradient reaches the weights too."""
        product: Tensor = _Product.apply(values, self.weights, self)
        return product

    @cached_property
    def _row_weights(self) -> Tensor:
        return self.weights.index_select(0, self._by_target.arcs)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weights: Tensor, matrix: Sparse) -> Tensor:
        context.matrix = matrix
        context.save_for_backward(values if weights.requires_grad else None)
        return embedding_bag(
            matrix._by_target.columns,
            # An input that asks for a gradient sends embedding_bag down a slower path.
            values.detach().contiguous(),
            matrix._by_target.starts,
            mode="sum",
            per_sample_weights=matrix._row_weights,
            include_last_offset=True,
        )

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor | None, None]:
        matrix, (values,) = context.matrix, context.saved_tensors
        by_weight = None
        if values is not None:
            ends = zip(
                matrix.targets.split(_ARCS_AT_ONCE),
                matrix.sources.split(_ARCS_AT_ONCE),
                strict=True,
            )
            by_weight = torch.cat(
                [
                    torch.linalg.vecdot(gradient.index_select(0, to), values.index_select(0, of))
                    for to, of in ends
                ]
            )
        return matrix.transposed @ gradient, by_weight, None
