"""Training the graph network and the ranker."""

import math
from dataclasses import replace
from functools import partial

import torch

from socialgnn.diagnostics import Check
from socialgnn.graph.backend import on
from socialgnn.job import Job
from socialgnn.models.architecture import Architecture, Shape
from socialgnn.models.trainer import Schedule, seeded, train
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.cuts import RANKER, VALID, Cuts
from socialgnn.tasks.links.effort import EFFORTS
from socialgnn.tasks.links.held_out import HeldOut
from socialgnn.tasks.links.network import PairScorer
from socialgnn.tasks.links.pair_learner import PairLearner
from socialgnn.tasks.links.ranker import Lists, RankerLearner
from socialgnn.tasks.links.scoring import Details
from socialgnn.tasks.task import Fitted, weights_of
from socialgnn.tasks.warm_start import WarmStart

FIRST_STAGE = "first_stage"


class ScorerTraining:
    """Two stages. The ranker's lessons come between, while their pairs are new to the network."""

    def __init__(self, job: Job, cuts: Cuts, device: torch.device) -> None:
        self._device = device
        self._model, self._effort, self._cuts = job.model, EFFORTS[job.model.effort], cuts
        self._validation = HeldOut.of(cuts.whole.without_rules(), cuts.parts == VALID, 0).arcs()
        self._epochs = job.model.epochs or self._effort.epochs
        self.curve: list[Check] = []
        self.first_stage: dict[str, torch.Tensor] = {}
        self.is_warm = False

    def begin(self, start: Fitted | None) -> PairScorer:
        """On the encoder's pairs. Without times a pair stays in its part for good, so this stage,
        and no later one, may go on from where it ended in an earlier run."""
        model, arena = self._model, self._cuts.before(RANKER).without_rules()
        graph = arena.graph
        identified = list(graph.nodes)[bool(graph.features[arena.triple[0]].columns) :]
        with on(self._device):
            architectures = Shape(self._effort.width).architectures(model, graph, identified)
        # What the oldest pairs teach is soon out of date.
        epochs = self._epochs - self._epochs // 3 * (2 if self._cuts.timed else 1)
        starts: list[Architecture] | list[PairScorer] = architectures
        if start and not self._cuts.timed:
            earlier = Details(**start.details).architecture
            warm = WarmStart.of(start, FIRST_STAGE, earlier, graph)
            if warm and earlier in architectures:
                with on(self._device), seeded(model.seed):
                    starts = [warm.given_to(PairScorer(arena, earlier), graph)]
                epochs, self.is_warm = math.ceil(epochs / 4), True
        scorer = self._train("Training the network", arena, starts, epochs)
        self.first_stage = {k: v.clone() for k, v in weights_of({FIRST_STAGE: scorer}).items()}
        return scorer

    def finish(self, scorer: PairScorer, arena: Arena) -> PairScorer:
        """On all the pairs of `arena`."""
        if epochs := self._epochs // 3:
            return self._train("Refining the network", arena.without_rules(), [scorer], epochs)
        return scorer

    def _train(
        self, title: str, arena: Arena, starts: list[Architecture] | list[PairScorer], epochs: int
    ) -> PairScorer:
        schedule = Schedule(
            epochs,
            patience=max(16, epochs // 4),
            learning_rate=self._effort.learning_rate,
            weight_decay=0.01,
            averaging=math.inf,
            check_every=8,
            heat=min(8, epochs // 5),
        )
        makers = [partial(PairLearner, arena, each, self._validation) for each in starts]
        schedule = replace(schedule.overruled(self._model), epochs=epochs)
        with on(self._device):
            learner = train(title, makers, schedule, self._model.seed)
        done = self.curve[-1].epoch if self.curve else 0
        self.curve += [
            each.model_copy(update={"epoch": done + each.epoch}) for each in learner.curve
        ]
        return learner.network


def train_ranker(job: Job, training: Lists, validation: Lists, timed: bool) -> RankerLearner:
    effort = EFFORTS[job.model.effort]
    # The future is less like the past than one random part is like another.
    decay = 1.0 if timed else 0.01
    # An epoch of a small graph has too few steps.
    epochs = effort.ranker_epochs * (2 if len(training) < 3000 else 1)
    schedule = Schedule(
        epochs, patience=2, learning_rate=0.01, weight_decay=decay, averaging=math.inf
    )
    makers = [partial(RankerLearner, training, validation, effort.ranker)]
    return train("Training the ranker", makers, schedule, job.model.seed)
