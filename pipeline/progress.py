"""Messages, and progress bars that are drawn on stderr when it is a terminal."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

logger = logging.getLogger("socialgnn")
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

training_watcher: ContextVar[Callable[[str, float, str], None] | None] = ContextVar(
    "training_watcher", default=None
)
"""Is told each training's title, the share of it that is done, and how it stands."""


@contextmanager
def progress(title: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show a bar for the length of the block, and yield the function that advances it."""
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bars:
        yield partial(bars.advance, bars.add_task(escape(title), total=total))


def tell_training(title: str, share: float, standing: str) -> None:
    if watcher := training_watcher.get():
        watcher(title, share, standing)


def say(message: str) -> None:
    """Tell whoever is watching. The command shows it on stderr, and a flow logs it too."""
    logger.info(message)
