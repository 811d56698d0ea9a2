"""A graph's matrices, and the processing of signals on its nodes."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from socialgnn.errors import InputError
from socialgnn.graph import spectrum
from socialgnn.graph.build import Graph
from socialgnn.graph.links import Numbers, Rows
from socialgnn.graph.spectrum import LaplacianKind

MAX_BASIS = 2**27
"""The most numbers in a basis of eigenvectors: a gigabyte."""


@dataclass(frozen=True)
class GraphSignals:
    """An undirected graph without self-loops. Row i of each matrix is the node `keys[i]`.

    A signal has a number, or a row of numbers, for each node: in that order, or as a pandas object
    that is indexed by key.
    """

    keys: pd.Index
    weights: sparse.csr_array
    """W: the summed weight between each two nodes."""
    _spectra: dict[object, tuple[Numbers, Numbers]] = field(default_factory=dict, repr=False)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[Hashable, Hashable]],
        weights: ArrayLike | None = None,
        nodes: Iterable[Hashable] = (),
    ) -> Self:
        """Without `weights`, each distinct pair has 1. `nodes` adds those that have no edge."""
        try:
            ends = [end for source, target in edges for end in (source, target)]
            keys = pd.Index([*ends, *nodes]).unique().sort_values()
        except (TypeError, ValueError) as error:
            raise InputError("Give each edge as a pair of keys, all of one type.") from error
        source, target = keys.get_indexer(pd.Index(ends)).reshape(-1, 2).T
        given = np.asarray(np.ones(len(source)) if weights is None else weights, float)
        if given.shape != source.shape or not (np.isfinite(given) & (given >= 0)).all():
            raise InputError(f"weights needs a number from 0 for each of {len(source):,} edges.")
        matrix = _both_ways(source, target, given, len(keys))
        return cls(keys, matrix.sign() if weights is None else matrix)

    @classmethod
    def of(cls, graph: Graph, label: str) -> Self:
        """The relationships within a label. A pair has its weights' sum, or 1, for each type."""
        keys = graph.nodes[label].index
        matrix = sparse.csr_array((len(keys), len(keys)))
        for (source, _, target), links in graph.links.items():
            if source == target == label:
                plain = links.event_weight is None
                totals = np.bincount(links.event_pair, links.event_weight, len(links))
                one = _both_ways(links.source, links.target, totals, len(keys))
                matrix = matrix + (one.sign() if plain else one)
        return cls(keys, matrix)

    @property
    def adjacency(self) -> sparse.csr_array:
        """A: 1 where two nodes are joined."""
        return self.weights.sign()

    @property
    def degrees(self) -> sparse.csr_array:
        """D: the diagonal matrix of W's row sums."""
        return sparse.diags_array(self.weights.sum(axis=1)).tocsr()

    def laplacian(self, kind: LaplacianKind = "unnormalised") -> sparse.csr_array:
        return spectrum.laplacian(self.weights, kind)

    def spectrum(
        self, kind: LaplacianKind = "unnormalised", count: int | None = None
    ) -> tuple[Numbers, Numbers]:
        """All eigenvalues in ascending order, or the lowest `count`, and orthonormal columns."""
        nodes = len(self.keys)
        count = nodes if count is None else min(count, nodes)
        if kind == "random_walk":
            raise InputError('The random walk has no orthogonal basis. Use kind="symmetric".')
        if not 0 < count * nodes <= MAX_BASIS:
            raise InputError(f"Give a count from 1 to {min(nodes, MAX_BASIS // nodes):,}.")
        if (kind, count) not in self._spectra:
            null = spectrum.null_space(self.weights, kind)[:, :count].toarray()
            values, vectors = spectrum.waves(self.weights, kind, count - null.shape[1])
            found = np.r_[np.zeros(null.shape[1]), values], np.hstack([null, vectors])
            self._spectra[kind, count] = found
        return self._spectra[kind, count]

    def fourier(
        self, signal: ArrayLike, kind: LaplacianKind = "unnormalised", count: int | None = None
    ) -> Numbers:
        """U^T x: how much of each eigenvector the signal holds."""
        return self.spectrum(kind, count)[1].T @ self._signal(signal)

    def inverse_fourier(self, amounts: ArrayLike, kind: LaplacianKind = "unnormalised") -> Numbers:
        """The signal that has these amounts of the lowest eigenvectors."""
        given = np.asarray(amounts, float)
        return np.asarray(self.spectrum(kind, len(given))[1] @ given)

    def filter(
        self,
        signal: ArrayLike,
        response: Callable[[Numbers], ArrayLike],
        kind: LaplacianKind = "unnormalised",
        count: int | None = None,
    ) -> Numbers:
        """U g(Λ) U^T x, where `response` is g."""
        gains = np.asarray(response(self.spectrum(kind, count)[0]))
        return self.inverse_fourier((self.fourier(signal, kind, count).T * gains).T, kind)

    def chebyshev(self, signal: ArrayLike, coefficients: Sequence[float]) -> Numbers:
        """The sum of c_k T_k(L - I) x for the symmetric Laplacian, with no eigenvectors needed."""
        if not len(coefficients):
            raise InputError("A filter needs at least one coefficient.")
        matrix, start = self.laplacian("symmetric"), self._signal(signal)
        terms = spectrum.chebyshev_terms(lambda x: matrix @ x - x, start, len(coefficients) - 1)
        return sum((c * term for c, term in zip(coefficients, terms, strict=True)), 0 * start)

    def eigenvector_features(self, count: int) -> pd.DataFrame:
        """Each node's place along the symmetric Laplacian's lowest non-constant eigenvectors."""
        return pd.DataFrame(spectrum.waves(self.weights, "symmetric", count)[1], index=self.keys)

    def smoothness(self, signal: ArrayLike) -> float:
        """1 if linked nodes agree, 0 if they do by chance, and below 0 if they tend to differ.

        It is 1 - x^T L x / x^T D x of the centred signal, without the nodes where that is NaN, and
        is NaN itself if the signal does not vary over any link that is left.
        """
        values = self._signal(signal).reshape(len(self.keys), -1)
        known = ~np.isnan(values).any(axis=1)
        weights, values = self.weights[known][:, known], values[known]
        degrees = weights.sum(axis=1)
        centred = values - degrees @ values / (degrees.sum() or 1)
        spread = degrees @ (centred**2).sum(axis=1)
        return float((centred * (weights @ centred)).sum() / spread) if spread > 1e-20 else np.nan

    def _signal(self, signal: ArrayLike) -> Numbers:
        if isinstance(signal, pd.Series | pd.DataFrame):
            if len(missing := self.keys.difference(signal.index)):
                raise InputError(f"The signal has no row for the key {missing[0]}. Add one.")
            signal = signal.loc[self.keys].to_numpy(object, na_value=np.nan)
        try:
            values = np.asarray(signal, float)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"A signal holds numbers ({error}). Encode classes one-hot."
            ) from error
        if values.shape[:1] != (len(self.keys),):
            raise InputError(f"A signal needs a value for each of the {len(self.keys):,} nodes.")
        return values


def _both_ways(source: Rows, target: Rows, weights: ArrayLike, nodes: int) -> sparse.csr_array:
    one_way = sparse.csr_array((weights * (source != target), (source, target)), (nodes, nodes))
    return (one_way + one_way.T).astype(float)
