"""The neighbour sum: a sparse matrix times a dense one, with its gradient."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag, pad

from socialgnn.graph.backend import dgl, on_the_cpu

# So that gathered states stay in a processor's cache, and keep a GPU busy.
_NUMBERS_AT_ONCE = {"cpu": 2**18, "cuda": 2**27}


@dataclass(frozen=True)
class _Rows:
    """Compressed rows: row i holds the entries `starts[i]:starts[i + 1]`."""

    starts: Tensor
    columns: Tensor
    arcs: Tensor


@dataclass(frozen=True, eq=False)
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

        device = weights.device

        def rows(layout: str) -> _Rows:
            starts, columns, arcs = graph.adj_tensors(layout)
            # DGL leaves the arc numbers out when they are in order already.
            arcs = arcs if len(arcs) else torch.arange(len(columns), dtype=columns.dtype)
            return _Rows(starts.to(device), columns.to(device), arcs.to(device))

        with on_the_cpu():
            sources, targets = graph.edges()
            return cls(sources.to(device), targets.to(device), weights, rows("csc"), rows("csr"))

    @classmethod
    def between(
        cls, sources: Tensor, targets: Tensor, weights: Tensor, shape: tuple[int, int]
    ) -> Self:
        with on_the_cpu():
            graph = dgl.heterograph(
                {("column", "in", "row"): (sources.int().cpu(), targets.int().cpu())},
                {"column": shape[1], "row": shape[0]},
            )
        return cls.of(graph, weights)

    @classmethod
    def of_scipy(cls, matrix: sparse.sparray) -> Self:
        entries = matrix.tocoo()
        weights = torch.tensor(entries.data, dtype=torch.float32)
        columns, rows = (torch.tensor(each, device="cpu") for each in (entries.col, entries.row))
        return cls.between(columns, rows, weights, entries.shape)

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
        at = self.targets.numpy(force=True), self.sources.numpy(force=True)
        return sparse.csr_array((self.weights.numpy(force=True), at), self.shape)

    def row_sums(self) -> Tensor:
        """The weight that arrives at each target."""
        return self.weights.new_zeros(self.shape[0]).index_add_(0, self.targets, self.weights)

    def scaled(self, by_target: Tensor, by_source: Tensor | None = None) -> Self:
        """The matrix with each row, and perhaps each column, multiplied by a number."""
        weights = self.weights * by_target.index_select(0, self.targets)
        if by_source is not None:
            weights = weights * by_source.index_select(0, self.sources)
        return self.weighted(weights)

    def drawn(self, targets: Tensor, most: int) -> tuple[Tensor, Tensor, Tensor]:
        """Up to `most` different arcs of each of these targets, at a cost that no hub raises.

        Returns the arcs' places in `targets`, the arcs, and how many each target has in all.
        """
        firsts = self._by_target.starts[targets].long()
        counts = self._by_target.starts[targets + 1] - firsts
        taken = counts.clamp(max=most)
        places = torch.repeat_interleave(taken)
        turns = torch.arange(len(places)) - (taken.cumsum(0) - taken)[places]
        # Evenly spaced from a random start, so that each arc has the same chance.
        starts = torch.randint(2**31, (len(targets),)) % counts.clamp(min=1)
        steps = (starts[places] + turns * counts[places] // taken[places]) % counts[places]
        return places, self._by_target.arcs[firsts[places] + steps].long(), counts

    def averaging(self) -> Self:
        """With rows that sum to 1, or that are empty."""
        return self.scaled(self.row_sums().clamp(min=1e-12).reciprocal())

    def symmetric(self, loops: float = 0) -> tuple[Self, Tensor]:
        """D_in^-1/2 A D_out^-1/2 with `loops` added to each degree, and the targets' D_in^-1/2."""
        inward, outward = (
            ((sums := each.row_sums() + loops) > 0) * sums.clamp(min=1e-12).rsqrt()
            for each in (self, self.transposed)
        )
        return self.scaled(inward, outward), inward

    def sums(self, of_arcs: Tensor) -> Tensor:
        """[arcs, width] to [targets, width]: each target's weighted sum over its arcs."""
        sums = of_arcs.new_zeros(self.shape[0], of_arcs.shape[1])
        return sums.index_add_(0, self.targets, of_arcs * self.weights[:, None])

    def maxima(self, values: Tensor) -> Tensor:
        """Like the product, with the greatest value over the arcs that have weight, or else 0."""
        return embedding_bag(
            self._by_target.columns.where(self._row_weights > 0, len(values)),
            pad(values, (0, 0, 0, 1)),
            self._by_target.starts,
            mode="max",
            include_last_offset=True,
            padding_idx=len(values),
        )

    def __matmul__(self, values: Tensor) -> Tensor:
        """[sources, width] to [targets, width]. The gradient reaches the weights too."""
        product: Tensor = _Product.apply(values, self.weights, self)
        return product

    @cached_property
    def _row_weights(self) -> Tensor:
        return self.weights.index_select(0, self._by_target.arcs)

    @cached_property
    def _for_cusparse(self) -> Tensor:
        """On a GPU, `embedding_bag` would leave all other threads waiting for a hub's."""
        rows = self._by_target
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            return torch.sparse_csr_tensor(
                rows.starts, rows.columns, self._row_weights, self.shape, check_invariants=False
            )


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weights: Tensor, matrix: Sparse) -> Tensor:
        context.matrix = matrix
        context.save_for_backward(values if weights.requires_grad else None)
        if values.is_cuda and values.numel() and len(weights):
            return matrix._for_cusparse @ values.contiguous()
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
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        matrix, (values,) = context.matrix, context.saved_tensors
        by_weight = None
        if values is not None:
            size = _NUMBERS_AT_ONCE[values.device.type] // values.shape[1]
            ends = zip(matrix.targets.split(size), matrix.sources.split(size), strict=True)
            by_weight = torch.cat(
                [
                    torch.linalg.vecdot(gradient.index_select(0, to), values.index_select(0, of))
                    for to, of in ends
                ]
            )
        by_value = matrix.transposed @ gradient if context.needs_input_grad[0] else None
        return by_value, by_weight, None
