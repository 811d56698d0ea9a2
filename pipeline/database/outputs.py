"""What the writers of nodes and of relationships share: names, stamps and columns of values."""

from typing import Any

import numpy as np

from socialgnn.database.records import Claims, run_prefix
from socialgnn.differences import Rows
from socialgnn.job import Job
from socialgnn.predictions import Predictions, plain_values
from socialgnn.queries import Cypher, any_of, cypher

BATCH_EFFORT = 30_000
"""About how many relationships, or their like in other values, one transaction writes."""
CHECKED_AT_ONCE = 20_000
WRITERS = 2
"""The lock lets one write at a time, while the other's batch is packed, sent and unpacked."""


class Outputs:
    """The predictions' columns, the stamp and any embedding, under the names that a job gives."""

    def __init__(self, job: Job, run: str, predictions: Predictions, claims: Claims) -> None:
        self._columns = {
            name: values
            for column, values in predictions.values.items()
            if (name := job.output(str(column)))
        }
        embedding = job.output("embedding") if predictions.embeddings.shape[1] else None
        always = [*filter(None, [job.output("run"), embedding])]
        outputs = [*always, *self._columns]
        self.filled = sum(
            (each.notna().to_numpy() for each in self._columns.values()),
            np.full(len(predictions.keys), len(always)),
        )
        """How many of them each row has, as a job may abstain."""
        self.names = fragments(claims) | {
            "stamp": job.output("run") or "",
            "values": Cypher("".join(cypher("publish/value", name=each) for each in self._columns)),
        }
        self.parameters = marks(job.name, claims) | {
            "run": run,
            "outputs": outputs,
            "retired": dict.fromkeys(claims.properties - {*outputs}),
            "embedding": embedding,
        }

    def values(self, rows: Rows) -> dict[str, list[Any]]:
        return {name: plain_values(each.iloc[rows]) for name, each in self._columns.items()}


def fragments(claims: Claims) -> dict[str, str]:
    types = any_of(claims.types)
    return {
        "ours": cypher("publish/ours"),
        "owned_types": types,
        "own_links": cypher("publish/own_links", owned_types=types) if types else Cypher("[]"),
    }


def marks(job: str, claims: Claims) -> dict[str, Any]:
    return {"stamps": list(claims.stamps), "prefix": run_prefix(job)}
