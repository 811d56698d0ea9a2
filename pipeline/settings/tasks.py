"""The kinds of `[task]`."""

from typing import Annotated, Literal, Self, get_args

from pydantic import ConfigDict, Field, PositiveInt, model_validator

from socialgnn.settings.base import Name, Settings, UsersCypher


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


_Split = Annotated[Name | None, Field(description="A property: train, valid or test.")]
_Group = Annotated[Name | None, Field(description="A property that a group's nodes share.")]
_Members = Annotated[Name | None, Field(description="The type that joins nodes to a group node.")]
_Threshold = Annotated[float, Field(ge=0, le=1, description="Abstain at any lower confidence.")]
_Balance = Annotated[bool, Field(description="Whether rare classes get the benefit of doubt.")]


class NodeClassification(Settings):
    """Predict a class, or a list of classes, for every node."""

    model_config = ConfigDict(title="Classify nodes")

    kind: Literal["node_classification"] = "node_classification"
    label: Name | None = Field(default=None, description="The label of the nodes to classify.")
    target: Name = Field(description="The property that holds the class, where it is known.")
    split: _Split = None
    threshold: _Threshold = 0
    balance: _Balance = True


class NodeRegression(Settings):
    """Predict a number for every node."""

    model_config = ConfigDict(title="Estimate numbers")

    kind: Literal["node_regression"] = "node_regression"
    label: Name | None = Field(default=None, description="The label of the nodes.")
    target: Name = Field(description="The property that holds the number, where it is known.")
    split: _Split = None


class EdgeClassification(Settings):
    """Predict a class for every relationship of a type, or which type it should have."""

    model_config = ConfigDict(title="Classify relationships")

    kind: Literal["edge_classification"] = "edge_classification"
    type: Name | None = Field(default=None, description="The type of those to classify.")
    label: Name | None = Field(default=None, description="The label that they start from.")
    target_label: Name | None = Field(default=None, description="The label that they point to.")
    target: Name | None = Field(default=None, description="The property that holds the class.")
    types: list[Name] = Field(default=[], description="Or else, the types that are the classes.")
    split: _Split = None
    threshold: _Threshold = 0
    balance: _Balance = True

    @model_validator(mode="after")
    def _one_kind_of_class(self) -> Self:
        if bool(self.target) == bool(self.types):
            raise ValueError(
                "give either target, the property with the class, or types, the relationship "
                "types that are the classes."
            )
        if self.types and (len(set(self.types)) < 2 or self.type in self.types):
            raise ValueError(
                "types needs two or more types. Any `type` is another, whose class is unknown."
            )
        return self


class GraphClassification(Settings):
    """Predict a class for every group of nodes, from the graph that its members form."""

    model_config = ConfigDict(title="Classify groups")

    kind: Literal["graph_classification"] = "graph_classification"
    group: _Group = None
    members: _Members = None
    label: Name | None = Field(default=None, description="With members, the group nodes' label.")
    target: Name = Field(description="The property with the class, on group nodes or on members.")
    split: _Split = None
    threshold: _Threshold = 0
    balance: _Balance = True

    @model_validator(mode="after")
    def _one_kind_of_group(self) -> Self:
        if bool(self.group) == bool(self.members):
            raise ValueError(
                "give either group, a property that a group's nodes share, or members, the type "
                "that joins them to a group node."
            )
        return self


class Embedding(Settings):
    """Give every node an embedding, with no labels, and perhaps pool them by group."""

    model_config = ConfigDict(title="Embed nodes")

    kind: Literal["embedding"] = "embedding"
    label: Name | None = Field(default=None, description="The main label, or the group nodes'.")
    group: _Group = None
    members: _Members = None
    pooled: bool = Field(default=False, description="Whether the whole subgraph is one group.")

    @model_validator(mode="after")
    def _one_kind_of_group(self) -> Self:
        if bool(self.group) + bool(self.members) + self.pooled > 1:
            raise ValueError("group, members and pooled exclude each other. Keep one.")
        return self


NodeTask = NodeClassification | NodeRegression
Classification = NodeClassification | EdgeClassification | GraphClassification
Supervised = Classification | NodeRegression
Grouping = GraphClassification | Embedding
AnyTask = LinkPrediction | NodeTask | EdgeClassification | Grouping

TASKS: dict[str, type[Settings]] = {
    each.model_fields["kind"].default: each for each in get_args(AnyTask)
}
