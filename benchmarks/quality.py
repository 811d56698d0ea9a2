"""Accuracy and recall with default settings, on data that never enters the database.

The data folder has a folder for each graph, with `nodes.csv` and `edges.csv`.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import socialgnn
from benchmarks.harness import Timed, servers, timed, write_job
from socialgnn.database.connection import Database


@dataclass(frozen=True)
class Case:
    task: str
    graph: str
    features: tuple[str, ...] = ()
    seeds: int = 3


CASES = [
    Case("classes", "cora", ("tags",), seeds=5),
    Case("classes", "facebook_page_page", ("tags",)),
    Case("links", "twitch_engb", ("tags", "days", "views", "partner")),
    Case("links", "facebook_page_page", ("tags",)),
    Case("links", "collegemsg"),
    Case("links", "bitcoin_otc"),
    Case("links", "slashdot", seeds=1),
]


def hold_out_labels(nodes: pd.DataFrame, seed: int) -> pd.Series:
    """Blank the published test part's labels, or else a fifth of them, and return those."""
    if "split" in nodes:
        held = nodes["split"] == "test"
    else:
        held = np.random.default_rng(seed).permutation(len(nodes)) < len(nodes) / 5
    truth = nodes[held].set_index("id")["label"]
    nodes.loc[held, "label"] = ""
    return truth


def hold_out_pairs(edges: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that stay, and the last tenth of the distinct pairs: by time, or else shuffled."""
    ends = np.sort(edges[["source", "target"]].to_numpy(np.int64), axis=1)
    rows = pd.DataFrame(ends, columns=["low", "high"])
    rows["time"] = edges["time"].astype(float) if "time" in edges else 0.0
    pairs = rows[rows["low"] != rows["high"]].groupby(["low", "high"], as_index=False).min()
    pairs = pairs.sample(frac=1, random_state=seed).sort_values("time", kind="stable")
    held = pairs.iloc[int(len(pairs) * 0.9) :]
    stays = ~pd.MultiIndex.from_arrays(ends.T).isin(pd.MultiIndex.from_frame(held[["low", "high"]]))
    # Nor does anything stay that happened after the first held-out pair was made.
    return edges[stays & (rows["time"] <= held["time"].min())], held


def accuracy(database: Database, name: str, truth: pd.Series) -> float:
    rows = database.read(f"MATCH (n:{name}) RETURN n.id AS id, n.{name}_prediction AS class")
    predicted = {str(row["id"]): str(row["class"]) for row in rows}
    return float(np.mean([predicted[key] == label for key, label in truth.items()]))


def recall(database: Database, name: str, held: pd.DataFrame, seed: int) -> float:
    partners: dict[int, set[int]] = {}
    for low, high in zip(held["low"], held["high"], strict=True):
        partners.setdefault(low, set()).add(high)
        partners.setdefault(high, set()).add(low)
    sample = np.random.default_rng(seed).permutation(sorted(partners))[:3000].tolist()
    rows = database.read(
        f"MATCH (n:{name}) WHERE n.id IN $ids "
        f"RETURN n.id AS id, [(n)-[:PREDICTED_{name.upper()}]->(other) | other.id] AS suggested",
        ids=sample,
    )
    found = [
        len(partners[row["id"]] & {*row["suggested"]}) / len(partners[row["id"]]) for row in rows
    ]
    return float(np.mean(found))


def measure(
    database: Database, scratch: Path, data: Path, case: Case, seed: int
) -> tuple[float, Timed]:
    nodes, edges = (
        pd.read_csv(data / case.graph / f"{each}.csv", dtype=str, keep_default_na=False)
        for each in ("nodes", "edges")
    )
    name = f"{case.task}_{case.graph}_{seed}"
    relationships = {"type": f"IN_{name}"} | ({"time": "time"} if "time" in edges else {})
    task = {"kind": "link_prediction"}
    if case.task == "classes":
        truth = hold_out_labels(nodes, seed)
        task = {"kind": "node_classification", "target": "label"}
        task |= {"split": "split"} if "split" in nodes else {}
    else:
        edges, held = hold_out_pairs(edges, seed)
    files = {"nodes": scratch / "nodes.csv", "edges": scratch / "edges.csv"}
    nodes.to_csv(files["nodes"], index=False)
    edges.to_csv(files["edges"], index=False)
    socialgnn.load(nodes=files["nodes"], edges=files["edges"], label=name, type=f"IN_{name}")
    job = write_job(
        scratch / "job.toml",
        name,
        nodes={"label": name, "key": "id", "features": case.features},
        relationships=relationships,
        task=task,
        model={"seed": seed},
    )
    run = timed("run", job)
    if case.task == "classes":
        return accuracy(database, name, truth), run
    return recall(database, name, held, seed), run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("only", nargs="*", help="cases to run, such as links/twitch_engb")
    parser.add_argument("--heap", help="Neo4j's, such as 512m")
    arguments = parser.parse_args()
    with servers(arguments.heap) as (database, scratch):
        for case in CASES:
            title = f"{case.task}/{case.graph}"
            if arguments.only and title not in arguments.only:
                continue
            scores, runs = zip(
                *(
                    measure(database, scratch, arguments.data, case, seed)
                    for seed in range(case.seeds)
                ),
                strict=True,
            )
            slowest = max(runs, key=lambda run: run.seconds)
            print(
                f"{title}: {np.mean(scores):.3f} (each: {', '.join(f'{x:.3f}' for x in scores)}); "
                f"at most {slowest.seconds:.1f} s and {max(run.gigabytes for run in runs):.2f} GB; "
                f"stages {slowest.answer['seconds']}; written {slowest.answer['written']}",
                flush=True,
            )


if __name__ == "__main__":
    main()
