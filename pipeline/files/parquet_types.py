"""A Parquet column's values, in the types that Neo4j stores."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from socialgnn.errors import InputError


def stored_values(name: str, values: pa.Array) -> list[Any]:
    """With None for a gap."""
    try:
        values = values.cast(_stored_type(values.type), safe=not pa.types.is_timestamp(values.type))
    except (pa.ArrowException, TypeError) as error:
        raise InputError(
            f"{name} holds {values.type}, which Neo4j cannot store ({error}). Drop the column, or "
            f"pass --column {name}=text."
        ) from None
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    elif pa.types.is_list(values.type) and values.flatten().null_count:
        row = pc.list_parent_indices(values).filter(values.flatten().is_null())[0].as_py() + 1
        raise InputError(f"row {row} has a gap within its list {name}. Remove it.")
    return list(values.to_pylist())


def _stored_type(kind: pa.DataType, outermost: bool = True) -> pa.DataType:
    types = pa.types
    if types.is_dictionary(kind):
        return _stored_type(kind.value_type, outermost)
    if outermost and hasattr(kind, "value_type") and not types.is_map(kind):
        return pa.list_(_stored_type(kind.value_type, outermost=False))
    if types.is_integer(kind):
        return pa.int64()
    if types.is_floating(kind) or types.is_decimal(kind):
        return pa.float64()
    if types.is_timestamp(kind):
        return pa.timestamp("us", "UTC")
    if types.is_nested(kind) or "binary" in str(kind):
        raise TypeError("only numbers, text, booleans, dates and lists of them are")
    return kind
