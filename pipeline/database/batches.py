"""Work on many rows, in batches that shrink until the server accepts them."""

from collections.abc import Callable
from typing import TypeVar

from socialgnn.database.connection import TooLargeError
from socialgnn.progress import progress

T = TypeVar("T")


def in_batches(title: str, rows: int, size: int, work: Callable[[slice], T]) -> list[T]:
    """Call `work` on consecutive slices of `range(rows)`, and return what each call gave."""
    answers = []
    start = 0
    with progress(title, rows) as advance:
        while start < rows:
            stop = min(start + size, rows)
            try:
                answers.append(work(slice(start, stop)))
            except TooLargeError:
                if stop - start == 1:
                    raise
                size = (stop - start) // 2
                continue
            advance(stop - start)
            start = stop
    return answers
