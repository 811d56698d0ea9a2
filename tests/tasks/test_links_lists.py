"""What comes with the lists: reasons, probabilities, a threshold and a cap."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from socialgnn import Job
from socialgnn.differences import Same
from socialgnn.graph.build import build
from socialgnn.tables import Tables
from socialgnn.tasks import links
from socialgnn.tasks.links.crowd import log_total
from socialgnn.tasks.links.rationing import rationed
from socialgnn.tasks.links.trial import spread
from tests.networks import LINKS, graph_of, job, network, planted


def predictions_of(settings, graph):
    return links.predict(settings, graph, links.fit(settings, graph))


def reason_for(lists, source, target):
    (place,) = np.flatnonzero(lists.targets[source] == target)
    reasons = lists.reasons
    return reasons.mutual[source, place], reasons.via[source, place].tolist()


def signals_of(lists, ranks):
    named = np.array(lists.reasons.signals)[lists.reasons.signal[:, :ranks]]
    return pd.Series(named[lists.targets[:, :ranks] >= 0])


@pytest.fixture(scope="module")
def circles():
    graph = graph_of(job(), planted(600, circle=30))
    return graph, links.fit(job(), graph)


def test_mutual_connections_are_counted_and_the_least_busy_are_named():
    # 0 and 1 share 2, 3, 4 and 5, which have 5, 2, 4 and 3 links.
    pairs = [(end, shared) for end in (0, 1) for shared in (2, 3, 4, 5)]
    pairs += [(2, 6), (2, 7), (2, 8), (4, 6), (4, 7), (5, 6)]
    settings = job(LINKS | {"top_k": 10})
    lists = predictions_of(settings, graph_of(settings, network(range(10), pairs))).lists
    assert reason_for(lists, 0, 1) == reason_for(lists, 1, 0) == (4, [3, 5, 4])
    assert reason_for(lists, 0, 7) == (2, [4, 2, -1])
    assert reason_for(lists, 0, 9) == (0, [-1, -1, -1])
    empty = lists.targets < 0
    assert not lists.reasons.mutual[empty].any()
    assert (lists.reasons.via[empty] == -1).all()


def test_between_two_labels_the_own_neighbours_that_lead_to_the_target_are_named():
    settings = Job(
        name="clubs",
        nodes=[{"label": label, "key": "id"} for label in ("User", "Club")],
        relationships=[{"type": "IN", "source": "User", "target": "Club"}],
        task=LINKS | {"type": "IN"},
    )
    # Of user 0's clubs, both other members of 1 are in 3, one of those of 0 is, and none of 2.
    members = {0: [0, 1, 4], 1: [0, 1, 2], 2: [0, 3], 3: [1, 2], 4: [5]}
    pairs = [(user, club) for club, users in members.items() for user in users]
    nodes = {"User": pd.DataFrame(index=range(6)), "Club": pd.DataFrame(index=range(5))}
    table = pd.DataFrame(pairs, columns=["source", "target"])
    graph = build(settings, Tables(nodes, {settings.predicted: table}))
    lists = predictions_of(settings, graph).lists
    assert reason_for(lists, 0, 3) == (2, [1, 0, -1])
    assert reason_for(lists, 0, 4) == (0, [-1, -1, -1])


def test_following_back_is_learned_and_named():
    chance = random.Random(0)
    pairs = [tuple(chance.sample(range(500), 2)) for _ in range(2500)]
    pairs += [(b, a) for a, b in pairs[:2000]]
    settings = job(relationships={"directed": True})
    lists = predictions_of(settings, graph_of(settings, network(range(500), pairs))).lists
    unanswered = {(b, a) for a, b in pairs} - set(pairs)
    follows = np.array([[(a, b) in unanswered for b in row] for a, row in enumerate(lists.targets)])
    named = lists.reasons.signal == lists.reasons.signals.index("follows_you")
    assert follows.sum() > 0.95 * len(unanswered)
    assert named[follows].mean() > 0.95
    assert not named[~follows].any()


def test_newcomers_are_sent_to_those_like_them():
    chance = random.Random(0)
    pairs = [(a, chance.randrange(a % 20, 600, 20)) for a in range(600) for _ in range(2)]
    net = network(range(640), pairs, city=[f"city {node % 20}" for node in range(640)])
    settings = job(nodes={"features": ["city"]})
    lists = predictions_of(settings, graph_of(settings, net)).lists
    assert (lists.targets[600:] % 20 == np.arange(600, 640)[:, None] % 20).mean() > 0.9
    named = set(np.array(lists.reasons.signals)[lists.reasons.signal[600:]].ravel())
    assert named <= {"similar_profile", "network_match", "popular"}


@pytest.mark.parametrize(
    ("rule", "reason"), [("popularity", "popular"), ("adamic_adar", "mutual_connections")]
)
def test_a_baseline_gives_its_own_reason(circles, rule, reason):
    graph, fitted = circles
    fitted = replace(fitted, evaluation=fitted.evaluation.model_copy(update={"predictor": rule}))
    assert set(signals_of(links.predict(job(), graph, fitted).lists, ranks=3)) == {reason}


def test_scores_are_the_rates_at_which_unseen_links_come_true():
    net = planted(1500, circle=30)
    pairs = sorted({tuple(sorted(pair)) for pair in zip(net.sources, net.targets, strict=True)})
    random.Random(0).shuffle(pairs)
    unseen = {*pairs[: len(pairs) // 20]}
    unseen |= {(b, a) for a, b in unseen}
    graph = graph_of(job(), network(range(1500), pairs[len(pairs) // 20 :]))
    table = predictions_of(job(), graph).links()
    table = table[table["source"].isin({source for source, _ in unseen})]
    came_true = [pair in unseen for pair in zip(table["source"], table["target"], strict=True)]
    assert table["score"].mean() == pytest.approx(np.mean(came_true), rel=0.15)


def test_a_threshold_cuts_the_ends_off_lists(circles):
    everything = links.predict(job(), *circles).links()
    threshold = everything["score"].sort_values().iloc[len(everything) // 2]
    kept = links.predict(job(LINKS | {"threshold": threshold}), *circles).links()
    expected = everything[everything["score"] >= threshold].reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, expected)


def test_a_cap_spreads_suggestions_and_lists_refill(circles):
    free = links.predict(job(), *circles)
    capped = links.predict(job(LINKS | {"max_suggested": 7}), *circles)
    assert free.links()["target"].value_counts().max() > 7
    assert capped.links()["target"].value_counts().max() == 7
    assert (capped.lists.targets >= 0).all()
    assert (np.diff(capped.lists.scores) <= 0).all()
    both = capped.links().merge(free.links(), on=["source", "target"])
    assert len(both) > len(free.links()) / 2
    assert both["score_x"].equals(both["score_y"])
    assert Same.between(
        links.predict(job(LINKS | {"max_suggested": 600}), *circles), free
    ).whole.all()


def test_the_likeliest_suggestion_gets_a_rationed_target():
    targets = np.array([[7, 8, 9], [7, 8, -1], [8, 7, 6]])
    scores = np.array([[0.5, 0.4, 0.1], [0.9, 0.4, 0], [0.3, 0.2, 0.1]])
    assert rationed(targets, scores, top_k=2, most=1).tolist() == [[8, 9], [7, -1], [6, -1]]


def test_coverage_and_concentration_match_a_calculation_by_hand():
    lists, by_popularity = np.array([[199, 198, 3], [199, 5, -1]]), np.arange(200)[::-1]
    assert spread(lists, by_popularity) == {"coverage": 4 / 200, "concentration": 3 / 5}


def test_every_predictor_has_the_same_scores(circles):
    evaluation = circles[1].evaluation
    metrics, popularity = evaluation.metrics, evaluation.baselines["popularity"]
    assert all(list(each) == list(metrics) for each in evaluation.baselines.values())
    assert next(iter(metrics)) == "recall@5"
    assert metrics["recall@5"] < metrics["candidate_recall"] <= 1
    assert popularity["coverage"] < 0.05 < 0.5 < metrics["coverage"]
    assert metrics["concentration"] < 0.2 < 0.8 < popularity["concentration"]


def test_the_total_over_a_crowd_equals_torchs_in_value_and_gradient():
    seeded = torch.Generator().manual_seed(0)
    queries, crowd, appeal, weights = (
        torch.randn(shape, generator=seeded, requires_grad=True)
        for shape in ((600, 8), (20, 8), (20,), (600,))
    )
    ours, torchs = (
        (totals, *torch.autograd.grad(totals @ weights, (queries, crowd, appeal)))
        for totals in (log_total(queries, crowd, appeal), (queries @ crowd.T + appeal).logsumexp(1))
    )
    torch.testing.assert_close(ours, torchs, rtol=1e-4, atol=1e-4)
