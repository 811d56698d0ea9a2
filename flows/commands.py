"""What each command does. Each returns its exit status, and imports only what it needs."""

import json
import sys
from typing import Any

from pydantic_core import to_json

from socialgnn import api
from socialgnn.address import Address
from socialgnn.errors import InputError, within
from socialgnn.flows import terminal
from socialgnn.job import Job
from socialgnn.job_file import read_job
from socialgnn.progress import console, say
from socialgnn.text import words

HELD_BACK = 3


def demo() -> int:
    from socialgnn.flows.demo import demo

    return demo()


def flow(name: str, job: str, as_json: bool, **options: bool) -> int:
    settings = read_job(job)
    from socialgnn.flows.servers import embedded_servers

    with embedded_servers() as servers, within(job):
        from socialgnn.flows.launching import launch

        outcome = launch(servers, name, settings, **options)
        if as_json:
            print(outcome.model_dump_json())
        else:
            terminal.show_outcome(outcome)
    return HELD_BACK if outcome.status == "held_back" else 0


def serve(files: list[str]) -> int:
    jobs = _usable_jobs(files)
    from socialgnn.flows.servers import embedded_servers

    with embedded_servers() as servers:
        from socialgnn.flows.launching import require_prefect, ui_address
        from socialgnn.flows.serving import serve

        require_prefect(servers)
        serve(jobs, f"Prefect's UI: {ui_address(servers)}")
    return 0


def deploy(files: list[str], pool: str) -> int:
    jobs = _usable_jobs(files)
    from socialgnn.flows.servers import embedded_servers

    with embedded_servers(with_neo4j=False) as servers:
        from socialgnn.flows.deployments import deploy
        from socialgnn.flows.launching import require_prefect

        require_prefect(servers)
        say(f"Runs will use {Address.from_environment() or 'the Neo4j that each worker names'}.")
        for job in jobs:
            terminal.line(f"Deployed to {pool}: {', '.join(deploy(job, pool))}")
    return 0 if len(jobs) == len(files) else InputError.exit_status


def _usable_jobs(files: list[str]) -> list[Job]:
    """One broken job does not stop the others."""
    jobs: dict[str, Job] = {}
    faults = []
    for file in files:
        try:
            job = read_job(file)
            if jobs.setdefault(job.name, job) is not job:
                raise InputError(f'{file}: an earlier file has the name "{job.name}". Rename one.')
        except InputError as error:
            faults.append(error)
    for fault in faults if jobs else faults[:-1]:
        say(f"Left out: {fault}")
    if not jobs:
        raise faults[-1]
    return list(jobs.values())


def history(job: str, most: int, as_json: bool) -> int:
    runs = api.history(job, most=most)
    if as_json:
        print(to_json(runs).decode())
    else:
        terminal.show_history(runs)
    return 0


def forget(job: str, yes: bool) -> int:
    name = read_job(job).name
    if not yes:
        where = Address.from_environment() or "the embedded Neo4j"
        console.print(
            f'Remove all results, runs and models of "{name}" from {where}? [y/N] ', end=""
        )
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("Nothing was removed. Answer y, or pass --yes.")
    terminal.line(
        f"{name}: forgotten. {api.forget(job):,} nodes or relationships held its results."
    )
    return 0


def init(job: str) -> int:
    drafted = api.init(job)
    types = {each.type for each in drafted.relationships}
    terminal.line(f"Wrote {job}: {words(drafted.task.kind)} for {drafted.label}.")
    terminal.line(f"It reads {', '.join(drafted.labels)}, and {', '.join(sorted(types))}.")
    return 0


def check(job: str, as_json: bool) -> int:
    checkup = api.check(job)
    if as_json:
        print(checkup.model_dump_json())
    else:
        terminal.show_checkup(checkup)
    return 0


def explain(job: str, key: str, as_json: bool) -> int:
    explanation = api.explain(job, key)
    if as_json:
        print(explanation.model_dump_json())
    else:
        terminal.show_explanation(explanation)
    return 0


def export(**options: Any) -> int:
    for path in api.export(**options):
        terminal.line(f"Wrote {path}")
    return 0


def load(paths: list[str], columns: list[tuple[str, Any]], **options: Any) -> int:
    loaded = api.load(*paths, columns=dict(columns), **options)
    terminal.line(f"Created {loaded.nodes:,} nodes and {loaded.relationships:,} relationships.")
    return 0


def query(statement: str, parameters: list[tuple[str, str]], write: bool, as_json: bool) -> int:
    rows = api.query(statement, {name: _value(text) for name, text in parameters}, write=write)
    if as_json:
        print(to_json(rows, inf_nan_mode="null", bytes_mode="hex", fallback=str).decode())
    else:
        terminal.table(rows, digits=None)
    return 0


def up() -> int:
    from socialgnn.database.connecting import connect
    from socialgnn.flows.servers import embedded_servers

    with embedded_servers() as servers, connect():
        if neo4j := servers.neo4j:
            neo4j.keep_running()
            terminal.line(
                f"Neo4j: {neo4j.address()}, as neo4j with the password in {neo4j.password_file}"
            )
        if prefect := servers.prefect:
            prefect.wait()
            prefect.keep_running()
            terminal.line(f"Prefect: {prefect.way_in}")
    say("They run until `socialgnn down`." if neo4j or prefect else "No embedded server is needed.")
    return 0


def down() -> int:
    from socialgnn.servers.neo4j_server import EmbeddedNeo4j
    from socialgnn.servers.prefect_server import EmbeddedPrefect

    for server in (EmbeddedNeo4j(), EmbeddedPrefect()):
        state = "stopped" if server.let_stop() else "in use, and stops when its last user does"
        terminal.line(f"The embedded {server.title} in {server.path} is {state}.")
    return 0


def _value(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text
