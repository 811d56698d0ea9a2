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

# How many fortieths of the pairs each part has. With times the ranker gets more, so that it sees
# many moments: from one it would learn who happened to be busy then.
_SLICES = (30, 6, 2, 2)
_TIMED_SLICES = (24, 12, 2, 2)
# The slices after a moment whose links count as coming soon.
_SOON = 4

# A type with this share of its pairs among the predicted ones follows from them, as close friends
# do from friends, and would give the held-out ones away.
IMPLIED = 0.95


class Cuts:
    def __init__(self, job: Job, graph: Graph) -> None:
        assert isinstance(job.task, LinkPrediction)
        self.top_k, self.seed = job.task.top_k, job.model.seed
        self.whole = whole = Arena(graph, job.predicted)
        sources, targets = (len(graph.nodes[label]) for label in job.predicted[::2])
        arcs = len(whole.links) * (1 if whole.links.directed else 2)
        if arcs == sources * (targets - (not whole.across)):
            raise InputError(
                f"Every {job.label} is linked to every other {job.predicted[2]} already, so there "
                "is nothing to suggest. Read a larger subgraph."
            )
        self.timed = whole.links.event_time is not None
        parts = np.repeat(range(len(PARTS)), _TIMED_SLICES if self.timed else _SLICES)
        shares = [1 / len(parts)] * len(parts)
        self._slices = split_pairs(whole.links, whole.hashes, shares, self.seed).astype(np.int8)
        self._ranker_slices = np.flatnonzero(parts == RANKER)
        self.parts = parts.astype(np.int8)[self._slices]
        first = self.before(RANKER).graph.links
        fitted = {triple: links.fitted_to(first[triple]) for triple, links in graph.links.items()}
        self.whole = Arena(replace(graph, links=fitted), job.predicted)

    def before(self, part: int) -> Arena:
        return self._keeping(self.parts < part)

    def held_out(self, part: int, most: int) -> HeldOut:
        """As far as the job's rules allow them to be suggested."""
        return HeldOut.of(self.whole, self.parts == part, most)

    def lessons(self, most: int, stride: int) -> Iterator[tuple[Arena, HeldOut]]:
        """States of the graph for the ranker, each with links that it lacks, of `most` sources in
        all. Each is `stride` slices on from the one before.

        Without times a state lacks only those slices, and so is nearly as dense as the graph that
        is predicted on.
        """
        whole, firsts = self.whole.without_rules(), self._ranker_slices[::stride]
        left = most
        for first in firsts:
            end = first + (_SOON if self.timed else stride)
            hidden = (self._slices >= first) & (self._slices < end) & (self.parts == RANKER)
            kept = self._slices < first if self.timed else (self.parts <= RANKER) & ~hidden
            later = HeldOut.of(whole, hidden, most // len(firsts) if self.timed else left)
            yield self._keeping(kept).without_rules(), later
            # A few more lists are not worth another state of a large graph.
            if (left := left - len(later.sources)) < most / 10 and not self.timed:
                return

    def guessing(self, valid: HeldOut) -> Outcomes:
        """The recall to expect from suggesting non-neighbours at random."""
        whole = self.whole
        sources, targets = whole.links.arcs_of(self.parts < VALID)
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
