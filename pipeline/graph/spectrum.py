"""Laplacians, their eigenvectors, and Chebyshev polynomials of them."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeVar, get_args

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, eigsh

from socialgnn.errors import InputError
from socialgnn.graph.links import Numbers

LaplacianKind = Literal["unnormalised", "symmetric", "random_walk"]

DENSE_UP_TO = 3000
"""The most nodes for which all eigenvectors are found unasked."""

_SAME_FREQUENCY = 1e-6

T = TypeVar("T", bound=Any)


def laplacian(weights: sparse.csr_array, kind: LaplacianKind) -> sparse.csr_array:
    """D - W, D^-1/2 (D - W) D^-1/2 or D^-1 (D - W). An isolated node's row is zero in each."""
    if kind not in get_args(LaplacianKind):
        raise InputError(
            f'"{kind}" is no Laplacian. Choose unnormalised, symmetric or random_walk.'
        )
    degrees = weights.sum(axis=1)
    plain = sparse.diags_array(degrees) - weights
    left, right = {"unnormalised": (0, 0), "symmetric": (-0.5, -0.5), "random_walk": (-1, 0)}[kind]
    degrees = np.where(degrees > 0, degrees, 1)
    return (sparse.diags_array(degrees**left) @ plain @ sparse.diags_array(degrees**right)).tocsr()


def null_space(weights: sparse.csr_array, kind: LaplacianKind) -> sparse.csr_array:
    """[nodes, components]: the eigenvectors of 0, one for each connected component."""
    count, component = csgraph.connected_components(weights > 0, directed=False)
    degrees = weights.sum(axis=1)
    mass = np.where(degrees > 0, degrees, 1) if kind == "symmetric" else np.ones(len(degrees))
    values = np.sqrt(mass / np.bincount(component, mass)[component])
    return sparse.csr_array((values, (np.arange(len(mass)), component)), (len(mass), count))


def waves(
    weights: sparse.csr_array, kind: LaplacianKind, count: int, tolerance: float = 1e-9
) -> tuple[Numbers, Numbers]:
    """The lowest `count` eigenvalues above 0, or all if there are fewer, and their eigenvectors.

    Each vector's largest entry is positive. The sparse solver's `tolerance` is a share of the
    greatest eigenvalue, and bounds its work where many lie close together.
    """
    matrix, null = laplacian(weights, kind), null_space(weights, kind)
    nodes, zeros = null.shape
    count = min(count, nodes - zeros)
    if not count:
        return np.zeros(0), np.zeros((nodes, 0))
    if nodes <= DENSE_UP_TO // 4 or count > nodes // 8:
        values, vectors = linalg.eigh(matrix.toarray(), driver="evd")
        values, vectors = values[zeros : zeros + count], vectors[:, zeros : zeros + count]
    else:
        # The spectrum is turned over, and the zeros taken out, as Lanczos would find only some.
        top = 2 * matrix.diagonal().max()
        turned = LinearOperator(
            matrix.shape, lambda x: top * (x - null @ (null.T @ x)) - matrix @ x
        )
        start = np.random.default_rng(0).normal(size=nodes)
        values, vectors = eigsh(turned, count, which="LA", v0=start, tol=tolerance)
        values, vectors = top - values[::-1], vectors[:, ::-1]
    largest = np.abs(vectors).round(9).argmax(axis=0)
    return values, vectors * np.sign(vectors[largest, np.arange(count)])


def whole_frequencies(weights: sparse.csr_array, count: int) -> tuple[Numbers, Numbers]:
    """The symmetric Laplacian's `waves`, less any whose eigenvalue goes on past `count`.

    Which part of such an eigenspace is found would depend on the order of the nodes.
    """
    values, vectors = waves(weights, "symmetric", count + 1)
    whole = values < (values[count] - _SAME_FREQUENCY if len(values) > count else np.inf)
    return values[whole], vectors[:, whole]


def chebyshev_terms(multiply: Callable[[T], T], signal: T, order: int) -> Iterator[T]:
    """T_0(M) x to T_order(M) x, where `multiply` applies M."""
    before, term = signal, signal
    yield term
    for degree in range(order):
        before, term = term, multiply(term) * 2 - before if degree else multiply(term)
        yield term
