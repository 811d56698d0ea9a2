"""A table's features as the matrices that models read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from socialgnn.errors import InputError
from socialgnn.graph.encodings import Columns, Encoding, check_readable, fit_encoding, shape_of
from socialgnn.graph.sparse import Sparse
from socialgnn.settings import EncodingKind
from socialgnn.tables import array_of


@dataclass(frozen=True)
class Features:
    """Encoded features: `columns[name]` is [nodes, width], dense or sparse."""

    count: int
    encodings: dict[str, Encoding]
    columns: dict[str, Columns]

    @cached_property
    def dense(self) -> NDArray[np.float32]:
        parts = [part for part in self.columns.values() if isinstance(part, np.ndarray)]
        return np.hstack([np.zeros((self.count, 0), np.float32), *parts])

    @cached_property
    def sets(self) -> sparse.csr_array:
        parts = [part for part in self.columns.values() if not isinstance(part, np.ndarray)]
        return sparse.hstack([sparse.csr_array((self.count, 0), dtype=np.float32), *parts], "csr")

    @cached_property
    def memberships(self) -> Sparse:
        """`sets`, in the form that the neighbour sum multiplies."""
        return Sparse.of_scipy(self.sets)


def fit_features(
    table: pd.DataFrame, owner: str, kinds: Mapping[str, EncodingKind | None]
) -> dict[str, Encoding]:
    """An encoding for each feature of the label or type `owner`, fitted to its values."""
    encodings = {}
    for name, kind in kinds.items():
        with _values(table, owner, name) as values:
            encodings[name] = fit_encoding(values, kind)
    return encodings


def encode_features(table: pd.DataFrame, owner: str, encodings: dict[str, Encoding]) -> Features:
    columns = {}
    for name, encoding in encodings.items():
        with _values(table, owner, name) as values:
            check_readable(values, encoding.kind)
            columns[name] = encoding.encode(values)
    return Features(len(table), encodings, columns)


@contextmanager
def _values(table: pd.DataFrame, owner: str, name: str) -> Iterator[pa.Array]:
    """A feature's values. Errors about them get the feature's name."""
    try:
        values = array_of(table[name])
        if shape_of(values.type).endswith("nothing"):
            raise InputError("is empty in all that the job reads. Remove it from features.")
        yield values
    except InputError as error:
        raise InputError(f"{owner}.{name} {error}") from None
