"""Every command, model, task and encoding, and the Python API, on a small and a large network."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from benchmarks.cases import NAME, TYPE, write_graph
from benchmarks.feature_encodings import encoding_times
from benchmarks.generated import social_network
from benchmarks.harness import COMMAND, servers, through_the_api, timed, timed_process, write_job
from benchmarks.variety import model_times, task_times

_TASKS = {
    "links": {"kind": "link_prediction"},
    "classes": {"kind": "node_classification", "target": "label"},
}
_OTHERS = {"models": model_times, "tasks": task_times, "encodings": encoding_times}
_PARTS = (*_TASKS, *_OTHERS)


def command_time(*arguments: str | Path) -> str:
    run = timed_process(COMMAND, *arguments)
    return f"{arguments[0]}: {run.seconds:.1f} s; {run.gigabytes:.2f} GB"


def job_times(scratch: Path, task: str, seed: int) -> Iterator[str]:
    job = write_job(
        scratch / f"{task}.toml",
        task,
        nodes={"label": NAME, "key": "id", "features": ["age", "city"]},
        relationships={"type": TYPE},
        task=_TASKS[task],
        model={"seed": seed},
    )
    yield command_time("check", job)
    yield f"run: {timed('run', job, '--force')}"
    yield f"run, with nothing changed: {timed('run', job)}"
    yield f"score: {timed('score', job)}"
    # This second training also gives `rollback` a run to go back from.
    yield f"socialgnn.run, over live results: {through_the_api(job)}"
    yield command_time("explain", job, "0")
    yield command_time("history", job)
    yield f"rollback: {timed('rollback', job)}"
    yield command_time("export", job, scratch / task)
    yield command_time("forget", job, "--yes")


def times(size: int, seed: int, parts: list[str]) -> Iterator[str]:
    with servers() as (database, scratch):
        nodes, edges = write_graph(scratch, social_network(size, seed))
        yield command_time("load", nodes, edges, "--label", NAME, "--type", TYPE)
        yield command_time("init", scratch / "draft.toml")
        yield command_time("query", f"MATCH (n:{NAME}) RETURN n.id, n.city", "--json")
        for part in parts:
            rows = job_times(scratch, part, seed) if part in _TASKS else _OTHERS[part](database)
            yield from (f"{part}, {row}" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[2_000, 30_000], help="in nodes")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--seeds", type=int, default=1, help="how many (default: 1)")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        for seed in range(arguments.seeds):
            for row in times(size, seed, arguments.only):
                print(f"{size:,} nodes, seed {seed}, {row}", flush=True)


if __name__ == "__main__":
    main()
