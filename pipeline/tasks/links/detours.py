"""Paths from a source to a target through the other types: a shared forum, a friend's group."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from socialgnn.graph.build import Relation
from socialgnn.graph.links import Links, Rows
from socialgnn.settings import Triple
from socialgnn.tasks.links.arena import Arena

MAX_KINDS = 48
# A node that leads to more targets than this says little about any, at great cost.
_HUB = 1000

Counts = list[sparse.csr_array]
"""For each kind of detour, [sources, targets]."""


class Steps:
    """The matrices of relations, each kept for as long as a cut leaves its links as they are."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Triple, bool, bool], tuple[Links, sparse.csr_array]] = {}

    def of(self, arena: Arena, relation: Relation, shared_out: bool) -> sparse.csr_array:
        along = next(each for each in arena.graph.relations if each.triple == relation.triple)
        key = relation.triple, relation is along, shared_out
        if key not in self._kept or self._kept[key][0] is not relation.links:
            if shared_out:
                matrix = _shared_out(self.of(arena, relation, shared_out=False))
            else:
                matrix = relation.arcs.to_scipy()
            self._kept[key] = relation.links, matrix
        return self._kept[key][1]


class Detours:
    """Each kind is one or two relations long, and counts paths as resource allocation does."""

    def __init__(self, arena: Arena, steps: Steps) -> None:
        source, target = arena.places[0], arena.places[-1]
        # A relation's matrix has a row for each of its targets, and each has its reverse.
        relations = arena.graph.relations
        outward = [each for each in relations if each.target == source]
        kinds = [[each] for each in outward if each.source == target]
        twos = [
            [first, second]
            for first, second in product(outward, relations)
            if (second.target, second.source) == (first.source, target)
        ]
        kinds += sorted(twos, key=lambda kind: kind[0].triple != kind[1].triple)
        kinds = [kind for kind in kinds if any(each.triple != arena.triple for each in kind)]
        self._kinds = [
            (steps.of(arena, first, False), [steps.of(arena, each, True) for each in rest])
            for first, *rest in kinds[:MAX_KINDS]
        ]
        self._offset, self._offered = arena.offset, arena.offered[arena.offset :]

    def __len__(self) -> int:
        return len(self._kinds)

    def counts(self, sources: Rows) -> Counts:
        return [first[sources] @ rest[0] if rest else first[sources] for first, rest in self._kinds]

    def best(self, counts: Counts, most: int) -> Rows:
        """[sources, most]: the targets that most kinds agree on, with -1 for none."""
        agreed = sum(_scaled(each, each.max(axis=1).toarray()) for each in counts)
        entries = sparse.coo_array(agreed)
        rows, targets, values = (
            each[self._offered[entries.col]] for each in (entries.row, entries.col, entries.data)
        )
        order = np.lexsort((targets, -values, rows))
        rows, targets = rows[order], targets[order]
        ranks = np.arange(len(rows)) - rows.searchsorted(rows)
        best = np.full((entries.shape[0], most), -1)
        best[rows[ranks < most], ranks[ranks < most]] = targets[ranks < most] + self._offset
        return best

    def measures(self, counts: Counts, rows: Rows, targets: Rows) -> NDArray[np.float32]:
        """[pairs, kinds], for pairs of a row of `counts` and a target."""
        measures = np.zeros((len(rows), len(counts)), np.float32)
        for at, each in enumerate(counts if len(rows) else []):
            measures[:, at] = each.sorted_indices()[rows, targets - self._offset]
        return measures


def _shared_out(matrix: sparse.csr_array) -> sparse.csr_array:
    return _scaled(matrix, np.where(np.diff(matrix.indptr) > _HUB, 0, matrix.sum(axis=1)))


def _scaled(matrix: sparse.csr_array, divisors: np.ndarray) -> sparse.csr_array:
    """Each row divided by its divisor, or emptied if that is 0."""
    return sparse.diags_array(1 / np.where(divisors > 0, divisors, np.inf)) @ matrix
