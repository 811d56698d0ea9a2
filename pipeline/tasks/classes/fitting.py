"""Training a classifier, and scoring it beside the baselines."""

from dataclasses import dataclass
from functools import partial
from typing import get_args

import torch
from torch import Tensor

from socialgnn.diagnostics import Diagnostics, by_degree, confusion, reliability
from socialgnn.evaluation import Scores, evaluate
from socialgnn.graph.build import Graph
from socialgnn.graph.links import Rows
from socialgnn.job import Job
from socialgnn.models.encoder import Architecture, described_relations
from socialgnn.models.trainer import Schedule, train
from socialgnn.settings import ModelKind
from socialgnn.tasks.classes.labels import PARTS, TEST, TRAIN, VALID, Labels
from socialgnn.tasks.classes.networks import FeatureClassifier, GraphClassifier, graph_classifier
from socialgnn.tasks.classes.predictors import (
    FEATURES_ONLY,
    MAJORITY,
    PROPAGATION,
    Details,
    Predictor,
)
from socialgnn.tasks.task import Fitted, weights_of

# Below this share of nodes to learn from, the recipe for few labels is tried too.
_FEW_LABELS = 0.2


@dataclass(frozen=True)
class _Recipe:
    residual: bool
    width: int
    dropout: float
    learning_rate: float
    weight_decay: float
    heat: int


_USUAL = _Recipe(True, width=64, dropout=0.5, learning_rate=0.01, weight_decay=0.3, heat=16)
_FOR_FEW = _Recipe(False, width=128, dropout=0.6, learning_rate=0.005, weight_decay=0.05, heat=40)


def fit(job: Job, graph: Graph) -> Fitted:
    labels = Labels.for_training(job, graph)
    shown, valid, test = (labels.nodes(part) for part in (TRAIN, VALID, TEST))
    features_only = _train_on_features(job, graph, labels)
    # Without features, only the usual recipe's hints tell one node from another.
    few = features_only and len(valid) and len(shown) < _FEW_LABELS * len(labels.codes)
    networks = [
        _train_network(job, graph, labels, each) for each in [_USUAL, _FOR_FEW][: 1 + bool(few)]
    ]
    best = min(
        (
            Predictor(each.encoder.architecture.kind, labels, each, None).finished(shown, valid)
            for each in networks
        ),
        key=lambda predictor: predictor.validation_loss,
    )
    kind, network = best.name, best.network
    predictors = {kind: best} | {
        name: Predictor(name, labels, network, features_only).finished(shown, valid)
        for name in [MAJORITY, *([FEATURES_ONLY] if features_only else []), PROPAGATION]
    }
    beliefs = {name: predictor(shown) for name, predictor in predictors.items()}
    guesses = {name: each.argmax(dim=1) for name, each in beliefs.items()}
    right = {name: (each == labels.codes)[valid].double().numpy() for name, each in guesses.items()}
    evaluation = evaluate(
        kind,
        job.model.kind is not None,
        validation=right,
        guessing=right[MAJORITY],
        test={
            name: _scores(each[test], labels.codes[test])
            for name, each in guesses.items()
            if len(test)
        },
        parts={name: len(labels.nodes(part)) for part, name in enumerate(PARTS)},
        notes=labels.notes(),
    )
    details = Details(
        architecture=network.encoder.architecture,
        classes=labels.classes,
        finish=predictors[evaluation.predictor].finish,
    )
    weights = weights_of({"network": network, FEATURES_ONLY: features_only})
    rivals = {name: beliefs[name] for name in evaluation.rivals}
    diagnostics = _diagnose(network, labels, rivals, graph.degrees(job.label))
    return Fitted(graph.encodings, details.model_dump(), weights, evaluation, diagnostics)


def _diagnose(
    network: GraphClassifier, labels: Labels, beliefs: dict[str, Tensor], degrees: Rows
) -> Diagnostics:
    """The first of `beliefs` are the predictor's."""
    tested = len(labels.nodes(TEST)) > 0
    nodes = labels.nodes(TEST if tested else VALID)
    truth, names = labels.codes[nodes], [str(each) for each in labels.classes]
    confidence, guesses = torch.max(next(iter(beliefs.values()))[nodes], dim=1)
    right = {name: (each[nodes].argmax(dim=1) == truth).numpy() for name, each in beliefs.items()}
    return Diagnostics(
        curves={"network": network.curve},
        part="test" if tested else "validation",
        calibration=reliability(confidence.numpy(), (guesses == truth).numpy()),
        by_degree=by_degree(degrees[nodes.numpy()], right),
        confusion=confusion(truth.numpy(), guesses.numpy(), names) if len(nodes) else None,
    )


def _train_network(job: Job, graph: Graph, labels: Labels, recipe: _Recipe) -> GraphClassifier:
    model = job.model
    scale = 2 if model.effort == "best" else 1
    architectures = [
        Architecture(
            kind=kind,
            layers=model.layers or 2,
            width=max(model.embedding_size, recipe.width * scale),
            embedding_size=model.embedding_size,
            dropout=recipe.dropout,
            residual=recipe.residual,
            identified=list(graph.nodes)[1:],
            described=described_relations(graph),
        )
        for kind in ([model.kind] if model.kind else get_args(ModelKind))
    ]
    schedule = Schedule(
        epochs=model.epochs or 120 * scale**2,
        patience=20 * scale,
        learning_rate=recipe.learning_rate,
        weight_decay=recipe.weight_decay,
        check_every=4,
        heat=recipe.heat * scale**2,
    )
    makers = [partial(graph_classifier, graph, labels, each) for each in architectures]
    return train("Training the network", makers, schedule, model.seed)


def _train_on_features(job: Job, graph: Graph, labels: Labels) -> FeatureClassifier | None:
    if not graph.features[job.label].columns:
        return None
    schedule = Schedule(100, patience=15, learning_rate=0.1, weight_decay=0.02, check_every=5)
    makers = [partial(FeatureClassifier, graph, job.label, labels)]
    return train("Training the baseline", makers, schedule, job.model.seed)


def _scores(guesses: Tensor, truth: Tensor) -> Scores:
    """Accuracy, and F1 averaged over the classes that occur."""
    classes = truth.unique()[:, None]
    guessed, actual = guesses == classes, truth == classes
    f1 = 2 * (guessed & actual).sum(dim=1) / (guessed.sum(dim=1) + actual.sum(dim=1))
    return {
        "accuracy": float((guesses == truth).double().mean()),
        "macro_f1": float(torch.mean(f1)),
    }
