"""What is live when a command starts, and how today's graph and results compare with it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from socialgnn.database.connection import Database
from socialgnn.database.records import JobState
from socialgnn.errors import InputError
from socialgnn.evaluation import Evaluation, Scores
from socialgnn.graph.build import Graph
from socialgnn.graph.features import encode_features
from socialgnn.job import Job
from socialgnn.predictions import Predictions
from socialgnn.runs import gate
from socialgnn.runs.drift import feature_drift, prediction_drift
from socialgnn.runs.history import recorded_runs
from socialgnn.runs.model import TrainedModel
from socialgnn.runs.record import Findings, Reading, RunRecord
from socialgnn.runs.store import MissingFilesError, Results, Store
from socialgnn.tasks.task import Fitted, task_of

WARM_STARTS_IN_A_ROW = 6
"""Then the kind of model is chosen again, and what deleted data taught is gone."""


@dataclass(frozen=True)
class Live:
    """Each part is None if the job has published nothing, or if that part has been lost."""

    state: JobState
    record: RunRecord | None = None
    model: TrainedModel | None = None
    results: Results | None = None

    @classmethod
    def load(cls, store: Store, state: JobState) -> Self:
        """All of it, from the job's folder."""
        if not state.live_run or not state.live_results:
            raise InputError("the job has no live model. Train one with `socialgnn run`.")
        record = store.run(state.live_run)
        return cls(
            state, record, TrainedModel.load(store, record), store.results(state.live_results)
        )

    @classmethod
    def find(cls, database: Database, store: Store, state: JobState) -> Self:
        """As much of it as there is. The gate needs only the record, which Neo4j holds too."""
        if not state.live_run:
            return cls(state)
        with suppress(MissingFilesError):
            return cls.load(store, state)
        runs = recorded_runs(database, state.name, 1, state.live_run)
        return cls(state, runs[0].record if runs else None)

    def is_trained_on(self, reading: Reading) -> bool:
        if not (self.record and self.results and self._has_the_model_of(reading.job)):
            return False
        return reading.fingerprint == self.record.reading.fingerprint

    def start_for(self, reading: Reading) -> Fitted | None:
        """The model that a training may start from, if its task finds that this leaks nothing.

        Unchanged data starts afresh, so that training it again gives a result that can be repeated.
        """
        job = reading.job
        if self.record and self.model and self._has_the_model_of(job) and job.model.warm_start:
            changed = reading.fingerprint != self.record.reading.fingerprint
            if changed and self.record.evaluation.warm_starts < WARM_STARTS_IN_A_ROW:
                return self.model.fitted
        return None

    def _has_the_model_of(self, job: Job) -> bool:
        if not (self.record and self.model):
            return False
        then = self.record.reading.job
        return gate.comparable(job, then) and (job.model, job.tune) == (then.model, then.tune)

    def predictions_for(self, job: Job) -> Predictions | None:
        """The live predictions, if their keys mean the same nodes as those of `job`."""
        if self.results is None:
            return None
        then = self.results.reading.job
        return self.results.predictions if (job.label, job.key) == (then.label, then.key) else None

    def review(
        self,
        reading: Reading,
        graph: Graph,
        predictions: Predictions,
        evaluation: Evaluation | None,
        force: bool,
    ) -> Findings:
        """Grade the live results, measure drift, and apply the gate. Scoring has no evaluation."""
        job, earlier = reading.job, self.predictions_for(reading.job)
        last = self.results or self.record
        same = last is not None and gate.comparable(job, last.reading.job)
        reasons = gate.unusable(predictions)
        if reasons:
            return Findings(reasons=reasons)
        drift = self._feature_drift(job, graph)
        drift |= prediction_drift(predictions, earlier) if earlier else {}
        if job.gate.enabled and not force:
            reasons += gate.collapsed(predictions, earlier if same else None)
            if last and same:
                reasons += gate.shrunk(reading, last.reading, predictions, earlier)
            if earlier and same and evaluation is None:
                reasons += gate.unfit(predictions, earlier, drift)
            if evaluation and self.record and gate.comparable(job, self.record.reading.job):
                reasons += gate.worse(evaluation, self.record)
        grades = task_of(job).grade(job, graph, earlier) if earlier and same else {}
        changed = "The subgraph or the task has changed, so the live run is not compared with."
        notes = [changed] if last and not same else []
        return Findings(reasons=reasons, notes=notes, grades=grades, drift=drift)

    def _feature_drift(self, job: Job, graph: Graph) -> Scores:
        if self.model is None:
            return {}
        features = graph.features[job.label]
        drift: Scores = {}
        for name, encoding in self.model.fitted.encodings.get(job.label, {}).items():
            if name in features.encodings:
                # A feature that has changed its type cannot be measured on the old scale.
                with suppress(InputError):
                    today = encode_features(graph.nodes[job.label], job.label, {name: encoding})
                    drift |= feature_drift(today, self.model.feature_means)
        return drift
