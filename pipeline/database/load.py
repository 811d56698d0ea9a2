"""Putting a network into Neo4j, in a way that is safe to repeat."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from socialgnn.database.batches import in_batches
from socialgnn.database.connection import Database, StatementError
from socialgnn.database.schema import indexed_properties, indexes, key_index
from socialgnn.errors import InputError
from socialgnn.files.column_types import ColumnType
from socialgnn.files.network import Columns, EdgeSet, Key, Keyed, Network, NodeSet
from socialgnn.queries import Cypher, cypher, escaped

_ROWS = 10_000


@dataclass(frozen=True)
class Loaded:
    """What was created. The rest of the rows were there already."""

    nodes: int
    relationships: int


def stored_key_type(database: Database, kind: Keyed) -> ColumnType | None:
    for row in database.read(cypher("load/key_sample", **vars(kind))):
        return "text" if isinstance(row["key"], str) else "integer"
    return None


def stored_key(database: Database, label: str) -> str | None:
    """The property by which the label's nodes are found already, for edges that come later."""
    indexed = indexed_properties(indexes(database), label)
    keys = [name for name, unique in indexed.items() if unique] or list(indexed)
    if len(keys) > 1 and "id" not in keys:
        raise InputError(f"{label} has the keys {' and '.join(keys)}. Choose one with --key.")
    return keys[0] if len(keys) == 1 else None


def load(database: Database, network: Network) -> Loaded:
    """A label without nodes of its own here gets the edges' ends. Any other must have them."""
    nodes = [*network.nodes, *_unlisted_ends(database, network)]
    for kind in dict.fromkeys(each.kind for each in nodes):
        _ensure_key(database, kind.label, kind.key)
    return Loaded(
        sum(_load_nodes(database, each) for each in nodes),
        sum(_load_edges(database, each) for each in network.edges),
    )


def _unlisted_ends(database: Database, network: Network) -> list[NodeSet]:
    listed: dict[Keyed, set[Key]] = {}
    for nodes in network.nodes:
        listed.setdefault(nodes.kind, set()).update(nodes.keys)
    bare: dict[Keyed, dict[Key, None]] = {}
    for edges in network.edges:
        for kind, keys in ((edges.source, edges.sources), (edges.target, edges.targets)):
            if kind not in listed:
                bare.setdefault(kind, {}).update(dict.fromkeys(keys))
            elif unlisted := [key for key in dict.fromkeys(keys) if key not in listed[kind]]:
                statement = cypher("load/absent", **vars(kind))
                if absent := database.read(statement, keys=unlisted)[0]["keys"]:
                    raise InputError(
                        f"{edges.origin}: row {edges.rows[keys.index(absent[0])]} names the "
                        f"{kind.label} {absent[0]!r}, which is in no node file and not in Neo4j "
                        f"({len(absent):,} such). Add the nodes, or remove those edges."
                    )
    return [NodeSet(kind, list(keys), {}) for kind, keys in bare.items()]


def _load_nodes(database: Database, nodes: NodeSet) -> int:
    labels = Cypher(":".join(map(escaped, nodes.more_labels)))
    more = cypher("load/more_labels", labels=labels) if labels else Cypher()
    statement = cypher("load/nodes", more_labels=more, **vars(nodes.kind))
    batch: Columns = {"keys": nodes.keys, "properties": _maps(nodes.columns, len(nodes.keys))}
    return _created(database, nodes.kind.label, statement, batch)


def _load_edges(database: Database, edges: EdgeSet) -> int:
    ends = {
        f"{end}_{name}": value
        for end in ("source", "target")
        for name, value in vars(getattr(edges, end)).items()
    }
    statement = cypher("load/relationships", type=edges.type, **ends)
    return _created(
        database, edges.type, statement, _distinct_edges(edges), names=list(edges.columns)
    )


def _created(database: Database, title: str, statement: str, columns: Columns, **more: Any) -> int:
    def write(rows: slice) -> int:
        batch = {name: values[rows] for name, values in columns.items()}
        return int(database.write(statement, **batch, **more)[0]["created"])

    return sum(in_batches(f"Loading {title}", len(columns["properties"]), _ROWS, write))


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


def _distinct_edges(edges: EdgeSet) -> Columns:
    """Rows that are alike as one, with their number, so that no two batches share a count."""
    maps = _maps(edges.columns, len(edges.sources))
    rows: list[tuple[Key, Key, str]] = list(
        zip(edges.sources, edges.targets, map(repr, maps), strict=True)
    )
    copies, properties = Counter(rows), dict(zip(rows, maps, strict=True))
    return {
        "sources": [row[0] for row in copies],
        "targets": [row[1] for row in copies],
        "properties": list(properties.values()),
        "copies": list(copies.values()),
    }
