"""What encodings share."""

from typing import ClassVar, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict
from scipy import sparse

from socialgnn.tables import POINT

Columns: TypeAlias = NDArray[np.float32] | sparse.csr_array


class BaseEncoding(BaseModel):
    model_config = ConfigDict(frozen=True)

    # The shapes of value, as `shape_of` names them, that the encoding can read.
    reads: ClassVar[tuple[str, ...]]


def shape_of(kind: pa.DataType) -> str:
    """What a column holds, in words."""
    if pa.types.is_list(kind):
        return f"lists of {shape_of(kind.value_type)}"
    names = {
        pa.int64(): "integers",
        pa.float64(): "floats",
        pa.bool_(): "booleans",
        pa.string(): "strings",
        pa.timestamp("ms"): "dates",
        pa.time32("ms"): "times of day",
        pa.duration("ms"): "durations",
        POINT: "points",
    }
    return names.get(kind, "nothing")


def floats(values: pa.Array) -> NDArray[np.float64]:
    """With NaN for a gap. Temporal values are in milliseconds."""
    if pa.types.is_temporal(values.type):
        values = values.cast(pa.int32() if values.type.bit_width == 32 else pa.int64())
    return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def waves(turns: NDArray[np.float64]) -> NDArray[np.float64]:
    """[rows, cycles], in whole turns, as a sine and a cosine for each. Zero for a gap."""
    angles = 2 * np.pi * turns
    return np.asarray(np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)])))
