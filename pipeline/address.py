"""Which Neo4j to use, and how to log in."""

import os
from dataclasses import dataclass, field
from typing import Self

from socialgnn.errors import InputError


@dataclass(frozen=True)
class Address:
    """A Neo4j database. Without `database`, the user's default one."""

    uri: str
    username: str = "neo4j"
    password: str = field(default="", repr=False)
    database: str | None = None

    def __post_init__(self) -> None:
        # The URI is shown in logs, so it must never hold a secret.
        if "@" in self.uri:
            raise InputError(
                "NEO4J_URI holds a login. Put it in NEO4J_USERNAME and NEO4J_PASSWORD instead."
            )

    def __str__(self) -> str:
        return f"{self.uri} (database {self.database})" if self.database else self.uri

    @classmethod
    def from_environment(cls) -> Self | None:
        """The database that the NEO4J_* variables name, or None when NEO4J_URI is unset."""
        uri = os.environ.get("NEO4J_URI")
        if uri is None:
            return None
        if not uri.strip():
            raise InputError(
                "NEO4J_URI is empty. Set it to your server's, or unset it for the embedded Neo4j."
            )
        return cls(
            uri.strip(),
            os.environ.get("NEO4J_USERNAME") or "neo4j",
            os.environ.get("NEO4J_PASSWORD", ""),
            os.environ.get("NEO4J_DATABASE") or None,
        )
