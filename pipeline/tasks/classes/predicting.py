"""A class for every node from a fitted model, and how earlier ones have turned out."""

import numpy as np
import pandas as pd
import torch

from socialgnn.evaluation import Scores, estimate
from socialgnn.graph.build import Graph
from socialgnn.graph.splits import split_by_hash
from socialgnn.job import Job
from socialgnn.predictions import Predictions
from socialgnn.tasks.classes.labels import TRAIN, Labels, targets
from socialgnn.tasks.classes.networks import FeatureClassifier, graph_classifier
from socialgnn.tasks.classes.predictors import FEATURES_ONLY, Details, Predictor
from socialgnn.tasks.task import Fitted, of_other_labels, unit_length

_FOLDS = 5


def predict(job: Job, graph: Graph, fitted: Fitted) -> Predictions:
    details, name = Details(**fitted.details), fitted.evaluation.predictor
    labels = Labels.for_predicting(job, graph, details.classes)
    network = graph_classifier(graph, labels, details.architecture)
    features_only = None
    if name == FEATURES_ONLY:
        features_only = fitted.restore(name, FeatureClassifier(graph, job.label, labels))
    predictor = Predictor(
        name, labels, fitted.restore("network", network), features_only, details.finish
    )
    shown, hashes = labels.nodes(TRAIN), graph.hashes[job.label]
    beliefs, embedded = predictor(shown), network.embed(shown, len(graph.nodes))
    embeddings = embedded[0]
    # A labelled node is judged with its own label hidden, or its prediction would just repeat it.
    folds = split_by_hash(hashes[shown.numpy()], [1 / _FOLDS] * _FOLDS, job.model.seed + 1)
    for fold in np.unique(folds):
        hidden, others = shown[folds == fold], shown[folds != fold]
        beliefs[hidden] = predictor(others)[hidden]
        embeddings[hidden] = network.embed(others)[0][hidden]
    confidence, codes = torch.max(beliefs, dim=1)
    values = {
        "prediction": pd.Series(details.classes).to_numpy()[codes.numpy()],
        "confidence": confidence.double().numpy().round(6),
    }
    known = targets(job, graph).notna().to_numpy()
    # A label of a class that the model has never seen counts against it.
    judged = (labels.parts == TRAIN).numpy() | (known & (labels.codes < 0).numpy())
    right = (codes == labels.codes).double().numpy()[judged]
    return Predictions(
        values=pd.DataFrame(values, index=graph.nodes[job.label].index),
        embeddings=unit_length(embeddings).numpy(),
        lists=None,
        known=hashes[known],
        agreement=estimate(right) if len(right) else None,
        others=of_other_labels(graph, embedded),
    )


def grade(job: Job, graph: Graph, earlier: Predictions) -> Scores:
    """Of the nodes that had a prediction and have got a label since, the share that was right."""
    labels = targets(job, graph)
    new = labels.notna() & ~np.isin(graph.hashes[job.label], earlier.known)
    arrived = labels[new & labels.index.isin(earlier.keys)]
    if arrived.empty:
        return {"new_labels": 0}
    predicted = earlier.values["prediction"].loc[arrived.index]
    right = predicted.to_numpy(object) == arrived.to_numpy(object)
    return {"new_labels": len(arrived), "accuracy": float(right.mean())}
