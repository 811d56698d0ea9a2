"""Who gets suggestions, who may be suggested, and which pairs are out."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from socialgnn.database.extract.clock import Clock
from socialgnn.database.extract.nodes import NodeReader
from socialgnn.database.extract.relationships import LinkReader, Way
from socialgnn.database.extract.source import Source
from socialgnn.errors import InputError
from socialgnn.settings import LinkPrediction, Relationships
from socialgnn.tables import Rule, Tables


def read_rules(
    source: Source, readers: Mapping[str, NodeReader], tables: Tables, clock: Clock
) -> dict[Rule, pd.DataFrame]:
    job, task = source.job, source.job.task
    if not isinstance(task, LinkPrediction):
        return {}
    start, _, end = job.predicted
    rules: dict[Rule, pd.DataFrame] = {}
    conditions: dict[Rule, tuple[str, str | None]] = {
        "source": (start, task.source_where),
        "target": (end, task.target_where),
    }
    for role, (label, where) in conditions.items():
        if where:
            keys = tables.nodes[label].index
            rows = np.flatnonzero(
                keys.isin(readers[label].meeting(keys, **{f"{role}_where": where}))
            )
            if not len(rows):
                raise InputError(
                    " ".join([f"no {label} meets `{role}_where`. Loosen it.", *source.notes])
                )
            rules[role] = pd.DataFrame({role: rows})

    def codes(kind: str, way: Way) -> np.ndarray:
        reader = LinkReader(source, Relationships(type=kind), clock)
        table = reader.read(readers[start], tables.nodes[start].index, readers[end], way)
        targets = tables.nodes[end].index.get_indexer(pd.Index(table["target"]))
        return np.asarray((table["source"].to_numpy() << 32 | targets)[targets >= 0])

    barred = [codes(kind, "both") for kind in source.in_use(task.exclude, "it rules nothing out")]
    settings = job.triples[job.predicted]
    partial = settings.where or settings.query or (settings.time and job.subgraph.windowed)
    if partial and settings.type in source.stored_types:
        # A link that the job does not read exists all the same.
        one_way = settings.directed and start == end
        a, b = (
            tables.relationships[job.predicted][each].to_numpy() for each in ("source", "target")
        )
        read = a << 32 | b if one_way or start != end else np.r_[a << 32 | b, b << 32 | a]
        barred.append(np.setdiff1d(codes(settings.type, "out" if one_way else "both"), read))
    if barred:
        pairs = np.unique(np.concatenate(barred))
        rules["barred"] = pd.DataFrame({"source": pairs >> 32, "target": pairs & 0xFFFFFFFF})
    return rules
