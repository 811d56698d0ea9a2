"""Encodings of several numbers: vectors, series and points."""

from typing import Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from socialgnn.errors import InputError
from socialgnn.graph.encodings.base import BaseEncoding, Columns, floats, waves
from socialgnn.graph.encodings.scalars import Number

MAX_VECTOR_WIDTH = 8_192


class Vector(BaseEncoding):
    """Lists of one length, standardised and scaled to about unit length, and a flag for gaps."""

    reads = ("lists of floats", "lists of integers", "lists of booleans")
    kind: Literal["vector"] = "vector"
    centre: list[float]
    spread: list[float]

    @classmethod
    def fit(cls, values: pa.Array) -> Self:
        vectors = np.ma.masked_invalid(_matrix(values, None))
        spread = vectors.std(axis=0).filled(0)
        # A floor keeps a nearly constant position from being blown up into noise.
        spread = np.maximum(spread, np.median(spread)) + (spread == 0)
        return cls(centre=vectors.mean(axis=0).filled(0).tolist(), spread=spread.tolist())

    def encode(self, values: pa.Array) -> Columns:
        vectors = (_matrix(values, len(self.centre)) - self.centre) / self.spread
        gaps = ~np.isfinite(vectors)
        scaled = np.where(gaps, 0, vectors).clip(-6, 6) * min(1, (8 / len(self.centre)) ** 0.5)
        return np.column_stack([scaled, gaps.all(axis=1)]).astype(np.float32)


class Series(BaseEncoding):
    """Lists of any length, by their length, mean, least, greatest and last."""

    reads = (*Vector.reads, "lists of dates", "lists of durations", "lists of times of day")
    kind: Literal["series"] = "series"
    summaries: list[Number]

    @classmethod
    def fit(cls, values: pa.Array) -> Self:
        return cls(summaries=[Number.fit(each) for each in _summaries(values)])

    def encode(self, values: pa.Array) -> Columns:
        parts = zip(self.summaries, _summaries(values), strict=True)
        return np.hstack([number.encode(each) for number, each in parts]) / np.float32(2)


class Point(BaseEncoding):
    """A position, waves of four sizes over it, by which near points look alike, and a gap flag.

    Geographic points are on the unit sphere, which has no date line.
    """

    reads = ("points",)
    kind: Literal["point"] = "point"
    centre: list[float]
    spread: float

    @classmethod
    def fit(cls, values: pa.Array) -> Self:
        places = np.ma.masked_invalid(_matrix(values, 3))
        spread = np.linalg.norm(places.std(axis=0).filled(0))
        return cls(centre=places.mean(axis=0).filled(0).tolist(), spread=float(spread) or 1)

    def encode(self, values: pa.Array) -> Columns:
        places = (_matrix(values, 3) - self.centre) / self.spread
        ripples = waves(np.hstack([places * turns for turns in (0.25, 1, 4, 16)])) / 2
        parts = [np.nan_to_num(places).clip(-6, 6), ripples, np.isnan(places[:, :1])]
        return np.hstack(parts, dtype=np.float32)


def _summaries(values: pa.Array) -> list[pa.Array]:
    rows = pd.Series(floats(values.flatten())).groupby(pc.list_parent_indices(values).to_numpy())
    table = rows.agg(["mean", "min", "max", "last"]).reindex(range(len(values)))
    return [pc.list_value_length(values), *(pa.array(table[name]) for name in table)]


def lengths_of(values: pa.Array) -> list[int]:
    return sorted(set(pc.list_value_length(values).unique().to_pylist()) - {None, 0})


def _matrix(values: pa.Array, width: int | None) -> NDArray[np.float64]:
    """The lists as rows, with NaN for a missing or empty one."""
    lengths = sorted({*lengths_of(values), *([width] if width else [])}) or [1]
    if len(lengths) > 1:
        raise InputError(
            f"holds vectors of {lengths[0]} and of {lengths[-1]} numbers. Give them one length, "
            'or state the encoding "series".'
        )
    if lengths[0] > MAX_VECTOR_WIDTH:
        raise InputError(f"holds {lengths[0]:,} numbers a node. The most is {MAX_VECTOR_WIDTH:,}.")
    matrix = np.full((len(values), lengths[0]), np.nan)
    filled = pc.list_value_length(values).fill_null(0).to_numpy() > 0
    matrix[filled] = floats(values.flatten()).reshape(-1, lengths[0])
    return matrix
