"""The tables of a job file. Each description is also the help in Prefect's form."""

from socialgnn.settings.base import Settings, Triple, arrow
from socialgnn.settings.model import OF_ONE_KIND, Aggregator, Model, ModelKind, Tune
from socialgnn.settings.reading import EncodingKind, Nodes, Relationships, Subgraph
from socialgnn.settings.tasks import (
    TASKS,
    AnyTask,
    Classification,
    EdgeClassification,
    Embedding,
    GraphClassification,
    Grouping,
    LinkPrediction,
    NodeClassification,
    NodeRegression,
    NodeTask,
    Supervised,
)
from socialgnn.settings.writing import Gate, Write

__all__ = [
    "OF_ONE_KIND",
    "TASKS",
    "Aggregator",
    "AnyTask",
    "Classification",
    "EdgeClassification",
    "Embedding",
    "EncodingKind",
    "Gate",
    "GraphClassification",
    "Grouping",
    "LinkPrediction",
    "Model",
    "ModelKind",
    "NodeClassification",
    "NodeRegression",
    "NodeTask",
    "Nodes",
    "Relationships",
    "Settings",
    "Subgraph",
    "Supervised",
    "Triple",
    "Tune",
    "Write",
    "arrow",
]
