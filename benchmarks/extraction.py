"""Extraction beside the usual way of one record for each relationship, on one server."""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import neo4j

import socialgnn
from benchmarks.harness import servers
from socialgnn.database.extract import extract

JOB = socialgnn.Job(
    name="speed",
    nodes=[socialgnn.Nodes(label="User", key="id")],
    relationships=[socialgnn.Relationships(type="KNOWS", directed=True)],
    task=socialgnn.LinkPrediction(),
)


def median_seconds(work: Callable[[], int]) -> tuple[int, float]:
    """Of three rounds, after one that warms the server."""
    rows, times = work(), []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return rows, statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("graph", nargs="?", default="slashdot")
    arguments = parser.parse_args()
    folder = arguments.data / arguments.graph
    with servers() as (database, _):
        start = time.perf_counter()
        socialgnn.load(
            nodes=folder / "nodes.csv", edges=folder / "edges.csv", label="User", type="KNOWS"
        )
        print(f"load: {time.perf_counter() - start:.1f} s")
        address = database.address
        login = address.username, address.password
        with neo4j.GraphDatabase.driver(address.uri, auth=login, telemetry_disabled=True) as driver:

            def by_record() -> int:
                with driver.session() as session:
                    session.run("MATCH (n:User) RETURN n.id").to_df()
                    links = "MATCH (a:User)-[:KNOWS]->(b:User) RETURN a.id, b.id"
                    return len(session.run(links).to_df())

            usual_rows, usual = median_seconds(by_record)
        rows, ours = median_seconds(
            lambda: len(extract(database, JOB).relationships["User", "KNOWS", "User"])
        )
    print(f"a record each: {usual_rows:,} relationships in {usual:.2f} s")
    print(f"socialgnn: {rows:,} relationships in {ours:.2f} s, {usual / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
