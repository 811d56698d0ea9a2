"""What a report is made from, and what it is made of. All text in it is plain, and unescaped."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socialgnn.diagnostics import Diagnostics
from socialgnn.graph.build import Graph
from socialgnn.graph.hashing import uniform
from socialgnn.graph.links import Rows
from socialgnn.job import Job
from socialgnn.predictions import Predictions
from socialgnn.runs.record import Outcome, Reading, RunRecord

_TYPICAL_DEGREE = 8


@dataclass(frozen=True)
class Evidence:
    """A run or a scoring. `record` and `diagnostics` are those of the model's training."""

    outcome: Outcome
    reading: Reading
    graph: Graph
    facts: dict[str, str]
    predictions: Predictions
    record: RunRecord
    diagnostics: Diagnostics
    live: RunRecord | None
    """The run that was live before, if it is another and its figures mean the same."""
    past: list[RunRecord]
    """The job's training runs, the oldest first."""

    @property
    def job(self) -> Job:
        return self.reading.job

    @property
    def trained(self) -> bool:
        return self.reading == self.record.reading

    @cached_property
    def degrees(self) -> Rows:
        return self.graph.degrees(self.job.label)

    @cached_property
    def sample(self) -> Rows:
        """All nodes, shuffled by key, so that one report's examples are the next one's too."""
        return np.argsort(uniform(self.graph.hashes[self.job.label], 7))

    @cached_property
    def example(self) -> int:
        """A node with enough links to be interesting, and few enough to draw."""
        unsuited = np.abs(self.degrees - _TYPICAL_DEGREE).astype(float)
        if lists := self.predictions.lists:
            unsuited[lists.targets[:, 0] < 0] += len(unsuited)
        return int(self.sample[unsuited[self.sample].argmin()])


@dataclass(frozen=True)
class Verdict:
    title: str
    good: bool
    summary: list[str]
    advice: list[str]


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    rows: list[dict[str, str]]


@dataclass(frozen=True)
class Plot:
    key: str
    title: str
    caption: str
    uri: str


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    tables: list[Table]
    plots: list[Plot]
    queries: list[str]
