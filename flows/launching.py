"""Running a flow from a command, and seeing that Prefect's server has recorded all of it."""

import os
import time
from importlib import import_module
from typing import Any
from uuid import UUID

import httpx
from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings

from socialgnn.errors import ServerError
from socialgnn.flows import jobs
from socialgnn.flows.execution import TASKS_STARTED, HeldBackError
from socialgnn.flows.servers import Embedded
from socialgnn.flows.tickets import tasks_of
from socialgnn.job import Job
from socialgnn.runs.record import Outcome

_RECORDING_SECONDS = 20


def launch(servers: Embedded, name: str, job: Job, **options: Any) -> Outcome:
    """Run the flow `name`, and raise whatever made it fail."""
    if name != "rollback":
        # While the servers are still starting.
        import_module("socialgnn.runs.workflow")
    require_prefect(servers)
    parameter = job.name if name == "rollback" else job
    state = getattr(jobs, name)(job=parameter, **options, return_state=True)
    EventsWorker.drain_all()
    APILogWorker.drain_all()
    if servers.prefect:
        _wait_until_recorded(state.state_details.flow_run_id)
    try:
        outcome: Outcome = state.result()
    except HeldBackError as held:
        return held.outcome
    return outcome


def require_prefect(servers: Embedded) -> None:
    if servers.prefect:
        servers.prefect.wait()
    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ServerError(
            f"Cannot use the Prefect server at {os.environ['PREFECT_API_URL']} "
            f"({str(error).splitlines()[0]}). Check PREFECT_API_URL and PREFECT_API_AUTH_STRING."
        ) from error


def ui_address(servers: Embedded) -> str:
    return servers.prefect.way_in if servers.prefect else str(get_current_settings().ui_url)


def _wait_until_recorded(flow_run: UUID) -> None:
    """The server records tasks in the background, and would lose them if it stopped now."""
    deadline = time.monotonic() + _RECORDING_SECONDS
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            tasks = tasks_of(client, flow_run)
            final = sum(bool(each.state and each.state.is_final()) for each in tasks)
            if final >= TASKS_STARTED[str(flow_run)]:
                return
            time.sleep(0.05)
