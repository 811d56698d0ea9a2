"""What commands print on stdout: tables on a terminal, and plain lines when piped."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from socialgnn.text import cell, plain, words

if TYPE_CHECKING:
    from socialgnn.runs.checkup import Checkup
    from socialgnn.runs.history import PastRun
    from socialgnn.runs.record import Outcome
    from socialgnn.tasks.explanation import Explanation

_out = Console(markup=False, highlight=False, emoji=False)


def line(text: str = "") -> None:
    _out.print(plain(text), soft_wrap=True)


def table(rows: Sequence[Mapping[str, object]], digits: int | None = 3) -> None:
    """When piped, the cells are separated by tabs."""
    if not rows:
        return line("(no rows)")
    header = [plain(name) for name in rows[0]]
    cells = [[cell(value, digits) for value in row.values()] for row in rows]
    if not _out.is_terminal:
        return print("\n".join("\t".join(row) for row in [header, *cells]))
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        drawn.add_column(Text(name), overflow="fold", no_wrap=name == "run")
    for row in cells:
        drawn.add_row(*map(Text, row))
    return _out.print(drawn)


def show_outcome(outcome: Outcome) -> None:
    line(outcome.verdict)
    for reason in outcome.reasons:
        line(f"Gate: {reason}")
    if outcome.status == "held_back":
        line("If that is expected, publish with --force.")
    if outcome.metrics:
        scores = {outcome.predictor: outcome.metrics} | outcome.baselines
        title = "on test data" if "train" in outcome.seconds else "when it was trained"
        table([{title: name, **each} for name, each in scores.items()])
    written = {words(name): count for name, count in vars(outcome.written).items() if count}
    facts = {
        "Written": [f"{count:,} {name}" for name, count in written.items()],
        "Since the live results": _figures(outcome.grades),
        "Drift": _figures(outcome.drift),
        "Seconds": [f"{name} {each:.1f}" for name, each in outcome.seconds.items()],
    }
    for title, items in facts.items():
        if items:
            line(f"{title}: {', '.join(items)}.")
    for note in outcome.notes:
        line(f"Note: {note}")
    if outcome.report:
        line(f"Report: {outcome.report}")


def show_checkup(checkup: Checkup) -> None:
    table([{"item": name, "value": value} for name, value in checkup.facts.items()])
    for warning in checkup.warnings:
        line(f"Note: {warning}")


def show_explanation(explanation: Explanation) -> None:
    said = ", ".join(f"{name} {cell(value)}" for name, value in explanation.values.items())
    line(f"{explanation.label} {explanation.key}, by {explanation.predictor}: {said or 'its list'}")
    for rows in (explanation.suggestions, explanation.neighbours, explanation.features):
        if rows:
            table([dict(each) for each in rows])
    if explanation.unit:
        line(f"An effect is how far {explanation.unit} falls without that link or feature.")
    for note in explanation.notes:
        line(f"Note: {note}")


def show_history(runs: Sequence[PastRun]) -> None:
    if not runs:
        return line("The job has no runs in this database.")
    rows = []
    for past in runs:
        record = past.record
        metric, score, _, baseline = record.headline or ("", "", "", "")
        rows.append(
            {
                "run": record.id,
                "status": past.role or record.findings.status.replace("published", "replaced"),
                "predictor": record.evaluation.predictor,
                "nodes": record.reading.nodes,
                "metric": metric,
                "score": score,
                "best baseline": baseline,
            }
        )
    table(rows)
    for past in runs:
        for reason in past.record.findings.reasons:
            line(f"{past.record.id} was held back: {reason}")
        for reason in past.last_score.reasons if past.last_score else []:
            line(f"The last scoring with {past.record.id} was held back: {reason}")
    return None


def _figures(figures: Mapping[str, float]) -> Iterable[str]:
    return [f"{words(name)} {round(value, 3):g}" for name, value in figures.items()]
