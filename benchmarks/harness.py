"""Servers of a benchmark's own, and whole commands timed against them."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from socialgnn.database.connection import Database
from socialgnn.flows.servers import ignore_the_environment
from socialgnn.servers.neo4j_server import EmbeddedNeo4j
from socialgnn.servers.prefect_server import EmbeddedPrefect

COMMAND = Path(sys.executable).with_name("socialgnn")

_STOPWATCH = Path(__file__).with_name("stopwatch.py")
_WITHOUT_PREFECT = (
    "import socialgnn, sys; print(socialgnn.run(sys.argv[1], force=True).model_dump_json())"
)


@dataclass(frozen=True)
class Timed:
    """A process from its start to its exit, with peak resident memory."""

    output: str
    seconds: float
    gigabytes: float
    server_gigabytes: float
    """Neo4j's meanwhile. Java gives little back, so this includes what earlier work took."""

    @property
    def answer(self) -> Any:
        return json.loads(self.output)

    @property
    def stages(self) -> dict[str, float]:
        return self.answer["seconds"]

    def __str__(self) -> str:
        stages = ", ".join(f"{name} {seconds:.1f}" for name, seconds in self.stages.items())
        return (
            f"{self.seconds:.1f} s ({stages}); {self.gigabytes:.2f} GB, "
            f"Neo4j {self.server_gigabytes:.2f} GB"
        )


@contextmanager
def servers(
    heap: str | None = None, neo4j: Callable[..., EmbeddedNeo4j] = EmbeddedNeo4j
) -> Iterator[tuple[Database, Path]]:
    """A new Neo4j and a Prefect server, which commands then use, and a scratch folder."""
    ignore_the_environment()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SOCIALGNN_HOME"] = folder
        with EmbeddedPrefect() as prefect, neo4j(heap=heap) as server:
            prefect.wait()
            with Database(server.address()) as database:
                yield database, Path(folder)


def timed(*arguments: str | Path) -> Timed:
    """A socialgnn command, with --json."""
    return timed_process(COMMAND, *arguments, "--json")


def through_the_api(job: Path) -> Timed:
    return timed_process(sys.executable, "-c", _WITHOUT_PREFECT, job)


def timed_process(*command: str | Path, environment: dict[str, str] | None = None) -> Timed:
    with _server_memory() as samples:
        watched = subprocess.check_output(
            [sys.executable, "-I", _STOPWATCH, *command], env=os.environ | (environment or {})
        )
    measured = json.loads(watched)
    if measured.pop("status"):
        raise SystemExit(f"{' '.join(map(str, command))} failed: {measured['output']}")
    return Timed(**measured, server_gigabytes=max(samples) / 2**30)


@contextmanager
def _server_memory() -> Iterator[list[int]]:
    server = EmbeddedNeo4j().folder.process("server")
    assert server
    samples, finished = [server.memory_info().rss], threading.Event()

    def sample() -> None:
        while not finished.wait(0.2):
            samples.append(server.memory_info().rss)

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        finished.set()


def write_job(path: Path, name: str, **tables: dict[str, Any]) -> Path:
    lines = [f'name = "{name}"']
    for table, settings in tables.items():
        lines.append(f"[[{table}]]" if table in ("nodes", "relationships") else f"[{table}]")
        lines += [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    path.write_text("\n".join(lines))
    return path
