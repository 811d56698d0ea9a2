"""What the peers share: the job to do, a plain driver session, and a timer for stages."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import neo4j
import pandas as pd

from socialgnn import Address, Job, LinkPrediction, NodeClassification, read_job

_BATCH = 10_000


class Client:
    """For a job with one label and one type, whose names need no quoting."""

    def __init__(self, job: Job, session: neo4j.Session) -> None:
        self.job, self.session = job, session
        self.seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.seconds[name] = perf_counter() - start

    def run(self, statement: str, **parameters: Any) -> None:
        self.session.run(statement, parameters).consume()

    def write_rows(self, statement: str, rows: list[dict[str, Any]]) -> None:
        """Run `statement` for each `row`, whose `key` names the node `n`."""
        found = f"UNWIND $rows AS row MATCH (n:{self.job.label} {{{self.job.key}: row.key}})"
        for start in range(0, len(rows), _BATCH):
            self.run(f"{found} {statement}", rows=rows[start : start + _BATCH])

    def nodes(self) -> pd.DataFrame:
        """By key, with the features, and for classes the target and any split."""
        job = self.job
        columns = ", ".join(
            f"n.{name} AS {name}" for name in (job.key, *job.properties(job.nodes[0]))
        )
        return (
            self.session.run(f"MATCH (n:{job.label}) RETURN {columns}").to_df().set_index(job.key)
        )


def do_the_job(
    links: Callable[[Client, LinkPrediction], None],
    classes: Callable[[Client, NodeClassification], None],
) -> None:
    """Do the job that the command line names, in the Neo4j that the environment names."""
    job, address = read_job(sys.argv[1]), Address.from_environment()
    if address is None:
        raise SystemExit("Set NEO4J_URI, or start this peer through benchmarks.quality.")
    with (
        neo4j.GraphDatabase.driver(
            address.uri,
            auth=(address.username, address.password),
            telemetry_disabled=True,
            notifications_min_severity="OFF",
        ) as driver,
        driver.session() as session,
    ):
        client = Client(job, session)
        if isinstance(job.task, LinkPrediction):
            links(client, job.task)
        else:
            classes(client, job.task)
    print(json.dumps({"seconds": client.seconds}))
