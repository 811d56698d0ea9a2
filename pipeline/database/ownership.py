"""Refusing to write under a name that holds somebody else's data."""

from typing import Any

from socialgnn.database.connection import Database
from socialgnn.database.records import Claims, job_states, run_prefix
from socialgnn.database.vector_index import indexes_to_own
from socialgnn.errors import InputError
from socialgnn.job import Job
from socialgnn.queries import Cypher, cypher, escaped

_REMEDY = "Choose another name under [write]."


def claim(database: Database, job: Job, embedding_size: int) -> Claims:
    """The names that `job` would own, if it may have them all. This writes nothing."""
    states = job_states(database)
    held = states.pop(job.name).claims if job.name in states else Claims()
    wanted = Claims.of(job)
    for other in states.values():
        shared = (wanted.types & other.claims.types) | (wanted.indexes & other.claims.indexes)
        if wanted.labels & other.claims.labels:
            shared |= wanted.properties & other.claims.properties
        if shared:
            raise InputError(f'the job "{other.name}" writes "{min(shared)}" already. {_REMEDY}')
    marks: dict[str, Any] = {
        "stamps": list(held.stamps | wanted.stamps),
        "prefix": run_prefix(job.name),
    }
    unchecked = (
        wanted.properties - held.properties if wanted.labels <= held.labels else wanted.properties
    )
    labels, either = Cypher("|".join(map(escaped, job.labels))), " or ".join(job.labels)
    for name in sorted(unchecked):
        # If the job's record was deleted, stamped values under its default names are still its own.
        adopt = name in held.properties or (held == Claims() and name.startswith(f"{job.name}_"))
        statement = cypher(
            "publish/foreign_values", label=labels, name=name, ours=cypher("publish/ours")
        )
        if found := database.read(statement, adopt=adopt, **marks)[0]["found"]:
            raise InputError(
                f'{found:,} {either} nodes have "{name}", which is not this job\'s. {_REMEDY}'
            )
    for kind in wanted.types - held.types:
        if found := database.read(cypher("publish/foreign_links", type=kind), **marks)[0]["found"]:
            raise InputError(
                f"{found:,} {kind} relationships exist that this job did not write. {_REMEDY}"
            )
    return wanted.model_copy(
        update={"indexes": indexes_to_own(database, job, embedding_size, held)}
    )
