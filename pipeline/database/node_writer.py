"""Putting the results of one label on its nodes."""

from collections import Counter
from itertools import pairwise, product
from typing import Any

import numpy as np

from socialgnn.database.batches import in_batches
from socialgnn.database.connection import Database
from socialgnn.database.lease import Lease
from socialgnn.database.outputs import BATCH_EFFORT, CHECKED_AT_ONCE, WRITERS, Outputs
from socialgnn.database.records import Claims
from socialgnn.differences import Mask, Rows, Same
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

    def write(self, lease: Lease, same: Same) -> Counter[str]:
        """All that is not the same. The counts are named as in `Written`."""
        totals: Counter[str] = Counter()
        for embedding, links in product((True, False), repeat=2):
            chosen = (same.embedding != embedding) & (same.suggestions != links) & ~same.whole
            if chosen.any():
                totals.update(self._write(lease, np.flatnonzero(chosen), embedding, links))
        return totals

    def _write(self, lease: Lease, rows: Rows, embedding: bool, links: bool) -> dict[str, int]:
        embedding = embedding and bool(self._job.output("embedding"))
        statement, parameters = self._statement(embedding, links), self._outputs.parameters
        lengths, size = self._lengths[rows] * links, self._predictions.embeddings.shape[1]

        def write(batch: slice) -> Any:
            columns = self._batch(rows[batch], embedding, links)
            return lease.write(statement, **columns, **parameters)

        effort = 2 + lengths.max() + size // 8 * embedding
        title, at_once = f"Writing to {self._label}", max(1, int(BATCH_EFFORT // effort))
        answers = in_batches(title, len(rows), at_once, write, threads=WRITERS)
        nodes, made = (sum(answer[at] for answer in answers) for at in (0, 1))
        return {
            "nodes": nodes,
            "links": made,
            "skipped_nodes": len(rows) - nodes,
            "skipped_links": int(lengths.sum()) - made,
        }

    def _statement(self, embedding: bool, with_links: bool) -> Cypher:
        job, types, links = self._job, self._claims.types if with_links else (), Cypher()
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
            embedding=cypher("publish/embedding") if embedding else Cypher(),
            links=links,
            link_count=Cypher("sum(links)" if types else "0"),
            **self._names,
        )

    def _batch(self, rows: Rows, embedding: bool, links: bool) -> dict[str, Any]:
        predictions = self._predictions
        batch: dict[str, Any] = {
            "keys": predictions.keys[rows].tolist(),
            "values": self._outputs.values(rows),
            "starts": np.r_[0, self._lengths[rows].cumsum()].tolist(),
        } | {name: [] for name in ("target", "score", "mutual", "via", "reason")}
        if embedding:
            batch["embeddings"] = predictions.embeddings[rows].tolist()
        if self._lists and links:
            of_rows, places = np.nonzero(self._lists.targets[rows] >= 0)
            batch |= self._lists.columns(rows[of_rows], places, self._job.write.reasons)
        # Neo4j would count each slice of one long list as all of it, and refuse others memory.
        targets = batch.pop("target")
        return batch | {"targets": [targets[a:b] for a, b in pairwise(batch["starts"])]}
