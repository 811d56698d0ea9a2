"""Reading the nodes of one label, in pages of columns."""

from contextlib import AbstractContextManager

import pandas as pd

from socialgnn.database.batches import in_batches
from socialgnn.database.connection import Row, TooLargeError
from socialgnn.database.extract.columns import columns_of, decoded, entries_of, joined
from socialgnn.database.extract.source import Source, blaming, condition, subquery
from socialgnn.database.schema import Subject, key_index
from socialgnn.errors import InputError
from socialgnn.progress import progress
from socialgnn.queries import Cypher, cypher, escaped
from socialgnn.settings import Nodes

NODES_IN_PAGE = 20_000

_KEY_TYPES = ("INTEGER NOT NULL", "STRING NOT NULL")


class NodeReader:
    """Of the nodes that the `where` and the `query` choose. Making one checks names and keys."""

    def __init__(self, source: Source, nodes: Nodes) -> None:
        self._source, self.nodes = source, nodes
        self._names = {"label": nodes.label, "key": nodes.key}
        self._computed: pd.DataFrame | None = None
        properties = source.job.properties(nodes)
        with self._blaming():
            returned = source.returned(nodes.label, nodes.query, ["n"]) if nodes.query else []
            computed = [name for name in properties if name in returned]
            stored = [nodes.key, *(name for name in properties if name not in computed)]
            self._types = source.types(Subject(nodes.label, True), stored, nodes.where)
            del self._types[nodes.key]
            self._count, self._first = self._check_keys()
            if nodes.query:
                self._computed = self._read_computed(computed)

    @property
    def key_type(self) -> Cypher:
        return Cypher("INTEGER" if isinstance(self._first, int) else "STRING")

    def read(self, keys: pd.Index | None) -> pd.DataFrame:
        """Those with these keys, or else all."""
        if keys is None and self._computed is not None:
            keys = self._computed.index
        with self._blaming():
            pages = self._in_order() if keys is None else self._by_key(keys, self._types, None)
        table = pd.DataFrame(
            decoded(self.nodes.label, self._types, pages), index=self._index(pages)
        )
        # Each page in order starts with the last node of the one before.
        table = table[~table.index.duplicated()].sort_index()
        return table if self._computed is None else table.join(self._computed)

    def meeting(self, keys: pd.Index | None, **setting: str | None) -> pd.Index:
        """Which of these keys, or else of all, are of nodes that also meet a setting's Cypher."""
        (extra,) = setting.values() or [None]
        self._source.note_unknown(Subject(self.nodes.label, True), extra)
        with blaming(self.nodes.label, **setting):
            if keys is None:
                statement = cypher("extract/keys", chosen=self._chosen(extra), **self._names)
                return self._index(self._source.read(statement))
            if self._computed is not None:
                keys = keys.intersection(self._computed.index)
            return self._index(self._by_key(keys, {}, extra))

    def _blaming(self) -> AbstractContextManager[None]:
        return blaming(self.nodes.label, where=self.nodes.where, query=self.nodes.query)

    def _chosen(self, extra: str | None = None) -> Cypher:
        names = {"label": self.nodes.label, "where": condition(self.nodes.where, extra)}
        if self.nodes.query:
            return cypher("extract/queried", query=subquery(self.nodes.query), **names)
        return cypher("extract/labelled", **names)

    def _index(self, pages: list[Row]) -> pd.Index:
        return pd.Index(joined(pages, "keys"), dtype=type(self._first))

    def _in_order(self) -> list[Row]:
        where, columns = condition(self.nodes.where), columns_of(self._types)
        statement = cypher("extract/nodes", where=where, columns=columns, **self._names)
        pages, first, size = [], self._first, NODES_IN_PAGE
        with progress(f"Reading {self.nodes.label}", self._count) as advance:
            while True:
                try:
                    (page,) = self._source.read(statement, first=first, size=size)
                except TooLargeError:
                    if (size := size // 2) < 2:
                        raise
                    continue
                pages.append(page)
                advance(len(page["keys"]))
                if len(page["keys"]) < size or page["keys"][-1] == first:
                    return pages
                first = page["keys"][-1]

    def _by_key(self, keys: pd.Index, types: dict[str, str | None], extra: str | None) -> list[Row]:
        where = condition(None if self.nodes.query else self.nodes.where, extra)
        statement = cypher(
            "extract/nodes_by_key", where=where, columns=columns_of(types), **self._names
        )
        return in_batches(
            f"Reading {self.nodes.label}",
            len(keys),
            NODES_IN_PAGE,
            lambda rows: self._source.read(statement, keys=keys[rows].tolist())[0],
        )

    def _read_computed(self, names: list[str]) -> pd.DataFrame:
        label, key = self.nodes.label, escaped(self.nodes.key)
        statement = cypher(
            "extract/computed",
            chosen=self._chosen(),
            values=Cypher(", ".join([f"{key}: n.{key}", *entries_of(names)])),
            columns=columns_of(dict.fromkeys(names)),
            **self._names,
        )
        pages = self._source.read(statement)
        table = pd.DataFrame(decoded(label, names, pages), index=self._index(pages))
        if table.index.has_duplicates:
            raise InputError(
                f"the `query` of {label} returns {table.index[table.index.duplicated()][0]} "
                "twice, with other values. Aggregate them."
            )
        return table

    def _check_keys(self) -> tuple[int, int | str]:
        """The number of nodes and their lowest key, if every node can be found again by its key."""
        nodes, source, names = self.nodes, self._source, self._names
        key = f"{nodes.label}.{nodes.key}"
        index = key_index(source.database, nodes.label, nodes.key)
        if index is None:
            create = cypher("schema/create_key", **names).strip()
            raise InputError(f"{key} has no index, which writing by key needs. Run: {create}")
        rows = source.read(cypher("extract/census", chosen=self._chosen(), **names))
        census = {row["type"]: row for row in rows}
        if not census:
            setting = "`query`" if nodes.query else "`where`"
            raise InputError(
                " ".join([f"no {nodes.label} meets the {setting}. Loosen it.", *source.notes])
            )
        if "NULL" in census:
            raise InputError(
                f"{key} is missing on {census['NULL']['nodes']:,} nodes. Give each a key, or leave "
                f'them out with where = "n.{nodes.key} IS NOT NULL".'
            )
        (kind, row), *others = census.items()
        if others or kind not in _KEY_TYPES:
            found = " and ".join(
                f"{name.replace(' NOT NULL', '')} ({each['nodes']:,})"
                for name, each in census.items()
            )
            raise InputError(f"{key} holds {found}. Keys must be all integers or all strings.")
        if not index.unique and (shared := source.read(cypher("extract/shared_key", **names))):
            raise InputError(
                f"{shared[0]['nodes']:,} nodes share {key} = {shared[0]['key']!r}. "
                "Give each its own."
            )
        return row["nodes"], row["first"]
