"""The time of each model and of each task, on a generated network that is in the database."""

import time
from collections.abc import Iterator
from typing import Any, get_args

import socialgnn
from benchmarks.cases import NAME, TYPE
from socialgnn.database.connection import Database
from socialgnn.settings import ModelKind

# The same for each model, so that their times can be compared.
_EPOCHS = 10
_CLASSES = {"kind": "node_classification", "target": "label"}
_TASKS = [
    {"kind": "node_regression", "target": "age"},
    {"kind": "edge_classification", "target": "close"},
    {"kind": "graph_classification", "group": "circle", "target": "label"},
    {"kind": "embedding"},
]


def model_times(database: Database) -> Iterator[str]:
    for kind in get_args(ModelKind):
        yield f"{kind}: {_time(_CLASSES, {'kind': kind, 'epochs': _EPOCHS}, dry_run=True)}"


def task_times(database: Database) -> Iterator[str]:
    database.write(f"MATCH (n:{NAME}) SET n.circle = n.city + n.label")
    database.write(
        f"MATCH (a)-[r:{TYPE}]->(b) CALL (a, r, b) {{ SET r.close = a.label = b.label }} "
        "IN TRANSACTIONS OF 20000 ROWS"
    )
    for task in _TASKS:
        yield f"{task['kind']}: {_time(task, {}, dry_run=False)}"


def _time(task: dict[str, Any], model: dict[str, Any], dry_run: bool) -> str:
    job = socialgnn.Job(
        name="variety",
        nodes=[{"label": NAME, "key": "id", "features": ["city"]}],
        relationships=[{"type": TYPE}],
        task=task,
        model=model,
    )
    start = time.perf_counter()
    outcome = socialgnn.run(job, dry_run=dry_run)
    seconds = time.perf_counter() - start
    socialgnn.forget(job)
    return f"{seconds:.1f} s ({', '.join(f'{x} {y:.1f}' for x, y in outcome.seconds.items())})"
