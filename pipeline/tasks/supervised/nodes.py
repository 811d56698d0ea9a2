"""Predicting for nodes."""

from dataclasses import replace
from functools import cached_property

from torch import Tensor

from socialgnn.errors import InputError
from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.models.architecture import Architecture, Shape
from socialgnn.models.inputs import Inputs
from socialgnn.models.layer import States
from socialgnn.models.trainer import Schedule
from socialgnn.predictions import Predictions
from socialgnn.tasks.supervised.labels import Items, Labels
from socialgnn.tasks.supervised.networks import Network
from socialgnn.tasks.supervised.node_networks import (
    HintedNetwork,
    NodeNetwork,
    PaperNetwork,
    SelfTaughtNetwork,
)
from socialgnn.tasks.supervised.propagation import Propagation
from socialgnn.tasks.supervised.subject import Recipe, Subject
from socialgnn.tasks.supervised.targets import Classes, Quantity
from socialgnn.tasks.task import embeddings_by_label

# Below this share of nodes to learn from, the recipe for few labels is tried too.
_FEW_LABELS = 0.2

_USUAL = Recipe(
    Shape(dropout=0.25, member_dropout=0.5),
    Schedule(120, 20, 0.01, weight_decay=0.3, averaging=12, check_every=4, heat=16),
)
_FOR_FEW = Recipe(
    Shape(width=128, dropout=0.6, member_dropout=0.6, residual=False),
    Schedule(200, 60, 0.005, weight_decay=0.05, penalty=2e-4, averaging=12, check_every=4, heat=40),
)
_PAPERS = Recipe(Shape(dropout=0.5), Schedule(200, patience=200, learning_rate=0.01, check_every=2))


class Nodes(Subject):
    rule = "label_propagation"

    def __init__(self, job: Job, graph: Graph) -> None:
        super().__init__(job, graph)
        hashes = graph.hashes[job.label]
        values, split = self.columns(graph.nodes[job.label], job.label)
        self.items = Items(values, split, hashes, hashes, graph.degrees(job.label))
        if not job.model.paper and job.model.kind != "mlp":
            self.reaches = (0.0, 0.6, 0.85)

    @cached_property
    def propagation(self) -> Propagation:
        return Propagation(self.graph)

    def usual_recipes(self, labels: Labels) -> list[Recipe]:
        classes = isinstance(labels.target, Classes)
        if self.job.model.paper:
            if not classes:
                raise InputError("the paper's GCN gives each node one class. Remove paper.")
            return [_PAPERS]
        # Without features, only the usual recipe's hints tell one node from another.
        featured = bool(self.graph.features[self.job.label].columns)
        few = len(labels.checked) and len(labels.fitted) < _FEW_LABELS * len(labels.truth)
        # The fewer the examples, the more the weights of rare features must be held back.
        usual = replace(_USUAL, schedule=replace(_USUAL.schedule, penalty=0.3 / len(labels.fitted)))
        if self.job.model.effort == "standard":
            # A lone network has no others to make up for stopping too soon.
            usual = replace(usual, schedule=replace(usual.schedule, epochs=260, grace=32))
        if isinstance(labels.target, Quantity):
            # A number depends on which members a set has, more than a class does.
            return [replace(usual, shape=Shape(dropout=0.1, member_dropout=0.1))]
        taught = classes and featured and few and self.job.model.kind != "mlp"
        return [usual, _FOR_FEW] if taught else [usual]

    def recipes(self, labels: Labels) -> list[Recipe]:
        recipes, model = super().recipes(labels), self.job.model
        if model.effort == "best" and not model.kind and self.flat_inputs():
            # For graphs whose links mislead: the wide one, and the shallow one.
            recipes += [replace(recipes[at], kinds=["mlp"]) for at in (0, 3)]
        return recipes

    def network(self, labels: Labels, architecture: Architecture) -> Network:
        if architecture.paper:
            return PaperNetwork(self.graph, labels, architecture)
        if not architecture.reads_graph:
            return NodeNetwork(self.graph, labels, architecture)
        kind = HintedNetwork if architecture.residual else SelfTaughtNetwork
        return kind(self.graph, labels, architecture, self.propagation)

    def flat_inputs(self) -> Inputs | None:
        inputs = Inputs.of(self.graph, self.job.label, identity_width=0)
        return inputs if inputs.width else None

    def spread(self, labels: Labels, shown: Tensor, beliefs: Tensor | None, reach: float) -> Tensor:
        if beliefs is None:
            # A trace of the prior decides for a node that no label reaches.
            return self.propagation(labels.shown(shown), labels.prior(shown), reach, trust=1e-4)
        return self.propagation(labels.shown(shown), beliefs, reach)

    def emit(self, results: Predictions, nodes: States) -> Predictions:
        return replace(results, others=embeddings_by_label(self.graph, nodes))
