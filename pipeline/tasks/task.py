"""What a kind of task provides, and the fitted model that passes between its stages."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Protocol, TypeVar, cast

import torch
from torch import Tensor, nn

from socialgnn.diagnostics import Diagnostics
from socialgnn.evaluation import Evaluation, Scores
from socialgnn.graph.build import Encodings, Graph
from socialgnn.job import Job
from socialgnn.predictions import Predictions

_PACKAGES = {"link_prediction": "links", "embedding": "embedding"}

M = TypeVar("M", bound=nn.Module)


@dataclass(frozen=True)
class Fitted:
    """All that training learned, as plain data. With it a task can predict on any later graph."""

    encodings: Encodings
    details: dict[str, Any]
    """The task's own JSON: the architecture, class names, calibration."""
    weights: dict[str, Tensor]
    """By network, then by parameter: `ranker.layers.0.bias`."""
    evaluation: Evaluation
    diagnostics: Diagnostics

    def weights_under(self, name: str) -> dict[str, Tensor]:
        prefix = f"{name}."
        return {k.removeprefix(prefix): v for k, v in self.weights.items() if k.startswith(prefix)}

    def restore(self, name: str, network: M) -> M:
        """Give `network` the weights that were saved under `name`."""
        network.load_state_dict(self.weights_under(name))
        return network.eval().requires_grad_(False)


def weights_of(networks: Mapping[str, nn.Module | None]) -> dict[str, Tensor]:
    present = {name: network for name, network in networks.items() if network is not None}
    return {name: each.cpu() for name, each in nn.ModuleDict(present).state_dict().items()}


def unit_length(embeddings: Tensor) -> Tensor:
    return torch.nn.functional.normalize(embeddings, dim=-1)


def embeddings_by_label(graph: Graph, embeddings: Mapping[int, Tensor]) -> dict[str, Predictions]:
    """From the embeddings of some labels, by their places."""
    return {
        label: Predictions.of_embeddings(
            table.index[first], unit_length(embeddings[at]).numpy(force=True)[first]
        )
        for at, (label, table) in enumerate(graph.nodes.items())
        if at in embeddings
        for first in [graph.first_seen(label)]
    }


def of_every_label(graph: Graph, embeddings: Mapping[int, Tensor]) -> Predictions:
    (_, first), *others = embeddings_by_label(graph, embeddings).items()
    return replace(first, others=dict(others))


class Task(Protocol):
    """A package in socialgnn.tasks."""

    def fit(self, job: Job, graph: Graph, start: Fitted | None = None) -> Fitted:
        """Split the graph, train, and score the result beside the baselines.

        `start` is a model of the same job on an earlier graph.
        """

    def predict(self, job: Job, graph: Graph, fitted: Fitted) -> Predictions:
        """Results for every node, from all that is known."""

    def grade(self, job: Job, graph: Graph, earlier: Predictions) -> Scores:
        """How earlier predictions did on what `graph` has learned since."""


def task_of(job: Job) -> Task:
    package = _PACKAGES.get(job.task.kind, "supervised")
    return cast(Task, import_module(f"socialgnn.tasks.{package}"))
