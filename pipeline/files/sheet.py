"""One file of nodes or of edges, with its key columns found and the others typed."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from socialgnn.errors import InputError, suggest, within
from socialgnn.files import layout
from socialgnn.files.column_types import ColumnType, infer_type, parse
from socialgnn.files.layout import Key, Options
from socialgnn.files.network import Columns
from socialgnn.files.parquet_types import stored_values
from socialgnn.files.table import Table, read_table
from socialgnn.queries import escaped
from socialgnn.window import seconds_per_unit

Role = Literal["nodes", "edges"]

# neo4j-admin writes a type after each name.
_STATED = re.compile(
    r":(string|int|long|short|float|double|boolean|date|(local)?datetime)(\[\])?$", re.I
)


@dataclass(frozen=True)
class Sheet:
    path: Path
    keys: list[Key]
    """One for nodes, and two for edges."""
    table: Table
    kinds: pd.Series | None
    """Each row's labels or type, if a column holds them."""
    columns: Columns
    types: dict[str, str]

    def key_cells(self, end: int) -> pd.Series:
        name = ("source", "target")[end] if len(self.keys) == 2 else "key"
        return self.table.cells[self.keys[end].column].rename(name)


def read_sheet(path: Path, role: Role | None, options: Options) -> Sheet:
    """Without a `role`, the header tells which it is."""

    def keys_in(header: list[str]) -> list[Key]:
        ends = layout.edge_ends(header, options) if role != "nodes" else None
        key = layout.node_key(header, options) if role != "edges" else None
        return [*ends] if ends else [key] if key else []

    with within(path):
        names = options.header
        table = read_table(
            path, lambda row: bool(keys_in(row)), names if names and keys_in([*names]) else None
        )
        header = table.header if table.header is not None else _names_for(table.cells)
        keys = keys_in(header)
        if not keys or table.cells.columns.empty:
            raise InputError(_what_is_missing(table, role, options))
        if role is None and not options.source and layout.could_be_either(header, options):
            raise InputError(
                "its columns suit both nodes and edges. Give it as --nodes, or as --edges with "
                "any --source and --target."
            )
        chosen = options.label_column if len(keys) == 1 else options.type_column
        kinds = layout.place_of(header, chosen or (":LABEL" if len(keys) == 1 else ":TYPE"))
        if chosen and kinds is None:
            raise InputError(f'there is no column "{chosen}". {suggest(chosen, header)}')
        rest = {
            at: name
            for at, name in enumerate(header)
            if at not in [kinds, *(each.column for each in keys)]
        }
        if len(keys) == 1 and (key := options.key or keys[0].name or "id") in rest.values():
            raise InputError(f'two columns are named "{key}". Give each its own name.')
        columns, types = _typed(table, rest, options)
    return Sheet(path, keys, table, None if kinds is None else table.cells[kinds], columns, types)


def _names_for(cells: pd.DataFrame) -> list[str]:
    """For an edge list without a header. A last column of Unix times is known by its size."""
    names = ["source", "target", *(f"column{at + 1}" for at in range(2, cells.shape[1]))]
    if len(names) == 2:
        return names
    if cells[2].str.startswith("{").any():
        raise InputError(
            "its rows end in dictionaries. Write it with data=False, or a list of names."
        )
    last = pd.to_numeric(cells.iloc[:, -1], errors="coerce")
    if last.notna().all() and seconds_per_unit(last.min()):
        names[-1] = "time"
    return names


def _what_is_missing(table: Table, role: Role | None, options: Options) -> str:
    if options.header and table.header == [*options.header]:
        return f"its rows do not have the {len(options.header)} cells that --header names."
    key = f'"{options.key}"' if options.key else "a key (name it with --key)"
    ends = "a source and a target (name them with --source and --target)"
    wanted = {"nodes": key, "edges": ends, None: f"{key}, or {ends}"}[role]
    first = ", ".join((table.header or ["numbers"])[:12])[:200]
    return (
        f"no column is {wanted}. The first row has: {first}. If that is no header, give --header."
    )


def _typed(table: Table, names: dict[int, str], options: Options) -> tuple[Columns, dict[str, str]]:
    columns: Columns = {}
    types: dict[str, str] = {}
    for at, written in names.items():
        name, cells = _STATED.sub("", written), table.cells[at]
        if name.endswith(":IGNORE") or (not name and _is_filler(cells)):
            continue
        if not name or name in columns:
            fault = f'repeats the name "{name}"' if name else "has no name"
            raise InputError(f"column {at + 1} {fault}. Give it one of its own.")
        escaped(name)
        stated: ColumnType | None = options.columns.get(name)
        if written.lower().endswith((":string", "[]")):
            stated = stated or ("list" if written.endswith("[]") else "text")
        if at in table.typed and not stated:
            columns[name], types[name] = (
                stored_values(name, table.typed[at]),
                str(table.typed[at].type),
            )
        else:
            types[name] = kind = stated or infer_type(cells.rename(name))
            columns[name] = parse(cells.rename(name), kind)
    return columns, types


def _is_filler(cells: pd.Series) -> bool:
    """Empty, or the row numbers that pandas and R write."""
    counting = ([str(each + first) for each in range(len(cells))] for first in (0, 1))
    return bool((cells == "").all()) or cells.tolist() in counting
