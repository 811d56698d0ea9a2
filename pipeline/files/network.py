"""Nodes and edges as typed rows, ready for Neo4j."""

from dataclasses import dataclass, field
from typing import Any

Key = int | str
Columns = dict[str, list[Any]]
"""Values by property, with None for a gap."""


@dataclass(frozen=True)
class Keyed:
    """A label, and the property by which its nodes are found."""

    label: str
    key: str


@dataclass(frozen=True)
class NodeSet:
    kind: Keyed
    keys: list[Key]
    columns: Columns
    more_labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class EdgeSet:
    type: str
    source: Keyed
    target: Keyed
    sources: list[Key]
    targets: list[Key]
    columns: Columns
    origin: str = field(default="The edges", compare=False)
    rows: list[int] = field(default_factory=list, compare=False)
    """Where in `origin` each is."""


@dataclass(frozen=True)
class Network:
    nodes: list[NodeSet]
    edges: list[EdgeSet]
