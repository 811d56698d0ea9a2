"""Opening the database that a command is to use."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from socialgnn.address import Address
from socialgnn.database.connection import Database
from socialgnn.progress import say
from socialgnn.servers.neo4j_server import EmbeddedNeo4j

_say_once = lru_cache(maxsize=1)(say)


@contextmanager
def connect(address: Address | None = None) -> Iterator[Database]:
    """The given database, or else that of NEO4J_URI, or else the embedded one."""
    if address := address or Address.from_environment():
        _say_once(f"Using Neo4j at {address}.")
        with Database(address) as database:
            yield database
    else:
        with EmbeddedNeo4j() as server, Database(server.address()) as database:
            _say_once(f"Using the embedded Neo4j in {server.path}, at {database.address}.")
            yield database
