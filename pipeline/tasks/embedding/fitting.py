"""Training embeddings, and measuring how well they keep neighbourhoods, beside cheaper ones."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from socialgnn.diagnostics import Diagnostics, by_degree
from socialgnn.evaluation import Outcomes, Scores, evaluate
from socialgnn.graph.build import Graph
from socialgnn.graph.hashing import mix, signs
from socialgnn.graph.splits import split_by_hash
from socialgnn.job import Job
from socialgnn.models.architecture import Architecture, Shape
from socialgnn.models.layer import States
from socialgnn.models.trainer import Schedule, train
from socialgnn.tasks.embedding.network import NeighbourLearner, Pairs, pairs_of
from socialgnn.tasks.task import Fitted, unit_length, weights_of
from socialgnn.tasks.warm_start import WarmStart, warmed

PARTS = {"train": 0.9, "valid": 0.05, "test": 0.05}
NEAREST = 10

_PAIRS_SCORED = 2000
_COSINES_AT_ONCE = 2**24


def fit(job: Job, graph: Graph, start: Fitted | None = None) -> Fitted:
    model, best = job.model, job.model.effort == "best"
    fitted, valid, test = parts = _parts(graph, model.seed)
    shape = Shape(width=256 if best else 128)
    schedule = Schedule(400 if best else 100, 30, 0.005, 0.01, averaging=12, check_every=5, heat=10)
    architectures, warm = shape.architectures(model, fitted, identified=graph.nodes), None
    # A pair stays in its part for good, so the earlier weights know none that are held out.
    if start and (earlier := Architecture(**start.details["architecture"])) in architectures:
        warm = WarmStart.of(start, "embedder", earlier, graph)

    def learner_of(architecture: Architecture) -> NeighbourLearner:
        made = NeighbourLearner(fitted, architecture, pairs_of(valid))
        if warm:
            warm.given_to(made.embedder, graph)
        return made

    if warm:
        architectures, schedule = (
            [warm.architecture],
            replace(schedule, epochs=schedule.epochs // 3),
        )
    makers = [partial(learner_of, each) for each in architectures]
    learner = train("Training the network", makers, schedule.overruled(model), model.seed)
    encoder = learner.embedder.encoder
    kind = encoder.architecture.kind
    rivals = {
        kind: learner.embedder(fitted.relations),
        "random_projection": _projected(fitted, model.embedding_size),
    }
    on_valid = {name: _ranks(each, valid, fitted) for name, each in rivals.items()}
    validation = {name: 1 - ranks / counts for name, (ranks, counts, _) in on_valid.items()}
    evaluation = evaluate(
        kind,
        named=True,
        validation=validation,
        guessing=np.full(len(validation[kind]), 0.5),
        test={name: _scores(each, fitted, test) for name, each in rivals.items() if pairs_of(test)},
        parts={
            name: sum(map(len, part.links.values()))
            for name, part in zip(PARTS, parts, strict=True)
        },
        notes=encoder.notes(),
    )
    diagnostics = Diagnostics(
        curves={"network": learner.curve},
        part="validation",
        by_degree=by_degree(on_valid[kind][2], validation),
    )
    evaluation = warmed(evaluation, start) if start and warm else evaluation
    details = {"architecture": encoder.architecture.model_dump()}
    weights = weights_of({"embedder": learner.embedder})
    return Fitted(graph.encodings, details, weights, evaluation, diagnostics)


def _parts(graph: Graph, seed: int) -> list[Graph]:
    """Two nodes are in one part for every type and direction that joins them."""
    dealt = {
        triple: split_by_hash(
            mix(graph.hashes[triple[0]][links.source] + graph.hashes[triple[2]][links.target], 0),
            [*PARTS.values()],
            seed,
        )
        for triple, links in graph.links.items()
    }
    # So that there is always something to learn from.
    first = min(each.min(initial=len(PARTS)) for each in dealt.values())
    return [
        replace(
            graph,
            links={
                triple: links.without(np.where(dealt[triple] == first, 0, dealt[triple]) != part)
                for triple, links in graph.links.items()
            },
        )
        for part in range(len(PARTS))
    ]


def _projected(graph: Graph, size: int) -> States:
    """Random vectors, averaged over one to three hops, as FastRP (Chen et al., 2019) does."""
    states = dict(enumerate(torch.as_tensor(signs(x, size, 0)) for x in graph.hashes.values()))
    total = {at: each * 1e-3 for at, each in states.items()}
    for _ in range(3):
        heard = {at: torch.zeros_like(each) for at, each in states.items()}
        for relation in graph.relations:
            heard[relation.target] += relation.arcs.averaging() @ states[relation.source]
        states = {at: unit_length(each) for at, each in heard.items()}
        total = {at: each + states[at] for at, each in total.items()}
    return {at: unit_length(each) for at, each in total.items()}


def _ranks(embeddings: States, part: Graph, fitted: Graph) -> tuple[Outcomes, Outcomes, Outcomes]:
    """For a sample of the part's pairs: how many other nodes are nearer to the source than its
    partner is, how many could be, and the source's links in `fitted`."""
    by_label = dict(zip(part.nodes, embeddings.values(), strict=True))
    pairs: Pairs = pairs_of(part)
    step = sum(each.shape[1] for each in pairs.values()) // _PAIRS_SCORED + 1
    columns: list[Tensor] = [torch.zeros(3, 0)]
    for (start, _, end), rows in pairs.items():
        targets, within = by_label[end], int(start == end)
        degrees = torch.as_tensor(fitted.degrees(start))
        for source, target in rows[:, ::step].split(_COSINES_AT_ONCE // len(targets) + 1, dim=1):
            cosines = by_label[start][source] @ targets.T
            margins = (cosines - cosines.gather(1, target[:, None])).sign()
            if within:
                margins.scatter_(1, source[:, None], 0)
            others = len(targets) - 1 - within
            nearer = (margins.sum(dim=1) + others) / 2
            columns.append(
                torch.stack([nearer, torch.full_like(nearer, others or 1), degrees[source]])
            )
    ranks, counts, links = torch.cat(columns, dim=1).double().numpy(force=True)
    return ranks, counts, links


def _scores(embeddings: States, fitted: Graph, test: Graph) -> Scores:
    (unseen, counts, _), (seen, _, _) = (_ranks(embeddings, x, fitted) for x in (test, fitted))
    return {
        "auc": float(1 - (unseen / counts).mean()),
        f"new_in_nearest_{NEAREST}": float((unseen < NEAREST).mean()),
        f"known_in_nearest_{NEAREST}": float((seen < NEAREST).mean()),
    }
