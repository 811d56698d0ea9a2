"""Time and memory of a link job on generated networks of growing size."""

import argparse
import time
from functools import partial

import socialgnn
from benchmarks import importing
from benchmarks.cases import load_warm_up
from benchmarks.harness import Timed, servers, timed, write_job
from socialgnn.queries import cypher


def measure(size: int, seed: int, heap: str | None, vector_index: bool) -> Timed:
    start = time.perf_counter()
    with servers(heap, partial(importing.neo4j_with_network, size, seed)) as (database, scratch):
        database.write(cypher("schema/create_key", label=importing.LABEL, key="id"))
        warm_up = load_warm_up(database, scratch, "links").job(scratch, vector_index=vector_index)
        timed("run", warm_up, "--force")
        socialgnn.forget(warm_up)
        print(f"  {size:,} nodes are ready after {time.perf_counter() - start:.0f} s", flush=True)
        job = write_job(
            scratch / "scale.toml",
            "scale",
            nodes={"label": importing.LABEL, "key": "id", "features": ["age", "city"]},
            relationships={"type": importing.TYPE},
            task={"kind": "link_prediction"},
            model={"seed": seed},
            write={"vector_index": vector_index},
        )
        run = timed("run", job, "--force")
        answer = run.answer
        print(
            f"{size:,} nodes and {answer['relationships']:,} relationships, seed {seed}: {run}; "
            f"by {answer['predictor']}, own test {answer['metrics']}; written {answer['written']}",
            flush=True,
        )
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[30_000, 300_000], help="in nodes")
    parser.add_argument("--heap", help="Neo4j's, such as 4g")
    parser.add_argument("--seeds", type=int, default=1, help="how many (default: 1)")
    parser.add_argument("--vector-index", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    for seed in range(arguments.seeds):
        smallest, *larger = sorted(arguments.sizes)
        base = measure(smallest, seed, arguments.heap, arguments.vector_index)
        for size in larger:
            run = measure(size, seed, arguments.heap, arguments.vector_index)
            print(
                f"from {smallest:,} to {size:,} nodes: {run.seconds / base.seconds:.1f} times the "
                f"time and {run.gigabytes / base.gigabytes:.1f} times the memory",
                flush=True,
            )


if __name__ == "__main__":
    main()
