"""Encodings of one number, moment or span."""

from typing import Literal, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from socialgnn.graph.encodings.base import BaseEncoding, Columns, floats, waves

_DAY = 86_400_000


class Number(BaseEncoding):
    """A value's place among the others, which no unit or skew upsets, and a flag for gaps."""

    reads = ("integers", "floats", "booleans", "durations")
    kind: Literal["number", "boolean", "duration"] = "number"
    knots: list[float]
    places: list[float]

    @classmethod
    def fit(cls, values: pa.Array) -> Self:
        known = np.sort(floats(values))
        known = known[np.isfinite(known)] if np.isfinite(known).any() else np.zeros(1)
        knots = np.unique(np.quantile(known, np.linspace(0, 1, 65), method="nearest"))
        ranks = (known.searchsorted(knots, "left") + known.searchsorted(knots, "right")) / 2
        fitted = np.interp(known, knots, ranks)
        places = (ranks - fitted.mean()) / (fitted.std() or 1)
        return cls(knots=knots.tolist(), places=places.clip(-4, 4).tolist())

    def encode(self, values: pa.Array) -> NDArray[np.float32]:
        numbers = floats(values)
        gaps = ~np.isfinite(numbers)
        places = np.where(gaps, 0, np.interp(numbers, self.knots, self.places))
        return np.stack([places, gaps], axis=1).astype(np.float32)


class Date(BaseEncoding):
    """How early or late a moment is, and where it falls in its day, week and year, in UTC."""

    reads = ("dates",)
    kind: Literal["date"] = "date"
    order: Number

    @classmethod
    def fit(cls, values: pa.Array) -> Self:
        return cls(order=Number.fit(values))

    def encode(self, values: pa.Array) -> Columns:
        cycles = waves(floats(values)[:, None] / _DAY / [1, 7, 365.2425])
        return np.hstack([self.order.encode(values), cycles / 2], dtype=np.float32)


class TimeOfDay(BaseEncoding):
    """A place on the clock, on which 23:59 is next to 00:00, and a flag for gaps."""

    reads = ("times of day",)
    kind: Literal["time"] = "time"

    @classmethod
    def fit(cls, values: pa.Array) -> Self:
        return cls()

    def encode(self, values: pa.Array) -> Columns:
        days = floats(values)[:, None] / _DAY
        return np.hstack([waves(days * [1, 2]), np.isnan(days)], dtype=np.float32)
