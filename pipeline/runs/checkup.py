"""What a job reads, and what about it deserves a look before any training."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict

from socialgnn.errors import InputError
from socialgnn.graph.build import Graph
from socialgnn.graph.encodings import floats, shape_of
from socialgnn.graph.signals import GraphSignals
from socialgnn.job import Job
from socialgnn.runs import memory
from socialgnn.settings import GraphClassification, LinkPrediction, NodeTask, Supervised
from socialgnn.tables import SAME, array_of, one_a_row
from socialgnn.tasks.groups import Groups
from socialgnn.tasks.supervised.subjects import subject_of
from socialgnn.tasks.supervised.targets import Classes, Quantity, kind_of_target
from socialgnn.tasks.supervised.targets.base import MAX_CLASSES

_FEWEST_TO_JUDGE = 30
_HUB_TIMES_MEAN, _HUB_LINKS = 100, 1000
_MANY_ISOLATED = 0.2
_ONE_SIDED = 0.9
_GIVEAWAY = 0.02
_SMOOTHNESS = (
    (0.3, "linked nodes mostly agree, so a GNN should help"),
    (0.05, "linked nodes agree somewhat, so a GNN may help"),
    (-0.05, "linked nodes agree by chance, so only their features or degrees can help a GNN"),
    (-np.inf, "linked nodes tend to differ, which graphsage can learn from and gcn blurs"),
)


class Checkup(BaseModel):
    model_config = ConfigDict(frozen=True)

    facts: dict[str, str]
    warnings: list[str]
    gigabytes: float
    """The memory that a run is estimated to take."""


def check_up(job: Job, graph: Graph, notes: tuple[str, ...]) -> Checkup:
    """A job that cannot fit in memory is refused."""
    facts, warnings = dict(_sizes(graph)), [*notes, *_gaps(job, graph), *_shape(job, graph)]
    inputs = sum(each.dense.size + each.sets.nnz for each in graph.features.values())
    nodes = sum(map(len, graph.nodes.values()))
    if isinstance(job.task, Supervised):
        values = subject_of(job, graph).items.values
        kind, known = kind_of_target(job, values), values.dropna()
        unit = "relationships" if job.classified else "nodes"
        unit = "groups" if isinstance(job.task, GraphClassification) else unit
        facts["numbers" if kind is Quantity else "classes"] = (
            f"{len(known):,} {unit} labelled: {kind.summary(known)}"
        )
        inputs += len(values) * (
            1 if kind is Quantity else min(len({*one_a_row(known)}), MAX_CLASSES)
        )
        if isinstance(job.task, NodeTask):
            _refuse_the_target_as_a_feature(job, job.task.target, graph)
            facts |= _smoothness(job, graph, values)
            warnings += _about_classes(job, graph, values) if kind is Classes else []
    elif isinstance(job.task, LinkPrediction):
        warnings += _about_links(job, graph)
    relationships = sum(len(each.event_pair) for each in graph.links.values())
    gigabytes = memory.require(job, nodes, relationships, inputs)
    facts["memory"] = f"about {gigabytes:.1f} GB, of {memory.limit():.1f}"
    return Checkup(facts=facts, warnings=warnings, gigabytes=round(gigabytes, 2))


def _sizes(graph: Graph) -> Iterator[tuple[str, str]]:
    for label, table in graph.nodes.items():
        degrees = graph.degrees(label)
        yield (
            label,
            (
                f"{len(table):,} nodes, {(degrees == 0).sum():,} isolated; "
                f"{np.median(degrees):g} links typically, {degrees.max():,} at most"
            ),
        )
        for name, encoding in graph.features[label].encodings.items():
            yield f"{label}.{name}", f"{encoding.kind}, known for {table[name].notna().mean():.0%}"
    for (source, kind, target), links in graph.links.items():
        if kind == SAME:
            yield f"{source} and {target}", f"{len(links):,} nodes have both labels"
            continue
        title = f"{source} {kind} {target}" if len(graph.nodes) > 1 else f"[{kind}]"
        way = "directed pairs" if links.directed and source == target else "pairs"
        yield title, f"{len(links.event_pair):,} relationships in {len(links):,} {way}"
        for name, encoding in links.encodings.items():
            known = links.event_values[name].notna().mean()
            yield f"{title}.{name}", f"{encoding.kind}, known for {known:.0%}"


def _gaps(job: Job, graph: Graph) -> Iterator[str]:
    tables = [
        (label, graph.nodes[label][[*each.encodings]], "nodes")
        for label, each in job.labels.items()
    ]
    tables += [(each.name, each.event_values, "relationships") for each in graph.links.values()]
    for owner, table, unit in tables:
        for name, missing in table.isna().sum().items():
            if missing:
                yield (
                    f"{owner}.{name} is missing on {missing:,} {unit}, "
                    "where it is filled and flagged."
                )


def _shape(job: Job, graph: Graph) -> Iterator[str]:
    degrees, keys = graph.degrees(job.label), graph.nodes[job.label].index
    if (isolated := (degrees == 0).mean()) > _MANY_ISOLATED:
        yield f"{isolated:.0%} of {job.label} nodes have no link at all."
    if degrees.max() > max(_HUB_TIMES_MEAN * degrees.mean(), _HUB_LINKS):
        yield (
            f"{job.label} {keys[int(degrees.argmax())]} is a hub of {degrees.max():,} links. "
            "If it is no real member, leave it out with `where`."
        )
    others = {triple: links for triple, links in graph.links.items() if triple[1] != SAME}
    if job.membership and (bare := (np.diff(Groups.of(job, graph).starts) == 0).sum()):
        yield f"{bare:,} {job.label} nodes have no members, so their results say little."
    if empty := sorted({each.name for each in others.values() if not each}):
        yield f"Nothing was read for some of {', '.join(empty)}. Check its ends and direction."
    for triple, links in others.items():
        times, settings = links.event_time, job.triples[triple]
        if settings.time and times is not None and (gaps := np.isinf(times).sum()):
            yield f"{triple[1]}.{settings.time} is missing on {gaps:,}, which count as the oldest."


def _about_links(job: Job, graph: Graph) -> Iterator[str]:
    # Here, so that other tasks do not wait for numba and faiss.
    from socialgnn.tasks.links.arena import Arena
    from socialgnn.tasks.links.cuts import IMPLIED

    predicted = graph.links[job.predicted]
    timed = predicted.event_time is not None
    untimed = [each for each in job.triples if graph.links[each].event_time is None]
    if timed and untimed:
        names = ", ".join(" ".join(each) for each in untimed)
        yield f"Without a time, and so taken to have always been there: {names}."
    for triple, echoes in Arena(graph, job.predicted).echoes.items():
        covered = len(np.unique(echoes[echoes >= 0])) / len(predicted)
        if covered >= IMPLIED > (echoes >= 0).mean() and (not timed or triple in untimed):
            yield (
                f"{covered:.0%} of {predicted.name} pairs also have {triple[1]}. If that comes "
                "with them or after them, it gives them away: remove it, or give both a time."
            )


def _refuse_the_target_as_a_feature(job: Job, target: str, graph: Graph) -> None:
    for label, nodes in job.labels.items():
        if target in nodes.encodings and graph.links.get((job.label, SAME, label)):
            raise InputError(
                f'some {job.label} nodes are also {label}, which has the target "{target}" as a '
                "feature. Remove it there: the model must not read what it predicts."
            )


def _smoothness(job: Job, graph: Graph, values: pd.Series) -> dict[str, str]:
    known = values.notna().to_numpy()
    try:
        target = kind_of_target(job, values).fit(values[known], balance=False)
    except InputError:
        # Training says what is wrong with such a target, and scoring needs none.
        return {}
    signal = np.where(known[:, None], target.encode(values).numpy(), np.nan)
    smoothness = GraphSignals.of(graph, job.label).smoothness(signal)
    if np.isnan(smoothness):
        return {}
    verdict = next(words for least, words in _SMOOTHNESS if smoothness >= least)
    return {"smoothness": f"{smoothness:.2f}: {verdict}"}


def _about_classes(job: Job, graph: Graph, classes: pd.Series) -> Iterator[str]:
    known = classes.notna().to_numpy()
    if known.sum() < _FEWEST_TO_JUDGE:
        return
    codes = pd.factorize(classes[known])[0]
    shares = np.bincount(codes) / len(codes)
    if _ONE_SIDED < shares.max() < 1:
        yield f"One class has {shares.max():.0%} of the labels, so go by macro F1, not accuracy."
    for name in job.labels[job.label].encodings:
        values = graph.nodes[job.label][name][known]
        if _changes(values, codes, graph.hashes[job.label][known]) < _GIVEAWAY * (
            1 - shares @ shares
        ):
            yield (
                f"{job.label}.{name} alone gives the target away. If it follows from the target, "
                "or unlabelled nodes will lack it, remove it from features."
            )


def _changes(values: pd.Series, codes: np.ndarray, lots: np.ndarray) -> float:
    """How often the class changes between nodes of the same value, or of the next larger one."""
    array = array_of(values)
    ordered = shape_of(array.type) in ("integers", "floats", "dates", "durations")
    if shape_of(array.type) in ("points", "lists of floats"):
        return 1.0
    if pa.types.is_list(array.type):
        array = pc.binary_join(array.cast(pa.list_(pa.string())), "\0")
    ranks = np.nan_to_num(
        floats(array if ordered else array.dictionary_encode().indices), nan=np.inf
    )
    order = np.lexsort((lots, ranks))
    changed, same = np.diff(codes[order]) != 0, ranks[order][1:] == ranks[order][:-1]
    if same.mean() >= 0.5:
        return float(changed[same].mean())
    return float(changed.sum() - codes.max()) / len(changed) if ordered else 1.0
