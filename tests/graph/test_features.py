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
        ([[0.5], [2.0, 1.0]], "series"),
        ([f"name {each}" for each in range(20)], "text"),
        (["New York", "Los Angeles"] * 10, "category"),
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
        ([[1.0], [1.0, 2.0]], "vector", "User.x holds vectors of 1 and of 2 numbers"),
        ([None, None], None, "User.x is empty in all"),
    ],
)
def test_unusable_values_are_named(values, kind, message):
    with pytest.raises(InputError, match=message):
        encoded(values, kind)


def test_texts_that_share_words_or_letters_are_alike_in_any_case_and_script():
    texts = ["Green Party", "GREEN party of Oslo", "東京大学", "東京の大学", "zzz", "", None]
    _, columns = encoded(texts, "text")
    alike = columns @ columns.T
    assert min(alike[0, 1], alike[2, 3]) > 0.9
    assert alike[0, 2] == 0
    np.testing.assert_array_equal(columns[4:, -1], 1)


def test_only_the_commonest_of_very_many_categories_get_a_column(monkeypatch):
    monkeypatch.setattr("socialgnn.graph.encodings.members.MAX_VOCABULARY", 2)
    _, columns = encoded([*"aaaabbbccdd"], "category")
    assert columns.argmax(axis=1).tolist() == [0] * 4 + [1] * 3 + [2] * 4


def test_a_series_is_read_by_its_summaries_whatever_its_length():
    _, columns = encoded([[1.0, 3.0], [1.0, 3.0], [9.0], [], None])
    assert (columns[0] == columns[1]).all()
    assert columns[2, 2] > columns[0, 2]
    assert np.isfinite(columns).all()
    assert (columns[4, 1::2] > 0).all()
