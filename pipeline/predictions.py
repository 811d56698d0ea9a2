"""What every task emits, and the publisher writes: values for nodes, and ranked lists."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from socialgnn.evaluation import Estimate

RELATIONSHIPS = "\\relationships"
"""The name of their part. It has a backslash, which no label can hold."""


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

    @property
    def arrays(self) -> list[NDArray[Any]]:
        """`targets` and `scores`, and any reasons' `via`, `mutual` and `signal`."""
        if why := self.reasons:
            return [self.targets, self.scores, why.via, why.mutual, why.signal]
        return [self.targets, self.scores]

    def columns(
        self, rows: NDArray[np.intp], places: NDArray[np.intp], why: bool = True
    ) -> dict[str, list[Any]]:
        """Those suggestions' `target` keys and `score`, and any `mutual`, `via` and `reason`."""
        keys = pa.array(self.keys)
        columns = {
            "target": keys.take(self.targets[rows, places]).to_pylist(),
            "score": self.scores[rows, places].tolist(),
        }
        if why and (reasons := self.reasons):
            via = reasons.via[rows, places]
            starts = np.r_[0, (via >= 0).sum(axis=1).cumsum()]
            named = pa.chunked_array(keys.take(via[via >= 0])).combine_chunks()
            columns |= {
                "mutual": reasons.mutual[rows, places].tolist(),
                "via": pa.ListArray.from_arrays(starts, named).to_pylist(),
                "reason": np.array(reasons.signals, object)[reasons.signal[rows, places]].tolist(),
            }
        return columns


@dataclass(frozen=True)
class Predictions:
    """Results for the nodes of one label, in ascending order of key, or for relationships."""

    values: pd.DataFrame
    """Indexed by key. The columns are any `prediction` and, for classes, its `confidence`."""
    embeddings: NDArray[np.float32]
    """[nodes, embedding size], each of unit length."""
    lists: RankedLists | None
    known: NDArray[np.uint64]
    """Hashes of the pairs or labels that were known, so that later ones can be told from them."""
    others: dict[str, "Predictions"] = field(default_factory=dict)
    """The job's other labels, which get only embeddings unless they are groups."""
    agreement: Estimate | None = None
    """The share of the known labels that the predictions, made without them, match."""
    relationships: "Predictions | None" = None
    """Those for classified relationships, whose keys are hashes and whose embeddings are empty."""
    ends: pd.DataFrame | None = None
    """For relationships: each one's `type`, its `source` and `target` keys, and its own `key`."""

    @classmethod
    def of_embeddings(cls, keys: pd.Index, embeddings: NDArray[np.float32]) -> "Predictions":
        return cls(pd.DataFrame(index=keys), embeddings, None, np.zeros(0, np.uint64))

    def by_label(self, label: str) -> dict[str, "Predictions"]:
        """All of them, given the label of these."""
        return {label: self} | self.others

    def parts(self, label: str) -> dict[str, "Predictions"]:
        """`by_label`, and any for relationships."""
        more = {RELATIONSHIPS: self.relationships} if self.relationships else {}
        return self.by_label(label) | more

    def rotated(self, rotation: NDArray[np.float32]) -> "Predictions":
        others = {label: each.rotated(rotation) for label, each in self.others.items()}
        return replace(self, embeddings=self.embeddings @ rotation, others=others)

    @property
    def keys(self) -> pd.Index:
        return self.values.index

    @property
    def judged(self) -> "Predictions":
        """Those that hold the task's predictions, or else these."""
        parts = filter(None, [self.relationships, *self.others.values()])
        return next((each for each in parts if "prediction" in each.values), self)

    @property
    def classes(self) -> pd.Series:
        """The predicted classes by key, a row for each. Empty if there are none."""
        if "confidence" not in self.values:
            return pd.Series()
        return self.values["prediction"].explode().dropna()

    def class_shares(self) -> pd.Series:
        return self.judged.classes.value_counts(normalize=True)

    def links(self) -> pd.DataFrame:
        """The lists as a table of `source` and `target` keys, `rank`, `score` and the reasons."""
        if self.lists is None:
            return pd.DataFrame(columns=["source", "target", "rank", "score"])
        rows, places = np.nonzero(self.lists.targets >= 0)
        columns = self.lists.columns(rows, places)
        return pd.DataFrame(
            {"source": self.keys[rows], "target": columns.pop("target"), "rank": places + 1}
            | columns
        )


def plain_values(values: pd.Series) -> list[Any]:
    """As Python's own types, with None for a gap."""
    plain: list[Any] = pa.array(values, from_pandas=True).to_pylist()
    return plain


def plain_value(values: pd.Series, row: int) -> Any:
    return plain_values(values.iloc[[row]])[0]
