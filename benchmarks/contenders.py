"""Having socialgnn or a peer do a job, as a process of its own, and taking its results away."""

import sys
from pathlib import Path

import socialgnn
from benchmarks.cases import NAME, SUGGESTED, delete_relationships
from benchmarks.harness import Timed, timed, timed_process
from socialgnn.database.connection import Database
from socialgnn.queries import escaped
from socialgnn.servers.jars import pinned_jars
from socialgnn.servers.neo4j_server import EmbeddedNeo4j

US = "socialgnn"
PEERS = ("gds", "script")
"""Each is the module of that name in benchmarks.peers."""


def neo4j_with_gds(heap: str | None) -> EmbeddedNeo4j:
    """GDS is under the GPL, so it is downloaded and never shipped."""
    return EmbeddedNeo4j(
        heap=heap or "6g",
        settings={"dbms.security.procedures.unrestricted": "gds.*"},
        plugins=pinned_jars("benchmarks.peers", "gds-2.13.9"),
    )


def contend(database: Database, contender: str, job: Path) -> Timed:
    if contender == US:
        # A run that the gate held back would leave nothing to score.
        return timed("run", job, "--force")
    address = database.address
    login = {
        "NEO4J_URI": address.uri,
        "NEO4J_USERNAME": address.username,
        "NEO4J_PASSWORD": address.password,
    }
    peer = f"benchmarks.peers.{contender}"
    return timed_process(sys.executable, "-m", peer, job, environment=login)


def clear_results(database: Database, contender: str, job: Path) -> None:
    if contender == US:
        socialgnn.forget(job)
        return
    delete_relationships(database, SUGGESTED)
    # All that a peer puts on nodes, even in passing, is named after the job.
    prefix = f"{NAME}_"
    names = [row["propertyKey"] for row in database.read("CALL db.propertyKeys()")]
    written = [f"n.{escaped(name)}" for name in names if name.startswith(prefix)]
    removed = ", ".join([f"n:{prefix}known", *written])
    database.write(f"MATCH (n:{NAME}) CALL (n) {{ REMOVE {removed} }} IN TRANSACTIONS")
