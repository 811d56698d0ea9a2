"""A node file and an edge file as typed rows, checked before anything is written."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from socialgnn.errors import InputError, suggest
from socialgnn.files.column_types import COLUMN_TYPES, ColumnType, infer_type, parse, scalar_type
from socialgnn.files.text_table import read_text_table
from socialgnn.queries import escaped

Key = int | str
Columns = dict[str, list[Any]]
"""Values by property, with None for a gap."""


@dataclass(frozen=True)
class Network:
    keys: list[Key]
    node_columns: Columns
    sources: list[Key]
    targets: list[Key]
    edge_columns: Columns
    types: dict[str, ColumnType]


def read_network(
    nodes: Path | None, edges: Path | None, key: str, types: Mapping[str, ColumnType]
) -> Network:
    """`types` overrides the type that a column's cells suggest."""
    node_cells = _cells(nodes, [key])
    edge_cells = _cells(edges, ["source", "target"])
    known = [key, *node_cells.columns, *edge_cells.columns]
    for name, kind in types.items():
        if kind not in COLUMN_TYPES:
            raise InputError(f'--column {name}: "{kind}" is no type. {suggest(kind, COLUMN_TYPES)}')
        if name not in known:
            raise InputError(f'--column names "{name}", which no file has. {suggest(name, known)}')
    if (repeated := node_cells[key].duplicated()).any():
        row = node_cells.index[repeated][0]
        raise InputError(
            f'{nodes}: row {row} repeats the {key} "{node_cells[key][row]}". Keep one row of it.'
        )
    key_cells = [(nodes, node_cells.pop(key))]
    key_cells += [(edges, edge_cells.pop(end)) for end in ("source", "target")]
    key_type = types.get(key) or _key_type(
        key_cells[0][1] if nodes else pd.concat([each for _, each in key_cells])
    )
    if key_type not in ("integer", "text"):
        raise InputError(f"--column {key}={key_type}: a key is an integer or text.")
    chosen: dict[str, ColumnType] = {key: key_type}

    def typed(path: Path | None, cells: pd.DataFrame) -> Columns:
        columns = {}
        with _within(path):
            for name in map(str, cells.columns):
                escaped(name)
                chosen[name] = types.get(name) or infer_type(cells[name])
                columns[name] = parse(cells[name], chosen[name])
        return columns

    keys, sources, targets = (_keys(path, cells, key_type) for path, cells in key_cells)
    return Network(
        keys, typed(nodes, node_cells), sources, targets, typed(edges, edge_cells), chosen
    )


def _cells(path: Path | None, keys: list[str]) -> pd.DataFrame:
    return read_text_table(path, keys) if path else pd.DataFrame(columns=keys, dtype=str)


def _key_type(cells: pd.Series) -> ColumnType:
    return "integer" if scalar_type(cells[cells != ""]) == "integer" else "text"


def _keys(path: Path | None, cells: pd.Series, kind: ColumnType) -> list[Key]:
    with _within(path):
        keys = parse(cells, kind)
        if None in keys:
            row = cells.index[keys.index(None)]
            raise InputError(f"row {row} has no {cells.name}. Fill it in, or remove the row.")
    return keys


@contextmanager
def _within(path: Path | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
