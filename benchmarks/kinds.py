"""What other labels, types and text add, on data that never enters the database."""

import argparse
import statistics
from pathlib import Path

import numpy as np
import pandas as pd

import socialgnn
from benchmarks.harness import servers, timed
from benchmarks.held_out import accuracy
from socialgnn.database.connection import Database

SEEDS = range(3)
CONTEXT = [
    {"type": "HAS_MEMBER", "source": "Forum", "target": "Person", "time": "joinDate"},
    {"type": "HAS_MODERATOR", "source": "Forum", "target": "Person"},
    {"type": "HAS_TAG", "source": "Forum", "target": "Tag"},
    {"type": "HAS_INTEREST", "source": "Person", "target": "Tag"},
    {"type": "IS_LOCATED_IN", "source": "Person", "target": "Place"},
    {"type": "IS_PART_OF", "source": "Place", "target": "Place", "directed": True},
]
KNOWS = {"type": "KNOWS", "source": "Person", "target": "Person", "time": "creationDate"}
LABELS = [
    {"label": "Person", "key": "id"},
    {"label": "Forum", "key": "id", "time": "creationDate"},
    {"label": "Tag", "key": "id"},
    {"label": "Place", "key": "id"},
]


def hold_out(database: Database, kind: str, time: str) -> dict[int, set[int]]:
    """Go back to when nine tenths of a type existed, and return each person's later partners."""
    moment = f"MATCH ()-[r:{kind}]->() RETURN percentileDisc(r.{time}, 0.9) AS cut"
    cut = database.read(moment)[0]["cut"]
    database.write("MATCH (n) WHERE n.creationDate > $cut DETACH DELETE n", cut=cut)
    rows = database.read(
        f"MATCH (n:Person)-[r:{kind}]-(other) WHERE r.{time} > $cut "
        "RETURN n.id AS id, collect(other.id) AS later",
        cut=cut,
    )
    later = "MATCH ()-[r]->() WHERE coalesce(r.creationDate, r.joinDate) > $cut DELETE r"
    database.write(later, cut=cut)
    print(f"{len(rows)} people have later {kind} relationships")
    return {row["id"]: set(row["later"]) for row in rows}


def recall(database: Database, statement: str, later: dict[int, set[int]]) -> float:
    lists = {row["id"]: set(row["list"]) for row in database.read(statement)}
    return statistics.mean(len(ids & lists[key]) / len(ids) for key, ids in later.items())


def report(title: str, scores: list[float]) -> None:
    each = ", ".join(f"{score:.3f}" for score in scores)
    print(f"{title}: {statistics.mean(scores):.3f} (each: {each})", flush=True)


def suggestions(
    database: Database, title: str, later: dict[int, set[int]], kind: str, **job
) -> None:
    scores = []
    for seed in SEEDS:
        task = socialgnn.LinkPrediction(type=kind, label="Person")
        settings = socialgnn.Job(
            name="ldbc", task=task, model={"seed": seed}, write={"embedding": False}, **job
        )
        socialgnn.run(settings, force=True)
        lists = "MATCH (n:Person) RETURN n.id AS id, [(n)-[:PREDICTED_LDBC]->(x) | x.id] AS list"
        scores.append(recall(database, lists, later))
    report(title, scores)
    socialgnn.forget(settings)


def drafted(data: Path) -> None:
    with servers() as (_, scratch):
        socialgnn.load(data / "ldbc_snb")
        job = socialgnn.init(scratch / "ldbc.toml")
        run = timed("run", scratch / "ldbc.toml")
        print(
            f"init, then run: {len(job.nodes)} labels, {len(job.relationships)} kinds of "
            f"relationship, {run.answer['status']} in {run.seconds:.0f} s and {run.gigabytes:.1f} "
            f"GB; stages {run.answer['seconds']}",
            flush=True,
        )


def friends(data: Path) -> None:
    with servers() as (database, _):
        socialgnn.load(data / "ldbc_snb")
        later = hold_out(database, "KNOWS", "creationDate")
        suggestions(
            database,
            "friends from KNOWS alone",
            later,
            "KNOWS",
            nodes=LABELS[:1],
            relationships=[KNOWS],
        )
        suggestions(
            database,
            "friends with forums, interests and places",
            later,
            "KNOWS",
            nodes=LABELS,
            relationships=[KNOWS, *CONTEXT],
        )


def forums(data: Path) -> None:
    with servers() as (database, _):
        socialgnn.load(data / "ldbc_snb")
        later = hold_out(database, "HAS_MEMBER", "joinDate")
        popular = (
            "MATCH (n:Person) RETURN n.id AS id, COLLECT { MATCH (f:Forum) "
            "WHERE NOT (f)-[:HAS_MEMBER]->(n) RETURN f.id "
            "ORDER BY COUNT { (f)-[:HAS_MEMBER]->() } DESC, f.id LIMIT 10 } AS list"
        )
        report("forums by popularity", [recall(database, popular, later)])
        suggestions(
            database, "forums", later, "HAS_MEMBER", nodes=LABELS, relationships=[KNOWS, *CONTEXT]
        )


def text(data: Path) -> None:
    folder, scores = data / "facebook_page_page", {"no features": [], "name as text": []}
    nodes = pd.read_csv(folder / "nodes.csv", dtype=str, keep_default_na=False)
    with servers() as (database, scratch):
        for seed in SEEDS:
            held = np.random.default_rng(seed).permutation(len(nodes)) >= len(nodes) / 20
            truth, name = nodes[held].set_index("id")["label"], f"pages{seed}"
            nodes.assign(label=nodes["label"].mask(held, "")).to_csv(
                scratch / "nodes.csv", index=False
            )
            socialgnn.load(
                scratch / "nodes.csv", folder / "edges.csv", label=name, type=f"IN_{name}"
            )
            for title, features in zip(scores, ({}, {"name": "text"}), strict=True):
                job = socialgnn.Job(
                    name=name,
                    nodes=[{"label": name, "key": "id", "features": features}],
                    relationships=[{"type": f"IN_{name}"}],
                    task=socialgnn.NodeClassification(target="label"),
                    model={"seed": seed},
                    write={"embedding": False},
                )
                socialgnn.run(job, force=True)
                scores[title].append(accuracy(database, name, truth))
    for title, each in scores.items():
        report(f"5% of labels, {title}", each)


def main() -> None:
    cases = {each.__name__: each for each in (drafted, friends, forums, text)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("only", nargs="*", help=", ".join(cases))
    arguments = parser.parse_args()
    for name in arguments.only or cases:
        cases[name](arguments.data)


if __name__ == "__main__":
    main()
