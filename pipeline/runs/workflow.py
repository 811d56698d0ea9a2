"""`run` and `score`, from a job to published results. The API and the flows both call these."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import TypeVar

from socialgnn.database.connection import Database
from socialgnn.database.extract import extract
from socialgnn.database.ownership import claim
from socialgnn.database.records import job_state
from socialgnn.database.schema import identify
from socialgnn.differences import settle
from socialgnn.errors import DatabaseError, StoreError
from socialgnn.graph.build import Encodings, Graph, build
from socialgnn.job import Job
from socialgnn.models.device import on_device
from socialgnn.progress import say
from socialgnn.runs import gate, memory
from socialgnn.runs.checkup import Checkup, check_up
from socialgnn.runs.delivering import deliver
from socialgnn.runs.drift import aligning_rotation, feature_means
from socialgnn.runs.live import Live
from socialgnn.runs.model import TrainedModel, for_scoring
from socialgnn.runs.publishing import (
    is_live,
    prune,
    recovered_state,
)
from socialgnn.runs.record import Findings, Outcome, Reading, RunRecord
from socialgnn.runs.report.content import Evidence
from socialgnn.runs.reporting import Reporter, Show
from socialgnn.runs.stages import Runner, Stages
from socialgnn.runs.store import Results, Store
from socialgnn.tables import Tables
from socialgnn.tasks.task import Fitted, task_of

_LIBRARIES = ("socialgnn", "torch", "dgl", "numpy", "pandas", "numba", "faiss-cpu", "neo4j")

T = TypeVar("T")


@dataclass(frozen=True)
class Options:
    dry_run: bool = False
    """Do all but write to Neo4j."""
    retrain: bool = False
    """Train although nothing has changed."""
    force: bool = False
    """That, and publish all results afresh, whatever the gate says."""


def run(
    database: Database,
    job: Job,
    options: Options,
    runner: Runner | None = None,
    show: Show | None = None,
) -> Outcome:
    work = _Work(database, job.name, options, Stages(runner), show)
    live, reading = Live.find(database, work.store, work.state), work.read(job)
    retrain = options.retrain or options.force or options.dry_run
    if not retrain and live.is_trained_on(reading):
        say("The data and the settings are those of the live run, so training is skipped.")
        return work.apply(live, reading, only_if_needed=True)
    # The live results would take memory all through the training.
    live = replace(live, results=None)
    return work.train(live, reading)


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
    reading = work.read(for_scoring(job, live.record.reading.job), scoring=True)
    return work.apply(live, reading, only_if_needed=False)


def check(database: Database, job: Job) -> Checkup:
    """What a run would read. Nothing is trained or written."""
    work = _Work(database, job.name, Options(dry_run=True), Stages(None), None)
    work.build(work.read(job).job, None)
    return work.checkup


def _fit(reading: Reading, graph: Graph, live: Live) -> Fitted:
    if not (job := reading.job).tune.minutes:
        return task_of(job).fit(job, graph, live.start_for(reading))
    # Here, as Optuna takes a while to import.
    from socialgnn.tasks.tuning import tuned_fit

    return tuned_fit(job, graph, live.record.evaluation.tuned if live.record else {})


class _Work:
    """One command's connection, folder and stages."""

    tables: Tables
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

    def read(self, job: Job, scoring: bool = False) -> Reading:
        def work() -> Reading:
            read_at = identify(self.database).now
            memory.require_before_reading(self.database, job)
            self.tables = tables = extract(self.database, job, scoring)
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
            return reading

        return self.stages("extract", work)

    def build(self, job: Job, encodings: Encodings | None) -> Graph:
        graph = self.stages("build", lambda: build(job, self.tables, encodings))
        self.checkup = self.stages("check", lambda: check_up(job, graph, self.tables.notes))
        del self.tables
        self.device = on_device(job.model, self.checkup.gigabytes)
        return graph

    def train(self, live: Live, reading: Reading) -> Outcome:
        job, stages = reading.job, self.stages
        graph = self.build(job, None)
        fitted = self._on_device("train", lambda: _fit(reading, graph, live))
        raw = self._on_device("predict", lambda: task_of(job).predict(job, graph, fitted))
        live = Live.find(self.database, self.store, live.state)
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
        return self._conclude(record, results, findings, model, graph, live)

    def apply(self, live: Live, reading: Reading, only_if_needed: bool) -> Outcome:
        """Publish what the live model makes of the graph that was read."""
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
        graph = self.build(job, model.fitted.encodings)
        predictions = self._on_device("predict", lambda: model.predict(job, graph))
        findings = stages(
            "gate", lambda: live.review(reading, graph, predictions, None, self.options.force)
        )
        findings = self._judged(findings)
        if job.task == then.job.task and not self.options.force:
            settle(predictions, results.predictions)
        scored = replace(results, id=reading.new_id(), reading=reading, predictions=predictions)
        stages("save", lambda: self.store.save_results(scored))
        return self._conclude(live.record, scored, findings, model, graph, live)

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

    def _conclude(
        self,
        record: RunRecord,
        results: Results,
        findings: Findings,
        model: TrainedModel,
        graph: Graph,
        live: Live,
    ) -> Outcome:
        database, store, reading = self.database, self.store, results.reading
        then = live.record if live.record and live.record.id != record.id else None
        evidence = Evidence(
            Outcome.of(record, reading, findings),
            reading,
            graph,
            self.checkup.facts,
            results.predictions,
            record,
            model.fitted.diagnostics,
            then if then and gate.comparable(then.reading.job, record.reading.job) else None,
            past=[],
        )
        with ThreadPoolExecutor(1) as pool:
            reporter = Reporter(evidence, pool)
            if not self.options.dry_run:
                findings = deliver(
                    database, store, self.stages, record, results, findings, self.options.force
                )
            outcome = Outcome.of(record, reading, findings)
            notes = outcome.notes
            try:
                self.stages(
                    "report",
                    lambda: reporter.finish(database, store, results.id, outcome, self.show),
                )
                prune(database, store, self.name)
            # The results may be live by now, so this must not pass for a run that failed.
            except (StoreError, DatabaseError) as error:
                notes = [*notes, f"The report or the pruning could not be finished. {error}"]
        return outcome.model_copy(
            update={
                "report": store.report(results.id),
                "notes": notes,
                "seconds": self.stages.seconds,
            }
        )
