"""Putting a network into Neo4j, in a way that is safe to repeat."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from socialgnn.database.batches import in_batches
from socialgnn.database.connection import Database, StatementError
from socialgnn.database.schema import key_index
from socialgnn.errors import InputError
from socialgnn.files.column_types import ColumnType
from socialgnn.files.network import Columns, Key, Network, read_network
from socialgnn.progress import say
from socialgnn.queries import cypher

_ROWS = 10_000


@dataclass(frozen=True)
class Loaded:
    """What was created. The rest of the rows were there already."""

    nodes: int
    relationships: int


def load_files(
    database: Database,
    nodes: Path | None,
    edges: Path | None,
    *,
    label: str,
    kind: str | None,
    key: str,
    types: Mapping[str, ColumnType],
) -> Loaded:
    # Keys take the type of those in Neo4j, or "7" would not find the node that has 7.
    stored: dict[str, ColumnType] = {}
    for row in database.read(cypher("load/key_sample", label=label, key=key)):
        stored[key] = "text" if isinstance(row["key"], str) else "integer"
    network = read_network(nodes, edges, key, stored | dict(types))
    say("Columns: " + ", ".join(f"{name} ({each})" for name, each in network.types.items()) + ".")
    return load(database, network, label, label if kind is None else kind, key)


def load(database: Database, network: Network, label: str, kind: str, key: str) -> Loaded:
    """Without a node file the edges' ends are created. With one, they must be in it or in Neo4j."""
    names = {"label": label, "key": key, "type": kind}
    statements = {name: cypher(f"load/{name}", **names) for name in ("nodes", "relationships")}
    keys, properties = network.keys, _maps(network.node_columns, len(network.keys))
    listed = set(keys)
    unlisted = [
        end for end in dict.fromkeys(network.sources + network.targets) if end not in listed
    ]
    if not keys:
        keys, properties = unlisted, [{}] * len(unlisted)
    elif unlisted and (
        absent := database.read(cypher("load/absent", **names), keys=unlisted)[0]["keys"]
    ):
        raise InputError(
            f"The edges name {len(absent):,} nodes, such as {absent[0]!r}, that are neither in the "
            "node file nor in Neo4j. Add them, or remove those edges."
        )
    _ensure_key(database, label, key)
    nodes = in_batches(
        f"Loading {label}",
        len(keys),
        _ROWS,
        lambda rows: database.write(
            statements["nodes"], keys=keys[rows], properties=properties[rows]
        ),
    )
    edges = _distinct_edges(network)
    relationships = in_batches(
        f"Loading {kind}",
        len(edges["copies"]),
        _ROWS,
        lambda rows: database.write(
            statements["relationships"],
            names=list(network.edge_columns),
            **{name: values[rows] for name, values in edges.items()},
        ),
    )
    return Loaded(*(sum(rows[0]["created"] for rows in each) for each in (nodes, relationships)))


def _ensure_key(database: Database, label: str, key: str) -> None:
    if key_index(database, label, key) is None:
        try:
            database.write(cypher("schema/create_key", label=label, key=key))
        except StatementError as error:
            raise InputError(
                f"{label}.{key} cannot be made a key. Choose another label or key: {error.reason}"
            ) from error


def _maps(columns: Columns, rows: int) -> list[dict[str, Any]]:
    maps: list[dict[str, Any]] = [{} for _ in range(rows)]
    for name, values in columns.items():
        for properties, value in zip(maps, values, strict=True):
            if value is not None:
                properties[name] = value
    return maps


def _distinct_edges(network: Network) -> Columns:
    """Rows that are alike as one, with their number, so that no two batches share a count."""
    maps = _maps(network.edge_columns, len(network.sources))
    rows: list[tuple[Key, Key, str]] = list(
        zip(network.sources, network.targets, map(repr, maps), strict=True)
    )
    copies, properties = Counter(rows), dict(zip(rows, maps, strict=True))
    return {
        "sources": [row[0] for row in copies],
        "targets": [row[1] for row in copies],
        "properties": list(properties.values()),
        "copies": list(copies.values()),
    }
