"""Users' files as one network, checked whole before anything is written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from socialgnn.errors import InputError, suggest, within
from socialgnn.files.column_types import COLUMN_TYPES, ColumnType, are_strays, parse, scalar_type
from socialgnn.files.layout import Options, label_of, type_of
from socialgnn.files.network import Columns, EdgeSet, Key, Keyed, Network, NodeSet
from socialgnn.files.sheet import Role, Sheet, read_sheet
from socialgnn.progress import progress, say
from socialgnn.queries import escaped

_TABLES = (".csv", ".tsv", ".parquet")


@dataclass(frozen=True)
class Stored:
    """What Neo4j holds already: a label's key, and the type of its values."""

    key: Callable[[str], str | None]
    key_type: Callable[[Keyed], ColumnType | None]


_NOTHING = Stored(lambda _: None, lambda _: None)


def read_network(
    paths: Sequence[tuple[Path, Role | None]], options: Options, stored: Stored = _NOTHING
) -> Network:
    files = [(file, role) for path, role in paths for file in _files_in(path)]
    sheets = []
    with progress("Reading the files", len(files)) as advance:
        for file, role in files:
            sheets.append(read_sheet(file, role, options))
            advance(1)
    known = {options.key or "id", *(name for each in sheets for name in each.columns)}
    known |= {key.name for each in sheets for key in each.keys if key.name}
    for name, kind in options.columns.items():
        if kind not in COLUMN_TYPES:
            raise InputError(f'--column {name}: "{kind}" is no type. {suggest(kind, COLUMN_TYPES)}')
        if name not in known:
            raise InputError(f'--column names "{name}", which no file has. {suggest(name, known)}')
    network = _Assembly(sheets, options, stored).network()
    for each in sheets:
        types = ", ".join(f"{name} ({kind})" for name, kind in each.types.items())
        what = "nodes" if len(each.keys) == 1 else "edges"
        say(f"{each.path.name}: {len(each.table.cells):,} {what}{', with ' * bool(types)}{types}.")
    return network


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(each for each in path.rglob("[!.]*") if each.is_file())
    tables = [each for each in files if set(map(str.lower, each.suffixes[-2:])) & set(_TABLES)]
    if not tables:
        raise InputError(f"{path}: this folder has no {', '.join(_TABLES)} file. Name the files.")
    if others := [each.name for each in files if each not in tables]:
        say(f"Passed over in {path}, as they are not named like tables: {', '.join(others[:5])}.")
    return tables


class _Assembly:
    """Gives rows their labels and types, and keys the one type that their label has."""

    def __init__(self, sheets: list[Sheet], options: Options, stored: Stored) -> None:
        self.options, self.stored = options, stored
        self.node_sheets = [each for each in sheets if len(each.keys) == 1]
        self.edge_sheets = [each for each in sheets if len(each.keys) == 2]
        self.key_names: dict[str, str] = {}
        self.key_types: dict[str, ColumnType] = {}

    def network(self) -> Network:
        node_groups = [
            (each, *group) for each in self.node_sheets for group in self._by_labels(each)
        ]
        self._choose_key_types([(sheet, 0, labels[0], rows) for sheet, labels, rows in node_groups])
        nodes = [self._nodes(*group) for group in node_groups]
        _refuse_overwriting(
            [(each[0].path, rows) for each, rows in zip(node_groups, nodes, strict=True)]
        )
        edge_groups = [
            (each, *group) for each in self.edge_sheets for group in self._by_triple(each, nodes)
        ]
        self._choose_key_types(
            [
                (sheet, end, triple[2 * end], rows)
                for sheet, triple, rows in edge_groups
                for end in (0, 1)
            ]
        )
        edges = [
            EdgeSet(
                kind,
                self._keyed(source),
                self._keyed(target),
                self._keys(sheet, 0, source, rows),
                self._keys(sheet, 1, target, rows),
                _some(sheet.columns, rows),
                str(sheet.path),
                sheet.table.cells.index[rows].tolist(),
            )
            for sheet, (source, kind, target), rows in edge_groups
        ]
        return Network(nodes, edges)

    def _by_labels(self, sheet: Sheet) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
        named = {key.label for each in self.edge_sheets for key in each.keys if key.label}
        base = sheet.keys[0].label or self.options.label
        if sheet.kinds is None:
            base = base or label_of(sheet.path, named)
        cells = sheet.key_cells(0)
        kinds = pd.Series("", index=cells.index) if sheet.kinds is None else sheet.kinds
        firsts = pd.Series("", index=cells.index)
        for text, rows in kinds.groupby(kinds.to_numpy()).indices.items():
            more = (each.strip() for each in str(text).split(";"))
            labels = tuple(dict.fromkeys(filter(None, [base, *more])))
            with within(sheet.path):
                if not labels:
                    raise InputError(f"row {cells.index[rows[0]]} has no label. Give --label.")
                for label in labels:
                    escaped(label)
            self.key_names[labels[0]] = self.options.key or sheet.keys[0].name or "id"
            firsts.iloc[rows] = labels[0]
            yield labels, np.asarray(rows)
        if (repeated := pd.DataFrame({0: firsts, 1: cells}).duplicated() & (cells != "")).any():
            row = cells.index[repeated][0]
            raise InputError(
                f'{sheet.path}: row {row} repeats the key "{cells[row]}". Keep one row of it.'
            )

    def _by_triple(
        self, sheet: Sheet, nodes: list[NodeSet]
    ) -> Iterator[tuple[tuple[str, str, str], np.ndarray]]:
        kind = self.options.type or type_of(sheet.path, *(each.label for each in sheet.keys))
        table = pd.DataFrame(
            {
                "source": self._labels_at(sheet, 0, nodes),
                "type": (kind or "") if sheet.kinds is None else sheet.kinds,
                "target": self._labels_at(sheet, 1, nodes),
            },
            index=sheet.table.cells.index,
        )
        for triple, rows in table.groupby([*table.columns]).indices.items():
            source, kind, target = map(str, cast(tuple[str, ...], triple))
            with within(sheet.path):
                if not kind:
                    raise InputError(f"row {table.index[rows[0]]} has no type. Give --type.")
                for name in (source, kind, target):
                    escaped(name)
            yield (source, kind, target), np.asarray(rows)

    def _labels_at(self, sheet: Sheet, end: int, nodes: list[NodeSet]) -> str | pd.Series:
        """The label of one end of the edges: as stated, or else of the node that has the key."""
        options, cells = self.options, sheet.key_cells(end)
        label = (
            (options.source_label, options.target_label)[end]
            or sheet.keys[end].label
            or options.label
        )
        loaded = {each.kind.label for each in nodes}
        if label or len(loaded) == 1:
            return label or loaded.pop()
        owners: dict[str, str] = {}
        for each in nodes:
            for key in map(str, each.keys):
                owners[key] = (
                    each.kind.label if owners.get(key, each.kind.label) == each.kind.label else ""
                )
        labels = cells.map(owners).fillna("")
        if (labels == "").any():
            row = cells.index[labels == ""][0]
            raise InputError(
                f'{sheet.path}: the label of the {cells.name} "{cells[row]}" in row {row} is not '
                "known. Give --label, or --source-label and --target-label."
            )
        return labels

    def _choose_key_types(self, columns: list[tuple[Sheet, int, str, np.ndarray]]) -> None:
        """As in Neo4j, or "7" would not find the node that has 7."""
        for label in dict.fromkeys(label for _, _, label, _ in columns):
            if label in self.key_types:
                continue
            name = self._keyed(label).key
            kind = self.options.columns.get(name) or self.stored.key_type(self._keyed(label))
            if kind is None:
                own = [each for each in columns if each[2] == label]
                found = {_key_type(sheet, end, rows, name) for sheet, end, _, rows in own}
                kind = "integer" if found == {"integer"} else "text"
            if kind not in ("integer", "text"):
                raise InputError(f"--column {name}={kind}: a key is an integer or text.")
            self.key_types[label] = kind

    def _keyed(self, label: str) -> Keyed:
        if label not in self.key_names:
            self.key_names[label] = self.options.key or self.stored.key(label) or "id"
        return Keyed(label, self.key_names[label])

    def _nodes(self, sheet: Sheet, labels: tuple[str, ...], rows: np.ndarray) -> NodeSet:
        keys = self._keys(sheet, 0, labels[0], rows)
        if len(set(keys)) < len(keys):
            row = sheet.table.cells.index[rows][pd.Index(keys).duplicated()][0]
            raise InputError(f"{sheet.path}: row {row} repeats a key. Keep one row of it.")
        return NodeSet(self._keyed(labels[0]), keys, _some(sheet.columns, rows), labels[1:])

    def _keys(self, sheet: Sheet, end: int, label: str, rows: np.ndarray) -> list[Key]:
        cells = sheet.key_cells(end).iloc[rows]
        with within(sheet.path):
            keys = parse(cells, self.key_types[label], self._keyed(label).key)
            if None in keys:
                row = cells.index[keys.index(None)]
                raise InputError(f"row {row} has no {cells.name}. Fill it in, or remove the row.")
        return keys


def _refuse_overwriting(nodes: list[tuple[Path, NodeSet]]) -> None:
    """Files may hold other columns of the same nodes, or the same columns of others."""
    for (path, first), (other, second) in combinations(nodes, 2):
        alike = first.kind == second.kind and first.columns.keys() & second.columns.keys()
        if alike and (shared := set(first.keys) & set(second.keys)):
            raise InputError(
                f"{path} and {other} both have the {first.kind.label} {min(shared)!r}. If they are "
                "of two labels, leave --label out, and give --source-label and --target-label."
            )


def _key_type(sheet: Sheet, end: int, rows: np.ndarray, key: str) -> str:
    typed, cells = sheet.table.typed.get(sheet.keys[end].column), sheet.key_cells(end).iloc[rows]
    if typed is not None and "string" in str(typed.type):
        return "text"
    filled = cells[cells != ""]
    kind, odd = scalar_type(filled), filled[~filled.str.fullmatch(r"[-+]?\d+")]
    # As a spreadsheet's rounded numbers are, and its rows of totals or units.
    if kind == "float" or are_strays(odd, filled):
        raise InputError(
            f'{sheet.path}: row {odd.index[0]} has the {cells.name} "{odd.iloc[0]}", where whole '
            f"numbers seem to be meant. Correct it, or pass --column {key}=text."
        )
    return kind


def _some(columns: Columns, rows: np.ndarray) -> Columns:
    places = rows.tolist()
    return {name: [values[at] for at in places] for name, values in columns.items()}
