"""Training the graph network and the ranker."""

from functools import partial

from socialgnn.diagnostics import Check
from socialgnn.job import Job
from socialgnn.models.encoder import Architecture, described_relations
from socialgnn.models.trainer import Schedule, train
from socialgnn.settings import ModelKind
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.cuts import RANKER, VALID, Cuts
from socialgnn.tasks.links.effort import EFFORTS
from socialgnn.tasks.links.held_out import HeldOut
from socialgnn.tasks.links.network import PairLearner, PairScorer
from socialgnn.tasks.links.ranker import Lists, RankerLearner

_RIVAL_KINDS: tuple[ModelKind, ...] = ("gcn", "graphsage")


class ScorerTraining:
    """Two stages. The ranker's lessons come between, while their pairs are new to the network."""

    def __init__(self, job: Job, cuts: Cuts) -> None:
        self._model, self._effort, self._cuts = job.model, EFFORTS[job.model.effort], cuts
        self._validation = HeldOut.of(cuts.whole.without_rules(), cuts.parts == VALID, 0).arcs()
        self._epochs = job.model.epochs or self._effort.epochs
        self.curve: list[Check] = []

    def begin(self) -> PairScorer:
        """On the encoder's pairs."""
        model, arena = self._model, self._cuts.before(RANKER).without_rules()
        graph = arena.graph
        architectures = [
            Architecture(
                kind=kind,
                layers=model.layers or 2,
                width=max(model.embedding_size, self._effort.width),
                embedding_size=model.embedding_size,
                dropout=0,
                residual=True,
                identified=list(graph.nodes)[bool(graph.features[arena.triple[0]].columns) :],
                described=described_relations(graph),
            )
            for kind in ([model.kind] if model.kind else _RIVAL_KINDS)
        ]
        # What the oldest pairs teach is soon out of date.
        epochs = self._epochs - self._epochs // 3 * (2 if self._cuts.timed else 1)
        return self._train("Training the network", arena, architectures, epochs)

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
            check_every=8,
            heat=min(8, epochs // 5),
        )
        makers = [partial(PairLearner, arena, each, self._validation) for each in starts]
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
    schedule = Schedule(epochs, patience=2, learning_rate=0.01, weight_decay=decay)
    makers = [partial(RankerLearner, training, validation, effort.ranker)]
    return train("Training the ranker", makers, schedule, job.model.seed)
