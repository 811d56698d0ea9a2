"""A command's servers: those that the environment names, or embedded ones."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from socialgnn.address import Address
from socialgnn.errors import InputError
from socialgnn.servers.neo4j_server import EmbeddedNeo4j
from socialgnn.servers.prefect_server import EmbeddedPrefect


@dataclass(frozen=True)
class Embedded:
    """Each is None where the environment names a server."""

    neo4j: EmbeddedNeo4j | None
    prefect: EmbeddedPrefect | None


@contextmanager
def embedded_servers(with_neo4j: bool = True) -> Iterator[Embedded]:
    """They start side by side while the block imports its libraries. Import Prefect only within."""
    url = os.environ.get("PREFECT_API_URL")
    if url is not None and not url.strip():
        raise InputError(
            "PREFECT_API_URL is empty. Set it to your server's, or unset it for the embedded one."
        )
    needs_neo4j = Address.from_environment() is None and with_neo4j
    os.environ["DO_NOT_TRACK"] = "1"
    # The command reports errors itself, in one line. Prefect's server still gets the traceback.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with ExitStack() as stack:
        prefect = stack.enter_context(EmbeddedPrefect()) if url is None else None
        neo4j = stack.enter_context(EmbeddedNeo4j()) if needs_neo4j else None
        if prefect:
            # A key that is meant for Prefect Cloud would take the password's place.
            os.environ.pop("PREFECT_API_KEY", None)
            os.environ.update(prefect.client_settings)
        yield Embedded(neo4j, prefect)


def ignore_the_environment() -> None:
    """Make sure that nobody's real database or Prefect server is written to."""
    for name in [
        name for name in os.environ if name.startswith(("NEO4J_", "PREFECT_", "SOCIALGNN_DASK"))
    ]:
        del os.environ[name]
