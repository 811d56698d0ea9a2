"""`socialgnn serve`: starting each due run in a process of its own, and clearing up after them."""

import asyncio
import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.schemas.objects import StateType
from prefect.runner import Runner

from socialgnn.errors import ServerError, SocialGnnError, UnavailableError
from socialgnn.flows import terminal, tickets
from socialgnn.flows.deployments import complete, deployments, runs_of
from socialgnn.flows.execution import database
from socialgnn.folders import home
from socialgnn.job import Job
from socialgnn.progress import say
from socialgnn.runs.publishing import recover

_POLL_SECONDS = 2
_TIDY_SECONDS = 15
_NEVER_STARTED = timedelta(minutes=10)


def serve(jobs: Sequence[Job], where: str) -> None:
    """Until Ctrl-C or SIGTERM. `where` says how to reach the UI."""
    try:
        with database():
            pass
    except UnavailableError as error:
        say(f"Runs will wait for Neo4j. {error}")
    # Runs share this terminal, so they draw no bars, and they import nothing from this folder.
    os.environ.update(TTY_COMPATIBLE="0", PYTHONSAFEPATH="1")
    try:
        asyncio.run(_serve(jobs, where))
    except* httpx.HTTPError as errors:
        raise ServerError(
            f"Prefect's server stopped answering ({errors.exceptions[0]}). Start serving again."
        ) from errors


async def _serve(jobs: Sequence[Job], where: str) -> None:
    # Schedules stay active, so that the runs missed meanwhile are there to be caught up on.
    runner = Runner(
        query_seconds=_POLL_SECONDS,
        prefetch_seconds=0,
        limit=2 * len(jobs) + 1,
        pause_on_shutdown=False,
    )
    served = []
    for job in jobs:
        for deployment in deployments(job):
            served.append(await runner.aadd_deployment(deployment))
            await asyncio.to_thread(complete, served[-1], deployment)
    terminal.table([_schedules(job) for job in jobs])
    for line in [where, "Serving until Ctrl-C."]:
        terminal.line(line)
    signal.signal(signal.SIGINT, runner.handle_sigterm)
    running = asyncio.create_task(runner.start())
    while not running.done():
        await asyncio.to_thread(_tidy, jobs, served)
        await asyncio.wait([running], timeout=_TIDY_SECONDS)
        if runner.last_polled:
            # For health checks, which then need no port.
            (home() / "last_poll").touch()
            os.utime(home() / "last_poll", (runner.last_polled.timestamp(),) * 2)
    await asyncio.to_thread(_tidy, jobs, served)
    with suppress(asyncio.CancelledError):
        await running


def _schedules(job: Job) -> dict[str, str]:
    return {
        "job": job.name,
        "trains": job.schedule or "on demand",
        "scores": job.score_schedule or "on demand",
        "time zone": job.timezone or "UTC",
    }


def _tidy(jobs: Sequence[Job], served: Sequence[UUID]) -> None:
    """What fails here is tried again soon, and the runs report it themselves."""
    with suppress(httpx.HTTPError), get_client(sync_client=True) as client:
        alive = tickets.settle_dead_runs()
        for run in runs_of(served, StateType.PENDING):
            if run.state and run.state.timestamp < datetime.now(UTC) - _NEVER_STARTED:
                tickets.declare_dead(client, run)
        if not alive:
            with suppress(SocialGnnError), database() as opened:
                for job in jobs:
                    recover(opened, job.name)
