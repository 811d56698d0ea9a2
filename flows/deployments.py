"""A job's deployments in Prefect: to run it, to score it and to roll it back."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, cast
from uuid import UUID

from prefect import Flow, get_client
from prefect.client.schemas.actions import DeploymentUpdate
from prefect.client.schemas.filters import (
    DeploymentFilter,
    DeploymentFilterId,
    FlowRunFilter,
    FlowRunFilterState,
    FlowRunFilterStateType,
)
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from socialgnn.errors import InputError, suggest
from socialgnn.flows import jobs
from socialgnn.flows.execution import PASSWORD_BLOCK
from socialgnn.flows.form import SCHEDULING, form
from socialgnn.job import Job

# Which database is meant, so that a worker never falls back on an embedded one. None is secret.
_HANDED_ON = ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_DATABASE", PASSWORD_BLOCK)


def deployments(job: Job, pool: str | None = None) -> Iterator[RunnerDeployment]:
    settings = job.model_dump(mode="json", exclude_none=True, exclude=SCHEDULING)
    environment = {name: os.environ[name] for name in _HANDED_ON if name in os.environ}
    plans: list[tuple[Flow[..., Any], str, str | None, object]] = [
        (jobs.run, job.name, job.schedule, settings),
        (jobs.score, f"{job.name}-score", job.score_schedule, settings),
        (jobs.rollback, f"{job.name}-rollback", None, job.name),
    ]
    for flow, name, cron, parameter in plans:
        deployment = RunnerDeployment.from_flow(
            flow,
            name,
            schedules=[Cron(cron, timezone=job.timezone or "UTC")] if cron else [],
            parameters={"job": parameter},
            description=(flow.description or "").splitlines()[0],
            tags=[job.name],
            job_variables={"env": environment} if pool else {},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        # Set even when None, which takes a served job out of the pool that it was in.
        deployment.work_pool_name, deployment.work_queue_name = pool, None
        yield deployment


def deploy(job: Job, pool: str) -> list[str]:
    """Hand the job to the workers of `pool`, and return the names of its deployments."""
    with get_client(sync_client=True) as client:
        try:
            client.read_work_pool(pool)
        except ObjectNotFound:
            known = suggest(pool, [each.name for each in client.read_work_pools()])
            raise InputError(f'Prefect has no work pool "{pool}". {known}') from None
    names = []
    for deployment in deployments(job, pool):
        complete(cast(UUID, deployment.apply()), deployment)
        names.append(deployment.full_name)
    return names


def complete(identity: UUID, deployment: RunnerDeployment) -> None:
    """What applying a deployment leaves undone."""
    with get_client(sync_client=True) as client:
        schema = form(client.read_deployment(identity).parameter_openapi_schema or {})
        client.update_deployment(identity, DeploymentUpdate(parameter_openapi_schema=schema))
        # Prefect renews only future runs. The catch-up run must not have yesterday's settings.
        for run in runs_of([identity], StateType.SCHEDULED):
            if run.auto_scheduled and deployment.schedules:
                client.update_flow_run(run.id, parameters=deployment.parameters)
            elif run.auto_scheduled:
                client.delete_flow_run(run.id)


def runs_of(identities: Sequence[UUID], *states: StateType) -> list[FlowRun]:
    in_state = FlowRunFilterState(type=FlowRunFilterStateType(any_=list(states)))
    with get_client(sync_client=True) as client:
        return client.read_flow_runs(
            deployment_filter=DeploymentFilter(id=DeploymentFilterId(any_=list(identities))),
            flow_run_filter=FlowRunFilter(state=in_state),
        )
