"""The time to read a property of each kind, and to fit and apply its encoding."""

import time
from collections.abc import Iterator
from typing import get_args

import socialgnn
from benchmarks.cases import NAME
from socialgnn.database.connection import Database
from socialgnn.database.extract import extract
from socialgnn.graph.features import encode_features, fit_features
from socialgnn.settings import EncodingKind

_VALUES: dict[EncodingKind, str] = {
    "number": "sin(n.id)",
    "boolean": "n.id % 3 = 0",
    "category": "'city ' + n.id % 500",
    "set": "[each IN range(0, n.id % 20) | (n.id * 31 + each * 97) % 5000]",
    "vector": "[each IN range(1, 64) | sin(n.id * each)]",
    "series": "[each IN range(0, n.id % 20) | cos(n.id + each)]",
    "text": "reduce(text = '', each IN range(1, 20) | text + ' word' + n.id * each % 9973)",
    "date": "datetime({epochSeconds: 1600000000 + n.id * 997})",
    "time": "localtime({hour: n.id % 24, minute: n.id % 60})",
    "duration": "duration({seconds: n.id * 7919 % 100003})",
    "point": "point({latitude: 80 * sin(n.id), longitude: 170 * cos(n.id * 3)})",
}


def encoding_times(database: Database) -> Iterator[str]:
    """A row for each encoding, on values that the nodes of the generated network are given."""
    for kind in get_args(EncodingKind):
        name = f"as_{kind}"
        # One relationship keeps the job valid, and adds nothing to the time of reading.
        one = f"MATCH (n:{NAME}) RETURN n AS source, n AS target LIMIT 1"
        job = socialgnn.Job(
            name="encodings",
            nodes=[socialgnn.Nodes(label=NAME, key="id", features={name: kind})],
            relationships=[socialgnn.Relationships(type="ONE", query=one)],
            task=socialgnn.LinkPrediction(),
        )
        database.write(
            f"MATCH (n:{NAME}) CALL (n) {{ SET n.{name} = {_VALUES[kind]} }} IN TRANSACTIONS"
        )
        start = time.perf_counter()
        nodes = extract(database, job).nodes[NAME]
        read = time.perf_counter()
        encode_features(nodes, NAME, fit_features(nodes, NAME, {name: kind}))
        yield f"{kind}: read {read - start:.2f} s, encoded {time.perf_counter() - read:.3f} s"
