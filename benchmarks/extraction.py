"""Extraction beside the usual way of one record for each row, on one server."""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import neo4j

import socialgnn
from benchmarks.harness import servers
from socialgnn.database.connection import Database
from socialgnn.database.extract import extract

PROPERTIES = {
    "age": "18 + n.id % 60",
    "score": "sin(n.id)",
    "visits": "n.id * 7919 % 10007",
    "active": "n.id % 3 = 0",
    "city": "'city ' + n.id % 500",
    "plan": "CASE WHEN n.id % 10 > 0 THEN ['free', 'paid'][n.id % 2] END",
    "name": "'person ' + n.id",
    "tags": "[each IN range(0, n.id % 4) | (n.id + each) % 100]",
    "joined": "datetime({epochSeconds: 1600000000 + n.id})",
    "born": "date('1960-01-01') + duration({days: n.id % 15000})",
}


def rounds(work: Callable[[], int]) -> tuple[int, float, float]:
    """The rows, the seconds of the first round, and the median of five more."""
    times = []
    for _ in range(6):
        start = time.perf_counter()
        rows = work()
        times.append(time.perf_counter() - start)
    return rows, times[0], statistics.median(times[1:])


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
        compare(database, [])
        values = ", ".join(f"n.{name} = {each}" for name, each in PROPERTIES.items())
        database.write(f"MATCH (n:User) SET {values}")
        compare(database, list(PROPERTIES))


def compare(database: Database, features: list[str]) -> None:
    job = socialgnn.Job(
        name="speed",
        nodes=[socialgnn.Nodes(label="User", key="id", features=features)],
        relationships=[socialgnn.Relationships(type="KNOWS", directed=True)],
        task=socialgnn.LinkPrediction(),
    )
    address = database.address
    login = address.username, address.password
    nodes = f"MATCH (n:User) RETURN {', '.join(f'n.{each}' for each in ['id', *features])}"
    with neo4j.GraphDatabase.driver(address.uri, auth=login, telemetry_disabled=True) as driver:

        def by_record() -> int:
            with driver.session() as session:
                session.run(nodes).to_df()
                return len(
                    session.run("MATCH (a:User)-[:KNOWS]->(b:User) RETURN a.id, b.id").to_df()
                )

        usual_rows, usual_first, usual = rounds(by_record)
    rows, first, ours = rounds(lambda: len(extract(database, job).relationships[job.predicted]))
    assert rows == usual_rows
    print(
        f"{rows:,} relationships, {len(features)} properties a node: a record each {usual:.2f} s, "
        f"socialgnn {ours:.2f} s, {usual / ours:.1f} times as fast "
        f"(the first time: {usual_first:.2f} s and {first:.2f} s)",
        flush=True,
    )


if __name__ == "__main__":
    main()
