"""Searching, on validation data, for the settings that a job leaves unset."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution

from socialgnn.diagnostics import Check
from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.models.trainer import referee
from socialgnn.progress import say
from socialgnn.tasks.task import Fitted, task_of

_SPACE: dict[str, BaseDistribution] = {
    "layers": CategoricalDistribution([1, 2, 3, 4]),
    "width": CategoricalDistribution([64, 128, 256]),
    "dropout": FloatDistribution(0, 0.7),
    "learning_rate": FloatDistribution(1e-3, 3e-2, log=True),
    "weight_decay": FloatDistribution(1e-3, 2, log=True),
}
_ENDED = (optuna.trial.TrialState.COMPLETE, optuna.trial.TrialState.PRUNED)


def tuned_fit(job: Job, graph: Graph, start: Mapping[str, float]) -> Fitted:
    """The defaults are tried first and always to the end, then `start`, then Optuna's choices."""
    deadline = time.monotonic() + job.tune.minutes * 60
    fixed = (
        {"layers", "width"}
        if job.model.paper
        else {"layers"}
        if job.model.kind == "recurrent"
        else set()
    )
    space = {
        x: each for x, each in _SPACE.items() if x not in fixed and getattr(job.model, x) is None
    }
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(n_startup_trials=4, seed=job.model.seed),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2, n_warmup_steps=4),
    )
    # The defaults have no settings to report, but their curve is one to prune by.
    best, chosen = _trial(job, graph, study, study.ask(), deadline=float("inf")), {}
    assert best
    if start := {name: value for name, value in start.items() if name in space}:
        study.enqueue_trial(start)
    while space and best.evaluation.validation and time.monotonic() < deadline:
        if len(study.get_trials(False, _ENDED)) == job.tune.trials:
            break
        trial = study.ask(space)
        fitted = _trial(job, graph, study, trial, deadline)
        if fitted and _merit(fitted) > _merit(best):
            best, chosen = fitted, trial.params
    if job.model.effort == "best":
        best = task_of(job).fit(_with(job, chosen), graph)
    ended = study.get_trials(False, _ENDED)
    pruned = sum(each.state == optuna.trial.TrialState.PRUNED for each in ended)
    found = ", ".join(f"{name} = {value:.3g}" for name, value in chosen.items()) or "the defaults"
    note = f"Of {len(ended)} trials, {pruned} were stopped early. The best had {found}."
    changes = {"tuned": chosen, "notes": [*best.evaluation.notes, note]}
    return replace(best, evaluation=best.evaluation.model_copy(update=changes))


@dataclass
class _Referee:
    """Stops a trial whose first network lags behind the others', or that runs out of time."""

    trial: optuna.Trial
    deadline: float
    title: str | None = None
    checks: int = 0

    def __call__(self, title: str, check: Check) -> None:
        self.title = self.title or title
        if title == self.title:
            self.checks += 1
            self.trial.report(-check.validation, self.checks)
        if time.monotonic() > self.deadline or (title == self.title and self.trial.should_prune()):
            raise optuna.TrialPruned


def _trial(
    job: Job, graph: Graph, study: optuna.Study, trial: optuna.Trial, deadline: float
) -> Fitted | None:
    token = referee.set(_Referee(trial, deadline))
    try:
        fitted = task_of(job).fit(_with(job, trial.params | {"effort": "standard"}), graph)
    except optuna.TrialPruned:
        study.tell(trial, state=optuna.trial.TrialState.PRUNED)
        return None
    finally:
        referee.reset(token)
    study.tell(trial, _merit(fitted))
    say(f"Trial {trial.number + 1} has {_merit(fitted):.3f} on validation data.")
    return fitted


def _merit(fitted: Fitted) -> float:
    """The network's score on validation, which is listed first."""
    validation = fitted.evaluation.validation
    return next(iter(validation.scores.values())) if validation else 0


def _with(job: Job, settings: Mapping[str, object]) -> Job:
    return job.model_copy(update={"model": job.model.model_copy(update=settings)})
