"""The tables of a job file. Each description is also the help in Prefect's form."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    model_validator,
)

from socialgnn.conditions import matches_any_type
from socialgnn.errors import InputError
from socialgnn.queries import escaped
from socialgnn.window import seconds_of

MAX_HOPS = 6

# Each kind is the module of that name in socialgnn.models.
ModelKind = Literal["gcn", "graphsage"]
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
Triple = tuple[str, str, str]
"""A kind of relationship: (source label, type, target label)."""


def _usable_name(name: str) -> str:
    try:
        escaped(name)
    except InputError as error:
        raise ValueError(str(error)) from None
    return name


def _named_types(where: str) -> str:
    if matches_any_type(where):
        raise ValueError(
            "a pattern without a relationship type would also match predicted links. Name the "
            "types, as in (n)-[:FOLLOWS]-()."
        )
    return where


def _moment(value: object) -> object:
    """A TOML date becomes text, which it would be anyway once stored as JSON."""
    value = value.isoformat() if isinstance(value, date) else value
    if isinstance(value, str):
        seconds_of(value, now=0)
    return value


Name = Annotated[str, Field(max_length=255), AfterValidator(_usable_name)]
UsersCypher = Annotated[str, Field(pattern=r"\S"), AfterValidator(_named_types)]
Moment = Annotated[str | float, BeforeValidator(_moment)]


class Settings(BaseModel):
    """A table of a job file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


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


class LinkPrediction(Settings):
    """Suggest new relationships for every node."""

    model_config = ConfigDict(title="Suggest links")

    kind: Literal["link_prediction"] = "link_prediction"
    type: Name | None = Field(default=None, description="The relationship type to predict.")
    label: Name | None = Field(default=None, description="Which end of it gets the suggestions.")
    target_label: Name | None = Field(default=None, description="The label that is suggested.")
    source_where: UsersCypher | None = Field(
        default=None, description="A Cypher condition on n: who gets suggestions."
    )
    target_where: UsersCypher | None = Field(
        default=None, description="A Cypher condition on n: who may be suggested."
    )
    exclude: list[Name] = Field(
        default=[], description="Types that rule a pair out, in either direction."
    )
    top_k: int = Field(default=10, ge=1, le=1000, description="Suggestions for each node.")
    threshold: float = Field(default=0, ge=0, le=1, description="Leave out any lower score.")
    max_suggested: PositiveInt | None = Field(
        default=None, description="The most lists that one node may be in."
    )


class NodeClassification(Settings):
    """Predict a class for every node."""

    model_config = ConfigDict(title="Classify nodes")

    kind: Literal["node_classification"] = "node_classification"
    label: Name | None = Field(default=None, description="The label of the nodes to classify.")
    target: Name = Field(description="The property that holds the class, where it is known.")
    split: Name | None = Field(default=None, description="A property: train, valid or test.")


class Model(Settings):
    """The network and its training. What is unset is chosen for you."""

    kind: ModelKind | None = Field(default=None, description="Unset, validation chooses.")
    embedding_size: int = Field(default=64, ge=2, le=2048, description="Numbers in an embedding.")
    effort: Literal["standard", "best"] = Field(
        default="standard", description='"best" trains a wider network for longer.'
    )
    layers: int | None = Field(default=None, ge=1, le=8, description="Hops that the network sees.")
    epochs: int | None = Field(default=None, ge=1, le=100_000, description="The most to train for.")
    ranker: bool = Field(default=True, description="For links: false keeps the GNN's own order.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Fixes the splits and the training.")


class Write(Settings):
    """Other names for what the job writes, or false to leave one out."""

    prediction: Name | bool = Field(default=True, description="The property for the class.")
    confidence: Name | bool = Field(default=True, description="The property for its probability.")
    relationship: Name | bool = Field(default=True, description="The type of suggested links.")
    embedding: Name | bool = Field(default=True, description="The property for the embedding.")
    vector_index: Name | bool = Field(default=True, description="The index on the embedding.")
    run: Name | Literal[True] = Field(
        default=True, description="The property that names the run. It cannot be off."
    )


class Gate(Settings):
    """When to hold a run back, and leave the live results as they are."""

    enabled: bool = Field(default=True, description="False publishes any run with finite results.")
    max_shrink: float = Field(
        default=0.3, gt=0, le=1, description="The share of the subgraph that may vanish at once."
    )
