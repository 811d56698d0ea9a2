"""A graph's pairs in four parts, and the graph as it stood before each."""

from collections.abc import Iterator

import numpy as np

from socialgnn.errors import InputError
from socialgnn.evaluation import Outcomes
from socialgnn.graph.build import Graph
from socialgnn.graph.splits import split_pairs
from socialgnn.job import Job, LinkPrediction
from socialgnn.tasks.links.held_out import HeldOut
from socialgnn.tasks.links.scoring import predicted_triple

PARTS = ("encoder", "ranker", "valid", "test")
ENCODER, RANKER, VALID, TEST = range(4)

# Each slice of the pairs has a part and a share. With times the ranker sees six moments, as from
# one it would learn who happened to be busy then.
_SLICES = [(ENCODER, 0.75), (RANKER, 0.15), (VALID, 0.05), (TEST, 0.05)]
_TIMED_SLICES = [(ENCODER, 0.6), *[(RANKER, 0.05)] * 6, (VALID, 0.05), (TEST, 0.05)]


class Cuts:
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
        self.timed = self.links.event_time is not None
        parts, shares = zip(*(_TIMED_SLICES if self.timed else _SLICES), strict=True)
        self._slices = split_pairs(self.links, self.hashes, shares, self.seed)
        self._ranker_slices = [at for at, part in enumerate(parts) if part == RANKER]
        self.parts = np.array(parts)[self._slices]

    def before(self, part: int) -> Graph:
        return self.graph.keeping(self.triple, self.parts < part)

    def held_out(self, part: int, most: int) -> HeldOut:
        return HeldOut.of(self.links, self.parts == part, self.hashes, most)

    def lessons(self, most: int) -> Iterator[tuple[Graph, HeldOut]]:
        """States of the graph for the ranker, each with the links that came soon after."""
        for first in self._ranker_slices:
            soon = np.isin(self._slices, (first, first + 1)) & (self.parts == RANKER)
            yield (
                self.graph.keeping(self.triple, self._slices < first),
                HeldOut.of(self.links, soon, self.hashes, most // len(self._ranker_slices)),
            )

    def guessing(self, valid: HeldOut) -> Outcomes:
        """The recall to expect from suggesting non-neighbours at random."""
        sources = self.links.keeping(self.parts < VALID).arcs()[0]
        strangers = self.nodes - 1 - np.bincount(sources, minlength=self.nodes)[valid.sources]
        return np.asarray((self.top_k / strangers).clip(max=1))
