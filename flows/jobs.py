"""The Prefect flows. Each stage of the pipeline is one task."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run

from socialgnn.database.connecting import connect
from socialgnn.database.connection import Database
from socialgnn.job import Job
from socialgnn.progress import logger
from socialgnn.runs import history, workflow
from socialgnn.runs.record import Outcome

TASKS_STARTED: Counter[str | None] = Counter()
"""By the id of the flow run."""


@flow(name="socialgnn-run", flow_run_name="run-{job.name}", persist_result=False)
def run(job: Job, dry_run: bool = False, retrain: bool = False, force: bool = False) -> Outcome:
    """Train a model, predict, and publish the results."""
    with _database() as database:
        return workflow.run(database, job, workflow.Options(dry_run, retrain, force), _as_task)


@flow(name="socialgnn-score", flow_run_name="score-{job.name}", persist_result=False)
def score(job: Job, dry_run: bool = False, force: bool = False) -> Outcome:
    """Predict with the live model, and publish the results."""
    with _database() as database:
        return workflow.score(database, job, workflow.Options(dry_run, force=force), _as_task)


@flow(name="socialgnn-rollback", flow_run_name="rollback-{job.name}", persist_result=False)
def rollback(job: Job) -> Outcome:
    """Publish the previous run's results again."""
    with _database() as database:
        return history.rollback(database, job.name, _as_task)


def _as_task(name: str, work: Callable[[], None]) -> None:
    TASKS_STARTED[flow_run.id] += 1
    task(name=name, cache_policy=NO_CACHE, persist_result=False)(work)()


@contextmanager
def _database() -> Iterator[Database]:
    """Credentials are read here, as a flow's parameters are stored and shown in clear."""
    handler = APILogHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with connect() as database:
            yield database
    finally:
        logger.removeHandler(handler)
