"""Starting a network from the weights that it had on an earlier graph."""

from dataclasses import dataclass
from typing import TypeVar

import pandas as pd
import torch
from torch import Tensor, nn

from socialgnn.evaluation import Evaluation
from socialgnn.graph.build import Encodings, Graph
from socialgnn.graph.encodings import Encoding
from socialgnn.graph.encodings.members import Vocabulary
from socialgnn.models.architecture import Architecture
from socialgnn.tasks.task import Fitted

# In a smaller part, an example may have been dealt otherwise so that none is empty.
_FEWEST_FITTED = 100

M = TypeVar("M", bound=nn.Module)


@dataclass(frozen=True)
class WarmStart:
    architecture: Architecture
    weights: dict[str, Tensor]
    encodings: Encodings

    @classmethod
    def of(
        cls, start: Fitted, name: str, architecture: Architecture, graph: Graph
    ) -> "WarmStart | None":
        """The network that was saved as `name`, if it read the same kinds of input."""
        weights, fitted = start.weights_under(name), next(iter(start.evaluation.parts.values()))
        if (
            weights
            and fitted >= _FEWEST_FITTED
            and _layout(start.encodings) == _layout(graph.encodings)
        ):
            return cls(architecture, weights, start.encodings)
        return None

    def given_to(self, network: M, graph: Graph) -> M:
        """Each member of a set or a text keeps its weights, and a new one starts as usual."""
        weights, fresh = dict(self.weights), network.state_dict()
        for at, label in enumerate(graph.nodes):
            (name,) = (each for each in fresh if each.endswith(f"features.{at}.members"))
            then = _members(self.encodings[label]).get_indexer(_members(graph.encodings[label]))
            rows = torch.as_tensor(then, device="cpu")
            weights[name] = (
                fresh[name].cpu().index_put((rows >= 0,), weights[name][rows[rows >= 0]])
            )
        network.load_state_dict(weights)
        return network


def warmed(evaluation: Evaluation, start: Fitted) -> Evaluation:
    notes = [*evaluation.notes, "Training started from the live model's weights."]
    then = start.evaluation
    lift = then.cold_lift or (then.validation and then.validation.lift)
    changes = {"notes": notes, "warm_starts": then.warm_starts + 1, "cold_lift": lift}
    return evaluation.model_copy(update=changes)


def _layout(encodings: Encodings) -> list[tuple[str, list[tuple[str, str, int]]]]:
    """Only a vector's width can differ within a kind."""
    return [
        (owner, [(name, x.kind, len(getattr(x, "centre", ()))) for name, x in features.items()])
        for owner, features in encodings.items()
    ]


def _members(encodings: dict[str, Encoding]) -> pd.Index:
    """A name for each sparse column."""
    return pd.Index(
        [
            repr((name, member))
            for name, each in encodings.items()
            if isinstance(each, Vocabulary)
            for member in [*each.members, None]
        ],
        dtype=object,
    )
