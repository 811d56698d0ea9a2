"""How one property's values become numbers: fitted once, saved with the model, and applied."""

from typing import Annotated, get_args

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from socialgnn.errors import InputError
from socialgnn.graph.encodings.base import Columns, floats, shape_of
from socialgnn.graph.encodings.lists import Point, Series, Vector, lengths_of
from socialgnn.graph.encodings.members import Members, Text
from socialgnn.graph.encodings.scalars import Date, Number, TimeOfDay
from socialgnn.settings import EncodingKind

__all__ = [
    "Columns",
    "Encoding",
    "check_readable",
    "fit_encoding",
    "floats",
    "shape_of",
    "suggested",
]

_Any = Number | Date | TimeOfDay | Members | Text | Vector | Series | Point
Encoding = Annotated[_Any, Field(discriminator="kind")]

_ENCODINGS: dict[EncodingKind, type[_Any]] = {
    kind: encoding
    for encoding in get_args(_Any)
    for kind in get_args(encoding.model_fields["kind"].annotation)
}
_BY_SHAPE: dict[str, EncodingKind] = {
    "booleans": "boolean",
    "dates": "date",
    "times of day": "time",
    "durations": "duration",
    "points": "point",
    "lists of strings": "set",
}


def fit_encoding(values: pa.Array, kind: EncodingKind | None) -> Encoding:
    """Fit the encoding `kind`, or else the one that the values' type suggests."""
    kind = kind or suggested(values)
    check_readable(values, kind)
    return _ENCODINGS[kind].fit(values).model_copy(update={"kind": kind})


def check_readable(values: pa.Array, kind: EncodingKind) -> None:
    if (shape := shape_of(values.type)) not in _ENCODINGS[kind].reads:
        raise InputError(f'holds {shape}, which cannot be a "{kind}". State another encoding.')


def suggested(values: pa.Array) -> EncodingKind:
    shape = shape_of(values.type)
    if shape in _BY_SHAPE:
        return _BY_SHAPE[shape]
    if shape == "strings":
        # Where most values are one node's own, only their parts can tell of other nodes.
        counts = pc.value_counts(values.drop_null()).field("counts").to_numpy()
        return "text" if (counts == 1).sum() > max(counts.sum() / 2, 10) else "category"
    if shape == "lists of integers":
        # Lists of one length that repeat a value, such as one-hot codes, are not sets.
        repeats = any(len(set(each)) < len(each) for each in values.drop_null()[:1000].to_pylist())
        return "vector" if repeats and len(lengths_of(values)) == 1 else "set"
    if shape.startswith("lists"):
        return "vector" if shape in Vector.reads and len(lengths_of(values)) == 1 else "series"
    return "number"
