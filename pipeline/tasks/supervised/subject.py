"""What the nodes, the relationships or the groups that get predictions provide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
from torch import Tensor

from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.models.architecture import USUAL_KINDS, Architecture, Shape
from socialgnn.models.inputs import Inputs
from socialgnn.models.layer import States
from socialgnn.models.trainer import Schedule
from socialgnn.predictions import Predictions
from socialgnn.settings import ModelKind, Supervised
from socialgnn.tasks.supervised.labels import Items, Labels
from socialgnn.tasks.supervised.networks import Network


@dataclass(frozen=True)
class Recipe:
    """One training, from which the best of `kinds` emerges."""

    shape: Shape
    schedule: Schedule
    kinds: Sequence[ModelKind] = USUAL_KINDS

    def at_best(self) -> list["Recipe"]:
        """Longer trainings that differ, and so make other mistakes."""
        shape, schedule = self.shape, self.schedule
        longer = replace(
            schedule, epochs=schedule.epochs * 3 // 2, patience=schedule.patience * 3 // 2
        )
        shallow = replace(shape, layers=shape.layers - 1, member_dropout=shape.member_dropout / 2)
        return [
            Recipe(replace(shape, width=128), longer, self.kinds),
            Recipe(replace(shape, layers=shape.layers + 1), longer, self.kinds[-1:]),
            Recipe(shape, longer, self.kinds[:1]),
            Recipe(replace(shallow, width=128), longer, self.kinds),
        ]


class Subject(ABC):
    items: Items
    rule: str | None = None
    """The name of the baseline that only spreads the known labels."""
    reaches: Sequence[float] = (0.0,)
    """How far beliefs may be spread."""

    def __init__(self, job: Job, graph: Graph) -> None:
        assert isinstance(job.task, Supervised)
        self.job, self.task, self.graph = job, job.task, graph

    @abstractmethod
    def usual_recipes(self, labels: Labels) -> list[Recipe]: ...

    def recipes(self, labels: Labels) -> list[Recipe]:
        usual, model = self.usual_recipes(labels), self.job.model
        if model.effort == "standard" or model.paper:
            return usual
        return [each for recipe in usual for each in recipe.at_best()]

    def architectures(self, recipe: Recipe) -> list[Architecture]:
        # Nodes of other labels may have no features, and tell of the items only by who they are.
        others = list(self.graph.nodes)[1:]
        return recipe.shape.architectures(self.job.model, self.graph, others, recipe.kinds)

    @abstractmethod
    def network(self, labels: Labels, architecture: Architecture) -> Network: ...

    @abstractmethod
    def flat_inputs(self) -> Inputs | None:
        """What a model without the graph would know of each item, if anything."""

    def spread(self, labels: Labels, shown: Tensor, beliefs: Tensor | None, reach: float) -> Tensor:
        """The beliefs after mixing with the labels around, or without any, those of the `rule`."""
        raise NotImplementedError

    @abstractmethod
    def emit(self, results: Predictions, nodes: States) -> Predictions:
        """The job's predictions, from those of the items and the `node_embeddings`."""

    def columns(self, table: pd.DataFrame, owner: str) -> tuple[pd.Series, pd.Series | None]:
        """The target and the split."""
        target, split = self.task.target or "type", self.task.split
        return (
            table[target].rename(f"{owner}.{target}"),
            table[split].rename(f"{owner}.{split}") if split else None,
        )
