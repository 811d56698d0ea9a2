"""The estimate of `check` beside a run's peak memory, on real graphs."""

import argparse
from pathlib import Path

import socialgnn
from benchmarks.harness import servers, timed, write_job

CASES = {
    "slashdot": ([], {"kind": "link_prediction"}),
    "deezer_egos": ([], {"kind": "link_prediction"}),
    "facebook_page_page": (["tags", "name"], {"kind": "node_classification", "target": "label"}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with servers() as (_, scratch):
        for graph, (features, task) in CASES.items():
            socialgnn.load(data / graph, label=graph, type=f"IN_{graph}")
            job = write_job(
                scratch / "job.toml",
                graph,
                nodes={"label": graph, "key": "id", "features": features},
                relationships={"type": f"IN_{graph}"},
                task=task,
            )
            estimate, run = timed("check", job).answer["gigabytes"], timed("run", job, "--dry-run")
            print(f"{graph}: estimated {estimate:.1f} GB, took {run.gigabytes:.1f}", flush=True)


if __name__ == "__main__":
    main()
