"""What each part of link prediction adds to recall@10, on pairs that are never in the graph.

It needs no Neo4j. The data folder has a folder for each graph, with `nodes.csv` and `edges.csv`.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch

from benchmarks.cases import CASES
from benchmarks.held_out import hold_out_pairs
from socialgnn import Job
from socialgnn.graph.build import Graph, build
from socialgnn.tables import Tables, column
from socialgnn.tasks import links
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.candidates import Finder
from socialgnn.tasks.links.detours import Steps
from socialgnn.tasks.links.held_out import HeldOut
from socialgnn.tasks.links.nearest import Nearest
from socialgnn.tasks.links.network import Embedded, PairScorer
from socialgnn.tasks.links.scoring import Details
from socialgnn.tasks.task import Fitted

SOURCES = 3000
DEGREE_BANDS = {"0": 0, "1": 1, "2-3": 2, "more": 4}


def prepare(folder: Path, model: dict[str, object], seed: int) -> tuple[Job, Graph, HeldOut]:
    nodes = pd.read_csv(folder / "nodes.csv", dtype={"tags": str}, keep_default_na=False)
    nodes = nodes.set_index("id").sort_index()
    edges, held = hold_out_pairs(pd.read_csv(folder / "edges.csv"), seed)
    usual = ("tags",) if "tags" in nodes else ()
    cases = (case for case in CASES if (case.task, case.graph) == ("links", folder.name))
    features = next((case.features for case in cases), usual)
    if "tags" in nodes:
        nodes["tags"] = [[int(tag) for tag in tags.split(";") if tag] for tags in nodes["tags"]]
    table = pd.DataFrame(
        {name: column(name, nodes[name].tolist()) for name in features}, nodes.index
    )
    pairs = pd.DataFrame({end: nodes.index.get_indexer(edges[end]) for end in ("source", "target")})
    if "time" in edges:
        pairs["time"] = edges["time"].to_numpy(float)
    job = Job(
        name="ablation",
        nodes=[{"label": "User", "key": "id", "features": features}],
        relationships=[{"type": "KNOWS", "time": "time" if "time" in edges else None}],
        task={"kind": "link_prediction"},
        model=model | {"seed": seed},
    )
    low, high = (nodes.index.get_indexer(held[end]) for end in ("low", "high"))
    codes = np.sort(np.r_[low << 32 | high, high << 32 | low])
    sources, partners = np.unique(codes >> 32, return_counts=True)
    sample = np.random.default_rng(seed).permutation(len(sources))[:SOURCES]
    graph = build(job, Tables({"User": table}, {job.predicted: pairs}))
    return job, graph, HeldOut(sources[sample], partners[sample], codes)


def outcomes(job: Job, graph: Graph, fitted: Fitted, held_out: HeldOut) -> np.ndarray:
    lists = links.predict(job, graph, fitted).lists
    return held_out.recall(torch.from_numpy(lists.targets[held_out.sources]))


def predicting_by(name: str, fitted: Fitted) -> Fitted:
    return replace(fitted, evaluation=fitted.evaluation.model_copy(update={"predictor": name}))


def without_the_network(job: Job, graph: Graph, held_out: HeldOut) -> np.ndarray:
    """The ranker, fitted anew, where the network's signals are all 0 and it proposes no one."""
    find_in = Finder.__init__

    def blind(finder: Finder, arena: Arena, embedded: Embedded, *rest: object) -> None:
        zeros = {name: each * 0 for name, each in vars(embedded).items() if name != "device"}
        find_in(finder, arena, replace(embedded, **zeros), *rest)

    brief = job.model_copy(update={"model": job.model.model_copy(update={"epochs": 1})})
    with (
        patch.object(Finder, "__init__", blind),
        patch.object(Nearest, "__init__", return_value=None),
        patch.object(Nearest, "__call__", lambda _, asked, most: np.full((len(asked), most), -1)),
    ):
        fitted = links.fit(brief, graph)
        kind = Details(**fitted.details).architecture.kind
        return outcomes(brief, graph, predicting_by(kind, fitted), held_out)


def search_recall(embedded: Embedded, held_out: HeldOut) -> float:
    """The share of the network's 40 best targets that the approximate search finds."""
    queries, items = embedded.queries[held_out.sources], embedded.embeddings
    exact = (queries @ items.T + embedded.appeal).topk(40).indices.numpy()
    found = Nearest(items.numpy(), embedded.appeal.numpy())(queries.numpy(), 40)
    return float((exact[:, :, None] == found[:, None, :]).any(axis=2).mean())


def ablate(job: Job, graph: Graph, held_out: HeldOut) -> dict[str, float]:
    fitted, arena = links.fit(job, graph), Arena(graph, job.predicted)
    details = Details(**fitted.details)
    embedded = fitted.restore("scorer", PairScorer(arena, details.architecture)).embedded(arena)
    finder = Finder(arena, embedded, job.task.top_k, details.breadth, Steps())
    unranked = replace(fitted, details=fitted.details | {"ranker": None})
    alone = predicting_by(details.architecture.kind, unranked)
    whole = outcomes(job, graph, fitted, held_out)
    degrees = graph.degrees(job.label)[held_out.sources]
    bands = np.digitize(degrees, list(DEGREE_BANDS.values())) - 1
    return {
        "best rule": max(
            outcomes(job, graph, predicting_by(rule, fitted), held_out).mean()
            for rule in finder.baselines
        ),
        "GNN alone": outcomes(job, graph, alone, held_out).mean(),
        "ranker, no GNN": without_the_network(job, graph, held_out).mean(),
        "whole": whole.mean(),
        "search": search_recall(embedded, held_out),
        "ceiling": held_out.recall(finder.candidates(held_out.sources).targets).mean(),
    } | {
        f"degree {name}": pd.Series(whole[bands == at]).mean()
        for at, name in enumerate(DEGREE_BANDS)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("graphs", nargs="+", help="such as twitch_engb")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="to average over")
    parser.add_argument("--effort", choices=["standard", "best"], default="standard")
    arguments = parser.parse_args()
    for name in arguments.graphs:
        scores = pd.DataFrame(
            ablate(*prepare(arguments.data / name, {"effort": arguments.effort}, seed))
            for seed in arguments.seeds
        )
        means = ", ".join(f"{title} {mean:.3f}" for title, mean in scores.mean().items())
        print(f"{name}: {means}", flush=True)


if __name__ == "__main__":
    main()
