"""A Neo4j that starts with a generated network in it, put there by the offline importer."""

import tempfile
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from benchmarks.generated import social_network
from socialgnn.servers.neo4j_server import EmbeddedNeo4j

LABEL, TYPE = "Person", "KNOWS"

_HEADERS = {"id": "id:ID", "age": "age:long", "source": ":START_ID", "target": ":END_ID"}


def neo4j_with_network(size: int, seed: int, heap: str | None) -> EmbeddedNeo4j:
    """The importer makes no index, so the key still needs one once the server is up."""
    server = EmbeddedNeo4j(heap=heap)
    with tempfile.TemporaryDirectory() as folder:
        nodes, edges = Path(folder, "nodes.csv"), Path(folder, "edges.csv")
        for table, path in zip(social_network(size, seed), (nodes, edges), strict=True):
            csv.write_csv(pa.Table.from_pandas(table.rename(columns=_HEADERS)), path)
        files = f"--nodes={LABEL}={nodes}", f"--relationships={TYPE}={edges}"
        server.administer("database", "import", "full", "neo4j", "--id-type=integer", *files)
    return server
