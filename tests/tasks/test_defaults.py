"""The two main tasks with the two usual models, at their default settings."""

import numpy as np
import pytest

from socialgnn.differences import Same
from socialgnn.models.architecture import USUAL_KINDS
from socialgnn.tasks.task import task_of
from tests.networks import CLASSES, LINKS, graph_of, job, network, planted

pytestmark = [
    pytest.mark.parametrize("task", [LINKS, CLASSES], ids=["links", "classes"]),
    pytest.mark.parametrize("kind", USUAL_KINDS),
]


def fit_and_predict(settings, net):
    graph = graph_of(settings, net)
    fitted = task_of(settings).fit(settings, graph)
    return fitted, task_of(settings).predict(settings, graph, fitted)


@pytest.mark.parametrize("features", [[], ["age", "city"]])
def test_it_learns_planted_circles(task, kind, features):
    settings = job(task, nodes={"features": features}, model={"kind": kind})
    fitted, predictions = fit_and_predict(settings, planted(600))
    assert fitted.evaluation.predictor == kind
    assert next(iter(fitted.evaluation.metrics.values())) > 0.8
    cosines = predictions.embeddings @ predictions.embeddings.T
    assert 1 - np.diag(cosines, 1).mean() < (1 - np.diag(cosines, 10).mean()) / 2


def test_a_last_node_with_nothing_gets_results(task, kind):
    net = planted(19)
    columns = {name: [*values, None] for name, values in net.node_columns.items()}
    pairs = list(zip(net.sources, net.targets, strict=True))
    settings = job(task, nodes={"features": ["age", "city"]}, model={"kind": kind})
    _, predictions = fit_and_predict(settings, network(range(20), pairs, **columns))
    assert np.linalg.norm(predictions.embeddings[19]) == pytest.approx(1)
    if task is LINKS:
        assert (predictions.lists.targets[19] >= 0).all()
    else:
        assert predictions.values["prediction"][19] in ("red", "blue")


def test_extreme_weights_give_finite_results(task, kind):
    net = planted(60)
    net.edge_columns["weight"] = np.resize([0, None, 1e30, 1], len(net.sources)).tolist()
    settings = job(task, relationships={"weight": "weight", "directed": True}, model={"kind": kind})
    _, predictions = fit_and_predict(settings, net)
    assert np.isfinite(predictions.embeddings).all()
    scores = predictions.lists.scores if task is LINKS else predictions.values["confidence"]
    assert ((scores >= 0) & (scores <= 1)).all()


def test_the_same_seed_gives_the_same_results_and_another_does_not(task, kind):
    first, again, other = (
        fit_and_predict(job(task, model={"kind": kind, "seed": seed}), planted())[1]
        for seed in (1, 1, 2)
    )
    assert Same.between(first, again).whole.all()
    assert not Same.between(first, other).whole.any()


def test_the_best_effort_trains_a_wider_network(task, kind):
    settings = job(task, model={"kind": kind, "effort": "best", "epochs": 8, "embedding_size": 8})
    fitted, predictions = fit_and_predict(settings, planted())
    assert "'width': 128" in repr(fitted.details)
    assert predictions.embeddings.shape == (200, 8)
