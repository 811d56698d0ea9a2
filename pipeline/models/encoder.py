"""The network that every task shares: features in, residual graph layers, an embedding out."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn

from socialgnn.graph.build import Graph
from socialgnn.graph.hashing import signs
from socialgnn.graph.sparse import Sparse
from socialgnn.job import ModelKind
from socialgnn.models.layer import Block, layer_of

_FIRST_SCALE = 0.03


class Architecture(BaseModel):
    """All that is needed, beside a graph's encoded features, to build an encoder again."""

    model_config = ConfigDict(frozen=True)

    kind: ModelKind
    layers: int
    width: int
    embedding_size: int
    dropout: float
    residual: bool
    """Whether layers are normalised, add to their input and see degrees. Without, they smooth
    more and can learn less, which suits a graph with few labels."""
    identity_width: int
    """The length of a random vector, seeded by its key, that tells each node from the others."""


@dataclass(frozen=True)
class Inputs:
    """What the nodes start from: `dense` is [nodes, columns], and `sets` [nodes, members]."""

    dense: Tensor
    sets: Sparse

    @classmethod
    def of(cls, graph: Graph, label: str, identity_width: int) -> Self:
        features = graph.features[label]
        identity = signs(graph.hashes[label], identity_width, 0) / np.float32(identity_width**0.5)
        return cls(torch.from_numpy(np.hstack([features.dense, identity])), features.memberships)


class FeatureLayer(nn.Module):
    """A linear map of the inputs to [nodes, width], which never makes the sets dense."""

    def __init__(self, inputs: Inputs, width: int, scale: float, dropout: float) -> None:
        super().__init__()
        self.dense = nn.Parameter(torch.randn(inputs.dense.shape[1], width) * scale)
        self.members = nn.Parameter(torch.randn(inputs.sets.shape[1], width) * scale)
        self.bias = nn.Parameter(torch.zeros(width))
        self.dropout = Dropout(dropout)

    def forward(self, inputs: Inputs) -> Tensor:
        states = torch.addmm(self.bias, inputs.dense, self.dense)
        if not len(self.members):
            return states
        sets = inputs.sets.weighted(self.dropout(inputs.sets.weights))
        return states + sets @ self.members


class Dropout(nn.Module):
    """Dropout whose masks are windows on one long one, as drawing them would take half the time."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return values
        masks = _long_mask(values.numel(), self.rate)
        start = int(torch.randint(len(masks) - values.numel(), ()))
        return values * masks[start : start + values.numel()].view_as(values)


@lru_cache(maxsize=4)
def _long_mask(size: int, rate: float) -> Tensor:
    drawn = torch.rand(size + 2**16, generator=torch.Generator().manual_seed(size))
    return (drawn >= rate) / (1 - rate)


class Encoder(nn.Module):
    """Gives each node an embedding, from its neighbourhood's features and degrees."""

    def __init__(self, architecture: Architecture, inputs: Inputs, relations: int) -> None:
        super().__init__()
        width = architecture.width
        self.architecture = architecture
        self.features = FeatureLayer(inputs, width, _FIRST_SCALE, architecture.dropout)
        self.degrees = nn.Linear(relations, width, bias=False)
        nn.init.normal_(self.degrees.weight, std=0.02)
        self.layers = nn.ModuleList(
            layer_of(architecture.kind)(width, relations) for _ in range(architecture.layers)
        )
        norm = nn.LayerNorm if architecture.residual else nn.Identity
        self.norms = nn.ModuleList(norm(width) for _ in range(architecture.layers + 1))
        self.dropout = Dropout(architecture.dropout)
        self.output = nn.Linear(width, architecture.embedding_size)

    def blocks(self, relations: list[Sparse]) -> list[Block]:
        """The whole graph, as a block for each layer."""
        normalise = layer_of(self.architecture.kind).normalise
        return [[normalise(arcs) for arcs in relations]] * len(self.layers)

    def forward(
        self, blocks: list[Block], inputs: Inputs, degrees: Tensor, hints: Tensor | None = None
    ) -> Tensor:
        """The embeddings of the last block's targets.

        `inputs`, `degrees` (see `log_degrees`) and a task's `hints`, [sources, width], describe
        the first block's sources.
        """
        residual = self.architecture.residual
        states = self.features(inputs)
        if residual:
            states = states + self.degrees(degrees)
        if hints is not None:
            states = states + hints
        for block, layer, norm in zip(blocks, self.layers, self.norms[:-1], strict=True):
            update = layer(block, self.dropout(norm(states))).relu()
            states = states[: len(update)] + update if residual else update
        embeddings: Tensor = self.output(self.dropout(self.norms[-1](states)))
        return embeddings


def log_degrees(relations: list[Sparse]) -> Tensor:
    """[nodes, relations]: the logarithm of the weight that reaches each node, roughly centred."""
    return torch.stack([arcs.row_sums() for arcs in relations], dim=1).log1p() - 2
