"""Predicting for groups of nodes, each of which is a graph."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor, nn

from socialgnn.errors import InputError
from socialgnn.graph.build import Graph
from socialgnn.graph.hashing import key_hashes
from socialgnn.graph.sparse import Sparse
from socialgnn.job import Job
from socialgnn.models.architecture import Architecture, Shape
from socialgnn.models.encoder import Encoder, log_degrees
from socialgnn.models.inputs import FeatureLayer, Inputs
from socialgnn.models.layer import States
from socialgnn.models.trainer import Schedule
from socialgnn.predictions import Predictions
from socialgnn.tasks.groups import Groups
from socialgnn.tasks.supervised.graph_batches import GroupGraphs
from socialgnn.tasks.supervised.labels import Items, Labels
from socialgnn.tasks.supervised.networks import Network
from socialgnn.tasks.supervised.subject import Recipe, Subject
from socialgnn.tasks.task import embeddings_by_label

_USUAL = Recipe(
    Shape(layers=3, member_dropout=0.1),
    Schedule(40, patience=8, learning_rate=0.003, weight_decay=0.1, heat=3),
    kinds=("graphsage", "gin"),
)
_GROUPS_IN_BATCH, _FEWEST_BATCHES, _MOST_BATCHES = 64, 4, 40
_NODES_AT_ONCE = 50_000


class Graphs(Subject):
    def __init__(self, job: Job, graph: Graph) -> None:
        super().__init__(job, graph)
        self.groups = groups = Groups.of(job, graph)
        label = groups.member_label
        within = {triple: x for triple, x in graph.links.items() if {*triple[::2]} == {label}}
        self.members = Graph(
            {label: graph.nodes[label]}, {label: graph.features[label]}, within, {}
        )
        table = graph.nodes[job.label] if job.membership else self._agreed()
        values, split = self.columns(table, job.label)
        hashes = key_hashes(groups.keys)
        self.items = Items(values, split, hashes, hashes, np.diff(groups.starts))

    @cached_property
    def graphs(self) -> GroupGraphs:
        return GroupGraphs(self.groups, self.members)

    @cached_property
    def own_inputs(self) -> Inputs:
        """The features of the group nodes, where there are such."""
        if self.job.membership:
            return Inputs.of(self.graph, self.job.label, identity_width=0)
        return Inputs.dense_only(torch.zeros(len(self.groups.keys), 0))

    def usual_recipes(self, labels: Labels) -> list[Recipe]:
        return [_USUAL]

    def architectures(self, recipe: Recipe) -> list[Architecture]:
        return recipe.shape.architectures(self.job.model, self.members, [], recipe.kinds)

    def network(self, labels: Labels, architecture: Architecture) -> Network:
        return GraphNetwork(self, labels, architecture)

    def flat_inputs(self) -> Inputs | None:
        """Each group's own features, its size, and its members' mean features and degrees."""
        batch = self.graphs.batch(np.arange(len(self.groups.keys)))
        inputs = Inputs.of(self.members, self.groups.member_label, 0).of_rows(batch.nodes)
        degrees, mean = log_degrees(batch.relations, 0, len(batch.nodes)), batch.members.averaging()
        own = self.own_inputs
        dense = [own.dense, _log_sizes(batch.members), mean @ torch.cat([inputs.dense, degrees], 1)]
        sets = [own.sets.to_scipy(), mean.to_scipy() @ inputs.sets.to_scipy()]
        return Inputs(torch.cat(dense, dim=1), Sparse.of_scipy(sparse.hstack(sets)))

    def emit(self, results: Predictions, nodes: States) -> Predictions:
        return self.groups.beside(results, self.job, embeddings_by_label(self.members, nodes))

    def _agreed(self) -> pd.DataFrame:
        """Each group's target and split, from those of its members that have them."""
        groups, columns = self.groups, {}
        for name in filter(None, [self.task.target, self.task.split]):
            values = self.graph.nodes[groups.member_label][name].iloc[groups.node]
            values = values.set_axis(groups.keys[groups.group]).dropna()
            said = [frozenset(x) if isinstance(x, list) else x for x in values.tolist()]
            values = values[
                ~pd.DataFrame({"group": values.index, "said": said}).duplicated().to_numpy()
            ]
            if len(split := values.index[values.index.duplicated()]):
                raise InputError(
                    f"the members of group {split[0]} differ in {name}. Give them one value, or "
                    "leave it unset."
                )
            columns[name] = values.reindex(groups.keys)
        return pd.DataFrame(columns)


class GraphNetwork(Network):
    """Pools the members' embeddings, by their mean and their greatest, into the group's."""

    steady_shapes = False

    def __init__(self, subject: Graphs, labels: Labels, architecture: Architecture) -> None:
        width, size = architecture.width, architecture.embedding_size
        super().__init__(labels, size)
        self.architecture, self.subject = architecture, subject
        self.encoder = Encoder(architecture, subject.members, [0])
        self.own = FeatureLayer(subject.own_inputs, width, 0.1, architecture.dropout)
        # Pooled states differ little from one group to the next, until they are standardised.
        self.standard = nn.BatchNorm1d(2 * size + 1, momentum=0.3)
        self.pooling, self.output = nn.Linear(2 * size + 1, width), nn.Linear(width, size)

    def embed(self, shown: Tensor, rows: Tensor) -> Tensor:
        sizes = self.labels.items.degrees[rows.numpy(force=True)]
        chunks = np.unique(sizes.cumsum() // _NODES_AT_ONCE, return_counts=True)[1]
        pooled = torch.cat([self._pooled(chunk) for chunk in rows.split(chunks.tolist())])
        own = self.own(self.subject.own_inputs.of_rows(rows))
        embedded: Tensor = self.output((self.pooling(self.standard(pooled)) + own).relu())
        return embedded

    def node_embeddings(self, shown: Tensor) -> States:
        states: States = self.encoder(self.encoder.view(self.subject.members.relations), [0])
        return states

    def losses(self) -> Iterator[Tensor]:
        fitted = self.labels.fitted
        batches = max(len(fitted) // _GROUPS_IN_BATCH, min(_FEWEST_BATCHES, len(fitted) // 8), 1)
        for rows in fitted[torch.randperm(len(fitted))].tensor_split(batches)[:_MOST_BATCHES]:
            yield self.loss(fitted, rows)

    def _pooled(self, rows: Tensor) -> Tensor:
        batch = self.subject.graphs.batch(rows.numpy(force=True))
        view = self.encoder.view(batch.relations, [self.encoder.inputs[0].of_rows(batch.nodes)])
        states, members = self.encoder(view, [0])[0], batch.members
        pooled = [members.averaging() @ states, members.maxima(states), _log_sizes(members)]
        return torch.cat(pooled, dim=1)


def _log_sizes(members: Sparse) -> Tensor:
    return members.row_sums()[:, None].log1p() - 3
