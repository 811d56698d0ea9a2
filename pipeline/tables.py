"""A subgraph as pandas tables: what is extracted, and what graphs are built from."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd
import pyarrow as pa

from socialgnn.errors import InputError
from socialgnn.settings import Triple

FEATURE, TASK = "feature:", "task:"
SAME = "\\same node"
"""With a backslash, which no job's type can hold."""
POINT = pa.list_(pa.float64(), 3)

Rule = Literal["source", "target", "barred"]

_KINDS = {bool: "booleans", int: "numbers", float: "numbers", str: "strings", list: "lists"}


@dataclass(frozen=True)
class Tables:
    """Nodes by label, and relationships by (source label, type, target label).

    A node table is indexed by key, in ascending order, with a column for each property, made by
    `column`. A relationship table has a row for each relationship: `source` and `target` are row
    numbers in the node tables; `weight` and `time`, where known, are floats with NaN for a gap; and
    each feature's column has FEATURE before its name. Its rows are sorted, so that nothing depends
    on the order in which Neo4j stores things. The type SAME joins the two rows of a node that has
    two of the labels.
    """

    nodes: dict[str, pd.DataFrame]
    relationships: dict[Triple, pd.DataFrame]
    rules: dict[Rule, pd.DataFrame] = field(default_factory=dict)
    """For links, as row numbers: the only `source`s and `target`s, and the pairs that are out."""
    notes: tuple[str, ...] = ()
    classified: pd.DataFrame | None = None
    """The stored relationships that get classes. Beside a relationship table's columns, it has
    each one's `type` and `key`, and the task's properties with TASK before their names."""

    def fingerprint(self) -> str:
        """A digest that changes when any key or value does."""
        digest = hashlib.sha256()
        tables = [*self.nodes.values(), *self.relationships.values(), *self.rules.values()]
        for table in tables + ([] if self.classified is None else [self.classified]):
            # The schema's metadata names pandas' version, which is not part of the data.
            arrow = pa.Table.from_pandas(table).replace_schema_metadata().combine_chunks()
            for batch in arrow.to_batches():
                digest.update(batch.serialize())
        return digest.hexdigest()


def array_of(values: pd.Series) -> pa.Array:
    return pa.chunked_array(pa.array(values)).combine_chunks()


def one_a_row(values: pd.Series) -> pd.Series:
    """The values, or the members of lists, without gaps and under their rows' index."""
    members = array_of(values)
    if not pa.types.is_list(members.type):
        return values.dropna()
    rows = values.index[members.value_parent_indices().to_numpy()]
    flat = pd.arrays.ArrowExtensionArray(members.flatten())
    return pd.Series(flat, rows, name=values.name).dropna()


def require_one_kind(name: str, counts: Counter[str]) -> None:
    if len(counts) > 1:
        mixture = " and ".join(f"{kind} ({count:,})" for kind, count in sorted(counts.items()))
        raise InputError(f"{name} mixes {mixture}. Store it as one type.")


def column(name: str, values: list[object]) -> pd.arrays.ArrowExtensionArray:
    """The values of the property `name` as a typed column, in which None and NaN are gaps."""
    kinds = Counter(map(type, values))
    del kinds[type(None)]
    counts: Counter[str] = Counter()
    for kind, count in kinds.items():
        counts[_KINDS.get(kind, f"{kind.__name__} values")] += count
    require_one_kind(name, counts)
    if not kinds.keys() <= _KINDS.keys():
        raise InputError(
            f"{name} holds {next(iter(counts))}, which no encoding reads. Leave it out."
        )
    try:
        return pd.arrays.ArrowExtensionArray(pa.array(values, from_pandas=True))
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise InputError(
            f"{name} mixes types, or holds lists of an unusable one ({error}). Store it as one "
            "type: numbers, booleans or strings."
        ) from error
