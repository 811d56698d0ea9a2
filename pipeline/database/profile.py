"""What a database holds, from samples: for drafting a job. What jobs wrote is left out."""

from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from socialgnn.database.connection import Database
from socialgnn.database.extract.columns import columns_of, decoded
from socialgnn.database.records import job_states
from socialgnn.database.schema import (
    Subject,
    counts,
    indexed_properties,
    indexes,
    names_in,
    property_names,
)
from socialgnn.errors import InputError
from socialgnn.queries import cypher, escaped

_SAMPLE = 2000


@dataclass(frozen=True)
class Sample:
    values: pd.DataFrame
    unusable: dict[str, str]
    """Why each of the other properties cannot be read."""


@dataclass(frozen=True)
class LabelProfile:
    nodes: int
    sample: Sample
    indexed: dict[str, bool]
    """The properties that have an index, and whether it is a unique one."""


@dataclass(frozen=True)
class Ends:
    """Relationships of one type between nodes of these sets of labels."""

    source: frozenset[str]
    type: str
    target: frozenset[str]
    count: float
    returned: float
    """The share that has a relationship the other way."""


@dataclass(frozen=True)
class Profile:
    labels: dict[str, LabelProfile]
    ends: list[Ends]
    types: dict[str, Sample]


def profile(database: Database) -> Profile:
    claims = [state.claims for state in job_states(database).values()]
    written = {name for each in claims for name in each.properties}
    names, known = names_in(database), indexes(database)
    types = _usable(set(names["types"]).difference(*(each.types for each in claims)))
    labels = {
        label: LabelProfile(
            database.read(cypher("schema/label_count", label=label))[0]["nodes"],
            _sample(database, Subject(label, True), written),
            indexed_properties(known, label),
        )
        for label in _usable(set(names["labels"]) - {"GnnJob", "GnnRun"})
    }
    ends = [each for label in labels for kind in types for each in _ends(database, label, kind)]
    samples = {
        kind: _sample(database, Subject(kind, False), set())
        for kind in {each.type for each in ends}
    }
    return Profile(labels, list({(e.source, e.type, e.target): e for e in ends}.values()), samples)


def _usable(names: set[str]) -> list[str]:
    usable = []
    for name in sorted(names):
        with suppress(InputError):
            escaped(name)
            usable.append(name)
    return usable


def _ends(database: Database, label: str, kind: str) -> list[Ends]:
    if not (total := counts(database, label, kind).outgoing):
        return []
    rows = database.read(cypher("schema/ends", label=label, type=kind), most=10 * _SAMPLE)
    share = total / (sum(row["found"] for row in rows) or 1)
    return [
        Ends(
            frozenset(row["source"]),
            kind,
            frozenset(row["target"]),
            pairs * share,
            row["returned"] / pairs,
        )
        for row in rows
        if (pairs := row["found"] - row["loops"])
    ]


def _sample(database: Database, subject: Subject, written: set[str]) -> Sample:
    values: dict[str, pd.arrays.ArrowExtensionArray] = {}
    unusable = {}
    for name in _usable(set(property_names(database, subject)) - written):
        statement = cypher(
            "schema/sample", pattern=subject.pattern, columns=columns_of({name: None})
        )
        try:
            values |= decoded(subject.name, [name], database.read(statement, most=_SAMPLE))
        except InputError as error:
            unusable[name] = str(error)
    return Sample(pd.DataFrame(values), unusable)
