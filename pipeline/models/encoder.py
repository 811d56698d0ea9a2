"""The network that every task shares: features in, residual graph layers, an embedding out."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import cast

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Graph, Relation
from socialgnn.models.architecture import Architecture
from socialgnn.models.inputs import Dropout, FeatureLayer, Inputs
from socialgnn.models.layer import Block, GraphLayer, States, layer_of, leading

IDENTITY_WIDTH = 128

_FIRST_SCALE = 0.03
# A gate has few weights and must move far, within as few steps as the rest.
_GATE_PACE = 4


@dataclass(frozen=True)
class View:
    """A state of the graph, as an encoder reads it."""

    blocks: list[Block]
    inputs: list[Inputs]
    """By label, for the first block's sources."""
    surroundings: States
    """Their `log_degrees`, then the means of their links' features."""


class Encoder(nn.Module):
    """Gives each node an embedding, from its neighbourhood's features, links and degrees."""

    def __init__(self, architecture: Architecture, graph: Graph, outputs: Collection[int]) -> None:
        """The last layer leads only to the labels `outputs`, as the task trains no others'."""
        super().__init__()
        width, relations = architecture.width, graph.relations
        self.architecture = architecture
        self.inputs = [
            Inputs.of(graph, label, IDENTITY_WIDTH * (label in architecture.identified))
            for label in graph.nodes
        ]
        self.features = nn.ModuleList(
            FeatureLayer(each, width, _FIRST_SCALE, architecture.member_dropout)
            for each in self.inputs
        )
        self.gates = nn.ParameterDict(
            {
                str(at): torch.zeros(relations[at].links.features.shape[1])
                for at in architecture.described
            }
        )
        self.surroundings = nn.ParameterList(
            torch.randn(each.shape[1], width) * 0.02
            for each in self._surroundings(relations, self.inputs).values()
        )
        everything = list(range(len(relations)))
        last = [at for at in everything if relations[at].target in outputs]
        # A state that settles depends on those of every label.
        last = everything if architecture.kind == "recurrent" else last
        self.read = [everything] * (architecture.layers - 1) + [last]
        self.layers = nn.ModuleList(
            layer_of(architecture.kind)(architecture, [relations[at] for at in places])
            for places in self.read
        )
        norm = nn.LayerNorm if architecture.residual else nn.Identity
        self.norms = nn.ModuleList(norm(width) for _ in range(architecture.layers + 1))
        self.dropout = Dropout(architecture.dropout)
        self.output = nn.Linear(width, architecture.embedding_size)

    def view(self, relations: list[Relation], inputs: list[Inputs] | None = None) -> View:
        """The whole graph, or that of other nodes' `inputs`. It depends on the weights only
        through `gates`, which learn from a link's features how much it counts."""
        inputs = inputs or self.inputs
        normalise, hops = layer_of(self.architecture.kind).normalise, []
        for at, relation in enumerate(relations):
            if str(at) in self.gates:
                gate = 2 * torch.sigmoid(_GATE_PACE * (relation.features @ self.gates[str(at)]))
                arcs = relation.arcs
                relation = replace(relation, arcs=arcs.weighted(arcs.weights * (gate + 1e-4)))
            hops.append(normalise(relation, self.architecture))
        blocks = [[hops[at] for at in places] for places in self.read]
        return View(blocks, inputs, self._surroundings(relations, inputs))

    def forward(
        self,
        view: View,
        labels: Collection[int],
        hints: Tensor | None = None,
        rows: Tensor | None = None,
    ) -> States:
        """The embeddings of the last block's targets of these labels.

        A task's `hints` are [sources, width], for the first label's sources in the first block.
        With `rows`, only those of the first label's targets are embedded.
        """
        residual, states = self.architecture.residual, {}
        for at, (inputs, features) in enumerate(zip(view.inputs, self.features, strict=True)):
            states[at] = features(inputs)
            if residual and self.architecture.reads_graph:
                states[at] = states[at].addmm_(view.surroundings[at], self.surroundings[at])
        if hints is not None:
            states[0] = states[0].add_(hints)
        for block, layer, norm in zip(view.blocks, self.layers, self.norms[:-1], strict=True):
            read = {at: self.dropout(norm(each), residual) for at, each in states.items()}
            for at, update in layer(block, read).items():
                update = update.relu_()
                states[at] = leading(states[at], len(update)) + update if residual else update
        if rows is not None:
            states[0] = states[0].index_select(0, rows)
        return {
            at: self.output(self.dropout(self.norms[-1](states[at]), residual)) for at in labels
        }

    def notes(self) -> list[str]:
        return [note for each in self.layers for note in cast(GraphLayer, each).notes()]

    def _surroundings(self, relations: list[Relation], inputs: list[Inputs]) -> States:
        columns = [[log_degrees(relations, at, len(each.dense))] for at, each in enumerate(inputs)]
        for relation in (relations[at] for at in self.architecture.described):
            columns[relation.target].append(relation.arcs.averaging().sums(relation.features))
        return {at: torch.cat(each, dim=1) for at, each in enumerate(columns)}


def log_degrees(relations: list[Relation], label: int, nodes: int) -> Tensor:
    """[nodes, relations into the label]: the log of the weight that arrives, roughly centred."""
    sums = [each.arcs.row_sums()[:, None] for each in relations if each.target == label]
    return torch.cat([torch.zeros(nodes, 0), *sums], dim=1).log1p() - 2
