"""Fitting a link model on four parts of the pairs, each seen from the graph before it."""

import numpy as np
import torch

from socialgnn.diagnostics import Diagnostics
from socialgnn.evaluation import evaluate
from socialgnn.graph.backend import on_the_cpu
from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.candidates import Finder
from socialgnn.tasks.links.cuts import PARTS, TEST, VALID, Cuts
from socialgnn.tasks.links.detours import Steps
from socialgnn.tasks.links.effort import EFFORTS
from socialgnn.tasks.links.ranker import Lists
from socialgnn.tasks.links.scoring import Details, Predictor
from socialgnn.tasks.links.training import ScorerTraining, train_ranker
from socialgnn.tasks.links.trial import Trial
from socialgnn.tasks.task import Fitted, weights_of
from socialgnn.tasks.warm_start import warmed

_FEWEST_LISTS = 30


def fit(job: Job, graph: Graph, start: Fitted | None = None) -> Fitted:
    device = torch.get_default_device()
    with on_the_cpu():
        return _fit(job, graph, start, device)


def _fit(job: Job, graph: Graph, start: Fitted | None, device: torch.device) -> Fitted:
    """The graph network and the search for the nearest are on `device`."""
    cuts, effort, steps = Cuts(job, graph), EFFORTS[job.model.effort], Steps()
    training = ScorerTraining(job, cuts, device)
    scorer = training.begin(start)

    def finder_in(arena: Arena) -> Finder:
        return Finder(arena, scorer.embedded(arena), cuts.top_k, effort.breadth, steps)

    def trial_of(part: int, arena: Arena) -> Trial:
        return Trial(cuts, part, arena, finder_in(arena))

    lessons = None
    if job.model.ranker:
        lessons = Lists.joined(
            Lists.of(finder_in(then).candidates(later.sources), later)
            for then, later in cuts.lessons(effort.lesson_sources, effort.lesson_slices)
        )
    arena = cuts.before(VALID)
    scorer = training.finish(scorer, arena)
    valid = trial_of(VALID, arena)
    arena = cuts.before(TEST)
    test = trial_of(TEST, arena)
    judged = test if len(test.held_out.sources) else valid

    ranker, curves, notes = None, {"network": training.curve}, scorer.encoder.notes()
    if lessons is not None and len(lessons) >= _FEWEST_LISTS:
        trained = train_ranker(job, lessons, Lists.of(valid.candidates, valid.held_out), cuts.timed)
        ranker, curves["ranker"] = trained.network, trained.curve
    elif job.model.ranker:
        notes.append("There are too few links to fit a ranker, so the network's order stands.")

    kind = scorer.encoder.architecture.kind
    predictors = {name: Predictor(name, ranker) for name in (kind, *valid.baselines)}
    evaluation = evaluate(
        kind,
        job.model.kind is not None,
        validation={name: valid.recall(each) for name, each in predictors.items()},
        guessing=cuts.guessing(valid.held_out),
        test=test.scores(predictors.values()) if judged is test else {},
        parts=dict(zip(PARTS, np.bincount(cuts.parts, minlength=4).tolist(), strict=True)),
        notes=notes,
    )
    chosen = predictors[evaluation.predictor]
    details = Details(
        architecture=scorer.encoder.architecture,
        breadth=effort.breadth,
        ranker=None if ranker is None else effort.ranker,
        calibration=valid.calibration(chosen),
    )
    diagnostics = Diagnostics(
        curves=curves,
        part="test" if judged is test else "validation",
        calibration=judged.reliability(chosen, details.calibration),
        by_degree=judged.by_degree(predictors[name] for name in evaluation.rivals),
    )
    weights = weights_of({"scorer": scorer, "ranker": ranker}) | training.first_stage
    evaluation = warmed(evaluation, start) if start and training.is_warm else evaluation
    return Fitted(
        cuts.whole.graph.encodings, details.model_dump(), weights, evaluation, diagnostics
    )
