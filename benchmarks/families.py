"""Each family of models and each level of task, through Neo4j, beside the run's own baselines.

The data folder has a folder for each graph, with `nodes.csv` and `edges.csv`.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import socialgnn
from benchmarks.cases import BY_TITLE, NAME, TYPE, Graph, read_graph, replace_graph
from benchmarks.harness import servers
from benchmarks.held_out import hold_out_pairs
from socialgnn.database.connection import Database

Table = dict[str, Any]


def with_split(graph: Graph, by: str = "id") -> Graph:
    """A fifth to test on and a tenth to validate on, the same for every seed."""
    nodes, edges = graph
    keys = nodes[by].astype(int)
    places = np.random.default_rng(0).permutation(keys.nunique())[
        keys.rank(method="dense").astype(int) - 1
    ]
    parts = np.digitize(places / keys.nunique(), [0.2, 0.3])
    return nodes.assign(split=np.array(["test", "valid", "train"])[parts]), edges


def with_signs(graph: Graph) -> Graph:
    nodes, edges = graph
    return nodes, edges.assign(positive=edges["weight"].astype(int) > 0).drop(columns="weight")


@dataclass(frozen=True)
class Question:
    graph: str
    task: Table
    features: tuple[str, ...] = ()
    models: dict[str, Table] = field(default_factory=lambda: {"the default": {}})
    relationships: Table = field(default_factory=dict)
    prepared: Callable[[Graph], Graph] = lambda graph: graph

    def job(self, model: Table, seed: int) -> socialgnn.Job:
        return socialgnn.Job(
            name=NAME,
            nodes=[{"label": NAME, "key": "id", "features": [*self.features]}],
            relationships=[{"type": TYPE} | self.relationships],
            task=self.task,
            model=model | {"seed": seed},
            write={"embedding": self.task["kind"] == "link_prediction"},
        )


_CLASSES = {"kind": "node_classification", "target": "label", "split": "split"}
_KINDS = ("gcn", "graphsage", "chebnet", "gat", "gin", "recurrent", "spectral", "mlp")
QUESTIONS = {
    "cora": Question(
        "cora",
        _CLASSES,
        ("tags",),
        {"the paper's gcn": {"kind": "gcn", "paper": True}} | {x: {"kind": x} for x in _KINDS},
    ),
    "tolokers": Question("tolokers", _CLASSES, BY_TITLE["classes/tolokers"].features),
    "blogcatalog3": Question("blogcatalog3", _CLASSES | {"target": "groups"}, prepared=with_split),
    "twitch_engb": Question(
        "twitch_engb",
        {"kind": "node_regression", "target": "views", "split": "split"},
        ("tags", "days", "partner"),
        prepared=with_split,
    ),
    "bitcoin_otc": Question(
        "bitcoin_otc",
        {"kind": "edge_classification", "target": "positive"},
        relationships={"directed": True, "time": "time"},
        prepared=with_signs,
    ),
    "deezer_egos": Question(
        "deezer_egos",
        {
            "kind": "graph_classification",
            "group": "graph",
            "target": "graph_label",
            "split": "split",
        },
        prepared=lambda graph: with_split(graph, by="graph"),
    ),
    "cora_embedding": Question("cora", {"kind": "embedding"}, ("tags",)),
}
LINKS = Question("cora", {"kind": "link_prediction"}, ("tags",))


def answer(title: str, question: Question, seeds: int) -> None:
    for name, model in question.models.items():
        start = time.perf_counter()
        runs = [socialgnn.run(question.job(model, seed), force=True) for seed in range(seeds)]
        seconds = (time.perf_counter() - start) / seeds
        scores = pd.DataFrame(each.metrics for each in runs)
        spreads = [f"{x} {y.mean():.3f} (sd {y.std():.3f})" for x, y in scores.items()]
        print(f"{title}, {name}: {', '.join(spreads)}; {seconds:.1f} s", flush=True)
    for name in runs[0].baselines:
        means = pd.DataFrame(each.baselines[name] for each in runs).mean()
        print(f"  {name}: {', '.join(f'{x} {y:.3f}' for x, y in means.items())}", flush=True)


def link_auc(database: Database, scratch: Path, graph: Graph, seed: int) -> tuple[float, float]:
    """Held-out pairs against as many random strangers, by the cosine of what was published."""
    nodes, edges = graph
    kept, held = hold_out_pairs(edges, seed)
    replace_graph(database, scratch, (nodes, kept))
    start = time.perf_counter()
    socialgnn.run(LINKS.job({"ranker": False}, seed), force=True)
    seconds = time.perf_counter() - start
    rows = database.read(f"MATCH (n:{NAME}) RETURN n.id AS id, n.{NAME}_embedding AS embedding")
    embeddings = {row["id"]: np.array(row["embedding"]) for row in rows}
    linked = {
        frozenset(pair) for pair in edges[["source", "target"]].astype(int).to_numpy().tolist()
    }
    drawn = np.random.default_rng(seed).choice(sorted(embeddings), (2 * len(held), 2)).tolist()
    strangers = [(a, b) for a, b in drawn if a != b and {a, b} not in linked][: len(held)]
    pairs = [*zip(held["low"], held["high"], strict=True), *strangers]
    cosines = [embeddings[a] @ embeddings[b] for a, b in pairs]
    return float(roc_auc_score(np.arange(len(pairs)) < len(held), cosines)), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("only", nargs="*", help=f"of {', '.join(QUESTIONS)} and cora_links")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    with servers() as (database, scratch):
        for title in arguments.only or [*QUESTIONS, "cora_links"]:
            question = LINKS if title == "cora_links" else QUESTIONS[title]
            graph = question.prepared(read_graph(arguments.data / question.graph))
            if question is LINKS:
                runs = [link_auc(database, scratch, graph, seed) for seed in range(arguments.seeds)]
                auc, seconds = (pd.Series(each) for each in zip(*runs, strict=True))
                print(f"{title}: auc {auc.mean():.3f} (sd {auc.std():.3f}); {seconds.mean():.1f} s")
            else:
                replace_graph(database, scratch, graph)
                answer(title, question, arguments.seeds)
            socialgnn.forget(question.job({}, 0))


if __name__ == "__main__":
    main()
