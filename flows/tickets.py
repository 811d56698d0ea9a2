"""Which flow runs are alive, and whose turn it is, by file locks that die with their process.

Prefect's own concurrency limits stay taken after a kill, and it leaves a killed run as Running.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import UUID

from filelock import FileLock, Timeout
from prefect import State, get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.client.schemas.objects import FlowRun, TaskRun
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelled, Crashed

from socialgnn.folders import home

_FOREIGN_SECONDS = 7 * 24 * 3600
_held: dict[UUID, FileLock] = {}


def take(run: FlowRun) -> None:
    """Mark `run` as alive, until its final state is recorded or its process ends."""
    ticket = _folder() / f"{run.id}.ticket"
    _held[run.id] = lock = FileLock(ticket.with_suffix(".lock"), thread_local=False)
    lock.acquire()
    ticket.touch()


def give_back(flow: object, flow_run: FlowRun, state: State) -> None:
    """A hook, for processes that outlive their runs."""
    if lock := _held.pop(flow_run.id, None):
        lock.release()


def settle_dead_runs() -> int:
    """Give a final state to the runs whose process is gone, and count those that are alive."""
    alive = 0
    for ticket in _folder().glob("*.ticket"):
        lock = ticket.with_suffix(".lock")
        try:
            with suppress(FileNotFoundError), FileLock(lock, blocking=False):
                # A run that this server does not know may be another's, which will settle it.
                if _settle(UUID(ticket.stem)) or (
                    ticket.stat().st_mtime < time.time() - _FOREIGN_SECONDS
                ):
                    ticket.unlink()
                    lock.unlink()
        except Timeout:
            alive += 1
    return alive


def declare_dead(client: SyncPrefectClient, run: FlowRun) -> None:
    assert run.state
    if not run.state.is_final():
        ending = Cancelled if run.state.is_cancelling() else Crashed
        client.set_flow_run_state(run.id, ending(message="Its process is gone."), force=True)
    elif run.state.is_completed() or run.state.is_failed():
        # It ended in order, and the server may still be recording its tasks.
        return
    for each in tasks_of(client, run.id):
        if each.state and not each.state.is_final():
            client.set_task_run_state(each.id, Crashed(message="Its process is gone."), force=True)


def tasks_of(client: SyncPrefectClient, run: UUID) -> list[TaskRun]:
    return client.read_task_runs(flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[run])))


@contextmanager
def turn(run: FlowRun) -> Iterator[str | None]:
    """Yields the reason to skip `run`, if it has one. Runs that people ask for have none.

    A scheduled run stands for all that were due when it began, so downtime ends in one catch-up.
    """
    if not run.auto_scheduled or run.expected_start_time is None:
        yield None
        return
    began = _folder() / f"{run.deployment_id}.began"
    with ExitStack() as stack:
        obstacle = None
        try:
            stack.enter_context(FileLock(began.with_suffix(".lock"), blocking=False))
        except Timeout:
            obstacle = "Another run of this schedule is under way."
        else:
            # A run that is retried from the UI was asked for.
            due = run.expected_start_time.timestamp() if run.run_count <= 1 else time.time()
            if began.exists() and began.stat().st_mtime > due:
                obstacle = "Another run has begun since this one was due."
            else:
                began.touch()
        yield obstacle


def _settle(run: UUID) -> bool:
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        found = client.read_flow_run(run)
        # One that was retried from the UI is waiting for its next process.
        if found.state and not (found.state.is_scheduled() or found.state.is_pending()):
            declare_dead(client, found)
        return True
    return False


def _folder() -> Path:
    folder = home() / "flow_runs"
    folder.mkdir(exist_ok=True)
    return folder
