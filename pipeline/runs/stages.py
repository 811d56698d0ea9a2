"""The named steps of a command, which are timed, and which a flow turns into tasks."""

import time
from collections.abc import Callable
from typing import TypeVar

from socialgnn.progress import progress

T = TypeVar("T")
Runner = Callable[[str, Callable[[], None]], None]
"""Calls a stage's work, given its name."""


class Stages:
    def __init__(self, runner: Runner | None) -> None:
        self._runner: Runner = runner or (lambda _, work: work())
        self.seconds: dict[str, float] = {}

    def __call__(self, name: str, work: Callable[[], T]) -> T:
        # The answer goes round the runner, which thus never copies, hashes or stores a graph.
        answers: list[T] = []
        start = time.perf_counter()
        with progress(f"Stage: {name}", None):
            self._runner(name, lambda: answers.append(work()))
        self.seconds[name] = round(self.seconds.get(name, 0) + time.perf_counter() - start, 3)
        return answers[-1]
