"""Publishing links beside a bare batched CREATE, and `score` after a small change beside `run`."""

import argparse
import time
from pathlib import Path

import numpy as np

import socialgnn
from benchmarks.cases import (
    BY_TITLE,
    NAME,
    SUGGESTED,
    TYPE,
    Trial,
    delete_relationships,
    load_trial,
    load_warm_up,
    read_graph,
)
from benchmarks.harness import servers, timed
from socialgnn.database.connection import Database
from socialgnn.queries import escaped

_BATCH = 10_000
_CHANGED = 0.01


def rate(database: Database, scratch: Path, trial: Trial) -> str:
    job = trial.job(scratch, embedding=False)
    run = timed("run", job, "--force")
    rows = database.read(
        f"MATCH (a:{NAME})-[r:{SUGGESTED}]->(b) RETURN r {{.*, _from: a.id, _to: b.id}} AS row"
    )
    socialgnn.forget(job)
    ours = run.answer["written"]["links"] / run.stages["publish"]
    bare = len(rows) / bare_create(database, [each["row"] for each in rows])
    delete_relationships(database, SUGGESTED)
    return (
        f"{len(rows):,} links: socialgnn {ours:,.0f} a second, a bare CREATE {bare:,.0f}; "
        f"{ours / bare:.0%} of its rate"
    )


def bare_create(database: Database, rows: list[dict[str, object]]) -> float:
    """The seconds that it takes."""
    names = sorted(map(escaped, {name for row in rows for name in row} - {"_from", "_to"}))
    statement = (
        f"UNWIND $rows AS row MATCH (a:{NAME} {{id: row._from}}), (b:{NAME} {{id: row._to}}) "
        f"CREATE (a)-[:{SUGGESTED} {{{', '.join(f'{name}: row.{name}' for name in names)}}}]->(b)"
    )
    start = time.perf_counter()
    for first in range(0, len(rows), _BATCH):
        database.write(statement, rows=rows[first : first + _BATCH])
    return time.perf_counter() - start


def score(database: Database, scratch: Path, trial: Trial) -> str:
    job = trial.job(scratch)
    run = timed("run", job, "--force")
    moved = rewire(database, trial.seed)
    scoring = timed("score", job)
    socialgnn.forget(job)
    by_stages = sum(run.stages.values()) / sum(scoring.stages.values())
    return (
        f"score after {moved:,} relationships went and as many came is "
        f"{run.seconds / scoring.seconds:.2f} times as fast as run, and {by_stages:.2f} times by "
        f"the sum of stages\n    run: {run}\n    score: {scoring}; {scoring.answer['written']}"
    )


def rewire(database: Database, seed: int) -> int:
    """Point some relationships at other nodes. Each is two changes: one gone, and one new."""
    stored = database.read(
        f"MATCH ()-[r:{TYPE}]->(b) RETURN collect(elementId(r)) AS ids, collect(b.id) AS targets"
    )[0]
    chance, count = np.random.default_rng(seed), round(len(stored["ids"]) * _CHANGED / 2)
    ids, targets = (chance.choice(each, count, replace=False).tolist() for each in stored.values())
    database.write(
        f"UNWIND $moves AS move MATCH (a)-[old:{TYPE}]->() WHERE elementId(old) = move[0] "
        f"MATCH (b:{NAME} {{id: move[1]}}) "
        f"CREATE (a)-[new:{TYPE}]->(b) SET new = properties(old) DELETE old",
        moves=list(zip(ids, targets, strict=True)),
    )
    return count


def main() -> None:
    parts = {each.__name__: each for each in (rate, score)}
    titles = [title for title, case in BY_TITLE.items() if case.task == "links"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--cases", nargs="+", choices=titles, default=["links/facebook_page_page", "links/slashdot"]
    )
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--seeds", type=int, default=1, help="how many (default: 1)")
    arguments = parser.parse_args()
    chosen = [parts[arguments.only]] if arguments.only else parts.values()
    with servers() as (database, scratch):

        def measure(trial: Trial) -> None:
            for part in chosen:
                row = part(database, scratch, trial)
                print(f"{trial.case.title}, seed {trial.seed}: {row}", flush=True)

        measure(load_warm_up(database, scratch, "links"))
        for case in (BY_TITLE[title] for title in arguments.cases):
            graph = read_graph(arguments.data / case.graph)
            for seed in range(arguments.seeds):
                measure(load_trial(database, scratch, case, graph, seed))


if __name__ == "__main__":
    main()
