"""Reading one kind of relationship, in pages of columns."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from socialgnn.database.batches import in_batches
from socialgnn.database.connection import Row
from socialgnn.database.extract.clock import Clock
from socialgnn.database.extract.columns import columns_of, decoded, entries_of
from socialgnn.database.extract.nodes import NodeReader
from socialgnn.database.extract.source import Source, blaming, condition, subquery
from socialgnn.database.schema import Subject, counts
from socialgnn.errors import InputError
from socialgnn.graph.encodings import floats, shape_of
from socialgnn.queries import Cypher, cypher
from socialgnn.settings import EdgeClassification, Relationships
from socialgnn.tables import FEATURE, TASK, array_of

RELATIONSHIPS_IN_PAGE = 100_000

Way = Literal["out", "in", "both"]
"""How relationships are stored, as seen from the near nodes."""


class LinkReader:
    """Of those that the `where` or the `query`, and the window, choose. Making one checks names."""

    def __init__(
        self, source: Source, settings: Relationships, clock: Clock, for_task: Sequence[str] = ()
    ) -> None:
        self._source, self.settings, self._clock = source, settings, clock
        self._for_task = for_task
        self._types: dict[str, str | None] = dict.fromkeys([*settings.properties, *for_task])
        with blaming(settings.type, query=settings.query):
            if settings.query:
                source.returned(settings.type, settings.query, ["source", "target", *self._types])
            elif not self._is_used_up():
                subject = Subject(settings.type, False)
                self._types = source.types(subject, self._types, settings.where)

    def _is_used_up(self) -> bool:
        """Whether this is the type that awaits another, and all of it has got one."""
        task, kind = self._source.job.task, self.settings.type
        waiting = isinstance(task, EdgeClassification) and bool(task.types) and task.type == kind
        return waiting and not [*self._source.in_use([kind], "none awaits a class")]

    def read(self, near: NodeReader, keys: pd.Index, far: NodeReader, way: Way) -> pd.DataFrame:
        """A row for each relationship: `source` is a place in `keys`, and `target` a far key."""
        settings = self.settings
        names = {
            "near_label": near.nodes.label,
            "near_key": near.nodes.key,
            "far_label": far.nodes.label,
            "far_key": far.nodes.key,
            "key_type": far.key_type,
            "columns": columns_of(self._types),
        }
        with blaming(settings.type, where=settings.where, query=settings.query):
            read = self._queried if settings.query else self._stored
            pages = read(names, keys, way)
        none = [np.zeros(0, np.int64)]
        table = pd.DataFrame(
            {
                "source": np.concatenate([each["rows"] for each in pages] or none),
                "target": np.concatenate([each["far"] for each in pages] or none),
            },
            copy=False,
        )
        return self._with_values(table, pd.DataFrame(decoded(settings.type, self._types, pages)))

    def _stored(self, names: dict[str, str], keys: pd.Index, way: Way) -> list[Row]:
        statement = cypher(
            "extract/relationships",
            type=self.settings.type,
            left=Cypher("<-" if way == "in" else "-"),
            right=Cypher("->" if way == "out" else "-"),
            where=condition(self.settings.where),
            page=Cypher("collect(r)" if self._types else "[]"),
            **names,
        )

        def read_page(rows: slice) -> Row:
            (page,) = self._source.read(statement, keys=keys[rows].tolist())
            return _in_arrays(page, np.array(page["rows"], np.int64) + rows.start, names)

        found = counts(self._source.database, names["near_label"], self.settings.type)
        degree = (found.outgoing * (way != "in") + found.incoming * (way != "out")) // (
            found.nodes or 1
        )
        size = RELATIONSHIPS_IN_PAGE // (degree + 1) + 1
        # One page is decoded while the server collects the next.
        return in_batches(f"Reading {self.settings.type}", len(keys), size, read_page, threads=3)

    def _queried(self, names: dict[str, str], keys: pd.Index, way: Way) -> list[Row]:
        """Each page runs the whole query, so there is one unless the server's memory refuses it."""
        ends = {"out": [("source", "target")], "in": [("target", "source")]}
        pages = []
        for near, far in ends.get(way, ends["out"] + ends["in"]):
            statement = cypher(
                "extract/queried_relationships",
                query=subquery(self.settings.query or ""),
                near=near,
                far=far,
                values=Cypher(", ".join(entries_of(self._types))),
                **names,
            )
            pages += in_batches(
                f"Reading {self.settings.type}",
                len(keys),
                len(keys) or 1,
                partial(self._queried_page, statement, keys, names),
            )
        return pages

    def _queried_page(
        self, statement: str, keys: pd.Index, names: dict[str, str], rows: slice
    ) -> Row:
        (page,) = self._source.read(statement, keys=keys[rows].tolist())
        return _in_arrays(page, keys.get_indexer(pd.Index(page["near"], dtype=keys.dtype)), names)

    def _with_values(self, table: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
        settings = self.settings
        if settings.weight:
            weights = array_of(values[settings.weight])
            if shape_of(weights.type) not in ("integers", "floats", "nothing"):
                raise InputError(
                    f"{settings.type}.{settings.weight} holds values like "
                    f"{weights.drop_null()[0]}. Store it as a number."
                )
            table["weight"] = floats(weights)
        if settings.key:
            table["key"] = values[settings.key]
        for name in settings.encodings:
            table[FEATURE + name] = values[name]
        for name in self._for_task:
            table[TASK + name] = values[name]
        if settings.time:
            name = f"{settings.type}.{settings.time}"
            table["time"] = times = self._clock.times(name, values[settings.time])
            table = table[self._clock.in_window(name, times)]
        return table


def _in_arrays(page: Row, rows: np.ndarray, names: dict[str, str]) -> Row:
    far = np.array(page["far"], np.int64 if names["key_type"] == "INTEGER" else object)
    return {"rows": rows, "far": far, "columns": page["columns"]}
