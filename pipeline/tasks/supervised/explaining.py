"""Explaining a node's prediction by taking its links and features away, one at a time."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

from socialgnn.graph.build import Graph, Node
from socialgnn.graph.encodings.members import Members
from socialgnn.job import Job
from socialgnn.predictions import plain_value
from socialgnn.settings import NodeClassification, NodeTask
from socialgnn.tasks.explanation import Explanation, Feature, Neighbour
from socialgnn.tasks.supervised.predicting import folds_of, restore
from socialgnn.tasks.supervised.targets import Quantity
from socialgnn.tasks.task import Fitted

# Each costs a pass over the graph.
_NEIGHBOURS_TRIED, _MEMBERS_TRIED = 30, 20
_SHOWN = 10

Part = tuple[str, int | None]
"""A feature's name, and the column of one of its members or None for all of it."""


class Probe:
    """The support for one node's prediction, in graphs that lack some of what it has."""

    def __init__(self, job: Job, graph: Graph, fitted: Fitted, node: int) -> None:
        self.job, self.graph, self.fitted, self.node = job, graph, fitted, node
        self.predictor, _ = restore(job, graph, fitted)
        labels, self.target = self.predictor.labels, self.predictor.labels.target
        folds = folds_of(job, labels)
        self.shown = labels.fitted[folds[labels.fitted] != folds[node]]
        self.beliefs = self.predictor(self.shown)[[node]]
        self.guesses = self.predictor.guesses(self.beliefs)

    def effect(self, neighbours: Collection[Node] = (), parts: Collection[Part] = ()) -> float:
        graph = self._without_features(self._without_links(neighbours), parts)
        beliefs = restore(self.job, graph, self.fitted)[0](self.shown)[[self.node]]
        return round(self._support(self.beliefs) - self._support(beliefs), 4)

    def _support(self, beliefs: Tensor) -> float:
        if isinstance(self.target, Quantity):
            return float(self.target.original(beliefs)[0])
        # With no class at all predicted, it is the doubt of each that is supported.
        likely = beliefs[self.guesses > 0] if self.guesses.any() else 1 - beliefs.max()
        return float(torch.logit(likely.double(), eps=1e-7).mean())

    def _without_links(self, neighbours: Collection[Node]) -> Graph:
        if not neighbours:
            return self.graph
        kept = {}
        for triple, links in self.graph.links.items():
            cut = np.zeros(len(links), bool)
            for way in (1, -1):
                (near, _, far), (own, others) = triple[::way], (links.source, links.target)[::way]
                rows = [row for label, row in neighbours if label == far]
                cut |= (own == self.node) & np.isin(others, rows) & (near == self.job.label)
            kept[triple] = links.without(cut)
        return replace(self.graph, links=kept)

    def _without_features(self, graph: Graph, parts: Collection[Part]) -> Graph:
        """Zero is a number's middle value, and the absence of a member."""
        if not parts:
            return graph
        features = graph.features[self.job.label]
        columns = features.columns | {name: features.columns[name].copy() for name, _ in parts}
        for name, member in parts:
            if isinstance(each := columns[name], np.ndarray):
                each[self.node] = 0
            else:
                row = slice(*each.indptr[self.node : self.node + 2])
                each.data[row] *= member is not None and each.indices[row] != member
        changed = {self.job.label: replace(features, columns=columns)}
        return replace(graph, features=graph.features | changed)

    def parts(self) -> Iterator[tuple[Part, Any]]:
        """The node's features with their values, a set's by its weightiest members."""
        features, table = self.graph.features[self.job.label], self.graph.nodes[self.job.label]
        for name, encoding in features.encodings.items():
            columns = features.columns[name]
            if isinstance(encoding, Members) and sparse.issparse(columns):
                row = sparse.csr_array(columns[[self.node]])
                for member in row.indices[np.argsort(-row.data)[:_MEMBERS_TRIED]].tolist():
                    yield (name, member), [*encoding.members, None][member]
            else:
                yield (name, None), plain_value(table[name], self.node)


def explain(job: Job, graph: Graph, fitted: Fitted, node: int) -> Explanation:
    task = job.task
    assert isinstance(task, NodeTask)
    probe, label = Probe(job, graph, fitted, node), job.label
    around = graph.neighbours((label, node))
    # Messages from nodes with few links weigh the most.
    degrees = {each: graph.degrees(each) for each in graph.nodes}
    tried = sorted(around, key=lambda each: degrees[each[0]][each[1]])[:_NEIGHBOURS_TRIED]
    neighbours = [
        Neighbour(
            label=of,
            key=graph.nodes[of].index[[row]].tolist()[0],
            known=plain_value(graph.nodes[of][task.target], row) if of == label else None,
            effect=probe.effect(neighbours=[(of, row)]),
        )
        for of, row in tried
    ]
    features = [
        Feature(feature=part[0], value=value, effect=probe.effect(parts=[part]))
        for part, value in probe.parts()
    ]
    threshold = task.threshold if isinstance(task, NodeClassification) else 0
    values = pd.DataFrame(probe.target.values(probe.beliefs, probe.guesses, threshold))
    number = isinstance(probe.target, Quantity)
    some = f"Of its {len(around):,} neighbours, the {len(tried)} with the fewest links were tried."
    return Explanation(
        label=label,
        key=graph.nodes[label].index[[node]].tolist()[0],
        predictor=fitted.evaluation.predictor,
        values={str(name): plain_value(each, 0) for name, each in values.items()},
        unit="the prediction" if number else "the log-odds of the prediction",
        neighbours=sorted(neighbours, key=lambda each: -abs(each.effect))[:_SHOWN],
        features=sorted(features, key=lambda each: -abs(each.effect))[:_SHOWN],
        notes=[some] * (len(tried) < len(around)),
    )
