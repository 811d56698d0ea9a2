"""A job's settings: the job file, the Python API's argument and the Prefect form in one."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from socialgnn.conditions import matches_any_type
from socialgnn.errors import InputError, suggest
from socialgnn.queries import escaped

# Each kind is the module of that name in socialgnn.models.
ModelKind = Literal["gcn", "graphsage"]
EncodingKind = Literal["number", "boolean", "category", "set", "vector"]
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


Name = Annotated[str, Field(max_length=255), AfterValidator(_usable_name)]
Condition = Annotated[str, Field(pattern=r"\S"), AfterValidator(_named_types)]


class Settings(BaseModel):
    """A table of a job file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Nodes(Settings):
    """The nodes to read."""

    label: Name = Field(description="Their label in Neo4j.")
    key: Name = Field(description="An indexed integer or string, unique within the label.")
    features: list[Name] | dict[Name, EncodingKind] = Field(
        default=[], description="Properties to learn from, or a table of their encodings."
    )
    where: Condition | None = Field(default=None, description="A Cypher condition on n.")

    @property
    def encodings(self) -> dict[str, EncodingKind | None]:
        """Each feature's encoding, or None where its values are to decide."""
        if isinstance(self.features, dict):
            return dict(self.features)
        return dict.fromkeys(self.features)


class Relationships(Settings):
    """The relationships to read."""

    type: Name = Field(description="Their type in Neo4j.")
    source: Name | None = Field(default=None, description="The label that they start from.")
    target: Name | None = Field(default=None, description="The label that they point to.")
    directed: bool = Field(default=False, description="Whether a to b differs from b to a.")
    time: Name | None = Field(default=None, description="A number or a date: when each was made.")
    weight: Name | None = Field(default=None, description="A number from 0: how strong each is.")
    where: Condition | None = Field(default=None, description="A Cypher condition on r.")


class LinkPrediction(Settings):
    """Suggest new relationships for every node."""

    model_config = ConfigDict(title="Suggest links")

    kind: Literal["link_prediction"] = "link_prediction"
    type: Name | None = Field(default=None, description="The relationship type to predict.")
    top_k: int = Field(default=10, ge=1, le=1000, description="Suggestions for each node.")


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
    run: Name | Literal[True] = Field(default=True, description="The property that names the run.")


class Gate(Settings):
    """When to hold a run back, and leave the live results as they are."""

    enabled: bool = Field(default=True, description="False publishes any run with finite results.")
    max_shrink: float = Field(
        default=0.3, gt=0, le=1, description="The share of the subgraph that may vanish at once."
    )


class Job(Settings):
    """What to read, what to predict and what to write."""

    name: str = Field(max_length=64, description="Names everything that the job writes.")
    nodes: list[Nodes] = Field(min_length=1, max_length=1)
    relationships: list[Relationships] = Field(min_length=1, max_length=1)
    task: LinkPrediction | NodeClassification = Field(discriminator="kind")
    model: Model = Model()
    write: Write = Write()
    gate: Gate = Gate()
    schedule: str | None = Field(default=None, description="When to train, as cron.")
    score_schedule: str | None = Field(default=None, description="When to score, as cron.")
    timezone: str | None = Field(default=None, description="The schedules', such as Europe/Oslo.")

    @property
    def label(self) -> str:
        """The label of the nodes that get results."""
        return self.nodes[0].label

    @property
    def key(self) -> str:
        """The key of the nodes that get results."""
        return self.nodes[0].key

    @property
    def triples(self) -> dict[Triple, Relationships]:
        """Each kind of relationship, by its ends and type."""
        return {
            (each.source or self.label, each.type, each.target or self.label): each
            for each in self.relationships
        }

    def properties(self, nodes: Nodes) -> list[str]:
        """The properties, besides the key, that are read from `nodes`."""
        names: list[str | None] = [*nodes.encodings]
        if isinstance(self.task, NodeClassification) and nodes.label == self.label:
            names += [self.task.target, self.task.split]
        return [name for name in names if name is not None]

    def output(self, setting: str) -> str | None:
        """The name under which the `[write]` entry `setting` is written, or None if it is not."""
        links = isinstance(self.task, LinkPrediction)
        defaults = {
            "prediction": None if links else f"{self.name}_prediction",
            "confidence": None if links else f"{self.name}_confidence",
            "relationship": f"PREDICTED_{self.name.upper()}" if links else None,
            "embedding": f"{self.name}_embedding",
            "vector_index": f"{self.name}_embedding" if self.write.embedding else None,
            "run": f"{self.name}_run",
        }
        chosen: str | bool = getattr(self.write, setting)
        if chosen is False or defaults[setting] is None:
            return None
        return defaults[setting] if chosen is True else chosen

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        letters = "abcdefghijklmnopqrstuvwxyz"
        if not name or name[0] not in letters or set(name) - set(letters + "0123456789_"):
            raise ValueError(f"{name!r} must start with a-z, and go on with a-z, 0-9 or _.")
        return name

    @field_validator("schedule", "score_schedule")
    @classmethod
    def _cron(cls, schedule: str | None) -> str | None:
        try:
            if schedule is not None:
                if len(schedule.split()) != 5:
                    raise CronSimError("it needs five fields")
                CronSim(schedule, datetime.now(UTC))
        except CronSimError as error:
            raise ValueError(f'{schedule!r} is not cron ({error}). Try "0 3 * * *".') from None
        return schedule

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        if zone is not None and zone not in (zones := available_timezones()):
            raise ValueError(f"{zone!r} is not a time zone. {suggest(zone, zones)}")
        return zone

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        labels = [nodes.label for nodes in self.nodes]
        types = [each.type for each in self.relationships]
        mentions = [(end, labels) for each in self.triples for end in (each[0], each[2])]
        if isinstance(self.task, LinkPrediction):
            mentions.append((self.task.type or types[0], types))
        else:
            mentions.append((self.task.label or self.label, labels))
        for name, known in mentions:
            if name not in known:
                raise ValueError(
                    f'the job names "{name}" but does not read it. {suggest(name, known)}'
                )
        for nodes in self.nodes:
            if name := _repeated([nodes.key, *self.properties(nodes)]):
                raise ValueError(
                    f'"{name}" has two roles among the key, the features, the target and the '
                    "split. Give it one: the model must not read what it predicts."
                )
        return self

    @model_validator(mode="after")
    def _outputs_are_apart(self) -> Self:
        written = [self.output(each) for each in ("prediction", "confidence", "embedding", "run")]
        read = [self.key, *self.properties(self.nodes[0])]
        types = [self.output("relationship"), *(each.type for each in self.relationships)]
        if name := _repeated([*written, *read]) or _repeated(types):
            raise ValueError(
                f'the job would write "{name}", which it also reads or writes as something else. '
                "Choose another name under [write]."
            )
        return self


def _repeated(names: list[str | None] | list[str]) -> str:
    return next((name for name in names if name and names.count(name) > 1), "")
