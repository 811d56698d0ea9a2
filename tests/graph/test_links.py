import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from socialgnn import InputError
from socialgnn.graph.splits import split_pairs
from tests.networks import TRIPLE, graph_of, job, network

PAIRS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=20, max_size=100)


def links_of(pairs, directed=False, **columns):
    settings = job(relationships={"directed": directed} | {name: name for name in columns})
    return graph_of(settings, network(range(4), pairs, columns)).links[TRIPLE]


def parts_by_pair(keys, pairs):
    graph = graph_of(job(), network(keys, [(0, 1), *pairs]))
    links, index = graph.links[TRIPLE], graph.nodes["User"].index
    parts = split_pairs(links, graph.hashes["User"], (0.7, 0.3), seed=2)
    return dict(zip(zip(index[links.source], index[links.target], strict=True), parts, strict=True))


def test_a_pair_counts_once_however_it_is_stored():
    stored = [(0, 1), (1, 0), (0, 1), (2, 2), (3, 1)]
    assert np.transpose(links_of(stored).arcs()).tolist() == [[0, 1], [1, 3], [1, 0], [3, 1]]
    assert np.transpose(links_of(stored, directed=True).arcs()).tolist() == [[0, 1], [1, 0], [3, 1]]


def test_trailing_isolated_nodes_stay_in_the_dgl_graph():
    assert graph_of(job(), network(range(20), [(0, 1)])).dgl.num_nodes() == 20


@given(PAIRS, PAIRS)
def test_a_pairs_part_survives_reordering_reversal_and_new_rows(pairs, more):
    before = parts_by_pair(range(31), pairs)
    after = parts_by_pair(range(-5, 31), [(b, a) for a, b in reversed(pairs)] + [*more, (-1, 3)])
    assert before.items() <= after.items()


def test_a_cut_in_time_hides_later_events_of_the_pairs_that_stay():
    links = links_of([(0, 1), (1, 2), (2, 3), (1, 0)], time=[1, 2, 3, 4], weight=[1, 1, 1, 99])
    parts = split_pairs(links, np.arange(4, dtype=np.uint64), (0.6, 0.4), seed=0)
    assert parts.tolist() == [0, 0, 1]
    before = links.keeping(parts == 0)
    assert before.event_time.tolist() == [1, 2]
    assert before.strength.tolist() == [1, 1]


def test_zero_missing_and_huge_weights_are_finite_and_in_order():
    strength = links_of([(0, 1), (0, 2), (0, 3), (1, 2)], weight=[0, None, 1e30, 2]).strength
    assert np.isfinite(strength).all()
    assert strength[0] == 0 < strength[1] == strength[3] < strength[2]


def test_negative_weights_are_named_and_counted():
    with pytest.raises(InputError, match=r"KNOWS\.weight is negative or infinite on 2 "):
        links_of([(0, 1), (0, 2), (0, 3)], weight=[-1, -2, 1])


@pytest.mark.parametrize("pairs", [[], [(1, 1)]])
def test_a_graph_without_links_is_refused(pairs):
    with pytest.raises(InputError, match="No KNOWS relationship joins two different User"):
        links_of(pairs)


def test_repeats_become_a_count_and_a_latest_time_however_a_link_is_stored():
    links = links_of([(0, 1), (0, 1), (0, 1), (1, 2), (2, 1)], time=[1, 2, 5, 3, 4])
    assert links.counts.tolist() == [3, 1]
    assert links.last_age.tolist() == pytest.approx([0, 0.2])
    assert not links_of([(0, 1), (1, 0)]).described
