"""Predicting for relationships."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import torch
from scipy import sparse
from torch import Tensor

from socialgnn.graph.build import Graph
from socialgnn.graph.features import encode_features
from socialgnn.graph.hashing import mix
from socialgnn.graph.sparse import Sparse
from socialgnn.job import Job
from socialgnn.models.architecture import Architecture, Shape
from socialgnn.models.inputs import Inputs
from socialgnn.models.layer import States
from socialgnn.models.trainer import Schedule
from socialgnn.predictions import Predictions
from socialgnn.settings import EdgeClassification
from socialgnn.tables import FEATURE, TASK
from socialgnn.tasks.supervised.edge_network import EdgeNetwork, Ends
from socialgnn.tasks.supervised.labels import Items, Labels
from socialgnn.tasks.supervised.networks import Network
from socialgnn.tasks.supervised.subject import Recipe, Subject
from socialgnn.tasks.task import of_every_label

_USUAL = Recipe(
    Shape(dropout=0.3, member_dropout=0.5),
    Schedule(
        160,
        patience=40,
        learning_rate=0.005,
        weight_decay=0.3,
        averaging=12,
        check_every=5,
        heat=20,
    ),
)


class Edges(Subject):
    """Each stored relationship is an item, and with times the latest are held out."""

    rule = "known_at_ends"

    def __init__(self, job: Job, graph: Graph) -> None:
        super().__init__(job, graph)
        task, table = job.task, graph.classified
        assert isinstance(task, EdgeClassification)
        assert table is not None
        start, kind, end = triple = job.classified[0]
        links = graph.links[triple]
        source, target = (table[each].to_numpy() for each in ("source", "target"))
        first, second = graph.hashes[start][source], graph.hashes[end][target]
        named = table[["type", "key"]].astype(str)
        names = pd.util.hash_pandas_object(named, index=False).to_numpy().astype(np.uint64)
        hashes = mix(mix(first, second), names)
        times = table["time"].fillna(-np.inf).to_numpy() if "time" in table else None
        # A pair's relationships, either way, may be copies of one fact, unless their times differ.
        pairs = first + second if start == end else mix(first, second)
        lots = pairs if times is None else mix(pairs, pd.util.hash_array(times))
        roles = {name: table[TASK + name] for name in job.task_properties}
        if task.types:
            types = table["type"].astype(pd.ArrowDtype(pa.string()))
            roles["type"] = types.where(types.isin(task.types))
        values, split = self.columns(pd.DataFrame(roles).set_index(pd.Index(hashes)), kind)
        degrees = np.minimum(graph.degrees(start)[source], graph.degrees(end)[target])
        self.items = Items(values, split, hashes, lots, degrees, times)
        self.ends = Ends.of(graph, triple, source, target, times)
        own = pd.DataFrame({name: table[FEATURE + name] for name in links.encodings}, table.index)
        self._own, self._table = encode_features(own, kind, links.encodings), table

    @cached_property
    def own_inputs(self) -> Inputs:
        return Inputs(torch.as_tensor(self._own.dense), self._own.memberships)

    def usual_recipes(self, labels: Labels) -> list[Recipe]:
        return [_USUAL]

    def network(self, labels: Labels, architecture: Architecture) -> Network:
        return EdgeNetwork(self.graph, labels, architecture, self.ends, self.own_inputs)

    def flat_inputs(self) -> Inputs | None:
        parts = [
            (self.graph.features[label], self._table[end].to_numpy())
            for label, end in zip(self.job.classified[0][::2], ("source", "target"), strict=True)
        ]
        parts.append((self._own, np.arange(len(self._table))))
        inputs = Inputs(
            torch.as_tensor(np.hstack([features.dense[rows] for features, rows in parts])),
            Sparse.of_scipy(sparse.hstack([features.sets[rows] for features, rows in parts])),
        )
        return inputs if inputs.width else None

    def spread(self, labels: Labels, shown: Tensor, beliefs: Tensor | None, reach: float) -> Tensor:
        """The mean of the labels that the source gave and of those that the target got."""
        prior, ends = labels.prior(shown), self.ends
        given, got = ends.totals(labels.shown(shown))
        sums = given[ends.source], got[ends.target]
        return torch.stack([(x[:, :-1] + prior) / (x[:, -1:] + 1) for x in sums]).mean(dim=0)

    def emit(self, results: Predictions, nodes: States) -> Predictions:
        start, _, end = self.job.classified[0]
        table = self._table[["type", "source", "target", "key"]].set_index(results.keys)
        table["source"] = self.graph.nodes[start].index[table["source"]]
        table["target"] = self.graph.nodes[end].index[table["target"]]
        classified = replace(results, embeddings=results.embeddings[:, :0], ends=table)
        return replace(of_every_label(self.graph, nodes), relationships=classified)
