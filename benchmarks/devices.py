"""Training and predicting for a generated network on a GPU and on the CPU, without Neo4j."""

import argparse
import time
from itertools import product

import pandas as pd

from benchmarks.generated import social_network
from socialgnn import Job
from socialgnn.graph.build import build
from socialgnn.models.device import on_device
from socialgnn.tables import Tables, column
from socialgnn.tasks.task import task_of

TASKS = {
    "classes": {"kind": "node_classification", "target": "label"},
    "links": {"kind": "link_prediction"},
}


def measure(nodes: pd.DataFrame, edges: pd.DataFrame, task: str, device: str) -> str:
    job = Job(
        name="speed",
        nodes=[{"label": "User", "key": "id", "features": ["age", "city"]}],
        relationships=[{"type": "KNOWS"}],
        task=TASKS[task],
        model={"device": device},
    )
    table = pd.DataFrame({x: column(x, nodes[x].tolist()) for x in job.properties(job.nodes[0])})
    graph = build(job, Tables({"User": table}, {("User", "KNOWS", "User"): edges}))
    with on_device(job.model, gigabytes=0):
        start = time.perf_counter()
        fitted = task_of(job).fit(job, graph)
        trained = time.perf_counter()
        task_of(job).predict(job, graph, fitted)
    metric, score = next(iter(fitted.evaluation.metrics.items()))
    seconds = f"train {trained - start:.1f} s, predict {time.perf_counter() - trained:.1f} s"
    return f"{len(nodes):,} nodes, {task}, {device}: {seconds}; {metric} {score:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, nargs="?", default=200_000)
    parser.add_argument("--devices", nargs="+", default=["cuda", "cpu"])
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=[*TASKS])
    arguments = parser.parse_args()
    small, large = social_network(1000), social_network(arguments.size)
    for task, device in product(arguments.tasks, arguments.devices):
        # So that no compiling is timed.
        measure(*small, task, device)
        print(measure(*large, task, device), flush=True)


if __name__ == "__main__":
    main()
