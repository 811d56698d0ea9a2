"""The GnnJob and GnnRun nodes: what a job has published, and what it owns."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from socialgnn.database.connection import Database, Row
from socialgnn.errors import check_format
from socialgnn.job import Job
from socialgnn.queries import cypher

FORMAT = 1

Action = Literal["run", "score", "rollback", "forget"]


class Claims(BaseModel):
    """The names that a job writes under.

    A value is the job's if its name is claimed and its node has a stamp: one of the `stamps`
    properties, holding one of the job's run ids. A relationship is if its `run` holds one.
    """

    model_config = ConfigDict(frozen=True)

    labels: frozenset[str] = frozenset()
    stamps: frozenset[str] = frozenset()
    properties: frozenset[str] = frozenset()
    """With the stamps among them."""
    types: frozenset[str] = frozenset()
    indexes: frozenset[str] = frozenset()
    marked: frozenset[str] = frozenset()
    """The types of others' relationships that get its properties, and are stamped like nodes."""
    groups: frozenset[str] = frozenset()
    """The labels of the nodes that it makes."""

    @classmethod
    def of(cls, job: Job) -> Self:
        def named(*settings: str) -> frozenset[str]:
            return frozenset(filter(None, map(job.output, settings)))

        return cls(
            labels=frozenset(job.keyed),
            stamps=named("run"),
            properties=named("run", "prediction", "confidence", "embedding"),
            types=named("relationship"),
            marked=frozenset(kind for _, kind, _ in job.classified),
            groups=named("group"),
        )

    def __or__(self, other: Self) -> Self:
        return type(self)(**{name: mine | getattr(other, name) for name, mine in self})


class JobState(BaseModel):
    """A GnnJob node. Each `*_results` names a folder of the store."""

    model_config = ConfigDict(frozen=True)

    name: str
    format: int = FORMAT
    state: Literal["empty", "publishing", "complete"] = "empty"
    seq: int = 0
    live_run: str | None = None
    live_results: str | None = None
    previous_run: str | None = None
    previous_results: str | None = None
    pending_run: str | None = None
    pending_results: str | None = None
    pending_action: Action | None = None
    trained_read_at: int = 0
    """When the graph was read for the latest run to be published, in the database's ms."""
    results_read_at: int = 0
    """The same for the latest results, which `score` also makes."""
    claims: Claims = Claims()

    @classmethod
    def of(cls, properties: Row) -> Self:
        check_format(f'The record of the job "{properties["name"]}"', properties["format"], FORMAT)
        claims = Claims.model_validate_json(properties["claims"])
        return cls.model_validate(properties | {"claims": claims})

    def properties(self) -> dict[str, Any]:
        return self.model_dump() | {"claims": self.claims.model_dump_json()}


def job_states(database: Database) -> dict[str, JobState]:
    states = (JobState.of(row["job"]) for row in database.read(cypher("job/all")))
    return {state.name: state for state in states}


def job_state(database: Database, name: str) -> JobState:
    return job_states(database).get(name) or JobState(name=name)


def run_rows(database: Database, job: str, most: int, run: str | None = None) -> list[Row]:
    """The job's latest GnnRun nodes, or only the one with the id `run`."""
    return database.read(cypher("job/runs"), job=job, id=run, most=most)


def run_prefix(job: str) -> str:
    """What the ids of a job's runs start with. No job's name holds a hyphen."""
    return f"{job}-"
