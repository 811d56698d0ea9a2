"""The nodes within some hops of a job's seeds."""

from collections.abc import Mapping

import pandas as pd

from socialgnn.database.extract.nodes import NodeReader
from socialgnn.database.extract.relationships import LinkReader
from socialgnn.database.extract.source import Source
from socialgnn.errors import InputError
from socialgnn.graph.hashing import key_hashes, mix
from socialgnn.settings import Triple


def around_seeds(
    source: Source, nodes: Mapping[str, NodeReader], links: Mapping[Triple, LinkReader]
) -> dict[str, pd.Index]:
    """The keys of each label. Relationships are followed in both directions."""
    subgraph = source.job.subgraph
    label = subgraph.seed_label or source.job.label
    frontier = {label: _seeds(source, nodes[label])}
    reached = {each: reader.meeting(pd.Index([])) for each, reader in nodes.items()} | frontier
    for cap in subgraph.caps:
        found = {each: keys[:0] for each, keys in reached.items()}
        for (start, _, end), reader in links.items():
            for near, far in {(start, end), (end, start)}:
                if len(keys := frontier.get(near, pd.Index([]))):
                    table = reader.read(nodes[near], keys, nodes[far], "both")
                    found[far] = found[far].union(_capped(table, keys, nodes[far], cap))
        frontier = {each: keys.difference(reached[each]) for each, keys in found.items()}
        reached = {each: keys.union(frontier[each]) for each, keys in reached.items()}
    for label, keys in reached.items():
        if keys.empty:
            raise InputError(
                f"no {label} is within {subgraph.hops} hops of the seeds. Raise hops, or remove it."
            )
    return reached


def _seeds(source: Source, reader: NodeReader) -> pd.Index:
    seeds, label = source.job.subgraph.seeds, reader.nodes.label
    if isinstance(seeds, list):
        wanted = pd.Index(seeds).unique()
        keys = reader.meeting(wanted)
        if len(absent := wanted[~wanted.isin(keys)].tolist()):
            source.notes.append(
                f"Seeds that match no {label} ({reader.key_type.lower()} keys): "
                f"{len(absent):,}, such as {absent[0]!r}."
            )
    else:
        keys = reader.meeting(None, seeds=seeds)
    if keys.empty:
        raise InputError(" ".join([f"no {label} is a seed. Correct `seeds`.", *source.notes]))
    return keys


def _capped(table: pd.DataFrame, keys: pd.Index, far: NodeReader, cap: int) -> pd.Index:
    """Each node's latest neighbours or, without times, a sample that is the same every night."""
    allowed = far.meeting(pd.Index(table["target"].unique()))
    table = table[table["target"].isin(allowed)]
    lots = mix(key_hashes(keys)[table["source"]], key_hashes(pd.Index(table["target"])))
    ranked = table.assign(lot=lots).sort_values(
        ["time", "lot"] if "time" in table else ["lot"], ascending=False
    )
    chosen = ranked.drop_duplicates(["source", "target"]).groupby("source").head(cap)
    return allowed.intersection(pd.Index(chosen["target"]))
