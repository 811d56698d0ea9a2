"""A subgraph as pandas tables: what is extracted, and what graphs are built from."""

import hashlib
from collections import Counter
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from socialgnn.errors import InputError
from socialgnn.job import Triple

_KINDS = {bool: "booleans", int: "numbers", float: "numbers", str: "strings", list: "lists"}


@dataclass(frozen=True)
class Tables:
    """Nodes by label, and relationships by (source label, type, target label).

    A node table is indexed by key, in ascending order, with a column for each property, made by
    `column`. A relationship table has a row for each relationship: `source` and `target` are row
    numbers in the node tables, and `weight` and `time`, where read, are floats with NaN for a gap.
    Its rows are sorted, so that nothing depends on the order in which Neo4j stores things.
    """

    nodes: dict[str, pd.DataFrame]
    relationships: dict[Triple, pd.DataFrame]
    notes: tuple[str, ...] = ()

    def fingerprint(self) -> str:
        """A digest that changes when any key or value does."""
        digest = hashlib.sha256()
        for table in [*self.nodes.values(), *self.relationships.values()]:
            # The schema's metadata names pandas' version, which is not part of the data.
            arrow = pa.Table.from_pandas(table).replace_schema_metadata().combine_chunks()
            for batch in arrow.to_batches():
                digest.update(batch.serialize())
        return digest.hexdigest()


def column(name: str, values: list[object]) -> pd.arrays.ArrowExtensionArray:
    """The values of the property `name` as a typed column, in which None and NaN are gaps."""
    kinds = Counter(map(type, values))
    del kinds[type(None)]
    if unusable := [kind.__name__ for kind in kinds if kind not in _KINDS]:
        raise InputError(
            f"{name} holds {unusable[0]} values. Use numbers, booleans, strings or lists of them."
        )
    counts: Counter[str] = Counter()
    for kind, count in kinds.items():
        counts[_KINDS[kind]] += count
    if len(counts) > 1:
        mixture = " and ".join(f"{kind} ({count:,})" for kind, count in counts.most_common())
        raise InputError(f"{name} mixes {mixture}. Store it as one type.")
    try:
        return pd.arrays.ArrowExtensionArray(pa.array(values, from_pandas=True))
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise InputError(
            f"{name} mixes types, or holds lists of an unusable one ({error}). Store it as one "
            "type: numbers, booleans or strings."
        ) from error
