"""Refusing a job that names what it does not read, or gives one name two roles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from socialgnn.errors import suggest
from socialgnn.settings import LinkPrediction, arrow

if TYPE_CHECKING:
    from socialgnn.job import Job


def require_names_read(job: Job) -> None:
    labels = [nodes.label for nodes in job.nodes]
    triples = [triple for triple, _ in job.stored_triples()]
    if name := _repeated(labels) or _repeated([arrow(each) for each in triples]):
        raise ValueError(f"{name} has two tables. Keep one.")
    named = [job.task.label, job.subgraph.seed_label]
    if len(labels) > 1:
        for each in job.relationships:
            if not (each.source and each.target):
                raise ValueError(f"with several labels, {each.type} needs a source and a target.")
        if job.task_properties and not (job.task.label or job.classified or job.membership):
            raise ValueError(f"with several labels, [task] needs a label. {suggest('', labels)}")
    for name in filter(None, [*named, *(end for each in triples for end in each[::2])]):
        if name not in labels:
            raise ValueError(
                f'the job names "{name}" but does not read it. {suggest(name, labels)}'
            )
    if isinstance(job.task, LinkPrediction) and job.predicted[1] in job.task.exclude:
        raise ValueError("exclude names the predicted type, whose pairs are left out anyway.")
    if job.subgraph.windowed and not any(each.time for each in job.relationships):
        raise ValueError("a time window needs a time under [[relationships]]. Add one.")


def require_roles_apart(job: Job) -> None:
    roles = [[nodes.key, *job.roles(nodes)] for nodes in job.labels.values()]
    roles += [[*job.triples[x].properties, *job.task_properties] for x in job.classified]
    for names in roles:
        if name := _repeated(names):
            raise ValueError(
                f'"{name}" has two roles among the key, the features, and what [task] names. '
                "Give it one: the model must not read what it predicts."
            )
    written = [job.output(each) for each in ("prediction", "confidence", "embedding", "run")]
    read = {name for each in job.nodes for name in (each.key, *job.properties(each))}
    read |= {name for each in job.classified for name in job.triples[each].properties}
    read |= {*job.task_properties, *job.keyed.values()}
    types = {each.type for each in job.relationships}
    types |= {*job.task.exclude} if isinstance(job.task, LinkPrediction) else set()
    if name := (
        _repeated([*written, *read])
        or _repeated([job.output("relationship"), *types])
        or _repeated([job.output("group"), *job.labels])
    ):
        raise ValueError(
            f'the job would write "{name}", which it also reads or writes as something else. '
            "Choose another name under [write]."
        )


def _repeated(names: Sequence[str | None]) -> str:
    return next((name for name in names if name and names.count(name) > 1), "")
