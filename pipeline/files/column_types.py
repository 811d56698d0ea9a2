"""The type that a column of text stands for, and its values in that type."""

import ast
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any, Literal, cast, get_args

import pandas as pd

from socialgnn.errors import InputError
from socialgnn.files.dates import Order, in_iso_form, order_of

ScalarType = Literal["integer", "float", "boolean", "date", "datetime", "text"]
ColumnType = Literal[ScalarType, "list", Order]
COLUMN_TYPES: tuple[ColumnType, ...] = get_args(ColumnType)

# A leading zero or plus marks a code, such as "007" or a telephone number, and not a number.
_WHOLE = r"-?(?:0|[1-9]\d*)"
_DAY = r"\d{4}-\d\d-\d\d"
_PATTERNS: dict[ScalarType, str] = {
    "integer": _WHOLE,
    "float": rf"(?:{_WHOLE}(?:\.\d*)?|-?\.\d+)(?:[eE][-+]?\d+)?",
    "boolean": r"(?i:true|false)",
    "date": _DAY,
    "datetime": rf"{_DAY}(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| UTC|[-+]\d\d:?\d\d)?)?",
}
# What other programs write for a gap. In a column of text these are just text.
_GAPS = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "\\N"]
_LOCAL_NUMBER = r"[-+−]?[$€£]?\d[\d.,' \x{a0}\x{202f}]*%?"  # noqa: RUF001
_LOCAL_MARK = r"[,%$€£]|^\d{1,3}(?:[ '\x{a0}\x{202f}]\d{3}){1,2}$"


def _integer(text: str) -> int:
    if not -(2**63) <= (value := int(text)) < 2**63:
        raise ValueError(text)
    return value


def _datetime(text: str) -> datetime:
    moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


_PARSERS: dict[ScalarType, Callable[[str], Any]] = {
    "integer": _integer,
    "float": float,
    "boolean": lambda text: bool(["false", "true"].index(text.lower())),
    "date": date.fromisoformat,
    "datetime": _datetime,
    "text": str,
}


def infer_type(cells: pd.Series) -> ColumnType:
    """The type of a column, whose index is its row numbers. An ambiguous one is refused."""
    filled = cells[(cells != "") & ~cells.isin(_GAPS)]
    if _bracketed(filled) is not None or _is_list(filled):
        return "list"
    kind = scalar_type(filled)
    if kind == "text" and len(filled):
        if order := order_of(filled):
            return order
        _refuse_spoilt(filled)
    return kind


def scalar_type(filled: pd.Series) -> ScalarType:
    for kind, pattern in _PATTERNS.items():
        if len(filled) and filled.str.fullmatch(pattern).all():
            # A float would round a whole number that is too long for Neo4j's integers.
            too_long = kind == "integer" and any(
                not -(2**63) <= int(text) < 2**63 for text in filled[filled.str.len() > 18]
            )
            return "text" if too_long else kind
    return "text"


def parse(cells: pd.Series, kind: ColumnType, option: str | None = None) -> list[Any]:
    """The cells as Python values, with None for a gap. `option` is their name in --column."""
    if kind in ("day-first", "month-first"):
        order, timed = kind, cells.str.contains(":").any()
        exact = _PARSERS["datetime" if timed else "date"]
        return _parsed(cells, lambda text: exact(in_iso_form(text, order)), "date", option)
    if kind == "list":
        members = _members(cells[~cells.isin(_GAPS)])
        lists: dict[int, list[Any]] = {}
        for row, value in zip(members.index, parse(members, scalar_type(members)), strict=True):
            lists.setdefault(row, []).append(value)
        return [lists.get(row) for row in cells.index]
    return _parsed(cells, _PARSERS[kind], kind, option)


def _parsed(
    cells: pd.Series, parser: Callable[[str], Any], kind: str, option: str | None
) -> list[Any]:
    values: dict[str, Any] = dict.fromkeys([""] if kind == "text" else ["", *_GAPS])
    for row, text in cells.drop_duplicates().items():
        try:
            if text not in values:
                values[text] = parser(text)
        except ValueError:
            raise InputError(
                f'row {row} has "{text}" as {cells.name}, which is not of the type {kind}. '
                f"Correct it, or pass --column {option or cells.name}=text."
            ) from None
    return [values[text] for text in cells.tolist()]


def are_strays(odd: pd.Series, filled: pd.Series) -> bool:
    """Whether these cells are so few that the column was meant to be like the others."""
    return 0 < len(odd) <= max(1, len(filled) / 10) and len(odd) < len(filled) / 2


def _members(cells: pd.Series) -> pd.Series:
    lists = _bracketed(cells[cells != ""])
    parts = cells.str.split(";") if lists is None else lists
    members = cast(pd.Series, parts.explode().dropna().astype(str).str.strip())
    return members[members != ""]


def _bracketed(filled: pd.Series) -> pd.Series | None:
    """The lists, if all cells are written as Python or JSON writes flat ones."""
    if len(filled) and filled.str.fullmatch(r"\[[^\[\]{}]*\]").all():
        with suppress(ValueError, SyntaxError):
            return filled.astype(object).map(ast.literal_eval)
    return None


def _is_list(filled: pd.Series) -> bool:
    """Members of lists are numbers, or bare words, or recur. Parts of prose are none of these."""
    joined = filled[filled.str.contains(";", regex=False)]
    if joined.empty:
        return False
    members = _members(filled)
    if scalar_type(members) in ("integer", "float"):
        return True
    if len(joined) < 0.02 * len(filled):
        return False
    recurring = members.duplicated(keep=False)[members.index.isin(joined.index)]
    return bool(recurring.mean() > 0.5 or not members.str.contains(" ", regex=False).any())


def _refuse_spoilt(filled: pd.Series) -> None:
    """Text where numbers or dates were meant would train as categories, unnoticed."""
    undated = filled[~filled.str.fullmatch(_PATTERNS["datetime"])]
    if are_strays(undated, filled):
        raise InputError(
            f'row {undated.index[0]} has "{undated.iloc[0]}" as {filled.name}, in a column of '
            f"dates. Write dates like 2024-05-01, or pass --column {filled.name}=text."
        )
    odd = filled[~filled.str.fullmatch(_PATTERNS["float"]) & ~filled.str.fullmatch(r"\+?\d+")]
    local = odd.str.fullmatch(_LOCAL_NUMBER).all() and odd.str.contains(_LOCAL_MARK).any()
    if local or are_strays(odd, filled):
        raise InputError(
            f'row {odd.index[0]} has "{odd.iloc[0]}" as {filled.name}, in a column of numbers. '
            f"Write numbers like 1234.5, or pass --column {filled.name}=text."
        )
