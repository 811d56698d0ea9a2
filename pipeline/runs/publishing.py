"""Making saved results the live ones, so that a crash at any moment can be finished later."""

from contextlib import suppress
from typing import Any

from socialgnn.database.connection import Database, StatementError
from socialgnn.database.lease import Lease, leased
from socialgnn.database.own_indexes import drop_indexes, ensure_indexes, missing_indexes
from socialgnn.database.ownership import claim
from socialgnn.database.records import Action, Claims, JobState, job_state
from socialgnn.database.schema import identify
from socialgnn.database.writer import Writer, Written, clear_all
from socialgnn.differences import Same
from socialgnn.progress import say
from socialgnn.runs.record import RunRecord
from socialgnn.runs.store import MissingFilesError, Results, Store


def is_superseded(state: JobState, results: Results, action: Action) -> bool:
    """Whether the live results come from a later reading of the graph, or another model."""
    if action == "run":
        return results.reading.read_at < state.trained_read_at
    return results.run != state.live_run or results.reading.read_at < state.results_read_at


def is_live(database: Database, state: JobState, results: Results) -> bool:
    """Whether publishing the live `results` again would find nothing to repair."""
    job, predictions = results.reading.job, results.predictions
    writer = Writer(job, results.run, predictions, state.claims)
    return (
        not missing_indexes(database, job, predictions.embeddings.shape[1])
        and all(each.all() for each in writer.intact(database).values())
        and not writer.stale(database)
    )


def publish(
    lease: Lease,
    store: Store,
    results: Results,
    action: Action,
    record: RunRecord | None = None,
    whole: bool = False,
) -> Written:
    """Replace the live results. `results`, and the `record` of a new run, are in the store.

    Unless `whole`, what is live already is not written again.
    """
    job, predictions, before = results.reading.job, results.predictions, lease.state
    size = predictions.embeddings.shape[1]
    claims = claim(lease.database, job, size)
    lease.update(
        *([record.properties()] if record else []),
        state="publishing",
        claims=before.claims | claims,
        **_pending(results.run, results.id, action),
    )
    ensure_indexes(lease, job, size)
    writer = Writer(job, results.run, predictions, lease.state.claims)
    in_place = {} if whole else _unchanged(store, before, results, claims)
    if in_place:
        in_place = {
            label: in_place[label].within(each)
            for label, each in writer.intact(lease.database).items()
        }
        if kept := sum(each.whole.sum() for each in in_place.values()):
            say(f"Results that have not moved, and are left as they are: {kept:,}.")
    written = writer.write(lease, in_place)
    read_at = results.reading.read_at
    changes: dict[str, Any] = {"live_run": results.run, "live_results": results.id}
    if results.run != before.live_run:
        changes |= {"previous_run": before.live_run, "previous_results": before.live_results}
    if action == "run":
        changes["trained_read_at"] = max(before.trained_read_at, read_at)
    lease.update(
        {"id": results.run, "status": "published"},
        state="complete",
        claims=claims,
        results_read_at=read_at,
        **_pending(None, None, None),
        **changes,
    )
    return written


def remove(lease: Lease, store: Store) -> int:
    """Remove all that the job wrote, and count the nodes that held results."""
    lease.update(
        state="publishing",
        **dict.fromkeys(["live_run", "live_results", "previous_run", "previous_results"]),
        **_pending(None, None, "forget"),
    )
    store.delete()
    drop_indexes(lease)
    return clear_all(lease)


def finish(lease: Lease, store: Store) -> str | None:
    """Finish what the last holder of the lease left half done, and return its action."""
    state = lease.state
    if state.state != "publishing":
        return None
    say(f"Finishing a {state.pending_action} of {state.name} that was cut short.")
    if state.pending_action == "forget":
        remove(lease, store)
        lease.update(state="empty", claims=Claims())
        return "forget"
    # Without the files that were going in, the live ones at least make the results whole again.
    for name, action in (
        (state.pending_results, state.pending_action),
        (state.live_results, "score"),
    ):
        if name and action:
            try:
                publish(lease, store, store.results(name), action)
                return action
            # A new run may yet succeed, under other names, where these results cannot.
            except (MissingFilesError, StatementError) as error:
                say(f"That is not possible: {error}")
    return None


def recovered_state(database: Database, store: Store, job: str) -> JobState:
    """The job's state, once any publishing that is under way or was cut short has ended."""
    if job_state(database, job).state == "publishing":
        with leased(database, job) as lease:
            finish(lease, store)
    return job_state(database, job)


def recover(database: Database, job: str) -> JobState:
    return recovered_state(database, Store(identify(database).id, job), job)


def prune(database: Database, store: Store, job: str) -> None:
    def in_use() -> list[str | None]:
        state = job_state(database, job)
        runs = [state.live_run, state.previous_run, state.pending_run]
        return [*runs, state.live_results, state.previous_results, state.pending_results]

    store.prune(in_use)


def _pending(run: str | None, results: str | None, action: Action | None) -> dict[str, Any]:
    return {"pending_run": run, "pending_results": results, "pending_action": action}


def _unchanged(store: Store, state: JobState, results: Results, claims: Claims) -> dict[str, Same]:
    """Where the live results are these very ones, under the same names."""
    if state.state == "complete" and state.live_run == results.run and state.claims == claims:
        with suppress(MissingFilesError):
            live = store.results(state.live_results or "")
            if live.reading.job.write == results.reading.job.write:
                label = results.reading.job.label
                now, then = (each.predictions.parts(label) for each in (results, live))
                return {label: Same.between(each, then[label]) for label, each in now.items()}
    return {}
