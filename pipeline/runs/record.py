"""What is recorded of a run, in its folder and in Neo4j, and what a command answers."""

import json
import secrets
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from socialgnn.database.records import run_prefix
from socialgnn.database.writer import Written
from socialgnn.evaluation import Evaluation, Scores
from socialgnn.job import Job

FORMAT = 1

Status = Literal["publishing", "published", "held_back", "superseded", "unchanged", "dry_run"]
VERDICTS: dict[Status, str] = {
    "published": "published",
    "held_back": "held back, and the live results are untouched",
    "superseded": "not published, as newer results went live meanwhile",
    "unchanged": "nothing has changed, so nothing was written",
    "dry_run": "a dry run, so nothing was written",
}


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Reading(_Record):
    """One reading of the graph."""

    job: Job
    read_at: int
    """Milliseconds since 1970, by the database's clock."""
    fingerprint: str
    nodes: int
    relationships: int

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.read_at / 1000, UTC)

    def new_id(self) -> str:
        """Short, so that Neo4j stores it within a property record."""
        return f"{run_prefix(self.job.name)}{self.time:%y%m%d-%H%M%S}-{secrets.token_hex(3)}"


class Findings(_Record):
    """What a run or a scoring found beside its predictions."""

    status: Status = "publishing"
    reasons: list[str] = []
    """Why it was held back."""
    notes: list[str] = []
    grades: Scores = {}
    """How the live predictions did on what has happened since they were made."""
    drift: Scores = {}
    written: Written = Written()
    seconds: dict[str, float] = {}


class RunRecord(_Record):
    """A training run."""

    format: int = FORMAT
    id: str
    reading: Reading
    evaluation: Evaluation
    versions: dict[str, str]
    findings: Findings = Findings()

    def with_findings(self, findings: Findings) -> "RunRecord":
        return self.model_copy(update={"findings": findings})

    @property
    def headline(self) -> tuple[str, float, str, float] | None:
        """The first test metric's name and value, then the best baseline and its value."""
        metrics, baselines = self.evaluation.metrics, self.evaluation.baselines
        if not metrics:
            return None
        metric = next(iter(metrics))
        best = max(baselines, key=lambda name: baselines[name][metric])
        return metric, metrics[metric], best, baselines[best][metric]

    def properties(self) -> dict[str, Any]:
        """The GnnRun node: all of the record as JSON, and the main facts for Cypher to read."""
        names = ("metric", "score", "best_baseline", "baseline_score")
        return dict(zip(names, self.headline or (), strict=False)) | {
            "id": self.id,
            "format": self.format,
            "status": self.findings.status,
            "reasons": self.findings.reasons,
            "read_at": self.reading.time,
            "predictor": self.evaluation.predictor,
            "nodes": self.reading.nodes,
            "relationships": self.reading.relationships,
            "seconds": sum(self.findings.seconds.values()),
            "settings": self.reading.job.model_dump_json(),
            "metrics": json.dumps(self.evaluation.metrics),
            "record": self.model_dump_json(),
        }


class Outcome(Findings):
    """The answer of `run`, `score` and `rollback`. `run` names the training run."""

    job: str
    run: str
    predictor: str
    nodes: int
    relationships: int
    metrics: Scores
    baselines: dict[str, Scores]
    report: str
    """The path of its HTML report, if it has one."""

    @property
    def verdict(self) -> str:
        return f"{self.job}: {VERDICTS[self.status]}. Run {self.run}, by {self.predictor}."

    @classmethod
    def of(
        cls, record: RunRecord, reading: Reading, findings: Findings, report: str = ""
    ) -> "Outcome":
        return cls(
            **dict(findings),
            job=reading.job.name,
            run=record.id,
            predictor=record.evaluation.predictor,
            nodes=reading.nodes,
            relationships=reading.relationships,
            metrics=record.evaluation.metrics,
            baselines=record.evaluation.baselines,
            report=report,
        )
