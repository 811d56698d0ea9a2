"""Putting predictions on nodes, and taking them off the nodes that they no longer cover."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialgnn.database.batches import in_batches
from socialgnn.database.connection import Database
from socialgnn.database.lease import Lease
from socialgnn.database.records import Claims, run_prefix
from socialgnn.job import Job
from socialgnn.predictions import Predictions
from socialgnn.queries import Cypher, cypher, escaped

# About how many relationships, or their like in other values, one transaction writes.
BATCH_EFFORT = 30_000
_NODES_CHECKED = 20_000
_NODES_CLEARED = 2_000


@dataclass(frozen=True)
class Written:
    """Skipped nodes were deleted or re-keyed since the read, or hold someone else's values."""

    nodes: int = 0
    links: int = 0
    skipped_nodes: int = 0
    skipped_links: int = 0
    swept: int = 0


class Writer:
    """Writes the predictions of `run` under the names of `job`, over all that `claims` covers."""

    def __init__(self, job: Job, run: str, predictions: Predictions, claims: Claims) -> None:
        self._job, self._predictions, self._claims = job, predictions, claims
        outputs = Claims.of(job).properties
        self._names = _fragments(claims) | {
            "label": job.label,
            "key": job.key,
            "stamp": job.output("run") or "",
        }
        self._parameters = _marks(job.name, claims) | {
            "run": run,
            "outputs": list(outputs),
            "retired": dict.fromkeys(claims.properties - outputs),
            "embedding": job.output("embedding"),
        }
        self._lists = predictions.lists if job.output("relationship") else None
        self._lengths = np.zeros(len(predictions.keys), np.int64)
        if self._lists:
            self._lengths = (self._lists.targets >= 0).sum(axis=1)

    def intact(self, database: Database) -> NDArray[np.bool_]:
        """Which nodes still have this run's stamp, each value, and a list of the right length."""
        keys = self._predictions.keys
        count = Cypher(f"size({self._names['own_links']})")
        statement = cypher("publish/intact", link_count=count, **self._names)
        found = np.zeros(len(keys), bool)

        def check(rows: slice) -> None:
            batch = {"keys": keys[rows].tolist(), "lengths": self._lengths[rows].tolist()}
            found[rows][database.read(statement, **batch, **self._parameters)[0]["rows"]] = True

        in_batches("Checking the results", len(keys), _NODES_CHECKED, check)
        return found

    def stale(self, database: Database) -> list[str]:
        """The element ids of nodes that hold something of the job's, but not these results."""
        keys = self._predictions.keys.tolist()
        return _stale(database, self._names, keys=keys, **self._parameters)

    def write(self, lease: Lease, rows: NDArray[np.intp]) -> Written:
        """Write the results of the nodes `rows`, then sweep."""
        statement = self._statement()
        effort = 2 + self._lengths.max() + self._predictions.embeddings.shape[1] // 8
        answers = in_batches(
            "Writing the results",
            len(rows),
            max(1, int(BATCH_EFFORT // effort)),
            lambda batch: lease.write(statement, **self._batch(rows[batch]), **self._parameters),
        )
        nodes, links = (sum(answer[at] for answer in answers) for at in (0, 1))
        swept = _clear(lease, self._claims, self.stale(lease.database))
        return Written(
            nodes, links, len(rows) - nodes, int(self._lengths[rows].sum()) - links, swept
        )

    def _statement(self) -> Cypher:
        job, types = self._job, self._claims.types
        values = [
            cypher("publish/value", name=name, column=str(column))
            for column in self._predictions.values
            if (name := job.output(str(column)))
        ]
        links = Cypher()
        if types:
            # With no lists to write, this only deletes those of a type that was given up.
            kind = job.output("relationship") or min(types)
            links = cypher("publish/links", type=kind, **self._names)
        return cypher(
            "publish/nodes",
            values=Cypher("".join(values)),
            embedding=cypher("publish/embedding") if job.output("embedding") else Cypher(),
            links=links,
            link_count=Cypher("sum(links)" if types else "0"),
            **self._names,
        )

    def _batch(self, rows: NDArray[np.intp]) -> dict[str, Any]:
        predictions = self._predictions
        batch: dict[str, Any] = {
            "keys": predictions.keys[rows].tolist(),
            "values": {name: each.iloc[rows].tolist() for name, each in predictions.values.items()},
            "targets": [[]] * len(rows),
            "scores": [[]] * len(rows),
        }
        if self._job.output("embedding"):
            batch["embeddings"] = predictions.embeddings[rows].tolist()
        if self._lists:
            targets = predictions.keys[self._lists.targets[rows].ravel()].to_numpy()
            padded = zip(targets.reshape(len(rows), -1).tolist(), self._lengths[rows], strict=True)
            batch["targets"] = [keys[:length] for keys, length in padded]
            batch["scores"] = self._lists.scores[rows].tolist()
        return batch


def clear_all(lease: Lease) -> int:
    """Take the job's results off every node, and count those nodes."""
    job, claims = lease.state.name, lease.state.claims
    # No node is covered by no keys, whatever the names.
    names = _fragments(claims) | dict.fromkeys(["label", "key", "stamp"], job)
    stale = _stale(lease.database, names, keys=[], run=None, **_marks(job, claims))
    return _clear(lease, claims, stale)


def _stale(database: Database, names: dict[str, str], **parameters: Any) -> list[str]:
    return [row["id"] for row in database.read(cypher("publish/stale", **names), **parameters)]


def _clear(lease: Lease, claims: Claims, ids: list[str]) -> int:
    statement = cypher("publish/clear", **_fragments(claims))
    parameters = _marks(lease.state.name, claims) | {"retired": dict.fromkeys(claims.properties)}
    cleared = in_batches(
        "Sweeping",
        len(ids),
        _NODES_CLEARED,
        lambda rows: int(lease.write(statement, ids=ids[rows], **parameters)),
    )
    return sum(cleared)


def _fragments(claims: Claims) -> dict[str, str]:
    types = Cypher("|".join(map(escaped, sorted(claims.types))))
    return {
        "ours": cypher("publish/ours"),
        "owned_types": types,
        "own_links": cypher("publish/own_links", owned_types=types) if types else Cypher("[]"),
    }


def _marks(job: str, claims: Claims) -> dict[str, Any]:
    return {"stamps": list(claims.stamps), "prefix": run_prefix(job)}
