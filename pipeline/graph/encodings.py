"""How one property's values become numbers: fitted once, saved with the model, and applied."""

from typing import Annotated, ClassVar, Literal, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field
from scipy import sparse

from socialgnn.errors import InputError
from socialgnn.job import EncodingKind

MAX_VOCABULARY = 50_000
MAX_VECTOR_WIDTH = 8_192

Columns: TypeAlias = NDArray[np.float32] | sparse.csr_array


class _Encoding(BaseModel):
    model_config = ConfigDict(frozen=True)

    # The shapes of value, as `shape_of` names them, that the encoding can read.
    reads: ClassVar[tuple[str, ...]]


class Number(_Encoding):
    """A value's place among the others, which no unit or skew upsets, and a flag for gaps."""

    reads = ("integers", "floats", "booleans")
    kind: Literal["number", "boolean"] = "number"
    knots: list[float]
    places: list[float]

    @classmethod
    def fit(cls, values: pa.Array) -> Self:
        known = np.sort(_floats(values))
        known = known[np.isfinite(known)] if np.isfinite(known).any() else np.zeros(1)
        knots = np.unique(np.quantile(known, np.linspace(0, 1, 65), method="nearest"))
        ranks = (known.searchsorted(knots, "left") + known.searchsorted(knots, "right")) / 2
        fitted = np.interp(known, knots, ranks)
        places = (ranks - fitted.mean()) / (fitted.std() or 1)
        return cls(knots=knots.tolist(), places=places.clip(-4, 4).tolist())

    def encode(self, values: pa.Array) -> Columns:
        numbers = _floats(values)
        gaps = ~np.isfinite(numbers)
        places = np.where(gaps, 0, np.interp(numbers, self.knots, self.places))
        return np.stack([places, gaps], axis=1).astype(np.float32)


class Members(_Encoding):
    """A sparse column for each category or member of a set, and a last one for having none.

    Rare members weigh more, and each row has unit length. What only one node holds says nothing
    about any other, so it is left out like anything unseen.
    """

    reads = ("strings", "integers", "booleans", "lists of strings", "lists of integers")
    kind: Literal["category", "set"] = "set"
    members: list[str]
    weights: list[float]

    @classmethod
    def fit(cls, values: pa.Array) -> Self:
        rows, members = _members(values)
        held = pa.table({"row": rows, "member": members}).group_by("member")
        counts = held.aggregate([("row", "count_distinct")]).rename_columns(["member", "nodes"])
        common = counts.filter(pc.field("nodes") > 1).sort_by(
            [("nodes", "descending"), ("member", "ascending")]
        )[:MAX_VOCABULARY]
        weights = np.log1p(len(values) / common["nodes"].to_numpy())
        return cls(members=common["member"].to_pylist(), weights=weights.tolist())

    def encode(self, values: pa.Array) -> Columns:
        rows, members = _members(values)
        found = pc.index_in(members, pa.array(self.members, pa.string())).fill_null(-1).to_numpy()
        rows, found = rows[found >= 0], found[found >= 0]
        bare = np.flatnonzero(np.bincount(rows, minlength=len(values)) == 0)
        at = np.r_[rows, bare], np.r_[found, np.full(len(bare), len(self.members))]
        matrix = sparse.csr_array((np.ones(len(at[0])), at), (len(values), len(self.members) + 1))
        matrix.data = np.array([*self.weights, 1.0])[matrix.indices]
        lengths = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix.astype(np.float32)


class Vector(_Encoding):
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


Encoding = Annotated[Number | Members | Vector, Field(discriminator="kind")]

_ENCODINGS: dict[EncodingKind, type[Number | Members | Vector]] = {
    "number": Number,
    "boolean": Number,
    "category": Members,
    "set": Members,
    "vector": Vector,
}


def fit_encoding(values: pa.Array, kind: EncodingKind | None) -> Encoding:
    """Fit the encoding `kind`, or else the one that the values' type suggests."""
    kind = kind or _suggested(values)
    check_readable(values, kind)
    return _ENCODINGS[kind].fit(values).model_copy(update={"kind": kind})


def check_readable(values: pa.Array, kind: EncodingKind) -> None:
    if (shape := shape_of(values.type)) not in _ENCODINGS[kind].reads:
        raise InputError(f'holds {shape}, which cannot be a "{kind}". State another encoding.')


def shape_of(kind: pa.DataType) -> str:
    """What a column holds, in words."""
    if pa.types.is_list(kind):
        return f"lists of {shape_of(kind.value_type)}"
    names = {"int64": "integers", "double": "floats", "bool": "booleans", "string": "strings"}
    return names.get(str(kind), "nothing")


def _suggested(values: pa.Array) -> EncodingKind:
    match shape_of(values.type):
        case "strings":
            return "category"
        case "booleans":
            return "boolean"
        case "lists of floats" | "lists of booleans":
            return "vector"
        case "lists of integers":
            # Lists of one length that repeat a value, such as one-hot codes, are not sets.
            sample = values.drop_null()[:1000].to_pylist()
            repeats = any(len(set(each)) < len(each) for each in sample)
            return "vector" if repeats and len(_lengths(values)) == 1 else "set"
        case "lists of strings":
            return "set"
    return "number"


def _floats(values: pa.Array) -> NDArray[np.float64]:
    return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _members(values: pa.Array) -> tuple[NDArray[np.int64], pa.Array]:
    """Each member as text, and the row that holds it."""
    if pa.types.is_list(values.type):
        return pc.list_parent_indices(values).to_numpy(), values.flatten().cast(pa.string())
    return np.flatnonzero(values.is_valid()), values.drop_null().cast(pa.string())


def _lengths(values: pa.Array) -> list[int]:
    return sorted(set(pc.list_value_length(values).unique().to_pylist()) - {None, 0})


def _matrix(values: pa.Array, width: int | None) -> NDArray[np.float64]:
    """The lists as rows, with NaN for a missing or empty one."""
    lengths = sorted({*_lengths(values), *([width] if width else [])})
    if len(lengths) > 1:
        raise InputError(
            f"holds vectors of {lengths[0]} and of {lengths[-1]} numbers. Give them one length."
        )
    if lengths[0] > MAX_VECTOR_WIDTH:
        raise InputError(f"holds {lengths[0]:,} numbers a node. The most is {MAX_VECTOR_WIDTH:,}.")
    matrix = np.full((len(values), lengths[0]), np.nan)
    filled = pc.list_value_length(values).fill_null(0).to_numpy() > 0
    matrix[filled] = _floats(values.flatten()).reshape(-1, lengths[0])
    return matrix
