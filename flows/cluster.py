"""Handing a run's trials, ensemble members and scoring shards to a Dask cluster."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from typing import TYPE_CHECKING, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE

from socialgnn.errors import InputError, ServerError, SocialGnnError
from socialgnn.progress import say
from socialgnn.spreading import cluster

if TYPE_CHECKING:
    from prefect_dask.task_runners import DaskTaskRunner

ADDRESS = "SOCIALGNN_DASK_ADDRESS"

_WAIT_SECONDS = 60

T = TypeVar("T")


@task(name="share", cache_policy=NO_CACHE, persist_result=False)
def share(work: bytes) -> bytes:
    """As bytes, which Prefect does not walk through. They go only between a run and its workers."""
    return pickle.dumps(pickle.loads(work)())


class _Dask:
    def __init__(self, runner: "DaskTaskRunner") -> None:
        # The flow's, as Prefect would send a stage's task along, with all that it holds.
        self._runner, self._context = runner, copy_context()

    @property
    def workers(self) -> int:
        return max(len(self._runner.client.nthreads()), 1)  # type: ignore[no-untyped-call]

    def __call__(self, works: Sequence[Callable[[], T]]) -> list[T]:
        say(f"Handing {len(works)} pieces of work to {self.workers} Dask workers.")
        futures = [
            self._context.run(self._runner.submit, share, {"work": pickle.dumps(each)})
            for each in works
        ]
        try:
            return [pickle.loads(each.result()) for each in futures]
        except SocialGnnError:
            raise
        except Exception as error:
            raise ServerError(
                f"The Dask cluster could not do the work ({error!r}). Give each worker this "
                "version of socialgnn, enough memory, and a way to Prefect's server."
            ) from error


@contextmanager
def any_cluster() -> Iterator[None]:
    """Within it, work is spread over the cluster that the environment names, if it names one."""
    address = os.environ.get(ADDRESS)
    if address is None:
        yield
        return
    # Without an address, the runner would start a cluster of its own, with no password.
    if not address.strip():
        raise InputError(f"{ADDRESS} is empty. Set it to a Dask scheduler's, or unset it.")
    from prefect_dask.task_runners import DaskTaskRunner

    with DaskTaskRunner(address=address, client_kwargs={"timeout": 10}) as runner:
        try:
            runner.client.wait_for_workers(1, _WAIT_SECONDS)
        except (OSError, ValueError) as error:
            raise ServerError(
                f"No Dask worker can be reached through {address} ({error}). Check {ADDRESS}."
            ) from error
        token = cluster.set(_Dask(runner))
        try:
            yield
        finally:
            cluster.reset(token)
