"""A graph's pairs in four parts, and the graph as it stood before each."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from socialgnn.errors import InputError
from socialgnn.evaluation import Outcomes
from socialgnn.graph.build import Graph
from socialgnn.graph.links import Mask
from socialgnn.graph.splits import split_pairs
from socialgnn.job import Job
from socialgnn.settings import LinkPrediction
from socialgnn.tasks.links.arena import Arena
from socialgnn.tasks.links.held_out import HeldOut

PARTS = ("encoder", "ranker", "valid", "test")
ENCODER, RANKER, VALID, TEST = range(4)

# Each slice of the pairs has a part and a share. With times the ranker sees six moments, as from
# one it would learn who happened to be busy then.
_SLICES = [(ENCODER, 0.75), (RANKER, 0.15), (VALID, 0.05), (TEST, 0.05)]
_TIMED_SLICES = [(ENCODER, 0.6), *[(RANKER, 0.05)] * 6, (VALID, 0.05), (TEST, 0.05)]

# A type with this share of its pairs among the predicted ones follows from them, as close friends
# do from friends, and would give the held-out ones away.
IMPLIED = 0.95


class Cuts:
    def __init__(self, job: Job, graph: Graph) -> None:
        assert isinstance(job.task, LinkPrediction)
        self.top_k, self.seed = job.task.top_k, job.model.seed
        self.whole = whole = Arena(graph, job.predicted)
        sources, targets = (len(graph.nodes[label]) for label in job.predicted[::2])
        if len(whole.links.arcs()[0]) == sources * (targets - (not whole.across)):
            raise InputError(
                f"Every {job.label} is linked to every other {job.predicted[2]} already, so there "
                "is nothing to suggest. Read a larger subgraph."
            )
        self.timed = whole.links.event_time is not None
        parts, shares = zip(*(_TIMED_SLICES if self.timed else _SLICES), strict=True)
        self._slices = split_pairs(whole.links, whole.hashes, shares, self.seed)
        self._ranker_slices = [at for at, part in enumerate(parts) if part == RANKER]
        self.parts = np.array(parts)[self._slices]
        first = self.before(RANKER).graph.links
        fitted = {triple: links.fitted_to(first[triple]) for triple, links in graph.links.items()}
        self.whole = Arena(replace(graph, links=fitted), job.predicted)

    def before(self, part: int) -> Arena:
        return self._keeping(self.parts < part)

    def held_out(self, part: int, most: int) -> HeldOut:
        """As far as the job's rules allow them to be suggested."""
        return HeldOut.of(self.whole, self.parts == part, most)

    def lessons(self, most: int) -> Iterator[tuple[Arena, HeldOut]]:
        """States of the graph for the ranker, each with the links that came soon after."""
        for first in self._ranker_slices:
            soon = np.isin(self._slices, (first, first + 1)) & (self.parts == RANKER)
            yield (
                self._keeping(self._slices < first).without_rules(),
                HeldOut.of(self.whole.without_rules(), soon, most // len(self._ranker_slices)),
            )

    def guessing(self, valid: HeldOut) -> Outcomes:
        """The recall to expect from suggesting non-neighbours at random."""
        whole = self.whole
        sources, targets = whole.links.keeping(self.parts < VALID).arcs()
        taken = np.bincount(sources, whole.offered[targets], whole.size) + whole.offered
        strangers = (whole.offered.sum() - taken[valid.sources]).clip(min=1)
        return np.asarray((self.top_k / strangers).clip(max=1))

    def _keeping(self, pairs: Mask) -> Arena:
        """With only these pairs and, of every type, nothing from the first of the others on."""
        whole, cut = self.whole, {}
        for triple, links in whole.graph.links.items():
            echoes = whole.echoes.get(triple, np.zeros(0, np.int64))
            if triple == whole.triple:
                cut[triple] = links.keeping(pairs)
            elif self.timed and links.event_time is not None:
                cut[triple] = links.before(whole.links.first_time[~pairs].min(initial=np.inf))
            elif len(echoes) and (echoes >= 0).mean() >= IMPLIED:
                cut[triple] = links.without(np.append(~pairs, False)[echoes])
            else:
                cut[triple] = links
        return Arena(replace(whole.graph, links=cut), whole.triple)
