"""The questions that are asked of public graphs, and putting one of them into the database."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import socialgnn
from benchmarks import held_out
from benchmarks.generated import social_network
from benchmarks.harness import write_job
from socialgnn.database.connection import Database
from socialgnn.queries import escaped

NAME = "bench"
"""The name of the job, and the label of its nodes."""
TYPE = "IN_bench"
SUGGESTED = "PREDICTED_BENCH"

Graph = tuple[pd.DataFrame, pd.DataFrame]
"""Nodes and edges, as text."""


@dataclass(frozen=True)
class Case:
    task: str
    graph: str
    features: tuple[str, ...] = ()
    seeds: int = 3
    directed: bool = False
    by_roc_auc: bool = False

    @property
    def title(self) -> str:
        return f"{self.task}/{self.graph}{'/directed' if self.directed else ''}"


_RATES = tuple(f"{each}_rate" for each in ("approved", "skipped", "expired", "rejected"))
CASES = [
    Case("classes", "cora", ("tags",), seeds=5),
    Case("classes", "facebook_page_page", ("tags",)),
    Case("classes", "actor", ("tags",)),
    Case(
        "classes",
        "tolokers",
        (*_RATES, "education", "english_profile", "english_tested"),
        by_roc_auc=True,
    ),
    Case("links", "twitch_engb", ("tags", "days", "views", "partner")),
    Case("links", "facebook_page_page", ("tags",)),
    Case("links", "collegemsg"),
    Case("links", "collegemsg", directed=True),
    Case("links", "bitcoin_otc"),
    Case("links", "slashdot", seeds=1),
    Case("links", "slashdot", seeds=1, directed=True),
]
BY_TITLE = {case.title: case for case in CASES}


@dataclass(frozen=True)
class Trial:
    """A case in the database, less what is `held` out: labels, or pairs."""

    case: Case
    seed: int
    held: pd.Series | pd.DataFrame
    tables: dict[str, dict[str, Any]]

    def job(self, scratch: Path, effort: str = "standard", **write: bool) -> Path:
        model = {"seed": self.seed, "effort": effort}
        return write_job(scratch / "job.toml", NAME, **self.tables, model=model, write=write)

    def scores(self, database: Database) -> dict[str, float]:
        """Of the results that the database holds, whoever wrote them."""
        if self.case.task == "links":
            found = held_out.recall(database, NAME, self.held, self.seed, self.case.directed)
            return {"recall@10": found}
        judged = held_out.judged_classes(database, NAME, self.held)
        headline = {"accuracy": float(judged["right"].mean())}
        if self.case.by_roc_auc:
            headline = {"ROC AUC": held_out.roc_auc(judged, self.held)}
        return headline | {"calibration error": held_out.calibration_error(judged)}


def read_graph(folder: Path) -> Graph:
    nodes, edges = (
        pd.read_csv(folder / f"{each}.csv", dtype=str, keep_default_na=False)
        for each in ("nodes", "edges")
    )
    return nodes, edges


def write_graph(folder: Path, graph: Graph) -> tuple[Path, Path]:
    nodes, edges = folder / "nodes.csv", folder / "edges.csv"
    for table, path in zip(graph, (nodes, edges), strict=True):
        table.to_csv(path, index=False)
    return nodes, edges


def load_trial(database: Database, scratch: Path, case: Case, graph: Graph, seed: int) -> Trial:
    """It takes the place of the trial before, in a server that stays warm."""
    nodes, edges = graph[0].copy(), graph[1]
    relationships = {"type": TYPE, "directed": case.directed}
    relationships |= {"time": "time"} if "time" in edges else {}
    task = {"kind": "link_prediction"}
    if case.task == "classes":
        held = held_out.hold_out_labels(nodes, seed)
        task = {"kind": "node_classification", "target": "label"}
        task |= {"split": "split"} if "split" in nodes else {}
    else:
        edges, held = held_out.hold_out_pairs(edges, seed, case.directed)
    tables = {
        "nodes": {"label": NAME, "key": "id", "features": case.features},
        "relationships": relationships,
        "task": task,
    }
    trial = Trial(case, seed, held, tables)
    socialgnn.forget(trial.job(scratch))
    replace_graph(database, scratch, (nodes, edges))
    return trial


def replace_graph(database: Database, scratch: Path, graph: Graph) -> None:
    delete_relationships(database, TYPE)
    database.write(f"MATCH (n:{NAME}) CALL (n) {{ DETACH DELETE n }} IN TRANSACTIONS")
    nodes, edges = write_graph(scratch, graph)
    socialgnn.load(nodes=nodes, edges=edges, label=NAME, type=TYPE)


def load_warm_up(database: Database, scratch: Path, task: str) -> Trial:
    """A small trial, so that no measured one pays for Java's and numba's compiling."""
    nodes, edges = (each.astype(str) for each in social_network(1500))
    return load_trial(database, scratch, Case(task, "warm-up", ("age", "city")), (nodes, edges), 0)


def delete_relationships(database: Database, kind: str) -> None:
    batches = "IN TRANSACTIONS OF 20000 ROWS"
    database.write(f"MATCH ()-[r:{escaped(kind)}]->() CALL (r) {{ DELETE r }} {batches}")
