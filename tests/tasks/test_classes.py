import random

import numpy as np
import pytest
import torch

from socialgnn import InputError
from socialgnn.differences import Same
from socialgnn.tasks import supervised as classes
from tests.networks import CLASSES, graph_of, job, network, planted

WITH_SPLIT = CLASSES | {"split": "part"}


def random_pairs(nodes, count):
    chance = random.Random(0)
    return [tuple(chance.sample(range(nodes), 2)) for _ in range(count)]


def fit_and_predict(settings, net):
    graph = graph_of(settings, net)
    fitted = classes.fit(settings, graph)
    return fitted, classes.predict(settings, graph, fitted)


def test_baselines_are_scored_beside_the_model():
    fitted, _ = fit_and_predict(job(CLASSES, nodes={"features": ["age"]}), planted(1000))
    accuracy = {name: each["accuracy"] for name, each in fitted.evaluation.baselines.items()}
    assert list(accuracy) == ["majority_class", "features_only", "label_propagation"]
    assert (
        accuracy["majority_class"]
        < accuracy["features_only"]
        < 0.85
        < accuracy["label_propagation"]
    )


def test_unscaled_counts_give_the_groups_away_where_links_do_not():
    counts = (
        np.random.default_rng(0).integers([1, 10**5], [10**3, 10**7], (150, 2)).ravel().tolist()
    )
    net = network(range(300), random_pairs(300, 900), x=counts, group=[0, 1] * 100 + [None] * 100)
    _, predictions = fit_and_predict(job(CLASSES, nodes={"features": ["x"]}), net)
    assert (predictions.values["prediction"][200:] == [0, 1] * 50).mean() > 0.95


def test_random_labels_are_not_read_back_through_the_hints():
    labels = np.random.default_rng(0).integers(2, size=1000).tolist()
    net = network(range(1000), random_pairs(1000, 3000), group=labels)
    fitted, predictions = fit_and_predict(job(CLASSES, model={"kind": "gcn"}), net)
    assert fitted.evaluation.metrics["accuracy"] < 0.65
    assert (predictions.values["prediction"] == labels).mean() < 0.6
    assert predictions.values["confidence"].mean() < 0.6


def test_test_labels_and_those_in_no_part_change_nothing_that_is_fitted_or_predicted():
    net, settings = planted(), job(WITH_SPLIT, nodes={"features": ["age"]})
    net.node_columns["part"] = ["train", "valid", "test", None] * 50
    fitted, predictions = fit_and_predict(settings, net)
    for node in range(200):
        if node % 4 > 1:
            net.node_columns["group"][node] = "green"
    spoilt, spoilt_predictions = fit_and_predict(settings, net)
    assert spoilt.evaluation.metrics["accuracy"] == 0 < fitted.evaluation.metrics["accuracy"]
    assert spoilt.details == fitted.details
    torch.testing.assert_close(spoilt.weights, fitted.weights, rtol=0, atol=0)
    assert Same.between(spoilt_predictions, predictions).whole.all()


def test_few_labels_and_an_empty_test_part_work():
    net = planted(400)
    net.node_columns["part"] = (["train", "valid"] + [None] * 8) * 40
    fitted, predictions = fit_and_predict(job(WITH_SPLIT, nodes={"features": ["age"]}), net)
    assert fitted.evaluation.metrics == {}
    truth = [["red", "blue"][node // 10 % 2] for node in range(400)]
    assert (predictions.values["prediction"] == truth).mean() > 0.85


def test_a_class_with_one_member_trains_with_a_note():
    net = planted()
    net.node_columns["group"][0] = "lonely"
    fitted, _ = fit_and_predict(job(CLASSES), net)
    assert "lonely" in fitted.details["target"]["classes"]
    assert "'lonely'" in fitted.evaluation.notes[0]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "a", None], "has only 'a' among the examples to train on"),
        ([None, None, None], "has no class"),
        ([0.5, 1.5, 2.5], "holds floats, which are not classes"),
        ([[0.5], [1.5], [0.5]], "holds lists of floats"),
    ],
)
def test_unusable_targets_are_refused(labels, message):
    with pytest.raises(InputError, match=message):
        fit_and_predict(job(CLASSES), network(range(3), [(0, 1)], group=labels))


def test_a_misspelt_part_is_named():
    net = network(range(2), [(0, 1)], group=["a", "b"], part=["train", "val"])
    with pytest.raises(InputError, match=r"User\.part is 'val'"):
        fit_and_predict(job(WITH_SPLIT), net)
