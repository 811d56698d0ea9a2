"""Refusing a task or a model that cannot use what the job reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from socialgnn.settings import (
    EdgeClassification,
    Embedding,
    GraphClassification,
    LinkPrediction,
    NodeClassification,
    NodeTask,
)

if TYPE_CHECKING:
    from socialgnn.job import Job


def require_suitable(job: Job) -> None:
    for faults in (_of_relationships, _of_groups, _of_the_model):
        if fault := next(faults(job), None):
            raise ValueError(fault)


def _of_relationships(job: Job) -> Iterator[str]:
    tables = [job.triples[each] for each in job.classified]
    for each in tables:
        if each.query:
            yield f"classes are written on stored relationships, and {each.type} is a query's."
        if each.model_dump(exclude={"type", "where"}) != tables[0].model_dump(
            exclude={"type", "where"}
        ):
            yield (
                f"{tables[0].type} and {each.type} are read differently, which would give the "
                "type away. Give them the same settings."
            )


def _of_groups(job: Job) -> Iterator[str]:
    membership = job.membership
    if membership and (membership[0] == membership[2] or job.label not in membership[::2]):
        yield f"members must join {job.label} to another label, and {membership[1]} does not."
    if isinstance(job.task, GraphClassification):
        within = [each for each in job.triples if each != membership]
        if len(job.nodes) > 1 + bool(membership) or (
            membership and any(job.label in each[::2] for each in within)
        ):
            yield (
                "a group's graph has one label and the relationships within it. Remove the other "
                "tables, but for those of the group nodes and of members."
            )
        if not within:
            yield "a group's graph needs relationships among its members. Add their table."


def _of_the_model(job: Job) -> Iterator[str]:
    model, task = job.model, job.task
    tables = {
        triple: each
        for triple, each in job.triples.items()
        if triple != job.membership or isinstance(task, Embedding)
    }
    one_way = [x.type for triple, x in tables.items() if x.directed or triple[0] != triple[2]]
    weighted = [each.type for each in tables.values() if each.weight]
    name = "the paper's GCN" if model.paper else model.kind
    on_one_graph = isinstance(task, NodeTask | EdgeClassification)
    if one_way and (model.paper or model.kind in ("chebnet", "spectral")):
        yield (
            f"{name} needs a symmetric graph of one label, and {one_way[0]} is directed or joins "
            "two. Remove `directed`, or choose another kind."
        )
    if weighted and model.aggregator in ("max", "lstm"):
        yield (
            f"the {model.aggregator} aggregator cannot use the weight of {weighted[0]}. Remove "
            "it, or choose mean or sum."
        )
    if (model.kind == "spectral" or model.positions) and not on_one_graph:
        setting = "positions" if model.positions else "spectral"
        yield (
            f"{setting} needs the eigenvectors of one fixed graph, and {task.kind} trains on many. "
            + ("Remove it." if model.positions else 'Use kind = "chebnet" instead.')
        )
    if model.fanout and not isinstance(task, NodeTask | LinkPrediction):
        yield f"{task.kind} does not sample neighbours. Remove fanout."
    if model.positions and not any(each[0] == each[2] == job.label for each in tables):
        yield f"positions needs relationships among {job.label} nodes. Remove it."
    if model.paper and not (isinstance(task, NodeClassification) and len(tables) == 1):
        yield "the paper's GCN classifies the nodes of one type of relationship. Remove paper."
    featured = any(each.features for each in job.nodes) or any(
        job.triples[each].features for each in job.classified
    )
    if (model.paper or model.kind == "mlp") and not (featured or model.positions):
        yield f"{name} needs features. List some under [[nodes]], or choose another kind."
