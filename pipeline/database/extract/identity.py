"""Telling stored relationships apart, so that each result reaches the right one."""

import pandas as pd
import pyarrow as pa

from socialgnn.errors import InputError
from socialgnn.graph.encodings import shape_of
from socialgnn.settings import Relationships
from socialgnn.tables import column


def identified(
    table: pd.DataFrame, settings: Relationships, sources: pd.Index, targets: pd.Index
) -> pd.DataFrame:
    """The table with each row's `type` and `key`, in an order that follows only from those."""
    kind = settings.type
    keys = table["key"] if settings.key else column("key", [None] * len(table))
    if (shape := shape_of(pa.array(keys).type)) not in ("integers", "floats", "strings", "nothing"):
        raise InputError(f"{kind}.{settings.key} holds {shape}. A key needs numbers or strings.")
    table = table.assign(type=kind, key=keys)
    names = table[["source", "target"]].assign(key=table["key"].astype(str))
    if (repeated := names.duplicated()).any():
        source, target, _ = names[repeated].iloc[0]
        remedy = (
            f"Give each its own {settings.key}."
            if settings.key
            else "Under [[relationships]], name a `key` that does."
        )
        raise InputError(
            f"{repeated.sum():,} {kind} relationships run parallel to another, as from "
            f"{sources[source]} to {targets[target]}, and nothing tells them apart. {remedy}"
        )
    return table.loc[names.sort_values([*names]).index]
