"""Refusing to write under a name that holds somebody else's data."""

from typing import Any

from socialgnn.database.connection import Database
from socialgnn.database.own_indexes import indexes_to_own, wanted_indexes
from socialgnn.database.records import Claims, job_states, run_prefix
from socialgnn.errors import InputError
from socialgnn.job import Job
from socialgnn.queries import Cypher, any_of, cypher

_REMEDY = "Choose another name under [write]."


def claim(database: Database, job: Job, embedding_size: int) -> Claims:
    """The names that `job` would own, if it may have them all. This writes nothing."""
    states = job_states(database)
    held = states.pop(job.name).claims if job.name in states else Claims()
    wanted = Claims.of(job)
    named = {each.name for each in wanted_indexes(job, embedding_size)}
    for other in states.values():
        shared = (wanted.types & other.claims.types) | (named & other.claims.indexes)
        shared |= wanted.groups & other.claims.groups
        if wanted.labels & other.claims.labels or wanted.marked & other.claims.marked:
            shared |= wanted.properties & other.claims.properties
        if shared:
            raise InputError(f'the job "{other.name}" writes "{min(shared)}" already. {_REMEDY}')
    marks: dict[str, Any] = {
        "stamps": list(held.stamps | wanted.stamps),
        "prefix": run_prefix(job.name),
    }
    ours = cypher("publish/ours")
    for label in wanted.groups - held.groups:
        statement = cypher("publish/foreign_groups", label=label, ours=ours)
        if found := database.read(statement, **marks)[0]["found"]:
            raise InputError(f"{found:,} {label} nodes exist that this job did not make. {_REMEDY}")
    for unit, holders, before in (
        ("nodes", wanted.labels, held.labels),
        ("relationships", wanted.marked, held.marked),
    ):
        names = any_of(holders)
        pattern = Cypher("(n)" if unit == "nodes" else f"()-[n:{names}]->()")
        unchecked = wanted.properties - held.properties if holders <= before else wanted.properties
        for name in sorted(unchecked if holders else []):
            # With the job's record deleted, stamped values under its default names are its own.
            adopt = name in held.properties or (
                held == Claims() and name.startswith(f"{job.name}_")
            )
            statement = cypher(
                "publish/foreign_values", pattern=pattern, label=names, name=name, ours=ours
            )
            if found := database.read(statement, adopt=adopt, **marks)[0]["found"]:
                raise InputError(
                    f'{found:,} {" or ".join(sorted(holders))} {unit} have "{name}", which is not '
                    f"this job's. {_REMEDY}"
                )
    for kind in wanted.types - held.types:
        if found := database.read(cypher("publish/foreign_links", type=kind), **marks)[0]["found"]:
            raise InputError(
                f"{found:,} {kind} relationships exist that this job did not write. {_REMEDY}"
            )
    return wanted.model_copy(
        update={"indexes": indexes_to_own(database, job, embedding_size, held)}
    )
