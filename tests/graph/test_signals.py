import numpy as np
import pandas as pd
import pytest
from numpy.polynomial.chebyshev import chebval
from numpy.testing import assert_allclose, assert_array_equal

from socialgnn import GraphSignals, InputError

SIX = [(1, 2), (1, 5), (2, 3), (2, 5), (3, 4), (4, 5), (4, 6)]
FIVE = GraphSignals.from_edges([(1, 2), (2, 3), (3, 4), (4, 5), (1, 3), (2, 5)])
SIGNALS = np.array([[0.2, 0.4, 0.3, 0.3, 0.1], [8, 6, 7, 12, 4]]).T
UNTIDY = GraphSignals.from_edges([("a", "b"), ("b", "c"), ("c", "c")], [4, 1, 9], nodes=["z"])


def test_the_laplacian_is_degrees_less_adjacency():
    graph = GraphSignals.from_edges([*SIX, (2, 1)])
    adjacency = np.zeros((6, 6))
    for a, b in SIX:
        adjacency[a - 1, b - 1] = adjacency[b - 1, a - 1] = 1
    assert_array_equal(graph.adjacency.toarray(), adjacency)
    assert_array_equal(graph.degrees.toarray(), np.diag([2, 3, 2, 3, 3, 1]))
    assert_array_equal(graph.laplacian().toarray(), np.diag([2, 3, 2, 3, 3, 1]) - adjacency)


def test_normalised_laplacians_follow_weights_and_are_zero_for_an_isolated_node():
    x, y = -4 / 20**0.5, -1 / 5**0.5
    symmetric = [[1, x, 0, 0], [x, 1, y, 0], [0, y, 1, 0], [0, 0, 0, 0]]
    walk = [[1, -1, 0, 0], [-0.8, 1, -0.2, 0], [0, -1, 1, 0], [0, 0, 0, 0]]
    assert_allclose(UNTIDY.laplacian("symmetric").toarray(), symmetric)
    assert_allclose(UNTIDY.laplacian("random_walk").toarray(), walk)
    assert UNTIDY.adjacency.sum() == 4


@pytest.mark.parametrize("kind", ["unnormalised", "symmetric"])
def test_the_fourier_round_trip_is_exact(kind):
    assert_allclose(FIVE.inverse_fourier(FIVE.fourier(SIGNALS, kind), kind), SIGNALS, atol=1e-12)
    for graph in (FIVE, UNTIDY):
        values, vectors = graph.spectrum(kind)
        assert_allclose(vectors * values @ vectors.T, graph.laplacian(kind).toarray(), atol=1e-12)
        assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-12)


def test_a_chebyshev_filter_is_its_polynomial_of_the_eigenvalues():
    coefficients = [0.5, -1, 2, 0.3]
    for graph, signal in ((FIVE, SIGNALS), (UNTIDY, SIGNALS[:4, 1])):
        by_spectrum = graph.filter(signal, lambda x: chebval(x - 1, coefficients), "symmetric")
        assert_allclose(graph.chebyshev(signal, coefficients), by_spectrum, atol=1e-12)


def test_the_sparse_solver_finds_every_component_and_the_lowest_of_the_rest():
    ends = np.random.default_rng(0).integers(900, size=(3000, 2)).tolist()
    graph = GraphSignals.from_edges([*ends, (1000, 1001), (1002, 1003)], nodes=range(900, 910))
    exact = np.linalg.eigvalsh(graph.laplacian("symmetric").toarray())
    assert_allclose(graph.spectrum("symmetric", 25)[0], exact[:25], atol=1e-7)


def test_the_first_eigenvector_tells_two_triangles_apart():
    graph = GraphSignals.from_edges([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)])
    sides = np.sign(graph.eigenvector_features(1)[0])
    assert (sides * sides[0]).tolist() == [1, 1, 1, -1, -1, -1]


def test_smoothness_runs_from_opposed_to_agreeing():
    graph = GraphSignals.from_edges([(0, 1), (2, 3), (3, 4)])
    assert graph.smoothness([1, 1, 5, 5, np.nan]) == pytest.approx(1)
    assert graph.smoothness(pd.Series({4: 1, 3: 5, 2: 1, 1: 5, 0: 1})) == pytest.approx(-1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FIVE.fourier([1, 2]), "each of the 5 nodes"),
        (lambda: FIVE.fourier(pd.Series({1: 2.0})), "no row for the key 2"),
        (lambda: FIVE.laplacian("normalized"), "Choose unnormalised, symmetric or"),
        (lambda: FIVE.smoothness(["a"] * 5), "holds numbers"),
        (lambda: FIVE.chebyshev(SIGNALS, []), "at least one coefficient"),
        (lambda: GraphSignals.from_edges([(1, 2, 3.0)]), "a pair of keys"),
        (lambda: GraphSignals.from_edges([(1, "a")]), "a pair of keys"),
        (lambda: FIVE.spectrum("random_walk"), "no orthogonal basis"),
        (lambda: GraphSignals.from_edges(SIX, [-1] * 7), "a number from 0"),
        (lambda: GraphSignals.from_edges([], nodes=range(20_000)).spectrum(), "from 1 to 6,710"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
