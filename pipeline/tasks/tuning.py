"""Searching, on validation data, for the settings that a job leaves unset."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution

from socialgnn.diagnostics import Check
from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.models.trainer import referee
from socialgnn.progress import say
from socialgnn.settings import Model
from socialgnn.spreading import spread
from socialgnn.tasks.task import Fitted, task_of

_SPACE: dict[str, BaseDistribution] = {
    "layers": CategoricalDistribution([1, 2, 3, 4]),
    "width": CategoricalDistribution([64, 128, 256]),
    "dropout": FloatDistribution(0, 0.7),
    "learning_rate": FloatDistribution(1e-3, 3e-2, log=True),
    "weight_decay": FloatDistribution(1e-3, 2, log=True),
}
# Trials that are chosen together. It is fixed, so that a cluster's size changes no result.
_ROUND = 4


def tuned_fit(job: Job, graph: Graph, start: Mapping[str, float]) -> Fitted:
    """The defaults are tried first and always to the end, then `start`, then Optuna's choices."""
    deadline, space = time.time() + job.tune.minutes * 60, _space(job.model)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(n_startup_trials=_ROUND, seed=job.model.seed),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2, n_warmup_steps=4),
    )
    # The defaults have no settings to report, but their curve is one to prune by.
    ((best, chosen),) = _round(job, graph, [study.ask()], math.inf)
    if start := {name: value for name, value in start.items() if name in space}:
        study.enqueue_trial(start)
    tried, finished = 1, 1
    while (
        space and best.evaluation.validation and time.time() < deadline and tried != job.tune.trials
    ):
        count = min(_ROUND, (job.tune.trials or tried + _ROUND) - tried)
        results = _round(job, graph, [study.ask(space) for _ in range(count)], deadline)
        tried, finished = tried + count, finished + len(results)
        best, chosen = max([(best, chosen), *results], key=lambda each: _merit(each[0]))
    if job.model.effort == "best":
        best = task_of(job).fit(_with(job, chosen), graph)
    found = ", ".join(f"{name} = {value:.3g}" for name, value in chosen.items()) or "the defaults"
    note = f"Of {tried} trials, {tried - finished} were stopped early. The best had {found}."
    changes = {"tuned": chosen, "notes": [*best.evaluation.notes, note]}
    return replace(best, evaluation=best.evaluation.model_copy(update=changes))


def _space(model: Model) -> dict[str, BaseDistribution]:
    fixed = {"layers": model.paper or model.kind == "recurrent", "width": model.paper}
    return {x: each for x, each in _SPACE.items() if getattr(model, x) is None and not fixed.get(x)}


def _round(
    job: Job, graph: Graph, trials: list[optuna.Trial], deadline: float
) -> list[tuple[Fitted, dict[str, Any]]]:
    """The trials that finish, with their settings. Each is judged in a copy of the study as it
    stands, so it does not matter where they run, or in what order."""
    referees = [_Referee(deepcopy(each), deadline) for each in trials]
    results = []
    for trial, (fitted, losses) in zip(
        trials, spread([partial(_attempt, job, graph, each) for each in referees]), strict=True
    ):
        for step, loss in enumerate(losses, 1):
            trial.report(-loss, step)
        if fitted is None:
            trial.study.tell(trial, state=optuna.trial.TrialState.PRUNED)
        else:
            trial.study.tell(trial, _merit(fitted))
            say(f"Trial {trial.number + 1} has {_merit(fitted):.3f} on validation data.")
            results.append((fitted, trial.params))
    return results


@dataclass
class _Referee:
    """Stops a trial whose first network lags behind the others', or that runs out of time."""

    trial: optuna.Trial
    deadline: float
    title: str | None = None
    losses: list[float] = field(default_factory=list)

    def __call__(self, title: str, check: Check) -> None:
        self.title = self.title or title
        if title == self.title:
            self.losses.append(check.validation)
            self.trial.report(-check.validation, len(self.losses))
        if time.time() > self.deadline or (title == self.title and self.trial.should_prune()):
            raise optuna.TrialPruned


def _attempt(job: Job, graph: Graph, judge: _Referee) -> tuple[Fitted | None, list[float]]:
    token, fitted = referee.set(judge), None
    try:
        with suppress(optuna.TrialPruned):
            if time.time() < judge.deadline:
                settings = judge.trial.params | {"effort": "standard"}
                fitted = task_of(job).fit(_with(job, settings), graph)
    finally:
        referee.reset(token)
    return fitted, judge.losses


def _merit(fitted: Fitted) -> float:
    """The network's score on validation, which is listed first."""
    validation = fitted.evaluation.validation
    return next(iter(validation.scores.values())) if validation else 0


def _with(job: Job, settings: Mapping[str, object]) -> Job:
    return job.model_copy(update={"model": job.model.model_copy(update=settings)})
