"""Reading a job's subgraph into tables, in pages of columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from socialgnn.conditions import properties_in
from socialgnn.database.batches import in_batches
from socialgnn.database.connection import Database, Row, StatementError, TooLargeError
from socialgnn.database.schema import Subject, key_index, missing_property, require_subject
from socialgnn.errors import InputError
from socialgnn.job import Job, Nodes, Relationships
from socialgnn.progress import progress
from socialgnn.queries import Cypher, cypher
from socialgnn.tables import Tables, column

NODES_IN_PAGE = 20_000
RELATIONSHIPS_IN_PAGE = 100_000

_KEY_TYPES = ("INTEGER NOT NULL", "STRING NOT NULL")


def extract(database: Database, job: Job) -> Tables:
    """The subgraph, whole: a page that cannot be read fails the extraction."""
    notes = _check_names(database, job)
    by_label = {nodes.label: nodes for nodes in job.nodes}
    tables = {}
    for nodes in job.nodes:
        with _blaming(nodes.label, nodes.where):
            tables[nodes.label] = _read_nodes(database, nodes, job.properties(nodes), notes)
    links = {}
    for (source, kind, target), settings in job.triples.items():
        ends = [(by_label[label], tables[label].index) for label in (source, target)]
        with _blaming(kind, settings.where):
            table = _read_relationships(database, settings, *ends)
        inside = table["target"].to_numpy() >= 0
        if not inside.all():
            notes.append(f"{(~inside).sum():,} {kind} lead out of the subgraph, and are left out.")
        links[source, kind, target] = _sorted(table[inside])
    return Tables(tables, links, tuple(notes))


def _check_names(database: Database, job: Job) -> list[str]:
    """Refuse names that the database lacks. In a `where` they may be meant, so they get a note."""
    subjects = [
        (
            Subject(each.label, True),
            [each.key, *job.properties(each)],
            properties_in(each.where, "n"),
        )
        for each in job.nodes
    ] + [
        (
            Subject(each.type, False),
            [*filter(None, [each.weight, each.time])],
            properties_in(each.where, "r"),
        )
        for each in job.relationships
    ]
    notes = []
    for subject, needed, mentioned in subjects:
        require_subject(database, subject)
        for name in needed + mentioned:
            if missing := missing_property(database, subject, name):
                if name in needed:
                    raise InputError(missing)
                notes.append(f"In `where`, {missing}")
    return notes


@contextmanager
def _blaming(name: str, where: str | None) -> Iterator[None]:
    try:
        yield
    except StatementError as error:
        if where and ".Statement." in error.code:
            raise InputError(
                f"Neo4j refused the `where` of {name}. Correct it: {error.reason}"
            ) from error
        raise


def _condition(where: str | None) -> Cypher:
    # On lines of its own, so that a closing comment ends with it.
    return Cypher(f"(\n{where}\n)" if where else "true")


def _read_nodes(
    database: Database, nodes: Nodes, properties: list[str], notes: list[str]
) -> pd.DataFrame:
    names = {"label": nodes.label, "key": nodes.key, "where": _condition(nodes.where)}
    count, first = _check_keys(database, nodes, names, notes)
    statement, size = cypher("extract/nodes", **names), NODES_IN_PAGE
    pages: list[Row] = []
    with progress(f"Reading {nodes.label}", count) as advance:
        while True:
            try:
                (page,) = database.read(statement, first=first, size=size, properties=properties)
            except TooLargeError:
                if (size := size // 2) < 2:
                    raise
                continue
            pages.append(page)
            advance(len(page["keys"]))
            if len(page["keys"]) < size or page["keys"][-1] == first:
                break
            first = page["keys"][-1]
    values = {
        name: column(f"{nodes.label}.{name}", _joined(page["columns"][at] for page in pages))
        for at, name in enumerate(properties)
    }
    table = pd.DataFrame(values, index=pd.Index(_joined(page["keys"] for page in pages)))
    # Each page starts with the last node of the one before.
    table = table[~table.index.duplicated()].sort_index()
    gaps = {name: table[name].isna().sum() for name in nodes.encodings}
    notes += [
        f"{nodes.label}.{name} is missing on {missing:,} nodes, where it is filled and flagged."
        for name, missing in gaps.items()
        if missing
    ]
    return table


def _check_keys(
    database: Database, nodes: Nodes, names: dict[str, str], notes: list[str]
) -> tuple[int, int | str]:
    """The number of nodes and their lowest key, if every node can be found again by its key."""
    key = f"{nodes.label}.{nodes.key}"
    index = key_index(database, nodes.label, nodes.key)
    if index is None:
        create = cypher("schema/create_key", **names).strip()
        raise InputError(f"{key} has no index, which writing by key needs. Run: {create}")
    census = {row["type"]: row for row in database.read(cypher("extract/census", **names))}
    if not census:
        raise InputError(" ".join([f"no {nodes.label} meets the `where`. Loosen it.", *notes]))
    if "NULL" in census:
        raise InputError(
            f"{key} is missing on {census['NULL']['nodes']:,} nodes. Give each a key, or leave "
            f'them out with where = "n.{nodes.key} IS NOT NULL".'
        )
    (kind, row), *others = census.items()
    if others or kind not in _KEY_TYPES:
        found = " and ".join(
            f"{name.replace(' NOT NULL', '')} ({each['nodes']:,})" for name, each in census.items()
        )
        raise InputError(f"{key} holds {found}. Keys must be all integers or all strings.")
    if not index.unique and (shared := database.read(cypher("extract/shared_key", **names))):
        raise InputError(
            f"{shared[0]['nodes']:,} nodes share {key} = {shared[0]['key']!r}. Give each its own."
        )
    return row["nodes"], row["first"]


def _read_relationships(
    database: Database,
    settings: Relationships,
    sources: tuple[Nodes, pd.Index],
    targets: tuple[Nodes, pd.Index],
) -> pd.DataFrame:
    """A row for each relationship that leaves a source. `target` is -1 if that was not read."""
    (source, source_keys), (target, target_keys) = sources, targets
    read = {role: name for role in ("weight", "time") if (name := getattr(settings, role))}
    whole = target_keys.dtype.kind == "i"
    statement = cypher(
        "extract/relationships",
        source_label=source.label,
        source_key=source.key,
        type=settings.type,
        target_label=target.label,
        target_key=target.key,
        key_type=Cypher("INTEGER" if whole else "STRING"),
        where=_condition(settings.where),
        columns=Cypher("\n".join(cypher(f"extract/{role}_column", **read) for role in read)),
    )

    def read_page(rows: slice) -> Row:
        (page,) = database.read(statement, keys=source_keys[rows].tolist())
        page["rows"] = np.array(page["rows"], np.int64) + rows.start
        found = np.array(page["targets"], np.int64 if whole else object)
        page["targets"] = target_keys.get_indexer(pd.Index(found))
        return page

    (mean,) = database.read(cypher("extract/mean_degree", label=source.label, type=settings.type))
    size = RELATIONSHIPS_IN_PAGE // (mean["degree"] + 1) + 1
    # pandas builds an index's hash table on first use, which threads must not race to do.
    target_keys.get_indexer(target_keys[:1])
    # One page is decoded while the server collects the next.
    pages = in_batches(f"Reading {settings.type}", len(source_keys), size, read_page, threads=3)
    table = pd.DataFrame(
        {
            "source": np.concatenate([page["rows"] for page in pages]),
            "target": np.concatenate([page["targets"] for page in pages]),
        }
    )
    for role, name in read.items():
        table[role] = _numbers(f"{settings.type}.{name}", role, pages)
    return table


def _numbers(name: str, role: str, pages: list[Row]) -> np.ndarray:
    values = pa.array(column(name, _joined(page[role] for page in pages)))
    if values.type not in (pa.int64(), pa.float64(), pa.null()):
        allowed = "a number, or a date made by datetime()" if role == "time" else "a number"
        raise InputError(
            f"{name} holds values like {values.drop_null()[0]}. Store it as {allowed}."
        )
    known = len(values) - values.null_count
    if role == "time" and 0 < (dates := sum(page["dates"] for page in pages)) < known:
        raise InputError(
            f"{name} mixes dates ({dates:,}) and numbers ({known - dates:,}). Store it as one type."
        )
    return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _sorted(table: pd.DataFrame) -> pd.DataFrame:
    pairs = table["source"].to_numpy() << 32 | table["target"].to_numpy()
    others = [table[name].to_numpy() for name in table.columns[2:]]
    return table.iloc[np.lexsort([*others, pairs])].reset_index(drop=True)


def _joined(pages: Iterator[list[Any]]) -> list[Any]:
    return list(chain.from_iterable(pages))
