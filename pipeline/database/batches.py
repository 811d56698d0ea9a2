"""Work on many rows, in batches that shrink until the server accepts them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from socialgnn.database.connection import TooLargeError
from socialgnn.progress import progress

T = TypeVar("T")


def in_batches(
    title: str, rows: int, size: int, work: Callable[[slice], T], threads: int = 1
) -> list[T]:
    """Call `work` on consecutive slices of `range(rows)`, and return what each call gave."""
    accepted = size

    def work_through(start: int) -> list[T]:
        nonlocal accepted
        answers, end = [], min(start + size, rows)
        while start < end:
            stop = min(start + accepted, end)
            try:
                answers.append(work(slice(start, stop)))
            except TooLargeError:
                if stop - start == 1:
                    raise
                accepted = (stop - start) // 2
                continue
            advance(stop - start)
            start = stop
        return answers

    with progress(title, rows) as advance, ThreadPoolExecutor(threads) as pool:
        # Work that stays on this thread can be interrupted at any moment.
        shares = (pool.map if threads > 1 else map)(work_through, range(0, rows, size))
        return [answer for share in shares for answer in share]
