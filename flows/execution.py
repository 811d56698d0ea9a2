"""What surrounds the work of every flow: its turn, its database, retries, and its final state."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace

import tenacity
from prefect import State, task
from prefect.blocks.system import Secret
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.events import emit_event
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run
from prefect.states import Completed, Failed

from socialgnn.address import Address
from socialgnn.database.connecting import connect
from socialgnn.database.connection import Database
from socialgnn.errors import InputError, SocialGnnError, UnavailableError
from socialgnn.flows import artifacts, tickets
from socialgnn.progress import console, logger, say
from socialgnn.runs.publishing import recover
from socialgnn.runs.record import Outcome
from socialgnn.text import plain

PASSWORD_BLOCK = "SOCIALGNN_PASSWORD_BLOCK"
HELD_BACK_EVENT = "socialgnn.run.held-back"

TASKS_STARTED: Counter[str | None] = Counter()
"""By the id of the flow run."""

Work = Callable[[Database], Outcome]


class HeldBackError(SocialGnnError):
    """What a held-back flow run fails with, so that the UI and automations count it as bad."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(" ".join(outcome.reasons))
        self.outcome = outcome


def execute(job: str, work: Work, repeatable: bool) -> State:
    context = FlowRunContext.get()
    assert context
    assert context.flow_run
    run = context.flow_run
    with _logging_to_prefect():
        try:
            tickets.take(run)
            tickets.settle_dead_runs()
            with tickets.turn(run) as obstacle, artifacts.training_progress():
                if obstacle:
                    state: State = Completed(name="Skipped", message=obstacle)
                else:
                    # Whoever types a command would sooner see the error than wait.
                    patient = repeatable and run.deployment_id is not None
                    state = _conclude(run, _retrying(patient)(_attempt, job, work))
        except SocialGnnError as error:
            state = Failed(message=str(error), data=error)
    if run.deployment_id:
        console.print(plain(f"{flow_run.name}: {state.name}. {state.message}"))
    return state


def as_task(name: str, work: Callable[[], None]) -> None:
    TASKS_STARTED[flow_run.id] += 1
    task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)(work)()


def database() -> AbstractContextManager[Database]:
    """Credentials are read here, as a flow's parameters are stored and shown in clear."""
    address, block = Address.from_environment(), os.environ.get(PASSWORD_BLOCK)
    if block and address is None:
        raise InputError(f"{PASSWORD_BLOCK} is set, but NEO4J_URI is not. Set both, or neither.")
    if block and address:
        try:
            secret = Secret.load(block)
        except ValueError as error:
            raise InputError(
                f"Prefect has no Secret block of the name in {PASSWORD_BLOCK}. Create it, with "
                "Neo4j's password as its value."
            ) from error
        assert isinstance(secret, Secret)
        address = replace(address, password=str(secret.get()))
    return connect(address)


def _attempt(job: str, work: Work) -> Outcome:
    with database() as opened:
        try:
            return work(opened)
        except BaseException as stop:
            if not isinstance(stop, Exception):
                # Cancelled or interrupted, perhaps in mid-sentence: hence a connection of its own.
                with suppress(SocialGnnError), Database(opened.address) as fresh:
                    live = recover(fresh, job).live_run
                    say(
                        f"Stopped. The live results are whole, and of {live}."
                        if live
                        else "Stopped. Nothing was published."
                    )
            raise


def _retrying(patient: bool) -> tenacity.Retrying:
    def announce(attempt: tenacity.RetryCallState) -> None:
        assert attempt.outcome
        say(f"Trying again in {attempt.upcoming_sleep:.0f} s. {attempt.outcome.exception()}")

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(UnavailableError),
        wait=tenacity.wait_exponential(5, max=120),
        stop=tenacity.stop_after_attempt(8 if patient else 1),
        before_sleep=announce,
        reraise=True,
    )


def _conclude(run: FlowRun, outcome: Outcome) -> State:
    if outcome.status != "held_back":
        return Completed(message=outcome.verdict, data=outcome)
    emit_event(
        HELD_BACK_EVENT,
        resource={
            "prefect.resource.id": f"socialgnn.job.{outcome.job}",
            "prefect.resource.name": outcome.job,
        },
        payload={"run": outcome.run, "reasons": outcome.reasons, "flow_run": str(run.id)},
    )
    error = HeldBackError(outcome)
    return Failed(name="HeldBack", message=f"{outcome.verdict} {error}", data=error)


@contextmanager
def _logging_to_prefect() -> Iterator[None]:
    handler = APILogHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
