"""Putting the results of one label on its nodes."""

from typing import Any

import numpy as np

from socialgnn.database.batches import in_batches
from socialgnn.database.connection import Database
from socialgnn.database.lease import Lease
from socialgnn.database.outputs import BATCH_EFFORT, CHECKED_AT_ONCE, Mask, Outputs, Rows
from socialgnn.database.records import Claims
from socialgnn.job import Job
from socialgnn.predictions import Predictions
from socialgnn.queries import Cypher, cypher


class NodeWriter:
    def __init__(
        self, job: Job, label: str, run: str, predictions: Predictions, claims: Claims
    ) -> None:
        self._job, self._label, self._predictions, self._claims = job, label, predictions, claims
        self._outputs = Outputs(job, run, predictions, claims)
        suggested = job.predicted[2] if predictions.lists else label
        self._names = self._outputs.names | {
            "label": label,
            "key": job.keyed[label],
            "other_label": suggested,
            "other_key": job.keyed[suggested],
        }
        self._lists = predictions.lists if job.output("relationship") else None
        self._lengths = np.zeros(len(predictions.keys), np.int64)
        if self._lists:
            self._lengths = (self._lists.targets >= 0).sum(axis=1)

    def intact(self, database: Database) -> Mask:
        keys, outputs = self._predictions.keys, self._outputs
        count = Cypher(f"size({self._names['own_links']})")
        statement = cypher("publish/intact", link_count=count, **self._names)
        found = np.zeros(len(keys), bool)

        def check(rows: slice) -> None:
            columns: dict[str, Any] = {
                "keys": keys,
                "lengths": self._lengths,
                "filled": outputs.filled,
            }
            batch = {name: each[rows].tolist() for name, each in columns.items()}
            found[rows][database.read(statement, **batch, **outputs.parameters)[0]["rows"]] = True

        in_batches("Checking the results", len(keys), CHECKED_AT_ONCE, check)
        return found

    def write(self, lease: Lease, rows: Rows) -> dict[str, int]:
        """Counts, as `Written` names them."""
        statement, parameters = self._statement(), self._outputs.parameters
        effort = 2 + self._lengths.max() + self._predictions.embeddings.shape[1] // 8
        answers = in_batches(
            f"Writing to {self._label}",
            len(rows),
            max(1, int(BATCH_EFFORT // effort)),
            lambda batch: lease.write(statement, **self._batch(rows[batch]), **parameters),
        )
        nodes, links = (sum(answer[at] for answer in answers) for at in (0, 1))
        return {
            "nodes": nodes,
            "links": links,
            "skipped_nodes": len(rows) - nodes,
            "skipped_links": int(self._lengths[rows].sum()) - links,
        }

    def _statement(self) -> Cypher:
        job, types, links = self._job, self._claims.types, Cypher()
        if types:
            # With no lists to write, this only deletes those of a type that was given up.
            kind, suggestion = (
                job.output("relationship") or min(types),
                cypher("publish/suggestion"),
            )
            links = cypher("publish/links", type=kind, suggestion=suggestion, **self._names)
        own = self._label == job.output("group")
        return cypher(
            "publish/nodes",
            make_groups=cypher("publish/make_groups", **self._names) if own else Cypher(),
            embedding=cypher("publish/embedding") if job.output("embedding") else Cypher(),
            links=links,
            link_count=Cypher("sum(links)" if types else "0"),
            **self._names,
        )

    def _batch(self, rows: Rows) -> dict[str, Any]:
        predictions = self._predictions
        batch: dict[str, Any] = {
            "keys": predictions.keys[rows].tolist(),
            "values": self._outputs.values(rows),
            "starts": np.r_[0, self._lengths[rows].cumsum()].tolist(),
        } | {name: [] for name in ("target", "score", "mutual", "via", "reason")}
        if self._job.output("embedding"):
            batch["embeddings"] = predictions.embeddings[rows].tolist()
        if self._lists:
            of_rows, places = np.nonzero(self._lists.targets[rows] >= 0)
            batch |= self._lists.columns(rows[of_rows], places, self._job.write.reasons)
        return batch
