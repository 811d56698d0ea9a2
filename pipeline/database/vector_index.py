"""The cosine indexes on a job's embeddings, one for each label."""

from itertools import product

from socialgnn.database.connection import Database
from socialgnn.database.lease import Lease
from socialgnn.database.records import Claims
from socialgnn.database.schema import Index, indexes
from socialgnn.errors import InputError
from socialgnn.job import Job
from socialgnn.queries import Cypher, cypher, escaped


def indexes_to_own(database: Database, job: Job, size: int, held: Claims) -> frozenset[str]:
    """Those that the job would own. Somebody else's that is just right is used, not owned."""
    owned = set(job.indexes.values())
    for index, (label, name) in product(indexes(database), job.indexes.items()):
        in_the_way = index.name == name or index.covers("VECTOR", label, _property(job))
        if in_the_way and index.name not in held.indexes:
            if not _fits(index, job, size):
                raise InputError(
                    f'the index "{index.name}", which this job did not make, is in the way of its '
                    "own. Set vector_index = false under [write], or run: "
                    f"DROP INDEX {escaped(index.name)}"
                )
            owned.remove(name)
    return frozenset(owned)


def missing_indexes(database: Database, job: Job, size: int) -> dict[str, str]:
    """Their names, by label."""
    there = {index.name for index in indexes(database) if _fits(index, job, size)}
    return {label: name for label, name in job.indexes.items() if name not in there}


def drop_indexes(lease: Lease, keeping: tuple[Job, int] | None = None) -> None:
    """Drop the job's indexes, but for those that fit this job and embedding size."""
    for index in indexes(lease.database):
        owned = index.name in lease.state.claims.indexes and index.type == "VECTOR"
        if owned and not (keeping and _fits(index, *keeping)):
            lease.change_schema(cypher("publish/drop_index", name=index.name))


def ensure_indexes(lease: Lease, job: Job, size: int) -> None:
    """Called before the embeddings are written, so that an index is whole when they are."""
    drop_indexes(lease, keeping=(job, size))
    for label, name in missing_indexes(lease.database, job, size).items():
        names = {"name": name, "label": label, "property": _property(job)}
        lease.change_schema(cypher("publish/create_index", size=Cypher(size), **names))
    for name in job.indexes.values():
        lease.database.read(cypher("publish/await_index"), name=name)


def _fits(index: Index, job: Job, size: int) -> bool:
    return (
        any(
            index.name == name and index.covers("VECTOR", label, _property(job))
            for label, name in job.indexes.items()
        )
        and index.settings.get("vector.dimensions") == size
        and index.settings.get("vector.similarity_function") == "COSINE"
    )


def _property(job: Job) -> str:
    return job.output("embedding") or ""
