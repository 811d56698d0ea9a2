"""The database, as a job's own Cypher meets it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from socialgnn.conditions import properties_in
from socialgnn.database.connection import Database, Row, StatementError
from socialgnn.database.schema import (
    Subject,
    names_in,
    no_such_property,
    property_type,
    require_subject,
)
from socialgnn.errors import InputError, suggest
from socialgnn.job import Job
from socialgnn.queries import Cypher


@dataclass(frozen=True)
class Source:
    database: Database
    job: Job
    optional: Collection[str] = ()
    """Properties that the database may lack."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def stored_types(self) -> list[str]:
        return names_in(self.database)["types"]

    def in_use(self, types: list[str], so: str) -> Iterator[str]:
        """On a good day nobody has blocked anyone. A misspelt type must not pass for that."""
        read = {*types, *(each.type for each in self.job.relationships)}
        for kind in types:
            unread = {each.upper(): each for each in self.stored_types if each not in read}
            if kind in self.stored_types:
                yield kind
            elif near := get_close_matches(kind.upper(), unread, n=1, cutoff=0.8):
                raise InputError(
                    f'no relationship has the type "{kind}". Did you mean "{unread[near[0]]}"?'
                )
            else:
                self.notes.append(f"No relationship has the type {kind}, so {so}.")

    def read(self, statement: str, /, **ours: Any) -> list[Row]:
        """Our own parameters start with an underscore, which a job's cannot."""
        named = {f"_{name}": value for name, value in ours.items()}
        return self.database.read(statement, **self.job.parameters, **named)

    def types(
        self, subject: Subject, names: Iterable[str], where: str | None
    ) -> dict[str, str | None]:
        """Refuse names that the database lacks. In a `where` they may be meant, so get a note."""
        require_subject(self.database, subject)
        types = {name: property_type(self.database, subject, name) for name in names}
        for name, kind in types.items():
            if kind is None and name in self.optional:
                self.notes.append(f'No {subject.name} has "{name}" any more.')
            elif kind is None:
                raise InputError(no_such_property(self.database, subject, name))
        self.note_unknown(subject, where)
        return types

    def note_unknown(self, subject: Subject, where: str | None) -> None:
        for name in properties_in(where, "n" if subject.is_label else "r"):
            if property_type(self.database, subject, name) is None:
                self.notes.append(f"In `where`, {no_such_property(self.database, subject, name)}")

    def returned(self, owner: str, query: str, needed: Iterable[str]) -> list[str]:
        """The names of a user's query's columns."""
        found = self.database.columns(query, **self.job.parameters)
        for name in needed:
            if name not in found:
                raise InputError(
                    f'the `query` of {owner} does not return "{name}". Add it, with AS. '
                    f"{suggest(name, found)}"
                )
        return found


@contextmanager
def blaming(owner: str, **settings: object) -> Iterator[None]:
    """A statement that is refused is the fault of whichever of these settings are set."""
    try:
        yield
    except StatementError as error:
        given = " or ".join(f"`{name}`" for name, value in settings.items() if value)
        if settings.get("query") and "Type mismatch: expected Node" in error.reason:
            raise InputError(
                f"the `query` of {owner} must return nodes, and not their keys."
            ) from error
        if given and (".Statement." in error.code or error.code.endswith("Forbidden")):
            raise InputError(
                f"Neo4j refused the {given} of {owner}. Correct it: {error.reason}"
            ) from error
        raise


def condition(*parts: str | None) -> Cypher:
    # On lines of their own, so that a closing comment ends with each.
    return Cypher(" AND ".join(f"(\n{each}\n)" for each in parts if each) or "true")


def subquery(query: str) -> Cypher:
    return Cypher(query.strip().removesuffix(";"))
