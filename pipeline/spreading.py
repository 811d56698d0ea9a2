"""Independent pieces of work, which a flow may hand to other machines."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Protocol, TypeVar

T = TypeVar("T")


class Cluster(Protocol):
    @property
    def workers(self) -> int: ...

    def __call__(self, works: Sequence[Callable[[], T]]) -> list[T]:
        """Each work's answer. Works and answers are pickled, and a work may be done twice."""


cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def workers() -> int:
    return each.workers if (each := cluster.get()) else 1


def spread(works: Sequence[Callable[[], T]]) -> list[T]:
    """The same answers, in the same order, wherever they are worked out."""
    elsewhere = cluster.get()
    return elsewhere(works) if elsewhere and len(works) > 1 else [work() for work in works]
