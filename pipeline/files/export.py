"""A run's results as Parquet or CSV files."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from socialgnn.errors import InputError
from socialgnn.predictions import Predictions

Format = Literal["parquet", "csv"]


def export(
    by_label: Mapping[str, Predictions], run: str, folder: Path, kind: Format, replace: bool
) -> list[Path]:
    """Write `nodes`, and any `links` or `relationships`. Each file appears whole or not at all."""
    if kind not in get_args(Format):
        raise InputError(f'"{kind}" is no format. Choose parquet or csv.')
    nodes = [_nodes(label, each, kind) for label, each in by_label.items() if len(each.keys)]
    if len({table["key"].dtype.kind for table in nodes}) > 1:
        nodes = [table.astype({"key": str}) for table in nodes]
    tables = {"nodes": pd.concat(nodes)}
    if (first := next(iter(by_label.values()))).lists:
        tables["links"] = first.links()
    if (classified := first.relationships) and classified.ends is not None:
        tables["relationships"] = classified.ends.join(classified.values)
    paths = {name: folder / f"{name}.{kind}" for name in tables}
    if not replace and (taken := [each for each in paths.values() if each.exists()]):
        raise InputError(f"{taken[0]} exists. Choose another folder, or pass --replace.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            for name, table in tables.items():
                _write(table.assign(run=run), Path(scratch, name), kind).replace(paths[name])
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another folder."
        ) from error
    return list(paths.values())


def _nodes(label: str, predictions: Predictions, kind: Format) -> pd.DataFrame:
    # Nullable types, so that whole numbers stay whole beside the labels that have no prediction.
    values, nullable = predictions.values, {"i": "Int64", "b": "boolean"}
    table = values.astype({x: nullable.get(values[x].dtype.kind, values[x].dtype) for x in values})
    table = table.reset_index(names="key")
    table.insert(0, "label", label)
    if kind == "parquet":
        return table.assign(embedding=list(predictions.embeddings))
    return table.join(pd.DataFrame(predictions.embeddings).add_prefix("embedding_"))


def _joined(value: object) -> object:
    """A list as `load` reads one."""
    return ";".join(map(str, value)) if isinstance(value, list | np.ndarray) else value


def _write(table: pd.DataFrame, path: Path, kind: Format) -> Path:
    if kind == "parquet":
        table.to_parquet(path, index=False)
    else:
        for name in [str(each) for each in table if table[each].dtype == object]:
            table[name] = table[name].map(_joined)
        for name in [str(each) for each in table if is_string_dtype(table[each].dropna())]:
            # A spreadsheet would run text that starts like a formula.
            table[name] = table[name].str.replace(r"^(\s*[=+\-@]|[\t\r])", r"'\1", regex=True)
        table.to_csv(path, index=False, encoding="utf-8-sig")
    return path
