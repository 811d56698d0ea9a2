"""Training a link model on four parts of the pairs, each seen from the graph before it."""

from functools import partial

import numpy as np
from torch import Tensor

from socialgnn.diagnostics import Diagnostics, by_degree, reliability
from socialgnn.evaluation import evaluate
from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.models.architecture import Shape
from socialgnn.models.trainer import Schedule, train
from socialgnn.tasks.links.candidates import Candidates, Finder
from socialgnn.tasks.links.cuts import PARTS, RANKER, TEST, VALID, Cuts
from socialgnn.tasks.links.held_out import HeldOut, best_of
from socialgnn.tasks.links.network import PairLearner
from socialgnn.tasks.links.ranker import Lists, RankerLearner
from socialgnn.tasks.links.scoring import Calibration, Details, scores_by
from socialgnn.tasks.task import Fitted, weights_of

# Scores are means over a sample of the sources, which bounds the work on a large graph.
_SOURCES_SCORED = 3000
_SOURCES_RANKED = 8000
_FEWEST_LISTS = 30


def fit(job: Job, graph: Graph) -> Fitted:
    cuts = Cuts(job, graph)
    learner = _train_scorer(job, cuts)
    scorer, curves = learner.scorer, {"network": learner.curve}
    kind = scorer.encoder.architecture.kind
    breadth = 2 if job.model.effort == "best" else 1
    finder_in = partial(Finder, scorer=scorer, top_k=cuts.top_k, breadth=breadth)

    valid, finder = cuts.held_out(VALID, _SOURCES_SCORED), finder_in(cuts.before(VALID))
    candidates = finder.candidates(valid.sources)
    ranker, notes = None, []
    if job.model.ranker:
        lists = Lists.joined(
            Lists.of(finder_in(then).candidates(later.sources), later)
            for then, later in cuts.lessons(_SOURCES_RANKED * breadth**2)
        )
        if len(lists) >= _FEWEST_LISTS:
            trained = _train_ranker(job, lists, Lists.of(candidates, valid), cuts.timed)
            ranker, curves["ranker"] = trained.ranker, trained.curve
        else:
            notes.append("There are too few links to fit a ranker, so the network's order stands.")

    predictors = [kind, *finder.baselines]

    def lists_from(among: Candidates) -> dict[str, tuple[Tensor, Tensor]]:
        return {
            name: best_of(among, scores_by(name, ranker, among), cuts.top_k) for name in predictors
        }

    best = judged_best = lists_from(candidates)
    judged, part, test_scores = valid, VALID, {}
    if len((test := cuts.held_out(TEST, _SOURCES_SCORED)).sources):
        finder = finder_in(cuts.before(TEST))
        judged, part, judged_best = test, TEST, lists_from(finder.candidates(test.sources))
        lineups = finder.exactly(
            test.sources, test.lineups(np.flatnonzero(cuts.whole.offered), cuts.seed)
        )
        test_scores = {
            name: test.ranking_scores(targets, cuts.top_k)
            | {"auc": test.auc(lineups, scores_by(name, ranker, lineups))}
            for name, (targets, _) in judged_best.items()
        }
    evaluation = evaluate(
        kind,
        job.model.kind is not None,
        validation={name: valid.recall(targets) for name, (targets, _) in best.items()},
        guessing=cuts.guessing(valid),
        test=test_scores,
        parts=dict(zip(PARTS, np.bincount(cuts.parts, minlength=4).tolist(), strict=True)),
        notes=notes,
    )
    targets, log_shares = best[evaluation.predictor]
    details = Details(
        architecture=scorer.encoder.architecture,
        breadth=breadth,
        ranked=ranker is not None,
        calibration=Calibration.fit(log_shares[targets >= 0], valid.hits(targets)[targets >= 0]),
    )
    weights = weights_of({"scorer": scorer, "ranker": ranker})
    targets, log_shares = judged_best[evaluation.predictor]
    diagnostics = Diagnostics(
        curves=curves,
        part="test" if part == TEST else "validation",
        calibration=reliability(
            details.calibration.probabilities(log_shares[targets >= 0]),
            judged.hits(targets)[targets >= 0].numpy(),
        ),
        by_degree=by_degree(
            cuts.before(part).graph.degrees(job.label)[judged.sources],
            {name: judged.recall(judged_best[name][0]) for name in evaluation.rivals},
        ),
    )
    return Fitted(
        cuts.whole.graph.encodings, details.model_dump(), weights, evaluation, diagnostics
    )


def _train_scorer(job: Job, cuts: Cuts) -> PairLearner:
    model, arena = job.model, cuts.before(RANKER).without_rules()
    graph = arena.graph
    best = model.effort == "best"
    validation = HeldOut.of(cuts.whole.without_rules(), cuts.parts == VALID, 0).arcs()
    identified = list(graph.nodes)[bool(graph.features[job.label].columns) :]
    architectures = Shape(width=128 if best else 64).architectures(model, graph, identified)
    epochs = model.epochs or (300 if best else 60)
    schedule = Schedule(
        epochs,
        40 if best else 20,
        learning_rate=0.007,
        weight_decay=0.01,
        check_every=5,
        heat=epochs // 6,
    )
    makers = [partial(PairLearner, arena, each, validation) for each in architectures]
    return train("Training the network", makers, schedule, model.seed)


def _train_ranker(job: Job, training: Lists, validation: Lists, timed: bool) -> RankerLearner:
    epochs = 40 if job.model.effort == "best" else 12
    # The future is less like the past than one random part is like another.
    decay = 1.0 if timed else 0.01
    schedule = Schedule(epochs, epochs // 3, learning_rate=0.01, weight_decay=decay)
    makers = [partial(RankerLearner, training, validation)]
    return train("Training the ranker", makers, schedule, job.model.seed)
