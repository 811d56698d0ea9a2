"""`run` and `score`, from a job to published results. The API and the flows both call these."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import TypeVar

from socialgnn.database.connection import Database
from socialgnn.database.extract import extract
from socialgnn.database.lease import leased
from socialgnn.database.ownership import claim
from socialgnn.database.records import Action, job_state
from socialgnn.database.schema import identify
from socialgnn.errors import DatabaseError, StoreError
from socialgnn.graph.build import Encodings, Graph, build
from socialgnn.job import Job
from socialgnn.models.device import on_device
from socialgnn.progress import say
from socialgnn.runs import gate, memory
from socialgnn.runs.checkup import Checkup, check_up
from socialgnn.runs.drift import aligning_rotation, feature_means
from socialgnn.runs.history import recorded_runs
from socialgnn.runs.live import Live
from socialgnn.runs.model import TrainedModel, for_scoring
from socialgnn.runs.publishing import (
    finish,
    is_live,
    is_superseded,
    prune,
    publish,
    recovered_state,
)
from socialgnn.runs.record import Findings, Outcome, Reading, RunRecord
from socialgnn.runs.report.content import Evidence, Report
from socialgnn.runs.stages import Runner, Stages
from socialgnn.runs.store import Results, Store
from socialgnn.tables import Tables
from socialgnn.tasks.task import Fitted, task_of

_LIBRARIES = ("socialgnn", "torch", "dgl", "numpy", "pandas", "numba", "faiss-cpu", "neo4j")
_RUNS_IN_TREND = 30

T = TypeVar("T")
Show = Callable[[Report, str], None]
"""Is given the report and its path, within its stage."""


@dataclass(frozen=True)
class Options:
    dry_run: bool = False
    """Do all but write to Neo4j."""
    retrain: bool = False
    """Train although nothing has changed."""
    force: bool = False
    """That, and publish whatever the gate says."""


def run(
    database: Database,
    job: Job,
    options: Options,
    runner: Runner | None = None,
    show: Show | None = None,
) -> Outcome:
    work = _Work(database, job.name, options, Stages(runner), show)
    live = Live.find(database, work.store, work.state)
    reading, tables = work.read(job)
    retrain = options.retrain or options.force or options.dry_run
    if not retrain and _trained_already(live, reading):
        say("The data and the settings are those of the live run, so training is skipped.")
        return work.apply(live, reading, tables, only_if_needed=True)
    return work.train(live, reading, tables)


def score(
    database: Database,
    job: Job,
    options: Options,
    runner: Runner | None = None,
    show: Show | None = None,
) -> Outcome:
    work = _Work(database, job.name, options, Stages(runner), show)
    live = Live.load(work.store, work.state)
    assert live.record
    reading, tables = work.read(for_scoring(job, live.record.reading.job), scoring=True)
    return work.apply(live, reading, tables, only_if_needed=False)


def check(database: Database, job: Job) -> Checkup:
    """What a run would read. Nothing is trained or written."""
    work = _Work(database, job.name, Options(dry_run=True), Stages(None), None)
    work.build(job, work.read(job)[1], None)
    return work.checkup


def _trained_already(live: Live, reading: Reading) -> bool:
    if not (live.record and live.model and live.results):
        return False
    then = live.record.reading
    same_job = gate.comparable(reading.job, then.job)
    same_job &= (reading.job.model, reading.job.tune) == (then.job.model, then.job.tune)
    return same_job and reading.fingerprint == then.fingerprint


def _fit(job: Job, graph: Graph, live: Live) -> Fitted:
    if not job.tune.minutes:
        return task_of(job).fit(job, graph)
    # Here, as Optuna takes a while to import.
    from socialgnn.tasks.tuning import tuned_fit

    return tuned_fit(job, graph, live.record.evaluation.tuned if live.record else {})


class _Work:
    """One command's connection, folder and stages."""

    checkup: Checkup
    device: AbstractContextManager[object]

    def __init__(
        self, database: Database, name: str, options: Options, stages: Stages, show: Show | None
    ) -> None:
        self.show = show
        self.database, self.name, self.options, self.stages = database, name, options, stages
        self.store = Store(identify(database).id, name)
        if options.dry_run:
            self.state = job_state(database, name)
        else:
            self.state = recovered_state(database, self.store, name)

    def read(self, job: Job, scoring: bool = False) -> tuple[Reading, Tables]:
        def work() -> tuple[Reading, Tables]:
            read_at = identify(self.database).now
            memory.require_before_reading(self.database, job)
            tables = extract(self.database, job, scoring)
            # A name that is taken is better found now than after the training.
            claim(self.database, job, job.model.embedding_size)
            reading = Reading(
                job=job,
                read_at=read_at,
                fingerprint=tables.fingerprint(),
                nodes=sum(map(len, tables.nodes.values())),
                relationships=sum(len(tables.relationships[each]) for each in job.triples),
            )
            say(f"Read {reading.nodes:,} nodes and {reading.relationships:,} relationships.")
            return reading, tables

        return self.stages("extract", work)

    def build(self, job: Job, tables: Tables, encodings: Encodings | None) -> Graph:
        graph = self.stages("build", lambda: build(job, tables, encodings))
        self.checkup = self.stages("check", lambda: check_up(job, graph, tables.notes))
        self.device = on_device(job.model, self.checkup.gigabytes)
        return graph

    def train(self, live: Live, reading: Reading, tables: Tables) -> Outcome:
        job, stages = reading.job, self.stages
        graph = self.build(job, tables, None)
        fitted = self._on_device("train", lambda: _fit(job, graph, live))
        raw = self._on_device("predict", lambda: task_of(job).predict(job, graph, fitted))
        rotation = aligning_rotation(raw, live.predictions_for(job))
        model = TrainedModel(fitted, rotation, feature_means(graph.features[job.label]))
        run = reading.new_id()
        results = Results(run, run, reading, model.aligned(raw))
        findings = stages(
            "gate",
            lambda: live.review(
                reading, graph, results.predictions, fitted.evaluation, self.options.force
            ),
        )
        findings = self._judged(findings, *fitted.evaluation.notes)
        versions = {name: version(name) for name in _LIBRARIES}
        record = RunRecord(
            id=run,
            reading=reading,
            evaluation=fitted.evaluation,
            versions=versions,
            findings=findings,
        )

        def save() -> None:
            model.save(self.store, record)
            self.store.save_results(results)

        stages("save", save)
        outcome = self._deliver(record, results, findings, "run")
        return self._reported(outcome, record.with_findings(outcome), model, graph, results, live)

    def apply(self, live: Live, reading: Reading, tables: Tables, only_if_needed: bool) -> Outcome:
        """Publish what the live model makes of `tables`."""
        assert live.record
        assert live.results
        assert live.model
        job, model, results, stages = reading.job, live.model, live.results, self.stages
        then = results.reading
        if (
            only_if_needed
            and live.state.state == "complete"
            and (reading.fingerprint, job.task, job.write)
            == (then.fingerprint, then.job.task, then.job.write)
            and stages("verify", lambda: is_live(self.database, live.state, results))
        ):
            findings = Findings(status="unchanged", seconds=stages.seconds)
            return Outcome.of(live.record, reading, findings, self.store.report(results.id))
        graph = self.build(job, tables, model.fitted.encodings)
        predictions = self._on_device("predict", lambda: model.predict(job, graph))
        findings = stages(
            "gate", lambda: live.review(reading, graph, predictions, None, self.options.force)
        )
        findings = self._judged(findings)
        scored = replace(results, id=reading.new_id(), reading=reading, predictions=predictions)
        stages("save", lambda: self.store.save_results(scored))
        outcome = self._deliver(live.record, scored, findings, "score")
        return self._reported(outcome, live.record, model, graph, scored, live)

    def _on_device(self, stage: str, work: Callable[[], T]) -> T:
        def placed() -> T:
            with self.device:
                return work()

        return self.stages(stage, placed)

    def _judged(self, findings: Findings, *notes: str) -> Findings:
        status = "held_back" if findings.reasons else findings.status
        return findings.model_copy(
            update={
                "status": "dry_run" if self.options.dry_run else status,
                "notes": [*self.checkup.warnings, *notes, *findings.notes],
                "seconds": self.stages.seconds,
            }
        )

    def _deliver(
        self, record: RunRecord, results: Results, findings: Findings, action: Action
    ) -> Outcome:
        """Publish the results if they may be, and record what became of them."""
        trained = action == "run"
        if not self.options.dry_run:
            with leased(self.database, self.name) as lease:
                finish(lease, self.store)
                changes: dict[str, object] = {}
                if findings.reasons:
                    pass
                elif is_superseded(lease.state, results, action):
                    changes = {"status": "superseded"}
                else:
                    written = self.stages(
                        "publish",
                        lambda: publish(
                            lease, self.store, results, action, record if trained else None
                        ),
                    )
                    changes = {"status": "published", "written": written}
                findings = findings.model_copy(update=changes)
                if trained:
                    record = record.with_findings(findings)
                    lease.record(record.properties())
                else:
                    scoring = Outcome.of(record, results.reading, findings)
                    lease.record({"id": record.id, "last_score": scoring.model_dump_json()})
        if trained:
            self.store.update_run(record)
        return Outcome.of(record, results.reading, findings)

    def _reported(
        self,
        outcome: Outcome,
        record: RunRecord,
        model: TrainedModel,
        graph: Graph,
        results: Results,
        live: Live,
    ) -> Outcome:
        def work() -> None:
            from socialgnn.runs.report import page

            recorded = recorded_runs(self.database, self.name, _RUNS_IN_TREND)
            past = {each.record.id: each.record for each in reversed(recorded)}
            past.setdefault(record.id, record)
            then = live.record if live.record and live.record.id != record.id else None
            evidence = Evidence(
                outcome,
                results.reading,
                graph,
                self.checkup.facts,
                results.predictions,
                record,
                model.fitted.diagnostics,
                then if then and gate.comparable(then.reading.job, record.reading.job) else None,
                [*past.values()],
            )
            report = page.compose(evidence)
            self.store.save_report(results.id, page.html(report, evidence))
            if self.show:
                self.show(report, self.store.report(results.id))

        notes = outcome.notes
        try:
            self.stages("report", work)
            prune(self.database, self.store, self.name)
        # The results may be live by now, so this must not pass for a run that failed.
        except (StoreError, DatabaseError) as error:
            notes = [*notes, f"The report or the pruning could not be finished. {error}"]
        report = self.store.report(results.id)
        return outcome.model_copy(
            update={"report": report, "notes": notes, "seconds": self.stages.seconds}
        )
