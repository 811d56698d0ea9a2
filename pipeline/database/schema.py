"""What a database holds, for checking a job against it."""

from dataclasses import dataclass
from typing import Any

from socialgnn.database.connection import Database
from socialgnn.errors import InputError, suggest
from socialgnn.queries import Cypher, cypher, escaped


@dataclass(frozen=True)
class Identity:
    id: str
    """Tells this database from any other, whatever its address."""
    now: int
    """Milliseconds since 1970, by the one clock that all runners share."""


@dataclass(frozen=True)
class Index:
    name: str
    type: str
    labels: list[str]
    """Empty for an index that is not on nodes."""
    properties: list[str]
    unique: bool
    settings: dict[str, Any]

    def covers(self, kind: str, label: str, name: str) -> bool:
        return (self.type, self.labels, self.properties) == (kind, [label], [name])


@dataclass(frozen=True)
class Subject:
    """The nodes of a label, or the relationships of a type."""

    name: str
    is_label: bool

    @property
    def pattern(self) -> Cypher:
        name = escaped(self.name)
        return Cypher(f"(it:{name})" if self.is_label else f"()-[it:{name}]->()")


@dataclass(frozen=True)
class Counts:
    """A label's nodes, and their relationships of one type."""

    nodes: int
    outgoing: int
    incoming: int


def identify(database: Database) -> Identity:
    return Identity(**database.read(cypher("schema/identity"))[0])


def indexes(database: Database) -> list[Index]:
    return [
        Index(
            row["name"],
            row["type"],
            row["labelsOrTypes"] or [] if row["entityType"] == "NODE" else [],
            row["properties"] or [],
            row["owningConstraint"] is not None,
            (row["options"] or {}).get("indexConfig") or {},
        )
        for row in database.read(cypher("schema/indexes"))
    ]


def key_index(database: Database, label: str, key: str) -> Index | None:
    return next((each for each in indexes(database) if each.covers("RANGE", label, key)), None)


def indexed_properties(known: list[Index], label: str) -> dict[str, bool]:
    """The properties that could be the label's key, and whether the index of each is unique."""
    return {
        name: each.unique
        for each in known
        for name in each.properties
        if each.covers("RANGE", label, name)
    }


def names_in(database: Database) -> dict[str, list[str]]:
    """The `labels` and the `types` that are in use."""
    return database.read(cypher("schema/names"))[0]


def counts(database: Database, label: str, kind: str) -> Counts:
    return Counts(**database.read(cypher("schema/counts", label=label, type=kind))[0])


def require_subject(database: Database, subject: Subject) -> None:
    known = names_in(database)["labels" if subject.is_label else "types"]
    if subject.name not in known:
        what = "node has the label" if subject.is_label else "relationship has the type"
        remedy = suggest(subject.name, known) if known else "Add data with `socialgnn load`."
        raise InputError(f'no {what} "{subject.name}". {remedy}')


def property_type(database: Database, subject: Subject, name: str) -> str | None:
    """Cypher's type for one of the property's values, if it has any."""
    rows = database.read(cypher("schema/property_type", pattern=subject.pattern, name=name))
    return rows[0]["type"] if rows else None


def property_names(database: Database, subject: Subject) -> list[str]:
    return sorted(database.read(cypher("schema/properties", pattern=subject.pattern))[0]["names"])


def no_such_property(database: Database, subject: Subject, name: str) -> str:
    return f'no {subject.name} has "{name}". {suggest(name, property_names(database, subject))}'
