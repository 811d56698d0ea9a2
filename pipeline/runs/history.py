"""A job's past: listing its runs, going back to the one before, and forgetting it all."""

from dataclasses import dataclass
from typing import Literal

from pydantic_core import from_json

from socialgnn.database.connection import Database
from socialgnn.database.lease import leased
from socialgnn.database.records import job_state, job_states, run_rows
from socialgnn.database.schema import identify
from socialgnn.errors import InputError, check_format, suggest
from socialgnn.progress import say
from socialgnn.runs.publishing import finish, publish, recover, remove
from socialgnn.runs.record import FORMAT, Findings, Outcome, RunRecord
from socialgnn.runs.stages import Runner, Stages
from socialgnn.runs.store import Results, Store


@dataclass(frozen=True)
class PastRun:
    record: RunRecord
    last_score: Outcome | None
    role: Literal["live", "previous", ""] = ""


def recorded_runs(database: Database, job: str, most: int, run: str | None = None) -> list[PastRun]:
    """The latest runs first, from Neo4j alone."""
    state, runs = job_state(database, job), []
    for row in run_rows(database, job, most, run):
        # A run whose node was deleted gets a bare one when it goes live again.
        if row["record"]:
            check_format(f'A run record of "{job}"', row["format"], FORMAT)
            content = from_json(row["record"])
            # A publishing that another process finished has changed only this.
            content["findings"]["status"] = row["status"]
            record = RunRecord.model_validate(content)
            runs.append(
                PastRun(
                    record,
                    Outcome.model_validate_json(row["last_score"]) if row["last_score"] else None,
                    "live"
                    if record.id == state.live_run
                    else "previous"
                    if record.id == state.previous_run
                    else "",
                )
            )
    return runs


def history(database: Database, job: str, most: int) -> list[PastRun]:
    recover(database, job)
    return recorded_runs(database, job, most)


def saved_results(database: Database, job: str, run: str | None) -> Results:
    """The live ones, or else the latest of `run` that were live, or else those of its training."""
    state, store = job_state(database, job), Store(identify(database).id, job)
    latest = {state.previous_run: state.previous_results, state.live_run: state.live_results}
    name = latest.get(run, run) if run else state.live_results
    if name is None:
        raise InputError("the job has no live results. Publish some with `socialgnn run`.")
    if name not in latest.values() and name not in (kept := store.saved_results()):
        raise InputError(f'no results of the run "{run}" are kept. {suggest(name, kept)}')
    return store.results(name)


def rollback(database: Database, job: str, runner: Runner | None = None) -> Outcome:
    """Swap the live and the previous run, so that a second rollback undoes the first."""
    store, stages = Store(identify(database).id, job), Stages(runner)
    nothing = InputError("the job has no earlier run to go back to. See `socialgnn history`.")
    if job not in job_states(database):
        raise nothing
    with leased(database, job) as lease:
        # Whoever repeats a rollback that crashed means that one, and not a second.
        done = finish(lease, store) == "rollback"
        name = lease.state.live_results if done else lease.state.previous_results
        if name is None:
            raise nothing
        results = store.results(name)
        record, findings = store.run(results.run), Findings(status="published")
        if not done:
            written = stages("publish", lambda: publish(lease, store, results, "rollback"))
            findings = Findings(status="published", written=written, seconds=stages.seconds)
    again = (
        "These results are as they were then, and `score` brings them up to date. The next run "
        "trains and publishes again, so pause any schedule until the data is right."
    )
    findings = findings.model_copy(update={"notes": [again]})
    return Outcome.of(record, results.reading, findings, store.report(results.id))


def forget(database: Database, job: str) -> int:
    """Remove all that the job wrote, and count what held results. It needs no files."""
    store = Store(identify(database).id, job)
    if job not in job_states(database):
        say(f'This database has no job "{job}". {suggest(job, job_states(database))}')
        store.delete()
        return 0
    with leased(database, job) as lease:
        cleared = remove(lease, store)
        lease.delete_job()
    return cleared
