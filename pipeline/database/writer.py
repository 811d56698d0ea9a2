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

Masks = dict[str, NDArray[np.bool_]]
"""By label."""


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
        self._job, self._run, self._claims = job, run, claims
        self._by_label = predictions.by_label(job.label)
        self._writers = {
            label: _LabelWriter(job, label, run, each, claims)
            for label, each in self._by_label.items()
            if len(each.keys)
        }

    def intact(self, database: Database) -> Masks:
        """Which nodes still have this run's stamp, each value, and a list of the right length."""
        return {label: each.intact(database) for label, each in self._writers.items()}

    def stale(self, database: Database) -> list[str]:
        """The element ids of nodes that hold something of the job's, but not these results."""
        covered, keys = [], {}
        for at, (label, predictions) in enumerate(self._by_label.items()):
            names = {"label": label, "key": self._job.labels[label].key}
            covered.append(cypher("publish/covered", keys=Cypher(f"$keys{at}"), **names))
            keys[f"keys{at}"] = predictions.keys.tolist()
        names = {"stamp": self._job.output("run") or "", "covered": Cypher(" OR ".join(covered))}
        return _stale(database, self._job.name, self._claims, names, run=self._run, **keys)

    def write(self, lease: Lease, in_place: Masks) -> Written:
        """Write the results of all nodes but those `in_place`, then sweep."""
        totals = sum(
            each.write(lease, in_place.get(label)) for label, each in self._writers.items()
        )
        swept = _clear(lease, self._claims, self.stale(lease.database))
        return Written(*np.append(totals, swept).tolist())


class _LabelWriter:
    def __init__(
        self, job: Job, label: str, run: str, predictions: Predictions, claims: Claims
    ) -> None:
        self._job, self._label, self._predictions, self._claims = job, label, predictions, claims
        outputs = {job.output(str(each)) for each in ("run", "embedding", *predictions.values)} - {
            None
        }
        suggested = job.predicted[2] if predictions.lists else label
        self._names = _fragments(claims) | {
            "label": label,
            "key": job.labels[label].key,
            "other_label": suggested,
            "other_key": job.labels[suggested].key,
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
        keys = self._predictions.keys
        count = Cypher(f"size({self._names['own_links']})")
        statement = cypher("publish/intact", link_count=count, **self._names)
        found = np.zeros(len(keys), bool)

        def check(rows: slice) -> None:
            batch = {"keys": keys[rows].tolist(), "lengths": self._lengths[rows].tolist()}
            found[rows][database.read(statement, **batch, **self._parameters)[0]["rows"]] = True

        in_batches("Checking the results", len(keys), _NODES_CHECKED, check)
        return found

    def write(self, lease: Lease, in_place: NDArray[np.bool_] | None) -> NDArray[np.int64]:
        """The counts that `Written` starts with."""
        rows = np.arange(len(self._lengths)) if in_place is None else np.flatnonzero(~in_place)
        statement = self._statement()
        effort = 2 + self._lengths.max() + self._predictions.embeddings.shape[1] // 8
        answers = in_batches(
            f"Writing to {self._label}",
            len(rows),
            max(1, int(BATCH_EFFORT // effort)),
            lambda batch: lease.write(statement, **self._batch(rows[batch]), **self._parameters),
        )
        nodes, links = (sum(answer[at] for answer in answers) for at in (0, 1))
        return np.array([nodes, links, len(rows) - nodes, self._lengths[rows].sum() - links])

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
            targets = self._lists.keys[self._lists.targets[rows].ravel()].to_numpy()
            padded = zip(targets.reshape(len(rows), -1).tolist(), self._lengths[rows], strict=True)
            batch["targets"] = [keys[:length] for keys, length in padded]
            batch["scores"] = self._lists.scores[rows].tolist()
        return batch


def clear_all(lease: Lease) -> int:
    """Take the job's results off every node, and count those nodes."""
    job, claims = lease.state.name, lease.state.claims
    names = {"stamp": job, "covered": Cypher("false")}
    return _clear(lease, claims, _stale(lease.database, job, claims, names, run=None))


def _stale(
    database: Database, job: str, claims: Claims, names: dict[str, str], **parameters: Any
) -> list[str]:
    statement = cypher("publish/stale", **names, **_fragments(claims))
    return [row["id"] for row in database.read(statement, **parameters, **_marks(job, claims))]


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
