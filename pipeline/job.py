"""A job: the job file, the Python API's argument and the Prefect form in one."""

from datetime import UTC, datetime
from typing import Self
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from pydantic import Field, field_validator, model_validator

from socialgnn.errors import suggest
from socialgnn.job_names import require_names_read, require_roles_apart
from socialgnn.settings import (
    AnyTask,
    Classification,
    EdgeClassification,
    Embedding,
    Gate,
    Grouping,
    LinkPrediction,
    Model,
    Nodes,
    Relationships,
    Settings,
    Subgraph,
    Supervised,
    Triple,
    Tune,
    Write,
    arrow,
)
from socialgnn.suitability import require_suitable

MAX_LABELS, MAX_TYPES = 32, 128

GROUP_KEY = "key"
"""The key of the group nodes that a job makes."""

_Scalar = bool | int | float | str


class Job(Settings):
    """What to read, what to predict and what to write."""

    name: str = Field(max_length=64, description="Names everything that the job writes.")
    nodes: list[Nodes] = Field(min_length=1, max_length=MAX_LABELS)
    relationships: list[Relationships] = Field(min_length=1, max_length=MAX_TYPES)
    task: AnyTask = Field(discriminator="kind")
    subgraph: Subgraph = Subgraph()
    parameters: dict[str, _Scalar | list[_Scalar]] = Field(
        default={}, description="Values for each $name in the job's Cypher."
    )
    model: Model = Model()
    tune: Tune = Tune()
    write: Write = Write()
    gate: Gate = Gate()
    schedule: str | None = Field(default=None, description="When to train, as cron.")
    score_schedule: str | None = Field(default=None, description="When to score, as cron.")
    timezone: str | None = Field(default=None, description="The schedules', such as Europe/Oslo.")

    @property
    def label(self) -> str:
        """The label of the nodes that get results, or that the relationships which do start at."""
        if isinstance(self.task, LinkPrediction):
            return self.predicted[0]
        if self.classified:
            return self.classified[0][0]
        if self.membership:
            return self.task.label or self.membership[2]
        return self.task.label or self.nodes[0].label

    @property
    def key(self) -> str:
        return self.labels[self.label].key

    @property
    def labels(self) -> dict[str, Nodes]:
        """The nodes by label, with those of the task first."""
        by_label = {each.label: each for each in self.nodes}
        return {self.label: by_label[self.label]} | by_label

    @property
    def triples(self) -> dict[Triple, Relationships]:
        """Each kind of relationship. The predicted one starts at the end that gets suggestions."""
        turned = self.predicted[::-1] if isinstance(self.task, LinkPrediction) else None
        return {
            triple[::-1] if triple == turned else triple: each
            for triple, each in self.stored_triples()
        }

    @property
    def predicted(self) -> Triple:
        """For links: who gets suggestions, of what type, and who is suggested."""
        task = self.task
        assert isinstance(task, LinkPrediction)
        return self._one(task.label, task.type, task.target_label, either_way=bool(task.label))

    @property
    def classified(self) -> list[Triple]:
        """The kinds of relationship that get classes. Models see them all as the first."""
        task = self.task
        if not isinstance(task, EdgeClassification):
            return []
        types: list[str | None] = (
            [task.type, *task.types] if task.type or not task.types else [*task.types]
        )
        return [self._one(task.label, each, task.target_label) for each in dict.fromkeys(types)]

    @property
    def membership(self) -> Triple | None:
        """The relationships between group nodes and their members, as they are stored."""
        if isinstance(self.task, Grouping) and self.task.members:
            return self._one(None, self.task.members, None)
        return None

    def _one(self, *parts: str | None, either_way: bool = False) -> Triple:
        """The only kind of relationship that has those of the parts that are given."""
        found = {
            triple
            for stored, _ in self.stored_triples()
            for triple in ([stored, stored[::-1]] if either_way else [stored])
            if all(wanted in (None, part) for wanted, part in zip(parts, triple, strict=True))
        }
        if len(found) == 1:
            return found.pop()
        known = ", ".join(arrow(each) for each in sorted(found or dict(self.stored_triples())))
        means = "members" if isinstance(self.task, Grouping) else "type, label and target_label"
        raise ValueError(
            f"[task] fits {len(found) or 'none'} of the relationships that the job reads. With "
            f"{means}, choose one of: {known}."
        )

    @property
    def keyed(self) -> dict[str, str]:
        """The key of each label that gets results, the job's own group nodes included."""
        own = {label: GROUP_KEY} if (label := self.output("group")) else {}
        return {label: each.key for label, each in self.labels.items()} | own

    @property
    def indexes(self) -> dict[str, str]:
        """The name of each label's vector index."""
        name = self.output("vector_index")
        only = self.label if len(self.nodes) == 1 else None
        return {x: name if x == only else f"{name}_{x}" for x in self.keyed} if name else {}

    @property
    def question(self) -> tuple[object, ...]:
        """What is asked, and of which subgraph. Figures mean the same where this is the same."""
        return self.nodes, self.relationships, self.subgraph, self.parameters, self.task

    def properties(self, nodes: Nodes) -> list[str]:
        """The properties, besides the key, that are read from `nodes`."""
        return list(dict.fromkeys(filter(None, [*self.roles(nodes), nodes.time])))

    def roles(self, nodes: Nodes) -> list[str | None]:
        names: list[str | None] = [*nodes.encodings]
        if nodes.label == self.label and not self.classified:
            names += self.task_properties
        return names

    @property
    def task_properties(self) -> list[str]:
        """What the task reads of the nodes or the relationships that it is about."""
        task = self.task
        names = [task.target, task.split] if isinstance(task, Supervised) else []
        names += [task.group] if isinstance(task, Grouping) else []
        return [*filter(None, names)]

    def stored_triples(self) -> list[tuple[Triple, Relationships]]:
        only = self.nodes[0].label
        return [
            ((each.source or only, each.type, each.target or only), each)
            for each in self.relationships
        ]

    def output(self, setting: str) -> str | None:
        """The name under which the `[write]` entry `setting` is written, or None if it is not."""
        task = self.task
        links = isinstance(task, LinkPrediction)
        own_groups = (isinstance(task, Grouping) and task.group) or (
            isinstance(task, Embedding) and task.pooled
        )
        defaults = {
            "prediction": f"{self.name}_prediction" if isinstance(task, Supervised) else None,
            "confidence": f"{self.name}_confidence" if isinstance(task, Classification) else None,
            "group": f"GnnGroup_{self.name}" if own_groups else None,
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

    @field_validator("parameters")
    @classmethod
    def _not_ours(cls, parameters: dict[str, object]) -> dict[str, object]:
        if ours := [name for name in parameters if name.startswith("_")]:
            raise ValueError(f'"{ours[0]}" starts with _, as only socialgnn\'s own do. Rename it.')
        return parameters

    @model_validator(mode="after")
    def _parts_suit_each_other(self) -> Self:
        require_names_read(self)
        require_roles_apart(self)
        require_suitable(self)
        return self
