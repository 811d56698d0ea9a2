"""The reasons to hold results back, and leave the live ones as they are."""

import numpy as np

from socialgnn.evaluation import Evaluation, Scores
from socialgnn.job import Job
from socialgnn.predictions import Predictions
from socialgnn.runs.record import Reading, RunRecord

# A class with at least this share of the live predictions does not vanish by chance.
_SIZEABLE_CLASS = 0.05
_AGREEMENT_FALL = 0.1
_EMBEDDINGS_MOVE = 0.5


def unusable(predictions: Predictions) -> list[str]:
    """Faults that nothing overrides, as Neo4j could not store or index the results."""
    embeddings = [each.embeddings for each in (predictions, *predictions.others.values())]
    numbers = [*embeddings, predictions.judged.values.select_dtypes("float").to_numpy()]
    numbers += [predictions.lists.scores] if predictions.lists else []
    if not all(np.isfinite(each).all() for each in numbers):
        return ["Some results are not finite."]
    if not all(each.any(axis=1).all() for each in embeddings):
        return ["Some embeddings have collapsed to zero."]
    return []


def comparable(job: Job, live: Job) -> bool:
    """Whether two jobs ask the same of the same subgraph, so that their figures mean the same."""
    return job.question == live.question


def collapsed(predictions: Predictions, live: Predictions | None) -> list[str]:
    reasons = []
    if np.ptp(predictions.embeddings, axis=0).max() < 1e-5:
        reasons.append("The results have collapsed: every node has the same embedding.")
    if predictions.lists and (predictions.lists.targets < 0).all():
        reasons.append("The results have collapsed: no node has a suggestion.")
    if live and len(predictions.class_shares()) == 1:
        classes = (live.class_shares() >= _SIZEABLE_CLASS).sum()
        if classes > 1:
            reasons.append(f"The results have collapsed: {classes} live classes became one.")
    return reasons


def shrunk(
    reading: Reading, live: Reading, predictions: Predictions, earlier: Predictions | None
) -> list[str]:
    sizes = {
        "nodes": (live.nodes, reading.nodes),
        "relationships": (live.relationships, reading.relationships),
    }
    if earlier and not predictions.lists:
        sizes["labels"] = len(earlier.judged.known), len(predictions.judged.known)
    return [
        f"The subgraph lost {1 - now / then:.0%} of its {name}, from {then:,} to {now:,}."
        for name, (then, now) in sizes.items()
        if now < then * (1 - reading.job.gate.max_shrink)
    ]


def unfit(predictions: Predictions, live: Predictions, drift: Scores) -> list[str]:
    """For a scoring, which has no validation: signs that the data no longer suits the model."""
    reasons = []
    now, then = predictions.judged.agreement, live.judged.agreement
    if now and then and (then - now).clearly_positive and then.mean - now.mean > _AGREEMENT_FALL:
        reasons.append(
            f"The model now matches {now.mean:.0%} of the known labels, down from {then.mean:.0%}."
        )
    if (moved := drift.get("embeddings", 0)) > _EMBEDDINGS_MOVE:
        reasons.append(f"The data has changed so much that the embeddings moved by {moved:.2f}.")
    return reasons


def worse(evaluation: Evaluation, live: RunRecord) -> list[str]:
    """By validation data, and by more than its noise."""
    now, then = evaluation.validation, live.evaluation.validation
    if now is None or then is None:
        return []
    reasons, lift = [], then.lift
    # A fresh start cannot be asked to match several trainings in a row, or none would ever pass.
    if not evaluation.warm_starts and (cold := live.evaluation.cold_lift):
        lift = min(lift, cold, key=lambda each: each.mean)
    if (lift - now.lift).clearly_positive:
        reasons.append(
            f"The lift over the best baseline fell from {lift.mean:+.3f} to "
            f"{now.lift.mean:+.3f}, which is more than noise."
        )
    if (then.skill - now.skill).clearly_positive and not now.skill.clearly_positive:
        reasons.append(
            f"The results have collapsed to guessing, which the live run beat by "
            f"{then.skill.mean:.3f}."
        )
    return reasons
