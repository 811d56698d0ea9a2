"""The cosine index on a job's embeddings."""

from socialgnn.database.connection import Database
from socialgnn.database.lease import Lease
from socialgnn.database.records import Claims
from socialgnn.database.schema import Index, indexes
from socialgnn.errors import InputError
from socialgnn.job import Job
from socialgnn.queries import Cypher, cypher, escaped


def index_to_own(database: Database, job: Job, size: int, held: Claims) -> frozenset[str]:
    """The index that the job would own. Somebody else's that is just right is used, not owned."""
    name = job.output("vector_index")
    if name is None:
        return frozenset()
    for index in indexes(database):
        in_the_way = index.name == name or index.covers("VECTOR", job.label, _property(job))
        if in_the_way and index.name not in held.indexes:
            if _fits(index, job, size):
                return frozenset()
            raise InputError(
                f'the index "{index.name}", which this job did not make, is in the way of its own. '
                f"Set vector_index = false under [write], or run: DROP INDEX {escaped(index.name)}"
            )
    return frozenset([name])


def has_index(database: Database, job: Job, size: int) -> bool:
    wanted = job.output("vector_index")
    return not wanted or any(_fits(index, job, size) for index in indexes(database))


def drop_indexes(lease: Lease, keeping: tuple[Job, int] | None = None) -> None:
    """Drop the job's indexes, but for one that fits this job and embedding size."""
    for index in indexes(lease.database):
        owned = index.name in lease.state.claims.indexes and index.type == "VECTOR"
        if owned and not (keeping and _fits(index, *keeping)):
            lease.change_schema(cypher("publish/drop_index", name=index.name))


def ensure_index(lease: Lease, job: Job, size: int) -> None:
    """Called before the embeddings are written, so that the index is whole when they are."""
    drop_indexes(lease, keeping=(job, size))
    name = job.output("vector_index")
    if name is None:
        return
    if not has_index(lease.database, job, size):
        names = {"name": name, "label": job.label, "property": _property(job)}
        lease.change_schema(cypher("publish/create_index", size=Cypher(size), **names))
    lease.database.read(cypher("publish/await_index"), name=name)


def _fits(index: Index, job: Job, size: int) -> bool:
    return (
        index.name == job.output("vector_index")
        and index.covers("VECTOR", job.label, _property(job))
        and index.settings.get("vector.dimensions") == size
        and index.settings.get("vector.similarity_function") == "COSINE"
    )


def _property(job: Job) -> str:
    return job.output("embedding") or ""
