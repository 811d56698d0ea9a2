"""A run's figures and examples as tables, and Cypher for its results."""

from collections.abc import Mapping, Sequence

from socialgnn.predictions import Predictions, plain_value, plain_values
from socialgnn.queries import Cypher, cypher, literal
from socialgnn.runs.report.content import Evidence, Table
from socialgnn.settings import NodeTask
from socialgnn.text import cell, words

_SAMPLES = 8
_SUGGESTIONS_SHOWN = 5

Rows = Sequence[Mapping[str, object]]


def tables(evidence: Evidence) -> list[Table]:
    made = {
        "scores": ("Scores on test data", _scores(evidence)),
        "data": ("The data", _data(evidence)),
        "samples": ("Sample predictions", _samples(evidence)),
        "since": ("Since the live run", _since(evidence)),
    }
    return [
        Table(key, title, [{name: cell(value) for name, value in row.items()} for row in rows])
        for key, (title, rows) in made.items()
        if rows
    ]


def queries(evidence: Evidence) -> list[str]:
    """Statements that run as they stand, for one node of this job."""
    job = evidence.job
    triple = job.predicted if evidence.predictions.lists else next(iter(job.triples))
    names = {
        "label": job.label,
        "key": job.key,
        "value": literal(evidence.predictions.keys.tolist()[evidence.example]),
        "type": triple[1],
        "arrow": Cypher(">" * (job.triples[triple].directed and triple[0] == triple[2])),
        "other_key": job.labels[triple[2]].key,
        "index": literal(job.indexes.get(job.label, "")),
        "embedding": job.output("embedding") or job.key,
    }
    statements = {each: each for each in ("relationship", "prediction", "vector_index", "run")}
    if job.classified:
        names["type"], statements["prediction"] = job.classified[0][1], "edge_prediction"
    if group := job.output("group"):
        names["group"], statements["prediction"] = group, "group_prediction"
    return [
        cypher(f"report/{statement}", **names, name=name).strip()
        for setting, statement in statements.items()
        if (name := job.output(setting))
    ]


def _scores(evidence: Evidence) -> Rows:
    outcome = evidence.outcome
    if not outcome.metrics:
        return []
    rows = {f"{words(outcome.predictor)} (this run)": outcome.metrics}
    if (live := evidence.live) and live.evaluation.metrics:
        rows[f"{words(live.evaluation.predictor)} (the live run, then)"] = live.evaluation.metrics
    rows |= {words(name): scores for name, scores in outcome.baselines.items()}
    return [
        {"predictor": name, **{words(metric): each for metric, each in scores.items()}}
        for name, scores in rows.items()
    ]


def _data(evidence: Evidence) -> Rows:
    parts = evidence.record.evaluation.parts
    facts = evidence.facts | {"parts": ", ".join(f"{name} {n:,}" for name, n in parts.items())}
    return [{"item": name, "value": value} for name, value in facts.items()]


def _samples(evidence: Evidence) -> Rows:
    job, predictions = evidence.job, evidence.predictions
    if predictions.judged is not predictions:
        return _other_samples(predictions.judged)
    keys, rows = predictions.keys, []
    for node in evidence.sample[:_SAMPLES].tolist():
        row: dict[str, object] = {"node": keys[node], "links": evidence.degrees[node]}
        if isinstance(job.task, NodeTask):
            known = evidence.graph.nodes[job.label][job.task.target]
            row["known"] = plain_value(known, node) if known.notna().iloc[node] else ""
        row |= {str(name): plain_value(values, node) for name, values in predictions.values.items()}
        if lists := predictions.lists:
            best = zip(lists.targets[node, :_SUGGESTIONS_SHOWN], lists.scores[node], strict=False)
            row["best suggestions"] = ", ".join(
                f"{lists.keys[target]} ({score:.2f})" for target, score in best if target >= 0
            )
        rows.append(row)
    return rows


def _other_samples(judged: Predictions) -> Rows:
    """Of relationships or groups."""
    names = judged.keys.to_frame(name="group") if judged.ends is None else judged.ends
    table = names.join(judged.values).dropna(axis=1, how="all")
    table = table.iloc[:: len(table) // _SAMPLES + 1]
    columns = {str(name): plain_values(values) for name, values in table.items()}
    return [{name: each[row] for name, each in columns.items()} for row in range(len(table))]


def _since(evidence: Evidence) -> Rows:
    outcome = evidence.outcome
    figures = {words(name): value for name, value in outcome.grades.items()}
    figures |= {f"drift in {name}": value for name, value in outcome.drift.items()}
    return [{"item": name, "value": f"{round(value, 3):,g}"} for name, value in figures.items()]
