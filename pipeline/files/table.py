"""A user's file as a header and rows, whatever its separator and whatever stands above them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet
from fsspec.implementations.local import LocalFileSystem

from socialgnn.errors import InputError

_SEPARATORS = (",", "\t", ";", "|")
_SPACES = " "
_COMMENT = ("#", "%")
_ROWS_ABOVE_HEADER = 100

Row = tuple[int, list[str]]
"""A line number, and the cells without their outer spaces."""


@dataclass(frozen=True)
class Table:
    """`cells` is text, with columns numbered from 0, and indexed by the row in the file."""

    header: list[str] | None
    """None for an edge list that starts with two whole numbers."""
    cells: pd.DataFrame
    typed: dict[int, pa.Array] = field(default_factory=dict)
    """The columns of a file that has types of its own."""


def read_table(
    path: Path, is_header: Callable[[list[str]], bool], names: Sequence[str] | None
) -> Table:
    """`names` are for a file without a header. If no row is one, the first is taken for it."""
    try:
        if path.suffix.lower() == ".parquet":
            return _parquet(path)
        options = {"compression": "infer", "encoding": "utf-8-sig", "newline": ""}
        with LocalFileSystem().open(str(path.absolute()), "rt", **options) as file:
            text = file.read()
    except UnicodeDecodeError as error:
        raise InputError("this is not UTF-8 text. Save it as CSV in UTF-8.") from error
    # Each kind of archive has errors of its own.
    except Exception as error:
        reason = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise InputError(f"{reason}. Give the path of a CSV or Parquet file.") from error
    if "\0" in text:
        raise InputError("this is not UTF-8 text. Save it as CSV in UTF-8.")
    starts = [_start(text, each, is_header, names) for each in (*_SEPARATORS, _SPACES)]
    start = max(starts, key=lambda each: each.merit)
    if not start.cells:
        raise InputError("the file is empty. It needs rows.")
    return Table(start.header, _body(text, start) if start.merit[0] else pd.DataFrame())


@dataclass(frozen=True)
class _Start:
    """Where the rows begin, if the file has this separator."""

    separator: str
    found: bool
    header: list[str] | None
    cells: int
    first_line: int
    commented: bool = False
    """Whether any line that starts like a comment is one, as no key does."""

    @property
    def merit(self) -> tuple[bool, bool, int]:
        # Spaces also stand within cells, so any other separator that divides the row wins.
        return self.found, self.cells > 1 and self.separator != _SPACES, self.cells


def _start(
    text: str, separator: str, is_header: Callable[[list[str]], bool], names: Sequence[str] | None
) -> _Start:
    rows = list(islice(_rows(text, separator, strict=False), _ROWS_ABOVE_HEADER))
    first: _Start | None = None
    for (line, cells), (_, below) in zip(rows, [*rows[1:], (0, [])], strict=False):
        filled = _trimmed(cells)
        if cells[0].startswith(_COMMENT):
            bare = [each for each in (filled[0].lstrip("#% "), *filled[1:]) if each]
            last = not names and below and not below[0].startswith(_COMMENT)
            if last and len(bare) == len(_trimmed(below)) and is_header(bare):
                return _Start(separator, True, bare, len(bare), line + 1)
            # A header may start with a column named #.
            if not (last and len(cells) == len(below) and is_header(filled)):
                continue
        if names:
            return _Start(separator, len(cells) == len(names), [*names], len(cells), line)
        if is_header(filled):
            return _Start(separator, True, filled, len(filled), line + 1)
        if first is None and len(filled) > 1 and all(re.fullmatch(r"\d+", x) for x in filled[:2]):
            if text.startswith("%%MatrixMarket"):
                # Its first row gives the size of the matrix.
                return _Start(separator, True, None, len(below), line + 1, commented=True)
            return _Start(separator, True, None, len(cells), line, commented=True)
        first = _Start(separator, False, filled, len(filled), line + 1)
        # Only a title, which is one cell, may stand above the header.
        if sum(map(bool, filled)) > 1:
            break
    return first or _Start(separator, False, [], 0, 0)


def _body(text: str, start: _Start) -> pd.DataFrame:
    lines, rows = [], []
    for line, cells in _rows(text, start.separator, strict=True, first_line=start.first_line):
        if len(cells) != start.cells or start.commented:
            if cells[0].startswith(_COMMENT):
                continue
            if len(cells) < start.cells or any(cells[start.cells :]):
                amount = "fewer" if len(cells) < start.cells else "more"
                model = "the header" if start.header else "the first row"
                raise InputError(
                    f"row {line} has {amount} cells than {model}. Correct or remove it."
                )
            cells = cells[: start.cells]
        # Programs that write tabs or bars seldom quote, so a quote there may be just text.
        if start.separator in "\t|" and any("\n" in x and start.separator in x for x in cells):
            raise InputError(f"row {line} opens a quote that takes in further rows. Remove it.")
        if cells == start.header:
            raise InputError(f"row {line} repeats the header. Remove it.")
        lines.append(line)
        rows.append(cells)
    return pd.DataFrame(rows, index=lines, columns=range(start.cells), dtype=str)


def _rows(text: str, separator: str, strict: bool, first_line: int = 1) -> Iterator[Row]:
    """Those that are not empty."""
    lines: Iterator[str] = islice(io.StringIO(text, newline=""), first_line - 1, None)
    if separator == _SPACES:
        lines = (each.replace("\t", " ").strip() for each in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = first_line
    try:
        for cells in reader:
            if any(cells := [each.strip() for each in cells]):
                yield (line if strict else reader.line_num), cells
            line = first_line + reader.line_num
    except csv.Error as error:
        if strict:
            raise InputError(f"row {line}: {error}. Correct that row, or its quotes.") from error


def _trimmed(cells: list[str]) -> list[str]:
    """Spreadsheets leave empty columns after the last one."""
    return cells[: max((at + 1 for at, each in enumerate(cells) if each), default=0)]


def _parquet(path: Path) -> Table:
    with path.open("rb") as file:
        table = parquet.read_table(file)
    kept = [name for name in table.column_names if not name.startswith("__index_level_")]
    typed = {at: table[name].combine_chunks() for at, name in enumerate(kept)}
    cells = pd.DataFrame("", index=range(1, len(table) + 1), columns=list(typed), dtype=str)
    for at, values in typed.items():
        if not (pa.types.is_nested(values.type) or "binary" in str(values.type)):
            cells[at] = values.cast(pa.string()).fill_null("").to_pylist()
    return Table(kept, cells, typed)
