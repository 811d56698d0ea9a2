"""A separated text file as a table of strings."""

import csv
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from socialgnn.errors import InputError, suggest

_SEPARATORS = (",", "\t", ";", "|")


def read_text_table(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """The file's cells without their outer spaces, indexed by row number from 1.

    The separator is the one that shows the `required` columns in the header.
    """
    headers = {each: _read(path, each, rows=1).iloc[0].str.strip().tolist() for each in _SEPARATORS}
    separator = max(
        headers, key=lambda each: (set(required) <= set(headers[each]), len(headers[each]))
    )
    header = headers[separator]
    for name in required:
        if name not in header:
            raise InputError(
                f'{path}: the first row is not a header with the column "{name}". '
                f"{suggest(name, header)}"
            )
    cells = _read(path, separator, rows=None)
    cells.index += 1
    cells = cells.apply(lambda column: column.str.strip())
    cells = cells[cells.fillna("").ne("").any(axis=1)].iloc[1:]
    if (short := cells.isna().any(axis=1)).any():
        raise InputError(
            f"{path}: row {short.idxmax()} has fewer cells than the header. Complete or remove it."
        )
    cells.columns = pd.Index(header)
    # Spreadsheets leave empty columns after the last one.
    cells = cells.loc[:, (cells.columns != "") | cells.ne("").any().to_numpy()]
    for place, name in enumerate(cells.columns):
        if not name or name in cells.columns[:place]:
            fault = f'repeats the name "{name}"' if name else "has no name"
            raise InputError(f"{path}: column {place + 1} {fault}. Give it one of its own.")
    if (again := cells.eq(list(cells.columns)).all(axis=1)).any():
        raise InputError(f"{path}: row {again.idxmax()} repeats the header. Remove it.")
    return pd.DataFrame(cells)


def _read(path: Path, separator: str, rows: int | None) -> pd.DataFrame:
    try:
        # Only this engine tells a short row, as in a file that was cut off, from empty cells.
        return pd.read_csv(
            path,
            sep=separator,
            header=None,
            nrows=rows,
            dtype=str,
            keep_default_na=False,
            encoding="utf-8-sig",
            engine="python",
            skipinitialspace=True,
            quoting=csv.QUOTE_MINIMAL,
        )
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text. Save it as CSV in UTF-8.") from error
    except (OSError, EOFError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: {reason}. Give the path of a CSV file.") from error
    except pd.errors.EmptyDataError as error:
        raise InputError(f"{path}: the file is empty. It needs a header and rows.") from error
    except (pd.errors.ParserError, csv.Error) as error:
        if rows:
            # A quoted header is malformed under every separator but its own.
            return pd.DataFrame([[""]])
        raise InputError(f"{path}: {error}. Correct that row, or its quotes.") from error
