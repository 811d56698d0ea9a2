"""The Python API: what the commands do, without Prefect.

Each function takes a `Job` or the path of a job file, and uses `address`, or else NEO4J_URI, or
else the embedded Neo4j. Each imports what it needs, so that `import socialgnn` stays quick.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from socialgnn.address import Address
from socialgnn.errors import InputError
from socialgnn.job import Job
from socialgnn.job_file import read_job

if TYPE_CHECKING:
    from socialgnn.database.connection import Database
    from socialgnn.database.load import Loaded
    from socialgnn.files.column_types import ColumnType
    from socialgnn.predictions import Predictions
    from socialgnn.runs.history import PastRun
    from socialgnn.runs.record import Outcome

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

        return history.live_predictions(database, settings.name)


def forget(job: Job | FilePath, *, address: Address | None = None) -> int:
    """Remove all that the job wrote, in Neo4j and on disk, and count the nodes that had results."""
    with _opened(job, address) as (database, settings):
        from socialgnn.runs import history

        return history.forget(database, settings.name)


def load(
    *,
    nodes: FilePath | None = None,
    edges: FilePath | None = None,
    label: str,
    type: str | None = None,
    key: str = "id",
    columns: Mapping[str, ColumnType] | None = None,
    address: Address | None = None,
) -> Loaded:
    """Load a node file, an edge file or both. `columns` overrides the types that are inferred."""
    from socialgnn.database.load import load_files

    if not nodes and not edges:
        raise InputError("There is nothing to load. Give --nodes, --edges or both.")
    if edges and type is None:
        raise InputError("Edges need a relationship type. Give --type.")
    files = (Path(each) if each else None for each in (nodes, edges))
    with _connect(address) as database:
        return load_files(database, *files, label=label, kind=type, key=key, types=columns or {})


def query(
    statement: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    write: bool = False,
    address: Address | None = None,
) -> list[dict[str, Any]]:
    """The rows of a Cypher statement, which may change the database only if `write` is set."""
    with _connect(address) as database:
        return database.ask(statement, dict(parameters or {}), write=write)


def _connect(address: Address | None) -> AbstractContextManager[Database]:
    from socialgnn.database.connecting import connect

    return connect(address)


@contextmanager
def _opened(job: Job | FilePath, address: Address | None) -> Iterator[tuple[Database, Job]]:
    settings = job if isinstance(job, Job) else read_job(job)
    with _connect(address) as database, about(job):
        yield database, settings


@contextmanager
def about(job: Job | FilePath) -> Iterator[None]:
    """Start each complaint about the job or its data with the job's file or name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{job.name if isinstance(job, Job) else job}: {error}") from error
