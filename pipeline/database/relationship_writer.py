"""Putting classes on the relationships that they are about."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from socialgnn.database.batches import in_batches
from socialgnn.database.connection import Database
from socialgnn.database.lease import Lease
from socialgnn.database.outputs import BATCH_EFFORT, CHECKED_AT_ONCE, WRITERS, Outputs
from socialgnn.database.records import Claims
from socialgnn.differences import Mask, Rows, Same
from socialgnn.job import Job
from socialgnn.predictions import Predictions, plain_values
from socialgnn.queries import Cypher, cypher

T = TypeVar("T")


class RelationshipWriter:
    """A relationship is found again by its type, its ends' keys and its own."""

    def __init__(self, job: Job, run: str, predictions: Predictions, claims: Claims) -> None:
        assert predictions.ends is not None
        self._job, self._ends = job, predictions.ends
        self._outputs, self._all = (
            Outputs(job, run, predictions, claims),
            np.arange(len(self._ends)),
        )

    def intact(self, database: Database) -> Mask:
        return np.isin(self._all, [*self.in_place(database)])

    def in_place(self, database: Database) -> dict[int, str]:
        """The rows whose relationships hold all that this run wrote, with their element ids."""

        def check(statement: Cypher, rows: Rows) -> dict[int, str]:
            filled = self._outputs.filled[rows].tolist()
            (answer,) = database.read(statement, filled=filled, **self._batch(rows))
            return dict(zip(rows[answer["rows"]].tolist(), answer["ids"], strict=True))

        found = self._by_type("Checking", "intact_relationships", self._all, CHECKED_AT_ONCE, check)
        return {row: element for each in found for row, element in each.items()}

    def write(self, lease: Lease, same: Same) -> dict[str, int]:
        """All that is not the same. The counts are named as in `Written`."""
        rows = np.flatnonzero(~same.values)

        def write(statement: Cypher, rows: Rows) -> int:
            return int(
                lease.write(statement, values=self._outputs.values(rows), **self._batch(rows))
            )

        written = sum(self._by_type("Writing to", "relationships", rows, BATCH_EFFORT // 3, write))
        return {"relationships": written, "skipped_relationships": len(rows) - written}

    def _by_type(
        self, doing: str, name: str, rows: Rows, size: int, work: Callable[[Cypher, Rows], T]
    ) -> list[T]:
        def of_type(triple: tuple[str, str, str]) -> list[T]:
            (start, kind, end), settings = triple, self._job.triples[triple]
            found = cypher(
                "publish/found_relationships",
                label=start,
                key=self._job.keyed[start],
                other_label=end,
                other_key=self._job.keyed[end],
                type=kind,
                arrow=Cypher(">" * (settings.directed or start == end)),
                same_key=cypher("publish/same_key", name=settings.key)
                if settings.key
                else Cypher("true"),
            )
            statement = cypher(f"publish/{name}", found=found, **self._outputs.names)
            chosen = rows[(self._ends["type"] == kind).to_numpy()[rows]]
            return in_batches(
                f"{doing} {kind}", len(chosen), size, lambda x: work(statement, chosen[x]), WRITERS
            )

        return [answer for triple in self._job.classified for answer in of_type(triple)]

    def _batch(self, rows: Rows) -> dict[str, Any]:
        ends = self._ends.iloc[rows]
        columns = {f"{name}s": plain_values(ends[name]) for name in ("source", "target", "key")}
        return columns | self._outputs.parameters
