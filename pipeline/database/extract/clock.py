"""Times of several kinds on one scale, and the job's window on it."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from socialgnn.errors import InputError
from socialgnn.graph.encodings import floats, shape_of
from socialgnn.settings import Subgraph
from socialgnn.tables import array_of
from socialgnn.window import seconds_of, seconds_per_unit


class Clock:
    """Dates and Unix times become seconds since 1970. Other numbers stay as they are."""

    def __init__(self, window: Subgraph, now: float) -> None:
        self._ends, self._now = (window.since, window.until), now
        self._on_calendar: dict[str, bool] = {}

    def times(self, name: str, column: pd.Series) -> NDArray[np.float64]:
        values = array_of(column)
        if shape_of(values.type) not in ("integers", "floats", "dates", "nothing"):
            raise InputError(
                f"{name} holds values like {values.drop_null()[0]}. Store it as a number, or a "
                "date made by datetime()."
            )
        times = floats(values)
        if np.isnan(times).all():
            return times
        unit = 1e-3 if pa.types.is_timestamp(values.type) else seconds_per_unit(np.nanmedian(times))
        self._on_calendar[name] = unit is not None
        return times / round(1 / (unit or 1))

    def in_window(self, name: str, times: NDArray[np.float64]) -> NDArray[np.bool_]:
        """A gap counts as the oldest."""
        since, until = (self._moment(name, each) for each in self._ends)
        inside = np.ones(len(times), bool) if since is None else times >= since
        return inside if until is None else inside & ~(times >= until)

    def require_one_scale(self) -> None:
        by_scale = {on_calendar: name for name, on_calendar in self._on_calendar.items()}
        if len(by_scale) > 1:
            raise InputError(
                f"{by_scale[True]} holds dates or Unix times, and {by_scale[False]} other numbers, "
                "so the two cannot be put in order. Remove one `time`."
            )

    def _moment(self, name: str, end: str | float | None) -> float | None:
        if not isinstance(end, str):
            if end and self._on_calendar.get(name) and not seconds_per_unit(end):
                raise InputError(
                    f"{name} holds dates or Unix times, and the window's {end:.10g} is neither. "
                    'Write it like "2024-05-01".'
                )
            return end and end / round(1 / (seconds_per_unit(end) or 1))
        if not self._on_calendar.get(name, True):
            raise InputError(
                f'{name} holds neither dates nor Unix times, so "{end}" has no place among them. '
                "Give the window as numbers."
            )
        return seconds_of(end, self._now)
