"""A prediction for every item from a fitted model, and how earlier ones have turned out."""

import numpy as np
import pandas as pd
import torch

from socialgnn.evaluation import Scores, estimate
from socialgnn.graph.build import Graph
from socialgnn.graph.positions import with_positions
from socialgnn.graph.splits import split_by_hash
from socialgnn.job import Job
from socialgnn.predictions import Predictions, plain_values
from socialgnn.settings import Classification
from socialgnn.tasks.supervised.labels import TRAIN, Labels
from socialgnn.tasks.supervised.networks import FeatureNetwork, Network
from socialgnn.tasks.supervised.predictors import FEATURES_ONLY, Details, Predictor
from socialgnn.tasks.supervised.subjects import subject_of
from socialgnn.tasks.supervised.targets import ClassLists, kind_of_target
from socialgnn.tasks.task import Fitted, unit_length

_FOLDS = 5


def restore(job: Job, graph: Graph, fitted: Fitted) -> tuple[Predictor, Network]:
    """The predictor for this graph, and the network that gives the embeddings."""
    details, name = Details(**fitted.details), fitted.evaluation.predictor
    subject = subject_of(job, with_positions(graph, job.label, fitted.weights))
    labels = Labels.for_predicting(job, subject.items, details.target)
    networks = [
        fitted.restore(f"network{at}", subject.network(labels, each))
        for at, each in enumerate(details.architectures)
    ]
    used = [*networks] if name == details.architectures[0].kind else []
    if f"{FEATURES_ONLY}.head.weight" in fitted.weights and (inputs := subject.flat_inputs()):
        used.append(fitted.restore(FEATURES_ONLY, FeatureNetwork(inputs, labels)))
    return Predictor(name, subject, labels, used, details.shares, details.finish), networks[0]


def folds_of(job: Job, labels: Labels) -> torch.Tensor:
    """Each labelled item's fold, or -1. A fold is judged with its labels hidden, or its
    predictions would just repeat them."""
    folds = split_by_hash(labels.items.lots, [1 / _FOLDS] * _FOLDS, job.model.seed + 1)
    return torch.as_tensor(folds).where(labels.parts == TRAIN, -1)


def predict(job: Job, graph: Graph, fitted: Fitted) -> Predictions:
    predictor, lead = restore(job, graph, fitted)
    labels, target, items = predictor.labels, predictor.labels.target, predictor.labels.items
    folds, everyone = folds_of(job, labels), torch.arange(len(labels.truth))
    beliefs = torch.empty_like(labels.truth)
    embeddings = torch.empty(len(everyone), lead.head.in_features)
    embedded: dict[Network, torch.Tensor] = {}
    for fold in folds.unique().tolist():
        shown, rows = labels.fitted[folds[labels.fitted] != fold], folds == fold
        for each in dict.fromkeys([lead, *predictor.networks]):
            if each.reads_labels or each not in embedded:
                embedded[each] = each.embed(shown, everyone)
        outputs = [each.head(embedded[each]) for each in predictor.networks]
        beliefs[rows], embeddings[rows] = predictor(shown, outputs)[rows], embedded[lead][rows]
    guesses, known = predictor.guesses(beliefs), items.values.notna().to_numpy()
    # A label of a class that the model has never seen counts against it.
    judged = (labels.parts == TRAIN) | (torch.tensor(known) & ~target.learnable(labels.truth))
    outcomes = target.outcomes(guesses[judged], labels.truth[judged]).double().numpy(force=True)
    threshold = job.task.threshold if isinstance(job.task, Classification) else 0
    results = Predictions(
        values=pd.DataFrame(target.values(beliefs, guesses, threshold), index=items.values.index),
        embeddings=unit_length(embeddings).numpy(force=True),
        lists=None,
        known=items.hashes[known],
        agreement=estimate(outcomes) if len(outcomes) else None,
    )
    return predictor.subject.emit(results, lead.node_embeddings(labels.fitted))


def grade(job: Job, graph: Graph, earlier: Predictions) -> Scores:
    """How the items did that had a prediction and have got a label since."""
    items, earlier = subject_of(job, graph).items, earlier.judged
    predicted = earlier.values["prediction"].dropna()
    new = items.values.notna() & ~np.isin(items.hashes, earlier.known)
    arrived = items.values[new & items.values.index.isin(predicted.index)]
    kind, guesses = kind_of_target(job, arrived), plain_values(predicted.loc[arrived.index])
    # A target that has become a list, or has ceased to be one, cannot be compared.
    if arrived.empty or isinstance(guesses[0], list) != (kind is ClassLists):
        return {"new_labels": 0}
    return {"new_labels": len(arrived)} | kind.grade(guesses, arrived.tolist())
