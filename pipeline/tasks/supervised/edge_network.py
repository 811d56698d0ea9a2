"""The graph network that predicts for relationships."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from socialgnn.graph.build import Graph
from socialgnn.graph.links import Numbers, Rows
from socialgnn.models.architecture import Architecture
from socialgnn.models.encoder import Encoder
from socialgnn.models.inputs import Dropout, FeatureLayer, Inputs
from socialgnn.models.layer import States
from socialgnn.settings import Triple
from socialgnn.tasks.supervised.labels import Labels
from socialgnn.tasks.supervised.networks import Network

_SHOWN_SHARES = (0.4, 0.95)
_BATCH = 16_384
# As a share of all the relationships, in order of time.
_HALF_LIFE = 0.03


@dataclass(frozen=True)
class Ends:
    """Each relationship's nodes and pair. The sources are of the graph's first label."""

    source: Tensor
    target: Tensor
    target_label: int
    sizes: tuple[int, int]
    directed: bool
    pair: Tensor
    reverse: Tensor
    """The pair that runs the other way, or else a number that no pair has."""
    clock: Tensor | None
    """From 0 for the earliest to 1."""

    @classmethod
    def of(
        cls, graph: Graph, triple: Triple, source: Rows, target: Rows, times: Numbers | None
    ) -> Self:
        pair, codes = pd.factorize(source << 32 | target)
        reverse = pd.Index(codes).get_indexer(pd.Index(target << 32 | source))
        # A self-loop is its own reverse, and between two labels nothing is.
        reverse[(reverse < 0) | (triple[0] != triple[2])] = len(source)
        clock = None if times is None else np.sort(times).searchsorted(times) / len(times)
        return cls(
            torch.tensor(source),
            torch.tensor(target),
            list(graph.nodes).index(triple[2]),
            (len(graph.nodes[triple[0]]), len(graph.nodes[triple[2]])),
            graph.links[triple].directed,
            torch.tensor(pair),
            torch.tensor(reverse),
            None if clock is None else torch.tensor(clock, dtype=torch.float32),
        )

    def totals(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """The relationships' values, summed for each source and for each target."""
        given, got = (
            values.new_zeros(size, values.shape[1]).index_add_(0, end, values)
            for size, end in zip(self.sizes, (self.source, self.target), strict=True)
        )
        return (given, got) if self.directed else (given + got,) * 2


class EdgeNetwork(Network):
    """Reads both ends' states, the relationship's features, and the known labels around it."""

    def __init__(
        self, graph: Graph, labels: Labels, architecture: Architecture, ends: Ends, own: Inputs
    ) -> None:
        width, size = architecture.width, architecture.embedding_size
        super().__init__(labels, width)
        self.architecture, self.graph, self.ends, self.inputs = architecture, graph, ends, own
        self.reads_labels = architecture.reads_graph
        self.encoder = Encoder(architecture, graph, {0, ends.target_label})
        self.own = FeatureLayer(own, width, 0.1, architecture.dropout)
        columns = (labels.target.width + 1) * (1 if ends.clock is None else 2)
        told = columns * (1 if ends.target_label else 2)
        self.hinting = nn.Linear(told, width, bias=False)
        self.of_source = nn.Linear(size + told, width, bias=False)
        self.of_target = nn.Linear(size + told, width, bias=False)
        self.of_both = nn.Linear(size, width, bias=False)
        # Zero, as training may never show a pair one of its own labels.
        self.of_pair = nn.Parameter(torch.zeros(2 * columns, width))
        self.hidden = nn.Sequential(
            nn.ReLU(), Dropout(architecture.dropout), nn.Linear(width, width), nn.ReLU()
        )

    def embed(self, shown: Tensor, rows: Tensor) -> Tensor:
        ends, known = self.ends, self._known(shown)
        told = self._told(known)
        states = self._encoded(told[0], {0, ends.target_label})
        near, far = states[0], states[ends.target_label]
        source, target = ends.source[rows], ends.target[rows]
        # Without direction both ends have the same weights, so that a to b is just b to a.
        of_target = self.of_target if ends.directed else self.of_source
        by_pair = known.new_zeros(len(known) + 1, known.shape[1]).index_add_(0, ends.pair, known)
        along, against = by_pair[ends.pair[rows]], by_pair[ends.reverse[rows]]
        pairs = (along, against) if ends.directed else (along + against,) * 2
        hidden: Tensor = self.hidden(
            self.of_source(torch.cat([near, told[0]], dim=1)).index_select(0, source)
            + of_target(torch.cat([far, told[1]], dim=1)).index_select(0, target)
            + self.of_both(near.index_select(0, source) * far.index_select(0, target))
            + torch.cat([self._means(each) for each in pairs], dim=1) @ self.of_pair
            + self.own(self.inputs.of_rows(rows))
        )
        return hidden

    def node_embeddings(self, shown: Tensor) -> States:
        return self._encoded(self._told(self._known(shown))[0], {*range(len(self.graph.nodes))})

    def losses(self) -> Iterator[Tensor]:
        shown, hidden = self.labels.deal(float(torch.empty(()).uniform_(*_SHOWN_SHARES)))
        yield self.loss(shown, hidden[torch.randperm(len(hidden))[:_BATCH]])

    def _encoded(self, told: Tensor, labels: set[int]) -> States:
        view = self.encoder.view(self.graph.relations)
        states: States = self.encoder(view, sorted(labels), self.hinting(told))
        return states

    def _known(self, shown: Tensor) -> Tensor:
        """`Labels.shown`, and with times also a copy in which the older labels have faded."""
        shown = shown if self.reads_labels else shown[:0]
        known, clock = self.labels.shown(shown), self.ends.clock
        if clock is None:
            return known
        age = ((clock[shown].max() if len(shown) else 0) - clock).clamp(min=0)
        return torch.cat([known, known * torch.exp2(-age / _HALF_LIFE)[:, None]], dim=1)

    def _told(self, known: Tensor) -> tuple[Tensor, Tensor]:
        """What the labels say of the sources' nodes, and of the targets'."""
        given, got = map(self._means, self.ends.totals(known))
        return (given, got) if self.ends.target_label else (torch.cat([given, got], dim=1),) * 2

    def _means(self, sums: Tensor) -> Tensor:
        """Pulled towards zero where few labels are behind them."""
        blocks = sums.unflatten(1, (-1, self.labels.target.width + 1))
        return torch.flatten(blocks * 2 / (blocks[:, :, -1:] + 1), 1)
