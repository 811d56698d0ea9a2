"""What nodes start from, and the first map of it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from socialgnn.graph.build import Graph
from socialgnn.graph.hashing import signs
from socialgnn.graph.sparse import Sparse


@dataclass(frozen=True)
class Inputs:
    """What the nodes start from: `dense` is [nodes, columns], and `sets` [nodes, members]."""

    dense: Tensor
    sets: Sparse

    @classmethod
    def of(cls, graph: Graph, label: str, identity_width: int) -> Self:
        features = graph.features[label]
        identity = signs(graph.hashes[label], identity_width, 0) / np.float32(identity_width**0.5)
        return cls(torch.as_tensor(np.hstack([features.dense, identity])), features.memberships)

    @classmethod
    def dense_only(cls, dense: Tensor) -> Self:
        return cls(dense, Sparse.of_scipy(sparse.csr_array((len(dense), 0))))

    @property
    def width(self) -> int:
        return self.dense.shape[1] + self.sets.shape[1]

    def of_rows(self, rows: Tensor) -> "Inputs":
        return Inputs(self.dense[rows], Sparse.of_scipy(self._sets[rows.numpy(force=True)]))

    @cached_property
    def _sets(self) -> sparse.csr_array:
        return self.sets.to_scipy()


class FeatureLayer(nn.Module):
    """A linear map of the inputs to [nodes, width], which never makes the sets dense."""

    def __init__(
        self, inputs: Inputs, width: int, scale: float, dropout: float, bias: bool = True
    ) -> None:
        super().__init__()
        self.dense = nn.Parameter(torch.randn(inputs.dense.shape[1], width) * scale)
        self.members = nn.Parameter(torch.randn(inputs.sets.shape[1], width) * scale)
        # Not zero, or normalising would hide the size of a lone input, such as the degree.
        self.bias = nn.Parameter(torch.randn(width) * scale * bias, requires_grad=bias)
        self.dropout = Dropout(dropout)

    def forward(self, inputs: Inputs) -> Tensor:
        states = torch.addmm(self.bias, inputs.dense, self.dense)
        if not len(self.members):
            return states
        sets = inputs.sets.weighted(self.dropout(inputs.sets.weights))
        return states.add_(sets @ self.members)


class Dropout(nn.Module):
    """Dropout whose masks are windows on one long one, as drawing them would take half the time."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor, in_place: bool = False) -> Tensor:
        if not self.training or not self.rate:
            return values
        if values.is_cuda:
            return nn.functional.dropout(values, self.rate)
        # One mask serves all sizes up to a power of two, as batches differ in size.
        masks = _long_mask(values.numel().bit_length(), self.rate)
        start = int(torch.randint(len(masks) - values.numel(), ()))
        mask = masks[start : start + values.numel()].view_as(values)
        return values.mul_(mask) if in_place else values * mask


@lru_cache(maxsize=12)
def _long_mask(bits: int, rate: float) -> Tensor:
    drawn = torch.rand(2**bits + 2**16, generator=torch.Generator().manual_seed(bits))
    return drawn.ge_(rate).div_(1 - rate)
