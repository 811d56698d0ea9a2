"""Reading a job's subgraph into tables."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from socialgnn.database.connection import Database
from socialgnn.database.extract.clock import Clock
from socialgnn.database.extract.hops import around_seeds
from socialgnn.database.extract.identity import identified
from socialgnn.database.extract.nodes import NodeReader
from socialgnn.database.extract.relationships import LinkReader, Way
from socialgnn.database.extract.rules import read_rules
from socialgnn.database.extract.source import Source
from socialgnn.database.schema import identify
from socialgnn.job import Job
from socialgnn.queries import cypher
from socialgnn.settings import LinkPrediction, Relationships, Supervised, Triple
from socialgnn.tables import SAME, TASK, Tables


def extract(database: Database, job: Job, scoring: bool = False) -> Tables:
    """The subgraph, whole: a page that cannot be read fails the extraction.

    For `scoring`, there need be no labels.
    """
    task = job.task
    labels = [task.target, task.split] if scoring and isinstance(task, Supervised) else []
    source = Source(database, job, optional=[*filter(None, labels)])
    clock = Clock(job.subgraph, identify(database).now / 1000)
    readers = {label: NodeReader(source, each) for label, each in job.labels.items()}
    link_readers = {
        triple: LinkReader(source, each, clock, job.task_properties * (triple in job.classified))
        for triple, each in job.triples.items()
    }
    keys = around_seeds(source, readers, link_readers) if job.subgraph.seeds else {}
    nodes = {label: reader.read(keys.get(label)) for label, reader in readers.items()}
    links, classified = {}, []
    for triple, reader in link_readers.items():
        start, kind, end = triple
        way = _way(triple, reader.settings)
        table = reader.read(readers[start], nodes[start].index, readers[end], way)
        table["target"] = nodes[end].index.get_indexer(pd.Index(table["target"]))
        if outside := (table["target"] < 0).sum():
            source.notes.append(
                f"{kind} relationships that lead out of the subgraph are left out: {outside:,}."
            )
            table = table[table["target"] >= 0]
        if triple in job.classified:
            classified.append(
                identified(table, reader.settings, nodes[start].index, nodes[end].index)
            )
            table = table.drop(columns=[TASK + each for each in job.task_properties])
        links[triple] = _distinct(_sorted(table), reader.settings.directed or start != end)
    if isinstance(job.task, LinkPrediction) and job.triples[job.predicted].time:
        _date_by_their_ends(job, nodes, links, clock)
        clock.require_one_scale()
    tables = Tables(nodes, links | dict(_twins(source, nodes)))
    rules = read_rules(source, readers, tables, clock)
    if classified:
        tables = replace(tables, classified=pd.concat(classified, ignore_index=True))
    return replace(tables, rules=rules, notes=tuple(dict.fromkeys(source.notes)))


def _way(triple: Triple, settings: Relationships) -> Way:
    if triple[0] == triple[2]:
        return "out"
    if not settings.directed and not settings.query:
        return "both"
    return "out" if settings.source == triple[0] else "in"


def _sorted(table: pd.DataFrame) -> pd.DataFrame:
    pairs = table["source"].to_numpy() << 32 | table["target"].to_numpy()
    if table.shape[1] == 2:
        pairs.sort()
        return pd.DataFrame({"source": pairs >> 32, "target": pairs & 0xFFFFFFFF}, copy=False)
    others = [table[name].to_numpy() for name in ("weight", "time") if name in table]
    order = np.lexsort([*others, pairs]) if others else np.argsort(pairs, kind="stable")
    return table.take(order).reset_index(drop=True)


def _distinct(table: pd.DataFrame, directed: bool) -> pd.DataFrame:
    if "key" not in table:
        return table
    keys, ends = table.pop("key"), table[["source", "target"]].to_numpy()
    events = pd.DataFrame(ends if directed else np.sort(ends)).assign(key=keys.astype(str))
    return table[keys.isna() | ~events.duplicated()].reset_index(drop=True)


def _date_by_their_ends(
    job: Job, nodes: dict[str, pd.DataFrame], links: dict[Triple, pd.DataFrame], clock: Clock
) -> None:
    """A relationship without a time is no older than its nodes."""
    made = {
        label: clock.times(f"{label}.{each.time}", nodes[label][each.time])
        for label, each in job.labels.items()
        if each.time
    }
    for (start, _, end), table in links.items():
        ends = [(start, "source"), (end, "target")]
        times = [made[label][table[role]] for label, role in ends if label in made]
        if times and "time" not in table:
            table["time"] = np.fmax.reduce(times)


def _twins(source: Source, nodes: dict[str, pd.DataFrame]) -> Iterator[tuple[Triple, pd.DataFrame]]:
    for first, second in combinations(source.job.labels.values(), 2):
        names = {"first_label": first.label, "first_key": first.key}
        names |= {"second_label": second.label, "second_key": second.key}
        keys = source.read(cypher("extract/twins", **names))[0]["keys"]
        rows = pd.DataFrame(
            {
                role: nodes[each.label].index.get_indexer(
                    pd.Index([pair[at] for pair in keys], dtype=object)
                )
                for at, (role, each) in enumerate([("source", first), ("target", second)])
            }
        )
        if (inside := (rows >= 0).all(axis=1)).any():
            yield (first.label, SAME, second.label), _sorted(rows[inside])
