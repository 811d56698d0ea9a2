"""Going on from an earlier model, and refusing to where that would leak."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from socialgnn.evaluation import Estimate
from socialgnn.models.architecture import Architecture
from socialgnn.runs import gate
from socialgnn.tasks.embedding.network import Embedder
from socialgnn.tasks.task import task_of
from socialgnn.tasks.warm_start import WarmStart, warmed
from tests.networks import CLASSES, LINKS, TASKS, graph_of, job, planted, rich

FEATURED = {"features": ["age", "city"]}


def fit(settings, net, start=None):
    return task_of(settings).fit(settings, graph_of(settings, net), start)


def steps(fitted):
    return fitted.diagnostics.curves["network"]


@pytest.mark.parametrize("name", ["links", "numbers", "embedding"])
def test_a_warm_start_begins_ahead_and_ends_as_well(name):
    settings = job(TASKS[name], nodes=FEATURED)
    earlier = fit(settings, rich(500))
    cold, warm = (fit(settings, rich(520), start) for start in (None, earlier))
    assert (cold.evaluation.warm_starts, warm.evaluation.warm_starts) == (0, 1)
    assert steps(warm)[0].training < steps(cold)[0].training
    metric, score = next(iter(cold.evaluation.metrics.items()))
    assert warm.evaluation.metrics[metric] > score - 0.05


def test_links_go_on_only_from_weights_that_have_not_met_the_rankers_pairs():
    settings = job(LINKS)
    earlier = fit(settings, planted(300))
    honest = fit(settings, planted(310), earlier)
    for name, weights in earlier.weights.items():
        if name.startswith(("scorer.", "ranker.")):
            weights.fill_(torch.nan)
    assert fit(settings, planted(310), earlier).evaluation == honest.evaluation


def test_the_gate_holds_a_fresh_start_to_the_last_fresh_one():
    def lifted(evaluation, mean):
        lift = {"lift": Estimate(mean=mean, error=0.001)}
        validation = evaluation.validation.model_copy(update=lift)
        return evaluation.model_copy(update={"validation": validation})

    first = fit(job(CLASSES, model={"epochs": 4}), planted(200))
    cold = lifted(first.evaluation, 0.1)
    second = warmed(lifted(cold, 0.2), replace(first, evaluation=cold))
    live = SimpleNamespace(evaluation=warmed(lifted(cold, 0.3), replace(first, evaluation=second)))
    assert not gate.worse(cold, live)
    assert gate.worse(lifted(cold, 0.05), live)
    assert gate.worse(second, live)


def test_links_with_times_start_afresh():
    settings, net = job(LINKS, relationships={"time": "time"}, model={"epochs": 3}), planted(300)
    net.edge_columns["time"] = np.random.default_rng(0).random(len(net.sources)).tolist()
    assert fit(settings, net, fit(settings, net)).evaluation.warm_starts == 0


@pytest.mark.parametrize(
    ("then", "now", "warm_starts"),
    [("train", "test", 0), ("train", "valid", 0), ("valid", "test", 0), ("test", "train", 2)],
)
def test_a_label_that_any_ancestor_has_met_is_never_held_out(then, now, warm_starts):
    settings, fitted = job(CLASSES | {"split": "part"}, model={"epochs": 4}), None
    for part in (then, None, now):
        net = planted(300)
        net.node_columns["part"] = [part] + ["train"] * 239 + ["valid"] * 30 + ["test"] * 30
        fitted = fit(settings, net, fitted)
    assert fitted.evaluation.warm_starts == warm_starts


def test_other_classes_or_other_kinds_of_input_start_afresh():
    settings = job(CLASSES, nodes=FEATURED, model={"epochs": 4})
    earlier, renamed, worded = fit(settings, planted(300)), planted(300), planted(300)
    renamed.node_columns["group"] = [x and x.upper() for x in renamed.node_columns["group"]]
    worded.node_columns["age"] = ["old", "young"] * 150
    assert [fit(settings, x, earlier).evaluation.warm_starts for x in (renamed, worded)] == [0, 0]


def test_members_keep_their_weights_when_their_order_changes():
    settings, net = job(TASKS["embedding"], nodes=FEATURED, model={"epochs": 2}), rich(300)
    net.node_columns["city"] = ["a"] * 200 + ["b"] * 100
    earlier = fit(settings, net)
    net.node_columns["city"] = ["new"] * 200 + ["b"] * 70 + ["a"] * 30
    graph, architecture = graph_of(settings, net), Architecture(**earlier.details["architecture"])
    start = WarmStart.of(earlier, "embedder", architecture, graph)
    now = start.given_to(Embedder(graph, architecture), graph).encoder.features[0].members
    then = earlier.weights["embedder.encoder.features.0.members"]
    assert torch.equal(now[1:], then[[1, 0, 2]])
