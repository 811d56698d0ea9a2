"""The tables that say what to read."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from socialgnn.settings.base import Name, Settings, UsersCypher
from socialgnn.window import seconds_of

MAX_HOPS = 6

EncodingKind = Literal[
    "number",
    "boolean",
    "category",
    "set",
    "vector",
    "series",
    "text",
    "date",
    "time",
    "duration",
    "point",
]


def _moment(value: object) -> object:
    """A TOML date becomes text, which it would be anyway once stored as JSON."""
    value = value.isoformat() if isinstance(value, date) else value
    if isinstance(value, str):
        seconds_of(value, now=0)
    return value


Moment = Annotated[str | float, BeforeValidator(_moment)]


class _Featured(Settings):
    features: list[Name] | dict[Name, EncodingKind] = Field(
        default=[], description='Properties to learn from: ["age"], or {"age": "number"}.'
    )

    @property
    def encodings(self) -> dict[str, EncodingKind | None]:
        """Each feature's encoding, or None where its values are to decide."""
        if isinstance(self.features, dict):
            return dict(self.features)
        return dict.fromkeys(self.features)


class _Labelled(Settings):
    label: Name = Field(description="Their label in Neo4j.")
    key: Name = Field(description="An indexed integer or string, unique within the label.")


class Nodes(_Featured, _Labelled):
    """The nodes to read."""

    time: Name | None = Field(
        default=None, description="When each was made. It dates relationships that have no time."
    )
    where: UsersCypher | None = Field(default=None, description="A Cypher condition on n.")
    query: UsersCypher | None = Field(
        default=None, description="Cypher that returns the nodes as n, and any computed features."
    )


class _Typed(Settings):
    type: Name = Field(description="Their type in Neo4j, or a name for what a query returns.")
    source: Name | None = Field(default=None, description="The label that they start from.")
    target: Name | None = Field(default=None, description="The label that they point to.")


class Relationships(_Featured, _Typed):
    """The relationships to read."""

    directed: bool = Field(default=False, description="Whether a to b differs from b to a.")
    time: Name | None = Field(default=None, description="A number or a date: when each was made.")
    weight: Name | None = Field(default=None, description="A number from 0: how strong each is.")
    key: Name | None = Field(default=None, description="Those of a pair that share it count once.")
    where: UsersCypher | None = Field(default=None, description="A Cypher condition on r.")
    query: UsersCypher | None = Field(
        default=None, description="Cypher that returns the nodes source and target, and any values."
    )

    @property
    def properties(self) -> list[str]:
        names = [self.time, self.weight, self.key, *self.encodings]
        return list(dict.fromkeys(filter(None, names)))

    @model_validator(mode="after")
    def _one_way_to_choose(self) -> Self:
        if self.where and self.query:
            raise ValueError(f"{self.type} has both a where and a query. Put the one in the other.")
        return self


class Subgraph(Settings):
    """Read only the nodes around some seeds, or only the relationships of a time window."""

    seeds: UsersCypher | list[int | str] | None = Field(
        default=None, description="A Cypher condition on n, or a list of keys."
    )
    seed_label: Name | None = Field(default=None, description="Unset, the label of the task.")
    hops: int = Field(default=2, ge=0, le=MAX_HOPS, description="How far to go from the seeds.")
    cap: PositiveInt | list[PositiveInt] = Field(
        default=100, description="The most neighbours that a node adds, or a number for each hop."
    )
    since: Moment | None = Field(default=None, description='Such as 2024-05-01 or "90 days ago".')
    until: Moment | None = Field(default=None, description="The first moment that is left out.")

    @property
    def caps(self) -> list[int]:
        return self.cap if isinstance(self.cap, list) else [self.cap] * self.hops

    @property
    def windowed(self) -> bool:
        return self.since is not None or self.until is not None

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if len(self.caps) != self.hops:
            raise ValueError(f"cap lists {len(self.caps)} numbers. Give one for each of the hops.")
        if self.seeds == [] or (
            not self.seeds and (self.seed_label, self.hops, self.cap) != (None, 2, 100)
        ):
            raise ValueError("hops and cap need seeds to start from. Add some.")
        return self
