"""Making a run's report, most of it while Neo4j is busy with the results."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from socialgnn.database.connection import Database
from socialgnn.runs.history import recorded_runs
from socialgnn.runs.record import Outcome
from socialgnn.runs.report.content import Evidence, Plot, Report
from socialgnn.runs.store import Store

_RUNS_IN_TREND = 30

Show = Callable[[Report, str], None]
"""Is given the report and its path, within its stage."""


class Reporter:
    def __init__(self, evidence: Evidence, pool: ThreadPoolExecutor) -> None:
        """`evidence` is as it stands before publishing, and needs no past runs."""
        self._evidence, self._plots = evidence, pool.submit(_plots, evidence)

    def finish(
        self, database: Database, store: Store, results: str, outcome: Outcome, show: Show | None
    ) -> None:
        early, record = self._plots.result(), self._evidence.record
        from socialgnn.runs.report import page

        recorded = recorded_runs(database, outcome.job, _RUNS_IN_TREND)
        past = {each.record.id: each.record for each in reversed(recorded)}
        past.setdefault(record.id, record)
        evidence = replace(self._evidence, outcome=outcome, past=[*past.values()])
        report = page.compose(evidence, early)
        store.save_report(results, page.html(report, evidence))
        if show:
            show(report, store.report(results))


def _plots(evidence: Evidence) -> list[Plot]:
    # Here, as matplotlib takes a while to import.
    from socialgnn.runs.report import page

    return page.plots_of_results(evidence)
