"""Looking into a job's graph and its live model, without training or writing."""

import numpy as np
import pandas as pd

from socialgnn.database.connection import Database
from socialgnn.database.extract import extract
from socialgnn.database.records import job_state
from socialgnn.database.schema import identify
from socialgnn.errors import InputError, suggest
from socialgnn.graph.build import build
from socialgnn.graph.signals import GraphSignals
from socialgnn.job import Job
from socialgnn.predictions import plain_values
from socialgnn.runs.live import Live
from socialgnn.runs.model import for_scoring
from socialgnn.runs.store import Store
from socialgnn.settings import NodeTask
from socialgnn.tasks.explanation import Explanation
from socialgnn.tasks.supervised import explaining


def signals(database: Database, job: Job, label: str | None) -> GraphSignals:
    """Group nodes have no links among them, so their members are meant."""
    members = [each for each in (job.membership or ())[::2] if each != job.label]
    label = label or [*members, job.label][0]
    if label not in job.labels:
        raise InputError(f'the job does not read "{label}". {suggest(label, job.labels)}')
    return GraphSignals.of(build(job, extract(database, job)), label)


def explain(database: Database, job: Job, key: int | str) -> Explanation:
    """A list is explained by its stored reasons, and a prediction on the graph as it is today."""
    live = Live.load(Store(identify(database).id, job.name), job_state(database, job.name))
    assert live.record
    assert live.model
    assert live.results
    job, published = for_scoring(job, live.record.reading.job), live.results.predictions
    if lists := published.lists:
        row = _row(job, published.keys, key)
        (places,) = np.nonzero(lists.targets[row] >= 0)
        columns = {"rank": (places + 1).tolist()} | lists.columns(np.full_like(places, row), places)
        return Explanation(
            label=job.label,
            key=published.keys[[row]].tolist()[0],
            predictor=live.record.evaluation.predictor,
            suggestions=[{name: each[at] for name, each in columns.items()} for at in places],
            notes=[] if len(places) else ["It has no suggestions."],
        )
    if not isinstance(job.task, NodeTask):
        raise InputError(
            f"explain covers a node's suggestions, class or number, which {job.task.kind} does not "
            "give. See the run's report."
        )
    graph = build(job, extract(database, job, scoring=True), live.model.fitted.encodings)
    row = _row(job, graph.nodes[job.label].index, key)
    explanation = explaining.explain(job, graph, live.model.fitted, row)
    then = plain_values(published.values["prediction"][published.keys == explanation.key])
    if then == [explanation.values["prediction"]]:
        return explanation
    note = f"This is for the graph as it is today. The published prediction is {[*then, None][0]}."
    return explanation.model_copy(update={"notes": [*explanation.notes, note]})


def _row(job: Job, keys: pd.Index, key: int | str) -> int:
    """A command line gives every key as text."""
    rows = np.flatnonzero(keys.astype(str) == str(key))
    if not len(rows):
        raise InputError(f"no {job.label} of the job's subgraph has the {job.key} {key}.")
    return int(rows[0])
