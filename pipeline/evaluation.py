"""How good a trained model is, beside the cheap baselines on the same split."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Scores = dict[str, float]
Outcomes = NDArray[np.float64]
"""The headline score, from 0 to 1, of each validation example."""

STANDARD_ERRORS = 2
"""A difference is clear when it is this many standard errors wide."""


class Estimate(BaseModel):
    """A mean and its standard error."""

    model_config = ConfigDict(frozen=True)

    mean: float
    error: float

    @property
    def clearly_positive(self) -> bool:
        return self.mean > STANDARD_ERRORS * self.error

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(mean=self.mean - other.mean, error=math.hypot(self.error, other.error))


class Validation(BaseModel):
    """The headline score on the validation part, which all choices and the gate go by."""

    model_config = ConfigDict(frozen=True)

    scores: Scores
    best_baseline: str
    lift: Estimate
    """The predictor's lead over the best baseline."""
    skill: Estimate
    """The predictor's lead over guessing."""


class Evaluation(BaseModel):
    """A trained model's scores. `metrics` and `baselines` are empty without a test part."""

    model_config = ConfigDict(frozen=True)

    predictor: str
    metrics: Scores
    baselines: dict[str, Scores]
    validation: Validation | None
    parts: dict[str, int]
    notes: list[str]
    tuned: dict[str, int | float] = {}
    """The settings that a search chose."""
    warm_starts: int = 0
    """How many trainings in a row, ending with this one, started from the one before."""
    cold_lift: Estimate | None = None
    """The lift of the training that they all go back to."""

    @property
    def rivals(self) -> list[str]:
        """The predictor, and the baseline that validation found best."""
        best = [self.validation.best_baseline] if self.validation else []
        return list(dict.fromkeys([self.predictor, *best]))


def evaluate(
    kind: str,
    named: bool,
    validation: Mapping[str, Outcomes],
    guessing: Outcomes,
    test: Mapping[str, Scores],
    parts: dict[str, int],
    notes: list[str],
) -> Evaluation:
    """Choose between the network `kind` and the baselines, by `validation` alone.

    A model that the user `named` is never swapped. Otherwise a baseline has to win clearly.
    """
    baselines = [name for name in validation if name != kind]
    predictor, summary = kind, None
    if len(guessing):
        best = max(baselines, key=lambda name: validation[name].mean())
        if estimate(validation[best] - validation[kind]).clearly_positive:
            predictor = kind if named else best
            outcome = f"{kind} stays, as the job asks for it" if named else "so it is the predictor"
            notes = [*notes, f"The baseline {best} clearly beat {kind} on validation; {outcome}."]
        summary = Validation(
            scores={name: outcomes.mean() for name, outcomes in validation.items()},
            best_baseline=best,
            lift=estimate(validation[predictor] - validation[best]),
            skill=estimate(validation[predictor] - guessing),
        )
    else:
        notes = [*notes, "There is too little data for a validation part, so nothing was compared."]
    return Evaluation(
        predictor=predictor,
        metrics=test.get(predictor, {}),
        baselines={name: scores for name, scores in test.items() if name != kind},
        validation=summary,
        parts=parts,
        notes=notes,
    )


def estimate(differences: Outcomes) -> Estimate:
    # One more example could always have gone the other way, so that a few never look certain.
    count = len(differences)
    return Estimate(mean=differences.mean(), error=math.sqrt(differences.var() / count + count**-2))
