"""A job's indexes: a cosine index on each label's embeddings, and one on its group nodes' keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from socialgnn.database.connection import Database
from socialgnn.database.lease import Lease
from socialgnn.database.records import Claims
from socialgnn.database.schema import Index, indexes
from socialgnn.errors import InputError
from socialgnn.job import GROUP_KEY, Job
from socialgnn.queries import Cypher, cypher, escaped


@dataclass(frozen=True)
class Wanted:
    name: str
    on: tuple[str, str, str]
    """The index's type, label and property."""
    settings: dict[str, Any]

    def is_met_by(self, index: Index) -> bool:
        same = index.name == self.name and index.covers(*self.on)
        return same and self.settings.items() <= index.settings.items()

    def statement(self) -> Cypher:
        kind, label, name = self.on
        size = Cypher(self.settings.get("vector.dimensions", ""))
        statement = f"publish/create_{kind.lower()}_index"
        return cypher(statement, name=self.name, label=label, property=name, size=size)


def wanted_indexes(job: Job, size: int) -> list[Wanted]:
    cosine = {"vector.dimensions": size, "vector.similarity_function": "COSINE"}
    wanted = [
        Wanted(name, ("VECTOR", label, job.output("embedding") or ""), cosine)
        for label, name in job.indexes.items()
    ]
    if label := job.output("group"):
        wanted.append(Wanted(f"{job.name}_groups", ("RANGE", label, GROUP_KEY), {}))
    return wanted


def indexes_to_own(database: Database, job: Job, size: int, held: Claims) -> frozenset[str]:
    """Those that the job would own. Somebody else's that is just right is used, not owned."""
    owned = {each.name for each in wanted_indexes(job, size)}
    for index, wanted in product(indexes(database), wanted_indexes(job, size)):
        in_the_way = index.name == wanted.name or index.covers(*wanted.on)
        if in_the_way and index.name not in held.indexes:
            if not wanted.is_met_by(index):
                remedy = (
                    "Set vector_index = false under [write], or run" if wanted.settings else "Run"
                )
                raise InputError(
                    f'the index "{index.name}", which this job did not make, is in the way of its '
                    f"own. {remedy}: DROP INDEX {escaped(index.name)}"
                )
            owned.remove(wanted.name)
    return frozenset(owned)


def missing_indexes(database: Database, job: Job, size: int) -> list[Wanted]:
    there = indexes(database)
    return [each for each in wanted_indexes(job, size) if not any(map(each.is_met_by, there))]


def drop_indexes(lease: Lease, keeping: Sequence[Wanted] = ()) -> None:
    claims = lease.state.claims
    for index in indexes(lease.database):
        ours = index.type == "VECTOR" or {*index.labels} & claims.groups
        if index.name in claims.indexes and ours and not any(x.is_met_by(index) for x in keeping):
            lease.change_schema(cypher("publish/drop_index", name=index.name))


def ensure_indexes(lease: Lease, job: Job, size: int) -> None:
    """Called before the embeddings are written, so that an index is whole when they are."""
    drop_indexes(lease, keeping=wanted_indexes(job, size))
    for each in missing_indexes(lease.database, job, size):
        lease.change_schema(each.statement())
    for each in wanted_indexes(job, size):
        lease.database.read(cypher("publish/await_index"), name=each.name)
