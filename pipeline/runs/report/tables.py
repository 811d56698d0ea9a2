"""A run's figures and examples as tables, and Cypher for its results."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from socialgnn.job import NodeClassification
from socialgnn.queries import Cypher, cypher, literal
from socialgnn.runs.report.content import Evidence, Table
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
    ((_, kind, _), links), *_ = job.triples.items()
    names = {
        "label": job.label,
        "key": job.key,
        "value": literal(evidence.predictions.keys.tolist()[evidence.example]),
        "type": kind,
        "arrow": Cypher(">" * links.directed),
        "index": literal(job.output("vector_index") or ""),
        "embedding": job.output("embedding") or job.key,
    }
    return [
        cypher(f"report/{setting}", **names, name=name).strip()
        for setting in ("relationship", "prediction", "vector_index", "run")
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
    return [{"item": name, "value": value} for name, value in _facts(evidence)]


def _facts(evidence: Evidence) -> Iterator[tuple[str, str]]:
    graph, degrees = evidence.graph, evidence.degrees
    for label, table in graph.nodes.items():
        yield label, f"{len(table):,} nodes"
        for name, encoding in graph.encodings[label].items():
            yield f"{label}.{name}", f"{encoding.kind}, known for {table[name].notna().mean():.0%}"
    for (_, kind, _), links in graph.links.items():
        way = "directed" if links.directed else "undirected"
        yield kind, f"{len(links.event_pair):,} relationships in {len(links):,} {way} pairs"
    yield "links of a node", f"{np.median(degrees):g} typically, {degrees.max():,} at most"
    yield "nodes without links", f"{(degrees == 0).sum():,}"
    parts = evidence.record.evaluation.parts
    yield "parts", ", ".join(f"{name} {count:,}" for name, count in parts.items())


def _samples(evidence: Evidence) -> Rows:
    job, predictions = evidence.job, evidence.predictions
    keys, rows = predictions.keys, []
    for node in evidence.sample[:_SAMPLES].tolist():
        row: dict[str, object] = {"node": keys[node], "links": evidence.degrees[node]}
        if isinstance(job.task, NodeClassification):
            known = evidence.graph.nodes[job.label][job.task.target]
            row["known"] = known.iloc[node] if known.notna().iloc[node] else ""
        row |= {str(name): values.iloc[node] for name, values in predictions.values.items()}
        if lists := predictions.lists:
            best = zip(lists.targets[node, :_SUGGESTIONS_SHOWN], lists.scores[node], strict=False)
            row["best suggestions"] = ", ".join(
                f"{keys[target]} ({score:.2f})" for target, score in best if target >= 0
            )
        rows.append(row)
    return rows


def _since(evidence: Evidence) -> Rows:
    outcome = evidence.outcome
    figures = {words(name): value for name, value in outcome.grades.items()}
    figures |= {f"drift in {name}": value for name, value in outcome.drift.items()}
    return [{"item": name, "value": f"{round(value, 3):,g}"} for name, value in figures.items()]
