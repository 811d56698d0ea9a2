"""Training networks on known values, and scoring them beside the baselines."""

from dataclasses import replace
from functools import partial

from torch import Tensor

from socialgnn.diagnostics import Diagnostics, by_degree, confusion, reliability
from socialgnn.evaluation import Outcomes, evaluate
from socialgnn.graph.build import Graph
from socialgnn.graph.positions import fit_positions, with_positions
from socialgnn.job import Job
from socialgnn.models.trainer import Schedule, train
from socialgnn.settings import NodeTask
from socialgnn.tasks.supervised.ensemble import train_ensemble
from socialgnn.tasks.supervised.labels import PARTS, TEST, VALID, Labels
from socialgnn.tasks.supervised.lineage import lineage, warm_starts
from socialgnn.tasks.supervised.networks import FeatureNetwork
from socialgnn.tasks.supervised.predictors import FEATURES_ONLY, Details, Predictor
from socialgnn.tasks.supervised.subject import Subject
from socialgnn.tasks.supervised.subjects import subject_of
from socialgnn.tasks.supervised.targets import Classes
from socialgnn.tasks.task import Fitted, weights_of
from socialgnn.tasks.warm_start import warmed

_ON_FEATURES = Schedule(100, patience=15, learning_rate=0.1, weight_decay=0.02, check_every=5)
_POSITIONED, _MOST_PAIRS = range(2000, 30_001), 1_000_000

Judged = dict[str, tuple[Tensor, Tensor]]
"""Each predictor's beliefs and guesses."""


def fit(job: Job, graph: Graph, start: Fitted | None = None) -> Fitted:
    count = _positions_wanted(job, graph)
    positions = fit_positions(graph, job.label, count) if count else {}
    subject = subject_of(job, with_positions(graph, job.label, positions))
    labels = Labels.for_training(job, subject.items)
    target, truth, valid, test = labels.target, labels.truth, labels.rows(VALID), labels.rows(TEST)
    # Another graph's eigenvectors are other axes.
    starts = warm_starts(subject, labels, None if positions else start)
    start = start if any(starts) else None
    on_features = _train_on_features(subject, labels)
    trained = [
        train_ensemble(subject, labels, on_features, starts),
        *_baselines(subject, labels, on_features),
    ]
    best, predictors = trained[0][0], {each.name: each for each, _ in trained}
    judged = {
        each.name: (beliefs, each.guesses(beliefs))
        for each, outputs in trained
        for beliefs in [each(labels.fitted, outputs)]
    }
    weights = target.weights(truth[valid]).double().numpy(force=True)
    validation = {name: each * weights for name, each in _outcomes(labels, judged, valid).items()}
    kinds = [FEATURES_ONLY if x is on_features else x.architecture.kind for x in best.networks]
    mixture = ", ".join(f"{x} {share:.0%}" for x, share in zip(kinds, best.shares, strict=True))
    evaluation = evaluate(
        best.name,
        job.model.kind is not None,
        validation=validation,
        guessing=validation[target.guess_name],
        test={
            name: target.scores(beliefs[test], guesses[test], truth[test])
            for name, (beliefs, guesses) in judged.items()
            if len(test)
        },
        parts={name: len(labels.rows(part)) for part, name in enumerate(PARTS)},
        notes=[
            *target.notes(truth[labels.fitted]),
            *best.networks[0].notes(),
            *[f"The model is a weighted sum: {mixture}."] * (len(kinds) > 1),
        ],
    )
    chosen = predictors[evaluation.predictor]
    used = best.networks if chosen is best else [best.networks[0], *chosen.networks]
    names = [FEATURES_ONLY if x is on_features else f"network{at}" for at, x in enumerate(used)]
    networks = dict(zip(names, used, strict=True))
    details = Details(
        architectures=[each.architecture for each in used if each is not on_features],
        shares=[*chosen.shares],
        target=target,
        finish=chosen.finish,
    )
    diagnostics = _diagnose(best, {name: judged[name] for name in evaluation.rivals})
    saved = weights_of(networks) | (positions or lineage(subject, labels, start))
    evaluation = warmed(evaluation, start) if start else evaluation
    return Fitted(graph.encodings, details.model_dump(), saved, evaluation, diagnostics)


def _positions_wanted(job: Job, graph: Graph) -> int:
    """Unasked, nodes without features get them where a graph has enough of them to find cheaply."""
    if job.model.positions is not None:
        return job.model.positions
    nodes, pairs = len(graph.nodes[job.label]), sum(map(len, graph.links.values()))
    bare = len(graph.nodes) == 1 and not graph.features[job.label].columns
    wanted = (
        bare and isinstance(job.task, NodeTask) and nodes in _POSITIONED and pairs < _MOST_PAIRS
    )
    return min(128, nodes // 40) if wanted else 0


def _train_on_features(subject: Subject, labels: Labels) -> FeatureNetwork | None:
    if (inputs := subject.flat_inputs()) is None:
        return None
    schedule = replace(_ON_FEATURES, penalty=0.1 / len(labels.fitted))
    makers = [partial(FeatureNetwork, inputs, labels)]
    return train("Training the baseline", makers, schedule, subject.job.model.seed)


def _baselines(
    subject: Subject, labels: Labels, on_features: FeatureNetwork | None
) -> list[tuple[Predictor, list[Tensor]]]:
    """Each with its outputs."""
    baselines = [Predictor(labels.target.guess_name, subject, labels)]
    baselines += [Predictor(FEATURES_ONLY, subject, labels, [on_features])] if on_features else []
    baselines += [Predictor(subject.rule, subject, labels)] if subject.rule else []
    return [
        (x.finished(outputs), outputs) for x in baselines for outputs in [x.outputs(labels.fitted)]
    ]


def _outcomes(labels: Labels, judged: Judged, rows: Tensor) -> dict[str, Outcomes]:
    return {
        name: labels.target.outcomes(guesses[rows], labels.truth[rows]).double().numpy(force=True)
        for name, (_, guesses) in judged.items()
    }


def _diagnose(best: Predictor, judged: Judged) -> Diagnostics:
    """The first of `judged` is the predictor."""
    labels, target = best.labels, best.labels.target
    tested = len(labels.rows(TEST)) > 0
    rows = labels.rows(TEST if tested else VALID)
    beliefs, guesses, truth = (each[rows] for each in (*next(iter(judged.values())), labels.truth))
    confused = None
    if isinstance(target, Classes) and len(rows):
        codes = truth.argmax(dim=1).where(target.learnable(truth), -1), guesses.argmax(dim=1)
        true, guessed = (each.numpy(force=True) for each in codes)
        confused = confusion(true, guessed, [str(each) for each in target.classes])
    return Diagnostics(
        curves={"network": best.networks[0].curve},
        part="test" if tested else "validation",
        calibration=reliability(
            *(x.numpy(force=True) for x in target.stated(beliefs, guesses, truth))
        ),
        by_degree=by_degree(
            labels.items.degrees[rows.numpy(force=True)], _outcomes(labels, judged, rows)
        ),
        confusion=confused,
    )
