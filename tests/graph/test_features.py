import numpy as np
import pytest
from scipy import sparse

from socialgnn import InputError
from tests.networks import graph_of, job, network


def encoded(values, kind=None, fitted_on=None):
    settings = job(nodes={"features": {"x": kind} if kind else ["x"]})

    def graph(column, encodings=None):
        return graph_of(settings, network(range(len(column)), [(0, 1)], x=column), encodings)

    features = graph(values, graph(fitted_on).encodings if fitted_on else None).features["User"]
    columns = features.columns["x"]
    return features.encodings["x"].kind, columns.toarray() if sparse.issparse(columns) else columns


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1, 2.5], "number"),
        ([True, False], "boolean"),
        (["a", "b"], "category"),
        ([["a"], ["a", "b"]], "set"),
        ([[1, 2], [2, 3]], "set"),
        ([[0, 0, 1], [1, 0, 0]], "vector"),
        ([[0.5, 1.0], [2.0, 1.0]], "vector"),
    ],
)
def test_the_encoding_follows_the_values(values, kind):
    assert encoded(values)[0] == kind


def test_numbers_keep_their_order_whatever_their_scale_and_gaps_are_flagged():
    _, columns = encoded([1, 10, 1e30, None, float("inf")])
    np.testing.assert_allclose(columns[:3, 0], [-1.2247, 0, 1.2247], atol=1e-4)
    assert columns[3:].tolist() == [[0, 1], [0, 1]]


def test_an_unseen_category_reads_as_none():
    _, columns = encoded(["a", "new", None], fitted_on=["a", "a", "b", "b"])
    assert columns.tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 1]]


def test_a_set_ignores_order_and_repeats():
    _, columns = encoded([["a", "b"], ["b", "a", "a"]])
    np.testing.assert_allclose(columns, [[0.5**0.5, 0.5**0.5, 0]] * 2)


@pytest.mark.parametrize(
    ("values", "kind", "message"),
    [
        ([1, 2, "3"], None, r"x mixes numbers \(2\) and strings \(1\)"),
        (["a", "b"], "number", 'User.x holds strings, which cannot be a "number"'),
        ([[1.0], [1.0, 2.0]], None, "User.x holds vectors of 1 and of 2 numbers"),
        ([None, None], None, "User.x is empty on every node"),
    ],
)
def test_unusable_values_are_named(values, kind, message):
    with pytest.raises(InputError, match=message):
        encoded(values, kind)
