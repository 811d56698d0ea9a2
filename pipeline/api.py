"""The Python API: what the commands do, without Prefect.

Each function takes a `Job` or the path of a job file, and uses `address`, or else NEO4J_URI, or
else the embedded Neo4j. Each imports what it needs, so that `import socialgnn` stays quick.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from socialgnn.address import Address
from socialgnn.errors import InputError, within
from socialgnn.job import Job
from socialgnn.job_file import read_job

if TYPE_CHECKING:
    from socialgnn.database.connection import Database
    from socialgnn.database.load import Loaded
    from socialgnn.files.export import Format
    from socialgnn.files.sheet import Role
    from socialgnn.graph.signals import GraphSignals
    from socialgnn.predictions import Predictions
    from socialgnn.runs.checkup import Checkup
    from socialgnn.runs.history import PastRun
    from socialgnn.runs.record import Outcome
    from socialgnn.tasks.explanation import Explanation

FilePath = str | PathLike[str]


def run(
    job: Job | FilePath,
    *,
    dry_run: bool = False,
    retrain: bool = False,
    force: bool = False,
    address: Address | None = None,
) -> Outcome:
    """Train, predict and publish. A run that the gate holds back has the status `held_back`."""
    with _opened(job, address) as (database, settings):
        from socialgnn.runs import workflow

        return workflow.run(database, settings, workflow.Options(dry_run, retrain, force))


def score(
    job: Job | FilePath,
    *,
    dry_run: bool = False,
    force: bool = False,
    address: Address | None = None,
) -> Outcome:
    """Predict and publish with the live model, for the graph as it is today."""
    with _opened(job, address) as (database, settings):
        from socialgnn.runs import workflow

        return workflow.score(database, settings, workflow.Options(dry_run, force=force))


def rollback(job: Job | FilePath, *, address: Address | None = None) -> Outcome:
    """Publish the previous run's results again."""
    with _opened(job, address) as (database, settings):
        from socialgnn.runs import history

        return history.rollback(database, settings.name)


def history(
    job: Job | FilePath, *, most: int = 20, address: Address | None = None
) -> list[PastRun]:
    """The job's latest runs, the newest first."""
    with _opened(job, address) as (database, settings):
        from socialgnn.runs import history

        return history.history(database, settings.name, most)


def live_predictions(job: Job | FilePath, *, address: Address | None = None) -> Predictions:
    """The live results as tables and arrays, from the job's folder."""
    with _opened(job, address) as (database, settings):
        from socialgnn.runs import history

        return history.saved_results(database, settings.name, None).predictions


def forget(job: Job | FilePath, *, address: Address | None = None) -> int:
    """Remove all that the job wrote, in Neo4j and on disk, and count the nodes that had results."""
    with _opened(job, address) as (database, settings):
        from socialgnn.runs import history

        return history.forget(database, settings.name)


def load(
    *paths: FilePath,
    nodes: FilePath | Sequence[FilePath] = (),
    edges: FilePath | Sequence[FilePath] = (),
    address: Address | None = None,
    **options: Any,
) -> Loaded:
    """Load files or folders. The header of each of `paths` tells whether it has nodes or edges.

    `options` are the command's: `label`, `type`, `key`, `source`, `target`, `source_label`,
    `target_label`, `label_column`, `type_column`, `header` (a list) and `columns` (a mapping).
    """
    from socialgnn.database.load import load, stored_key, stored_key_type
    from socialgnn.files.layout import Options
    from socialgnn.files.reading import Stored, read_network

    given: dict[Role | None, FilePath | Sequence[FilePath]] = {
        None: paths,
        "nodes": nodes,
        "edges": edges,
    }
    files = [
        (Path(each), role)
        for role, some in given.items()
        for each in ([some] if isinstance(some, str | PathLike) else some)
    ]
    if not files:
        raise InputError("There is nothing to load. Give files or a folder.")
    with _connect(address) as database:
        stored = Stored(partial(stored_key, database), partial(stored_key_type, database))
        return load(database, read_network(files, Options(**options), stored))


def init(path: FilePath, *, address: Address | None = None) -> Job:
    """Write a job file for what the database holds. The job is named after the file."""
    from socialgnn.database.profile import profile
    from socialgnn.drafting.draft import draft

    file = Path(path)
    if file.exists() or not file.parent.is_dir():
        raise InputError(f"{path} exists, or its folder does not. Choose another path.")
    name = re.sub(r"^[^a-z]+", "", re.sub(r"[^a-z0-9]+", "_", file.stem.lower()))[:64] or "job"
    with _connect(address) as database:
        text = draft(name, profile(database))
    with file.open("x", encoding="utf-8") as opened:
        opened.write(text)
    return read_job(file)


def check(job: Job | FilePath, *, address: Address | None = None) -> Checkup:
    """What a run would read, and what about it deserves a look. Nothing is trained or written."""
    with _opened(job, address) as (database, settings):
        from socialgnn.runs import workflow

        return workflow.check(database, settings)


def signals(
    job: Job | FilePath, *, label: str | None = None, address: Address | None = None
) -> GraphSignals:
    """The matrices, spectrum and filters of the links within a label: unless given, the task's."""
    with _opened(job, address) as (database, settings):
        from socialgnn.runs import inspecting

        return inspecting.signals(database, settings, label)


def explain(job: Job | FilePath, key: int | str, *, address: Address | None = None) -> Explanation:
    """What lies behind the live results of the node with this key."""
    with _opened(job, address) as (database, settings):
        from socialgnn.runs import inspecting

        return inspecting.explain(database, settings, key)


def export(
    job: Job | FilePath,
    folder: FilePath,
    *,
    run: str | None = None,
    format: Format = "parquet",
    replace: bool = False,
    address: Address | None = None,
) -> list[Path]:
    """Write the live results, or those of the run with this id, to files in `folder`."""
    with _opened(job, address) as (database, settings):
        from socialgnn.files.export import export
        from socialgnn.runs import history

        results = history.saved_results(database, settings.name, run)
    by_label = results.predictions.by_label(results.reading.job.label)
    return export(by_label, results.run, Path(folder), format, replace)


def query(
    statement: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    write: bool = False,
    address: Address | None = None,
) -> list[dict[str, Any]]:
    """The rows of a Cypher statement, which may change the database only if `write` is set."""
    if not statement.strip():
        raise InputError("The statement is empty. Give some Cypher.")
    with _connect(address) as database:
        return database.ask(statement, dict(parameters or {}), write=write)


def _connect(address: Address | None) -> AbstractContextManager[Database]:
    from socialgnn.database.connecting import connect

    return connect(address)


@contextmanager
def _opened(job: Job | FilePath, address: Address | None) -> Iterator[tuple[Database, Job]]:
    settings = job if isinstance(job, Job) else read_job(job)
    with _connect(address) as database, within(job.name if isinstance(job, Job) else job):
        yield database, settings
