"""Training a link model on four parts of the pairs, each seen from the graph before it."""

from functools import partial
from typing import get_args

import numpy as np
import torch

from socialgnn.errors import InputError
from socialgnn.evaluation import Outcomes, Scores, evaluate
from socialgnn.graph.build import Graph
from socialgnn.graph.splits import split_pairs
from socialgnn.job import Job, LinkPrediction, ModelKind
from socialgnn.models.encoder import Architecture
from socialgnn.models.trainer import Schedule, train
from socialgnn.tasks.links.candidates import Candidates, Finder
from socialgnn.tasks.links.held_out import HeldOut, best_of
from socialgnn.tasks.links.network import PairLearner, PairScorer
from socialgnn.tasks.links.ranker import Lists, Ranker, RankerLearner
from socialgnn.tasks.links.scoring import Calibration, Details, predicted_triple, scores_by
from socialgnn.tasks.task import Fitted, weights_of

PARTS = ("encoder", "ranker", "valid", "test")
ENCODER, RANKER, VALID, TEST = range(4)
SHARES = (0.75, 0.15, 0.05, 0.05)

# Scores are means over a sample of the sources, which bounds the work on a large graph.
_SOURCES_SCORED = 3000
_SOURCES_RANKED = 8000
_FEWEST_LISTS = 30


def fit(job: Job, graph: Graph) -> Fitted:
    cuts = _Cuts(job, graph)
    scorer = _train_scorer(job, cuts)
    kind = scorer.encoder.architecture.kind
    breadth = 2 if job.model.effort == "best" else 1
    finder_for = partial(cuts.finder, scorer=scorer, breadth=breadth)

    valid, finder = cuts.held_out(VALID, _SOURCES_SCORED), finder_for(VALID)
    candidates = finder.candidates(valid.sources)
    ranker, notes = None, []
    if job.model.ranker:
        to_rank = cuts.held_out(RANKER, _SOURCES_RANKED * breadth**2)
        lists = Lists(finder_for(RANKER).candidates(to_rank.sources), to_rank)
        if len(lists) >= _FEWEST_LISTS:
            ranker = _train_ranker(job, lists, Lists(candidates, valid))
        else:
            notes.append("There are too few links to fit a ranker, so the network's order stands.")

    predictors = [kind, *finder.baselines]
    best = {
        name: best_of(candidates, scores_by(name, ranker, candidates), cuts.top_k)
        for name in predictors
    }
    evaluation = evaluate(
        kind,
        job.model.kind is not None,
        validation={name: valid.recall(targets) for name, (targets, _) in best.items()},
        guessing=cuts.guessing(valid),
        test=_test_scores(cuts, finder_for(TEST), predictors, ranker),
        parts=dict(zip(PARTS, np.bincount(cuts.parts, minlength=4).tolist(), strict=True)),
        notes=notes,
    )
    targets, log_shares = best[evaluation.predictor]
    details = Details(
        architecture=scorer.encoder.architecture,
        breadth=breadth,
        ranked=ranker is not None,
        calibration=Calibration.fit(log_shares[targets >= 0], valid.hits(targets)[targets >= 0]),
    )
    weights = weights_of({"scorer": scorer, "ranker": ranker})
    return Fitted(graph.encodings, details.model_dump(), weights, evaluation)


class _Cuts:
    """A graph's pairs in parts, and the graph as it stands without a part and those after it."""

    def __init__(self, job: Job, graph: Graph) -> None:
        assert isinstance(job.task, LinkPrediction)
        self.top_k, self.seed = job.task.top_k, job.model.seed
        self.graph, self.triple = graph, predicted_triple(job)
        self.links, self.hashes = graph.links[self.triple], graph.hashes[job.label]
        self.nodes = len(self.hashes)
        if len(self.links.arcs()[0]) == self.nodes * (self.nodes - 1):
            raise InputError(
                f"Every {job.label} is linked to every other already, so there is nothing to "
                "suggest. Read a larger subgraph."
            )
        self.parts = split_pairs(self.links, self.hashes, SHARES, self.seed)

    def before(self, part: int) -> Graph:
        return self.graph.keeping(self.triple, self.parts < part)

    def held_out(self, part: int, most: int) -> HeldOut:
        return HeldOut.of(self.links, self.parts == part, self.hashes, most)

    def finder(self, part: int, scorer: PairScorer, breadth: int) -> Finder:
        return Finder(self.before(part), self.triple, scorer, self.top_k, breadth)

    def guessing(self, valid: HeldOut) -> Outcomes:
        """The recall to expect from suggesting non-neighbours at random."""
        sources = self.links.keeping(self.parts < VALID).arcs()[0]
        strangers = self.nodes - 1 - np.bincount(sources, minlength=self.nodes)[valid.sources]
        return np.asarray((self.top_k / strangers).clip(max=1))


def _train_scorer(job: Job, cuts: _Cuts) -> PairScorer:
    model, graph = job.model, cuts.before(RANKER)
    best = model.effort == "best"
    validation = cuts.held_out(VALID, 0).arcs()
    kinds = [model.kind] if model.kind else get_args(ModelKind)
    architectures = [
        Architecture(
            kind=kind,
            layers=model.layers or 2,
            width=max(model.embedding_size, 128 if best else 64),
            embedding_size=model.embedding_size,
            dropout=0,
            residual=True,
            identity_width=0 if graph.features[job.label].columns else 128,
        )
        for kind in kinds
    ]
    epochs = model.epochs or (300 if best else 60)
    schedule = Schedule(
        epochs,
        40 if best else 20,
        learning_rate=0.007,
        weight_decay=0.01,
        check_every=5,
        heat=epochs // 6,
    )
    makers = [partial(PairLearner, graph, cuts.triple, each, validation) for each in architectures]
    return train("Training the network", makers, schedule, model.seed).scorer


def _train_ranker(job: Job, training: Lists, validation: Lists) -> Ranker:
    epochs = 40 if job.model.effort == "best" else 12
    schedule = Schedule(epochs, epochs // 3, learning_rate=0.01, weight_decay=0.01)
    makers = [partial(RankerLearner, training, validation)]
    return train("Training the ranker", makers, schedule, job.model.seed).ranker


def _test_scores(
    cuts: _Cuts, finder: Finder, predictors: list[str], ranker: Ranker | None
) -> dict[str, Scores]:
    test = cuts.held_out(TEST, _SOURCES_SCORED)
    if not len(test.sources):
        return {}
    candidates = finder.candidates(test.sources)
    lineups = finder.exactly(test.sources, test.lineups(cuts.nodes, cuts.seed))

    def scored(name: str, among: Candidates) -> torch.Tensor:
        return scores_by(name, ranker, among)

    return {
        name: test.ranking_scores(
            best_of(candidates, scored(name, candidates), cuts.top_k)[0], cuts.top_k
        )
        | {"auc": test.auc(lineups, scored(name, lineups))}
        for name in predictors
    }
