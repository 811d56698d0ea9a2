"""The Prefect flows. Their docstrings are the help that the UI's form shows."""

from typing import Any

from prefect import State, flow

from socialgnn.database.connection import Database
from socialgnn.flows import artifacts
from socialgnn.flows.cluster import any_cluster
from socialgnn.flows.execution import as_task, execute
from socialgnn.flows.tickets import give_back
from socialgnn.job import Job
from socialgnn.runs import history
from socialgnn.runs.record import Outcome

_COMMON: dict[str, Any] = {
    "persist_result": False,
    "on_completion": [give_back],
    "on_failure": [give_back],
}


@flow(name="socialgnn-run", flow_run_name="run-{job.name}", **_COMMON)
def run(*, dry_run: bool = False, job: Job, retrain: bool = False, force: bool = False) -> State:
    """Train a model, predict, and publish the results.

    Args:
        dry_run: Try the settings out: train and report, but write nothing to Neo4j.
        job: What to read, what to predict and what to write.
        retrain: Train although neither the data nor the settings have changed.
        force: Train and publish, whatever the gate says.
    """

    def work(database: Database) -> Outcome:
        # Here, so that serving and skipped runs never load torch.
        from socialgnn.runs import workflow

        options = workflow.Options(dry_run, retrain, force)
        with any_cluster():
            return workflow.run(database, job, options, as_task, artifacts.showing(job.name))

    return execute(job.name, work, repeatable=True)


@flow(name="socialgnn-score", flow_run_name="score-{job.name}", **_COMMON)
def score(*, dry_run: bool = False, job: Job, force: bool = False) -> State:
    """Predict with the live model, without training, and publish the results.

    Args:
        dry_run: Predict and report, but write nothing to Neo4j.
        job: As when the live model was trained, but for any where, top k and write.
        force: Write every result afresh, whatever the gate says.
    """

    def work(database: Database) -> Outcome:
        from socialgnn.runs import workflow

        options = workflow.Options(dry_run, force=force)
        with any_cluster():
            return workflow.score(database, job, options, as_task, artifacts.showing(job.name))

    return execute(job.name, work, repeatable=True)


@flow(name="socialgnn-rollback", flow_run_name="rollback-{job}", **_COMMON)
def rollback(job: str) -> State:
    """Publish the previous run's results again. A second rollback undoes the first.

    Args:
        job: The job's name.
    """
    return execute(job, lambda database: history.rollback(database, job, as_task), repeatable=False)
