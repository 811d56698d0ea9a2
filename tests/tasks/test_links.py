import math
import random
from itertools import combinations

import numpy as np
import pytest
import torch

from socialgnn import InputError
from socialgnn.tasks import links
from socialgnn.tasks.links import nearest
from socialgnn.tasks.links.cuts import TEST, Cuts
from socialgnn.tasks.links.held_out import HeldOut
from tests.networks import LINKS, TRIPLE, graph_of, job, network, planted


def suggestions(settings, net):
    graph = graph_of(settings, net)
    fitted = links.fit(settings, graph)
    return fitted, links.predict(settings, graph, fitted).links()


def pairs_in(table):
    return list(zip(table["source"], table["target"], strict=True))


def test_a_random_graph_stored_untidily_cannot_be_predicted():
    chance = random.Random(0)
    pairs = [(chance.randrange(1000), chance.randrange(1000)) for _ in range(8000)]
    stored = pairs + [(b, a) for a, b in pairs] + pairs[:2000] + [(3, 3)]
    fitted, _ = suggestions(job(), network(range(1000), stored))
    assert fitted.evaluation.metrics["auc"] == pytest.approx(0.5, abs=0.05)
    assert fitted.evaluation.metrics["recall@5"] < 0.03


def test_baselines_equal_a_ranking_of_all_non_neighbours():
    settings = job()
    graph = graph_of(settings, planted(600, circle=30))
    pairs = graph.links[TRIPLE]
    held = Cuts(settings, graph).parts == TEST
    known, hidden = np.zeros((2, 600, 600))
    for matrix, chosen in ((known, ~held), (hidden, held)):
        matrix[pairs.source[chosen], pairs.target[chosen]] = 1
        matrix += matrix.T
    degrees = known.sum(axis=1)
    rules = {
        "popularity": np.tile(degrees, (600, 1)),
        "common_neighbours": known @ known,
        "adamic_adar": known / np.log(degrees.clip(min=2)) @ known,
        "resource_allocation": known / degrees.clip(min=1) @ known,
    }
    reported = links.fit(settings, graph).evaluation.baselines
    assert list(reported) == list(rules)
    for name, scores in rules.items():
        scores = np.where(known + np.eye(600), -1, scores.round(6) + degrees * 1e-9)
        best = np.argsort(-scores, axis=1, kind="stable")[:, :5]
        found, partners = np.take_along_axis(hidden, best, 1).sum(axis=1), hidden.sum(axis=1)
        recall = (found[partners > 0] / partners[partners > 0]).mean()
        assert reported[name]["recall@5"] == pytest.approx(recall, abs=0.003)


def test_ranking_scores_match_a_calculation_by_hand():
    held_out = HeldOut(np.array([0, 1]), np.array([2, 1]), np.array([5, 6, 1 << 32 | 7]))
    scores = held_out.ranking_scores(torch.tensor([[9, 5, -1], [5, 6, 8]]), top_k=3)
    second = 1 / math.log2(3)
    assert scores == pytest.approx(
        {"recall@3": 0.25, "mrr@3": 0.25, "ndcg@3": second / (1 + second) / 2}
    )


def test_the_test_part_changes_nothing_that_is_fitted():
    settings = job(relationships={"time": "time"})
    pairs = list(
        {tuple(sorted(pair)) for pair in zip(planted().sources, planted().targets, strict=True)}
    )
    times = {"time": list(range(len(pairs)))}
    others = pairs[:-10] + [(node, 199 - node) for node in range(10)]
    first, second = (
        suggestions(settings, network(range(200), each, times))[0] for each in (pairs, others)
    )
    assert first.evaluation.metrics != second.evaluation.metrics
    assert "recent_activity" in first.evaluation.baselines
    assert first.details == second.details
    torch.testing.assert_close(first.weights, second.weights, rtol=0, atol=0)


def test_fans_are_sent_to_stars_and_not_the_reverse():
    chance = random.Random(0)
    pairs = [(fan, star) for fan in range(10, 200) for star in chance.sample(range(10), 4)]
    _, table = suggestions(
        job(LINKS | {"top_k": 200}, relationships={"directed": True}), network(range(200), pairs)
    )
    assert (table.query("source >= 10 and rank <= 6")["target"] < 10).mean() > 0.99
    score = table.set_index(["source", "target"])["score"]
    unfollowed = pairs_in(table.query("source >= 10 and target < 10"))
    assert np.mean([score[fan, star] > 2 * score[star, fan] for fan, star in unfollowed]) > 0.95


def test_a_clique_less_three_pairs_gets_only_those():
    missing = {(0, 1), (2, 7), (2, 9)}
    _, table = suggestions(job(), network(range(10), set(combinations(range(10), 2)) - missing))
    assert sorted(pairs_in(table)) == sorted(missing | {(b, a) for a, b in missing})


def test_a_complete_graph_is_refused():
    with pytest.raises(InputError, match="nothing to suggest"):
        suggestions(job(), network(range(5), list(combinations(range(5), 2))))


@pytest.mark.parametrize("pairs", [[(0, 1)], [(0, 1), (1, 2), (4, 3)]])
def test_a_long_list_holds_each_stranger_once(pairs):
    _, table = suggestions(job(LINKS | {"top_k": 50}), network(range(5), pairs))
    strangers = set(combinations(range(5), 2)) - {tuple(sorted(pair)) for pair in pairs}
    assert sorted(pairs_in(table)) == sorted(strangers | {(b, a) for a, b in strangers})
    for _, rows in table.groupby("source"):
        assert rows["rank"].tolist() == list(range(1, len(rows) + 1))
        assert rows["score"].is_monotonic_decreasing


def test_without_the_ranker_the_network_decides():
    fitted, _ = suggestions(job(model={"ranker": False, "kind": "gcn"}), planted(600))
    assert not any(name.startswith("ranker") for name in fitted.weights)
    assert fitted.evaluation.metrics["recall@5"] > 0.5


def test_the_search_in_cells_finds_most_of_the_nearest(monkeypatch):
    random = np.random.default_rng(0)
    points = random.normal(size=(50, 16)).repeat(80, axis=0) + random.normal(0, 0.3, (4000, 16))
    points = (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)
    exact = nearest.Nearest(points, np.zeros(4000, np.float32))(points, 10)
    monkeypatch.setattr(nearest, "EXACT_UP_TO", 100)
    rough = nearest.Nearest(points, np.zeros(4000, np.float32))(points, 10)
    assert (exact[:, :, None] == rough[:, None, :]).any(axis=2).mean() > 0.95
