"""Running a flow from a command, and seeing that Prefect's server has recorded all of it."""

import os
import time
from typing import Any
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker

from socialgnn.errors import ServerError
from socialgnn.flows import jobs
from socialgnn.flows.servers import Embedded
from socialgnn.job import Job
from socialgnn.runs.record import Outcome

_RECORDING_SECONDS = 20


def launch(servers: Embedded, name: str, job: Job, **options: Any) -> Outcome:
    """Run the flow `name`, and raise whatever made it fail."""
    if servers.prefect:
        servers.prefect.wait()
    require_prefect()
    state = getattr(jobs, name)(job=job, **options, return_state=True)
    EventsWorker.drain_all()
    APILogWorker.drain_all()
    if servers.prefect:
        _wait_until_recorded(state.state_details.flow_run_id)
    outcome: Outcome = state.result()
    return outcome


def require_prefect() -> None:
    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ServerError(
            f"Cannot use the Prefect server at {os.environ['PREFECT_API_URL']} "
            f"({str(error).splitlines()[0]}). Check PREFECT_API_URL and PREFECT_API_AUTH_STRING."
        ) from error


def _wait_until_recorded(flow_run: UUID) -> None:
    """The server records tasks in the background, and would lose them if it stopped now."""
    deadline = time.monotonic() + _RECORDING_SECONDS
    this_run = FlowRunFilter(id=FlowRunFilterId(any_=[flow_run]))
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            tasks = client.read_task_runs(flow_run_filter=this_run)
            final = sum(bool(each.state and each.state.is_final()) for each in tasks)
            if final >= jobs.TASKS_STARTED[str(flow_run)]:
                return
            time.sleep(0.05)
