"""Scores, time and memory on data that never enters the database, alone or beside peers.

The data folder has a folder for each graph, with `nodes.csv` and `edges.csv`.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from benchmarks.cases import BY_TITLE, CASES, Case, Trial, load_trial, load_warm_up, read_graph
from benchmarks.contenders import PEERS, US, clear_results, contend, neo4j_with_gds
from benchmarks.harness import Timed, servers
from socialgnn.database.connection import Database
from socialgnn.servers.neo4j_server import EmbeddedNeo4j


@dataclass(frozen=True)
class Result:
    scores: dict[str, float]
    run: Timed


def contest(
    database: Database, scratch: Path, trial: Trial, effort: str, peers: list[str]
) -> dict[str, Result]:
    """Each contender in turn, on the same loaded graph."""
    # The same outputs as the peers, which build no vector index and give no reasons.
    job = trial.job(scratch, effort, vector_index=not peers, reasons=not peers)
    results: dict[str, Result] = {}
    for contender in (US, *peers):
        if results:
            clear_results(database, [*results][-1], job)
        run = contend(database, contender, job)
        results[contender] = Result(trial.scores(database), run)
        scores = ", ".join(f"{name} {each:.3f}" for name, each in results[contender].scores.items())
        remark = own_test(run) if contender == US else time_ratio([run], [results[US].run])
        title = f"{trial.case.title}, seed {trial.seed}, {contender}"
        print(f"  {title}: {scores}; {run}; {remark}", flush=True)
    if peers:
        clear_results(database, peers[-1], job)
    return results


def own_test(run: Timed) -> str:
    """What the run says of itself, from the test part that it split off the loaded graph."""
    metrics, baselines = run.answer["metrics"], run.answer["baselines"]
    by = f"by {run.answer['predictor']}"
    if not (metrics and baselines):
        return by
    metric = next(iter(metrics))
    best = max(baselines, key=lambda name: baselines[name][metric])
    return f"{by}, own test {metric} {metrics[metric]:.3f}, {best} {baselines[best][metric]:.3f}"


def time_ratio(theirs: list[Timed], ours: list[Timed]) -> str:
    ratio = sum(run.seconds for run in theirs) / sum(run.seconds for run in ours)
    return f"{ratio:.2f} times our time"


def summarise(case: Case, contests: list[dict[str, Result]]) -> None:
    for contender in contests[0]:
        results = [each[contender] for each in contests]
        runs, parts = [each.run for each in results], []
        for name in results[0].scores:
            scores = [each.scores[name] for each in results]
            parts.append(f"{name} {mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})")
        parts.append(f"mean {mean(run.seconds for run in runs):.1f} s")
        parts.append(f"at most {max(run.gigabytes for run in runs):.2f} GB")
        if contender != US:
            parts.append(time_ratio(runs, [each[US].run for each in contests]))
        print(f"{case.title}, {contender}, {len(runs)} seeds: {'; '.join(parts)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("only", nargs="*", help=f"cases to run, of {', '.join(BY_TITLE)}")
    parser.add_argument("--effort", choices=["standard", "best"], default="standard")
    parser.add_argument("--seeds", type=int, help="how many (default: from 1 to 5, by the case)")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=[])
    parser.add_argument("--heap", help="Neo4j's, such as 512m")
    parser.add_argument("--cold", action="store_true", help="skip the warm-up: for scores alone")
    arguments = parser.parse_args()
    if unknown := [title for title in arguments.only if title not in BY_TITLE]:
        parser.error(f"there is no case {unknown[0]}. Choose from {', '.join(BY_TITLE)}.")
    cases, peers = [BY_TITLE[title] for title in arguments.only] or CASES, arguments.peers
    neo4j = neo4j_with_gds if "gds" in peers else EmbeddedNeo4j
    with servers(arguments.heap, neo4j) as (database, scratch):
        for task in () if arguments.cold else sorted({case.task for case in cases}):
            contest(database, scratch, load_warm_up(database, scratch, task), "standard", peers)
        for case in cases:
            graph, contests = read_graph(arguments.data / case.graph), []
            for seed in range(arguments.seeds or case.seeds):
                trial = load_trial(database, scratch, case, graph, seed)
                contests.append(contest(database, scratch, trial, arguments.effort, peers))
            summarise(case, contests)


if __name__ == "__main__":
    main()
