"""A run in plain words: what became of it, how good it is, and what to look at."""

from collections.abc import Iterator

import numpy as np

from socialgnn.runs.record import VERDICTS
from socialgnn.runs.report.content import Evidence, Verdict
from socialgnn.settings import EdgeClassification, GraphClassification
from socialgnn.text import words

_FEW_EXAMPLES = 100
_ENOUGH_TO_JUDGE = 20
_LARGE_DRIFT = 0.25
_MISCALIBRATED = 0.1


def verdict(evidence: Evidence) -> Verdict:
    outcome = evidence.outcome
    title = VERDICTS[outcome.status]
    advice = [*outcome.reasons]
    if outcome.status == "held_back":
        advice.append("If that is expected, run again with force.")
    advice += [*_doubts(evidence), *_weak_spots(evidence)]
    return Verdict(
        title[0].upper() + title[1:],
        not outcome.reasons,
        list(_summary(evidence)),
        advice + outcome.notes,
    )


def _summary(evidence: Evidence) -> Iterator[str]:
    record, outcome = evidence.record, evidence.outcome
    if not evidence.trained:
        yield f"Nothing was trained: the model, and its scores below, are those of {record.id}."
    if record.headline is None:
        yield "There is no test part, so the run has no test scores."
    else:
        metric, score, name, baseline = record.headline
        gain = f" ({score / baseline - 1:+.0%})" if baseline > 0.01 else ""
        scored = f"On test data, {words(outcome.predictor)} has {words(metric)} {score:.3f}"
        if name == outcome.predictor:
            yield f"{scored}. It is itself the best baseline."
        else:
            yield f"{scored}, against {baseline:.3f} for {words(name)}, the best baseline{gain}."
        if evidence.live and evidence.live.headline:
            yield f"The run that was live had {evidence.live.headline[1]:.3f}."
    if outcome.written.nodes:
        links = f" and {outcome.written.links:,} suggestions" if outcome.written.links else ""
        if outcome.written.relationships:
            links = f" and {outcome.written.relationships:,} relationships"
        yield f"Results for {outcome.written.nodes:,} nodes{links} were written."


def _doubts(evidence: Evidence) -> Iterator[str]:
    evaluation, outcome = evidence.record.evaluation, evidence.outcome
    if validation := evaluation.validation:
        if not validation.skill.clearly_positive:
            yield "On validation data the results are no clearly better than guessing."
        elif not validation.lift.clearly_positive and validation.best_baseline != outcome.predictor:
            yield f"Validation shows no clear lead over {words(validation.best_baseline)}."
    if 0 < (tested := evaluation.parts["test"]) < _FEW_EXAMPLES:
        yield f"The test part is small ({tested}), so its scores are rough."
    for name, distance in outcome.drift.items():
        if distance > _LARGE_DRIFT:
            yield f"The drift in {name} since the live run is large: {distance:.2f}."
    written = outcome.written
    for unit, count in (
        ("nodes", written.skipped_nodes),
        ("relationships", written.skipped_relationships),
    ):
        if count:
            yield f"{count:,} {unit} were skipped, as they changed or hold someone else's values."


def _weak_spots(evidence: Evidence) -> Iterator[str]:
    diagnostics, predictor = evidence.diagnostics, evidence.outcome.predictor
    curve = diagnostics.curves["network"]
    if (
        "ranker" in diagnostics.curves
        and curve[1:]
        and min(curve, key=lambda each: each.validation) is curve[0]
    ):
        yield "The network did not improve in training, so the ranker's other signals do the work."
    if confusion := diagnostics.confusion:
        for at, row in enumerate(confusion.counts):
            if sum(row) >= _ENOUGH_TO_JUDGE and row[at] < sum(row) / 2:
                yield f"Only {row[at] / sum(row):.0%} of class {confusion.classes[at]} is found."
    bands = [each for each in diagnostics.by_degree if each.count >= _ENOUGH_TO_JUDGE]
    bands = [] if isinstance(evidence.job.task, EdgeClassification | GraphClassification) else bands
    if bands and bands[0].scores[predictor] < max(each.scores[predictor] for each in bands) / 2:
        yield (
            f"Nodes with {bands[0].least} to {bands[0].most} links score only "
            f"{bands[0].scores[predictor]:.3f}. "
            "Features help such nodes most."
        )
    if bins := diagnostics.calibration:
        gaps = [abs(each.predicted - each.observed) for each in bins]
        if len(bins) > 4 and (gap := np.mean(gaps)) > _MISCALIBRATED:
            yield f"The probabilities are off by {gap:.2f} on average. See the calibration."
