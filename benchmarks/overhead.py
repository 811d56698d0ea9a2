"""What Prefect adds to a run: the command beside the Python API, each in a process of its own."""

import argparse
import statistics
from pathlib import Path

import socialgnn
from benchmarks.harness import servers, through_the_api, timed, write_job


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("graphs", nargs="*", default=["cora", "facebook_page_page"])
    arguments = parser.parse_args()
    with servers() as (_, scratch):
        for graph in arguments.graphs:
            files = {each: arguments.data / graph / f"{each}.csv" for each in ("nodes", "edges")}
            socialgnn.load(**files, label=graph, type=f"IN_{graph}")
            job = write_job(
                scratch / "job.toml",
                graph,
                nodes={"label": graph, "key": "id"},
                relationships={"type": f"IN_{graph}"},
                task={"kind": "link_prediction"},
            )
            timed("run", job)
            pairs = [(timed("run", job, "--force"), through_the_api(job)) for _ in range(5)]
            flow, api = (
                statistics.median(each.seconds for each in way) for way in zip(*pairs, strict=True)
            )
            added = [with_it.seconds - without.seconds for with_it, without in pairs]
            print(
                f"{graph}: command {flow:.1f} s, Python {api:.1f} s; Prefect adds "
                f"{statistics.median(added):.1f} s (from {min(added):.1f} to {max(added):.1f})",
                flush=True,
            )


if __name__ == "__main__":
    main()
