"""Servers of a benchmark's own, and whole commands timed against them."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from socialgnn.database.connection import Database
from socialgnn.flows.servers import ignore_the_environment
from socialgnn.servers.neo4j_server import EmbeddedNeo4j
from socialgnn.servers.prefect_server import EmbeddedPrefect

COMMAND = Path(sys.executable).with_name("socialgnn")


@dataclass(frozen=True)
class Timed:
    answer: dict[str, Any]
    seconds: float
    gigabytes: float


@contextmanager
def servers(heap: str | None = None) -> Iterator[tuple[Database, Path]]:
    """An empty Neo4j and a Prefect server, which commands then use, and a scratch folder."""
    ignore_the_environment()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SOCIALGNN_HOME"] = folder
        with EmbeddedPrefect() as prefect, EmbeddedNeo4j(heap=heap) as neo4j:
            prefect.wait()
            with Database(neo4j.address()) as database:
                yield database, Path(folder)


def timed(*arguments: str | Path) -> Timed:
    """Run the command with --json, from its start to its exit, with its peak resident memory."""
    start = time.perf_counter()
    with subprocess.Popen([COMMAND, *arguments, "--json"], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"socialgnn {arguments[0]} failed: {output.decode()}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Timed(json.loads(output), time.perf_counter() - start, kilobytes / 2**20)


def write_job(path: Path, name: str, **tables: dict[str, Any]) -> Path:
    lines = [f'name = "{name}"']
    for table, settings in tables.items():
        lines.append(f"[[{table}]]" if table in ("nodes", "relationships") else f"[{table}]")
        lines += [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    path.write_text("\n".join(lines))
    return path
