"""A run's progress and report, as artifacts in Prefect's UI."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from textwrap import indent
from typing import TYPE_CHECKING
from uuid import UUID

import httpx
from prefect.artifacts import MarkdownArtifact, ProgressArtifact, update_progress_artifact

from socialgnn.progress import say, training_watcher
from socialgnn.text import plain

if TYPE_CHECKING:
    from socialgnn.runs.report.content import Report, Table

_UPDATE_SECONDS = 2


@contextmanager
def training_progress() -> Iterator[None]:
    """Give each training within the block a progress bar."""
    bars: dict[str, tuple[UUID, float]] = {}

    def watch(title: str, share: float, standing: str) -> None:
        bar, updated = bars.get(title, (None, -_UPDATE_SECONDS))
        if share < 1 and time.monotonic() < updated + _UPDATE_SECONDS:
            return
        description = f"{title}: {standing}"
        # A bar that stands still is no reason to lose a training.
        with suppress(httpx.HTTPError):
            if bar:
                update_progress_artifact(bar, 100 * share, description)
            else:
                made = ProgressArtifact(progress=100 * share, description=description).create()
                bar = made.id  # type: ignore[union-attr]
            bars[title] = bar, time.monotonic()

    token = training_watcher.set(watch)
    try:
        yield
    finally:
        training_watcher.reset(token)


def showing(job: str) -> Callable[["Report", str], None]:
    def show(report: "Report", path: str) -> None:
        try:
            for key, title, text in _pages(report, path):
                MarkdownArtifact(
                    key=f"{job.replace('_', '-')}-{key}", description=title, markdown=text
                ).create()
        except httpx.HTTPError as error:
            say(f"Prefect did not take the run's artifacts ({type(error).__name__}).")

    return show


def _pages(report: "Report", path: str) -> Iterator[tuple[str, str, str]]:
    """Each artifact's key, title and Markdown."""
    verdict = report.verdict
    advice = "\n".join(f"- {_escaped(line)}" for line in verdict.advice) or "Nothing stands out."
    opening = [
        f"## {_escaped(verdict.title)}",
        _escaped(" ".join(verdict.summary)),
        f"### What to look at\n\n{advice}",
        f"The whole report is on the runner's disk:\n\n{_code(plain(path))}",
    ]
    yield "verdict", verdict.title, "\n\n".join(opening)
    for table in report.tables:
        yield table.key, table.title, _table(table)
    plots = (
        f"### {each.title}\n\n![{each.title}]({each.uri})\n\n{_escaped(each.caption)}"
        for each in report.plots
    )
    yield "plots", "Plots", "\n\n".join(plots)
    yield "cypher", "Cypher to copy", "\n\n&nbsp;\n\n".join(map(_code, report.queries))


def _table(table: "Table") -> str:
    header = list(table.rows[0])
    header_row, *rows = (
        " | ".join(map(_escaped, row)) for row in [header, *(each.values() for each in table.rows)]
    )
    return "\n".join(f"| {row} |" for row in [header_row, " | ".join(["---"] * len(header)), *rows])


def _escaped(text: str) -> str:
    """Punctuation as character references, which are neither Markdown nor HTML nor a link."""
    return re.sub(r"[!-'*+/:-@\[-`{-~]|(?<=\D)\.(?=\w)", lambda m: f"&#{ord(m[0])};", plain(text))


def _code(text: str) -> str:
    """Indented, as no text can end such a block the way that it could end a fenced one."""
    return indent(text, "    ", lambda _: True)
