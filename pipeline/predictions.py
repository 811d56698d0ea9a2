"""What every task emits, and the publisher writes: values for nodes, and ranked lists."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from socialgnn.evaluation import Estimate


@dataclass(frozen=True)
class Reasons:
    """Why each suggestion was made. The arrays start with [nodes, k], as the lists' do."""

    mutual: NDArray[np.int32]
    """How many connections the two share."""
    via: NDArray[np.int32]
    """[nodes, k, 3]: those that matter most, numbered like the targets, and then -1s."""
    signal: NDArray[np.uint8]
    """The strongest signal's place in `signals`."""
    signals: tuple[str, ...]


@dataclass(frozen=True)
class RankedLists:
    """Row i is node i's list, best first. Both are [nodes, k]; a short one ends in -1s."""

    targets: NDArray[np.int64]
    scores: NDArray[np.float64]
    keys: pd.Index
    """The keys of the nodes that `targets` numbers."""
    reasons: Reasons | None = None


@dataclass(frozen=True)
class Predictions:
    """Results for the nodes of one label, in ascending order of key."""

    values: pd.DataFrame
    """Indexed by key. For classes, the columns are `prediction` and `confidence`."""
    embeddings: NDArray[np.float32]
    """[nodes, embedding size], each of unit length."""
    lists: RankedLists | None
    known: NDArray[np.uint64]
    """Hashes of the pairs or labels that were known, so that later ones can be told from them."""
    others: dict[str, "Predictions"] = field(default_factory=dict)
    """The job's other labels, which get only embeddings."""
    agreement: Estimate | None = None
    """The share of the known labels that the predictions, made without them, match."""

    @classmethod
    def of_embeddings(cls, keys: pd.Index, embeddings: NDArray[np.float32]) -> "Predictions":
        return cls(pd.DataFrame(index=keys), embeddings, None, np.zeros(0, np.uint64))

    def by_label(self, label: str) -> dict[str, "Predictions"]:
        """All of them, given the label of these."""
        return {label: self} | self.others

    def rotated(self, rotation: NDArray[np.float32]) -> "Predictions":
        others = {label: each.rotated(rotation) for label, each in self.others.items()}
        return replace(self, embeddings=self.embeddings @ rotation, others=others)

    @property
    def keys(self) -> pd.Index:
        return self.values.index

    def class_shares(self) -> pd.Series:
        """The share of the nodes that each predicted class has. Empty if there are no classes."""
        return self.values.get("prediction", pd.Series()).value_counts(normalize=True)

    def same_as(self, other: "Predictions") -> NDArray[np.bool_]:
        """Which nodes have exactly the same results in `other`, which is of the same model."""
        if other.keys.empty:
            return np.zeros(len(self.keys), bool)
        there = other.keys.get_indexer(self.keys)
        same: NDArray[np.bool_] = (there >= 0) & (self.embeddings == other.embeddings[there]).all(
            axis=1
        )
        for name, values in self.values.items():
            same &= values.to_numpy() == other.values[name].to_numpy()[there]
        if self.lists and other.lists:
            if self.lists.targets.shape[1] != other.lists.targets.shape[1]:
                return np.zeros_like(same)
            # -1 stays the end of a list, and a node that `other` lacks matches nothing.
            moved = other.lists.keys.get_indexer(self.lists.keys)
            targets = np.append(np.where(moved >= 0, moved, -2), -1)[self.lists.targets]
            same &= (targets == other.lists.targets[there]).all(axis=1)
            same &= (self.lists.scores == other.lists.scores[there]).all(axis=1)
        return same

    def links(self) -> pd.DataFrame:
        """The lists as a table of `source` and `target` keys, `rank` and `score`."""
        if self.lists is None:
            return pd.DataFrame(columns=["source", "target", "rank", "score"])
        rows, places = np.nonzero(self.lists.targets >= 0)
        return pd.DataFrame(
            {
                "source": self.keys[rows],
                "target": self.lists.keys[self.lists.targets[rows, places]],
                "rank": places + 1,
                "score": self.lists.scores[rows, places],
            }
        )
