"""Putting predictions in place, and taking them off all that they no longer cover."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from socialgnn.database.batches import in_batches
from socialgnn.database.connection import Database
from socialgnn.database.lease import Lease
from socialgnn.database.node_writer import NodeWriter
from socialgnn.database.outputs import fragments, marks
from socialgnn.database.records import Claims
from socialgnn.database.relationship_writer import RelationshipWriter
from socialgnn.differences import Mask, Same
from socialgnn.job import Job
from socialgnn.predictions import RELATIONSHIPS, Predictions
from socialgnn.queries import Cypher, any_of, cypher

_CLEARED_AT_ONCE = 2_000

Masks = dict[str, Mask]
"""By the name of a part of the predictions."""
Stale = dict[str, list[str]]
"""Element ids, by the statement that clears them."""


@dataclass(frozen=True)
class Written:
    """What is skipped was deleted or re-keyed since the read, or holds someone else's values."""

    nodes: int = 0
    links: int = 0
    relationships: int = 0
    skipped_nodes: int = 0
    skipped_links: int = 0
    skipped_relationships: int = 0
    swept: int = 0


class Writer:
    """Writes the predictions of `run` under the names of `job`, over all that `claims` covers."""

    def __init__(self, job: Job, run: str, predictions: Predictions, claims: Claims) -> None:
        self._job, self._run, self._claims = job, run, claims
        self._by_label, self._parts = predictions.by_label(job.label), predictions.parts(job.label)
        self._writers = {
            name: RelationshipWriter(job, run, each, claims)
            if name == RELATIONSHIPS
            else NodeWriter(job, name, run, each, claims)
            for name, each in self._parts.items()
            if len(each.keys)
        }

    def intact(self, database: Database) -> Masks:
        """What still has this run's stamp, each value, and a list of the right length."""
        return {name: each.intact(database) for name, each in self._writers.items()}

    def stale(self, database: Database) -> Stale:
        """The nodes and relationships that hold something of the job's, but not these results."""
        covered, keys = [], {}
        for at, (label, predictions) in enumerate(self._by_label.items()):
            names = {"label": label, "key": self._job.keyed[label]}
            covered.append(cypher("publish/covered", keys=Cypher(f"$keys{at}"), **names))
            keys[f"keys{at}"] = predictions.keys.tolist()
        names = {"stamp": self._job.output("run") or "", "covered": Cypher(" OR ".join(covered))}
        writer = self._writers.get(RELATIONSHIPS)
        kept = (
            {*writer.in_place(database).values()}
            if isinstance(writer, RelationshipWriter)
            else set()
        )
        return _stale(database, self._job.name, self._claims, names, kept, run=self._run, **keys)

    def write(self, lease: Lease, in_place: dict[str, Same]) -> Written:
        """Write all results but those `in_place`, then sweep."""
        totals: Counter[str] = Counter()
        for name, each in self._writers.items():
            totals.update(
                each.write(lease, in_place.get(name, Same.nothing(len(self._parts[name].keys))))
            )
        return Written(**totals, swept=_clear(lease, self._claims, self.stale(lease.database)))


def clear_all(lease: Lease) -> int:
    """Take the job's results off every node and relationship, and count those."""
    job, claims = lease.state.name, lease.state.claims
    names = {"stamp": job, "covered": Cypher("false")}
    return _clear(lease, claims, _stale(lease.database, job, claims, names, set(), run=None))


def _stale(
    database: Database,
    job: str,
    claims: Claims,
    names: dict[str, str],
    kept: set[str],
    **parameters: Any,
) -> Stale:
    statement = cypher("publish/stale", **names, **fragments(claims))
    stale = {
        "clear": [x["id"] for x in database.read(statement, **parameters, **marks(job, claims))]
    }
    if claims.marked:
        statement = cypher(
            "publish/stamped_relationships", types=any_of(claims.marked), **fragments(claims)
        )
        stamped = database.read(statement, **marks(job, claims))[0]["ids"]
        stale["clear_relationships"] = [each for each in stamped if each not in kept]
    return {name: ids for name, ids in stale.items() if ids}


def _clear(lease: Lease, claims: Claims, stale: Stale) -> int:
    parameters = marks(lease.state.name, claims) | {
        "retired": dict.fromkeys(claims.properties),
        "groups": list(claims.groups),
    }

    def clear(name: str, ids: list[str]) -> int:
        statement = cypher(f"publish/{name}", **fragments(claims))
        return sum(
            in_batches(
                "Sweeping",
                len(ids),
                _CLEARED_AT_ONCE,
                lambda rows: int(lease.write(statement, ids=ids[rows], **parameters)),
            )
        )

    return sum(clear(name, ids) for name, ids in stale.items())
