import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score, roc_auc_score

from socialgnn import InputError
from socialgnn.tasks import supervised
from socialgnn.tasks.supervised.explaining import Probe, explain
from socialgnn.tasks.supervised.graphs import Graphs
from socialgnn.tasks.supervised.targets import Classes
from socialgnn.tasks.tuning import tuned_fit
from tests.networks import CLASSES, TASKS, graph_of, job, network, planted, rich
from tests.tasks.test_classes import fit_and_predict, random_pairs


@pytest.fixture
def chance():
    return np.random.default_rng(0)


def test_a_rare_class_is_still_found_and_its_confidence_stays_honest(chance):
    rare = chance.random(6000) < 0.04
    x = chance.normal(rare * 1.5).tolist()
    labels = [*rare[:4000].tolist(), *[None] * 2000]
    net = network(range(6000), random_pairs(6000, 3000), x=x, group=labels)
    found = {}
    for balance in (True, False):
        settings = job(CLASSES | {"balance": balance}, nodes={"features": ["x"]})
        values = fit_and_predict(settings, net)[1].values[4000:]
        found[balance] = values["prediction"][rare[4000:]].mean()
        right = values["prediction"] == rare[4000:]
        assert values["confidence"].mean() == pytest.approx(right.mean(), abs=0.02)
    assert found[True] > max(0.2, found[False] + 0.1)


def test_skewed_numbers_are_right_for_the_small_as_for_the_giants(chance):
    x = chance.normal(size=600)
    views = np.exp(6 + 2.5 * x).round().astype(int)
    net = network(
        range(600),
        random_pairs(600, 600),
        x=x.tolist(),
        views=[*views[:500].tolist(), *[None] * 100],
    )
    fitted, predictions = fit_and_predict(job(TASKS["numbers"], nodes={"features": ["x"]}), net)
    guesses = predictions.values["prediction"]
    assert guesses.dtype == np.int64
    assert np.median(np.abs(np.log((guesses[500:] + 1) / (views[500:] + 1)))) < 0.25
    assert "log scale" in fitted.evaluation.notes[0]


def test_lists_of_classes_come_with_a_confidence_each():
    _, predictions = fit_and_predict(job(TASKS["lists"]), rich())
    values = predictions.values.iloc[[4, 14]]
    assert [sorted(each) for each in values["prediction"]] == [["a", "b"], ["c"]]
    assert [len(each) for each in values["confidence"]] == [2, 1]


def test_scores_are_scikit_learns(chance):
    truth, beliefs = (
        chance.integers(2, size=50),
        torch.tensor(chance.dirichlet([1] * 3, 50)).float(),
    )
    for width in (2, 3):
        target = Classes(classes=[*range(width)], shares=[1 / width] * width, imbalanced=False)
        guesses = target.decide(beliefs[:, :width], 0)
        scores = target.scores(beliefs[:, :width], guesses, torch.eye(width)[truth])
        assert scores["macro_f1"] == pytest.approx(
            f1_score(truth, guesses.argmax(dim=1), average="macro")
        )
        if width == 2:
            assert scores["roc_auc"] == pytest.approx(roc_auc_score(truth, beliefs[:, 1]))


def test_members_agree_on_a_list_in_any_order():
    net = network(range(2), [(0, 1)], circle=[1, 1], tags=[["a", "b"], ["b", "a"]])
    settings = job(TASKS["graphs"] | {"target": "tags"})
    assert Graphs(settings, graph_of(settings, net)).items.values.tolist() == [["a", "b"]]


@pytest.mark.parametrize(
    ("task", "columns", "message"),
    [
        (
            "numbers",
            {"views": ["1", "2", "3"]},
            "holds strings. Choose a target that holds numbers",
        ),
        ("numbers", {"views": [5, 5, None]}, "fewer than two different values"),
        ("numbers", {"views": [float("inf"), 1.0, 2.0]}, "is infinite"),
        ("lists", {"tags": [[], [], None]}, "has no class"),
        ("graphs", {"circle": [1, 1, 2], "group": ["a", "b", "a"]}, "members of group 1 differ"),
        ("graphs", {"circle": [0.5, 1.0, 2.0], "group": ["a", "b", "a"]}, "circle holds floats"),
    ],
)
def test_unusable_targets_and_groups_are_refused(task, columns, message):
    with pytest.raises(InputError, match=message):
        fit_and_predict(job(TASKS[task]), network(range(3), [(0, 1)], **columns))


def test_overlapping_groups_each_get_the_graph_of_their_own_members():
    circles = [["a"], ["a", "b"], ["a", "b"], ["b"], None]
    net = network(
        range(5), [(0, 1), (1, 2), (2, 3), (0, 3), (3, 4)], circle=circles, group=[None] * 5
    )
    settings = job(TASKS["graphs"])
    batch = Graphs(settings, graph_of(settings, net)).graphs.batch(np.array([1, 0]))
    assert batch.nodes.tolist() == [1, 2, 3, 0, 1, 2]
    path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    np.testing.assert_array_equal(
        batch.relations[0].arcs.to_scipy().toarray(), np.kron(np.eye(2), path)
    )


def test_graphs_are_told_apart_by_their_shape_alone():
    """Both kinds have the same degrees: the leaves hang on two nodes that touch, or that do not."""
    pairs = []
    for graph in range(200):
        ring = [(at, (at + 1) % 6) for at in range(6)] + [(0, 6), (1 + graph % 2 * 2, 7)]
        pairs += [(8 * graph + a, 8 * graph + b) for a, b in ring]
    circles = [node // 8 for node in range(1600)]
    net = network(range(1600), pairs, circle=circles, group=[each % 2 for each in circles])
    evaluation = fit_and_predict(job(TASKS["graphs"]), net)[0].evaluation
    assert evaluation.metrics["accuracy"] == 1
    assert evaluation.baselines["features_only"]["accuracy"] < 0.75


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_a_relationships_copy_does_not_give_its_class_away(timed, directed, chance):
    pairs = [*{tuple(sorted(each)) for each in random_pairs(300, 1500)}]
    coins = chance.integers(2, size=len(pairs)).tolist()
    columns = {"close": coins * 2, "time": [*range(len(pairs))] * 2, "key": [0] * 2 * len(pairs)}
    net = network(range(300), pairs + [each[::-1] for each in pairs], columns)
    settings = job(
        TASKS["edges"], relationships={"time": "time" if timed else None, "directed": directed}
    )
    fitted, predictions = fit_and_predict(settings, net)
    assert fitted.evaluation.metrics["accuracy"] < 0.62
    assert predictions.judged.agreement.mean < 0.56


@pytest.mark.parametrize("model", [{"kind": "spectral"}, {"kind": "mlp", "positions": 20}])
def test_eigenvectors_stay_right_on_a_changed_graph(model):
    net, settings = planted(), job(CLASSES, model=model)
    fitted, _ = fit_and_predict(settings, net)
    pairs = [*zip(net.sources, net.targets, strict=True), (-1, 0), (-1, 1), (-2, 10), (-2, 11)]
    grown = network([*net.keys, -1, -2], pairs, group=[*net.node_columns["group"], None, None])
    values = supervised.predict(
        settings, graph_of(settings, grown, fitted.encodings), fitted
    ).values
    assert values["prediction"][[-1, -2]].tolist() == ["red", "blue"]
    assert (
        values["prediction"].loc[0:] == [["red", "blue"][x // 10 % 2] for x in net.keys]
    ).mean() > 0.9


def test_removing_what_explains_a_prediction_changes_it_more_than_removing_at_random(chance):
    net = rich()
    net.node_columns["hint"] = chance.normal(net.node_columns["hint"], 0.4).tolist()
    settings = job(CLASSES, nodes={"features": ["hint", "city", "circle"]})
    graph = graph_of(settings, net)
    fitted, named, drawn = supervised.fit(settings, graph), [], []
    for node in range(4, 300, 40):
        why, probe = explain(settings, graph, fitted, node), Probe(settings, graph, fitted, node)
        around, parts = graph.neighbours(("User", node)), [part for part, _ in probe.parts()]
        best = sorted(why.neighbours, key=lambda each: -each.effect)[:2]
        feature = max(why.features, key=lambda each: each.effect).feature
        named.append(
            probe.effect([("User", x.key) for x in best], [x for x in parts if x[0] == feature])
        )
        some = [around[at] for at in chance.permutation(len(around))[:2]]
        drawn.append(probe.effect(some, [parts[chance.integers(len(parts))]]))
    assert np.mean(named) > max(1.5 * np.mean(drawn), 0.3)


def test_a_search_beats_poor_defaults_keeps_stated_settings_and_starts_from_earlier_ones():
    settings = job(
        TASKS["numbers"],
        model={"kind": "gcn", "epochs": 4, "layers": 1},
        tune={"minutes": 5, "trials": 8},
    )
    graph = graph_of(settings, rich())
    plain, tuned = supervised.fit(settings, graph), tuned_fit(settings, graph, {})
    assert tuned.evaluation.validation.scores["gcn"] > plain.evaluation.validation.scores["gcn"]
    assert {*tuned.evaluation.tuned} == {"width", "dropout", "learning_rate", "weight_decay"}
    short = settings.model_copy(update={"tune": settings.tune.model_copy(update={"trials": 2})})
    again = tuned_fit(short, graph, tuned.evaluation.tuned)
    torch.testing.assert_close(again.weights, tuned.weights)


def test_a_search_prunes_and_keeps_its_budget():
    settings = job(
        CLASSES | {"target": "circle"},
        model={"kind": "gcn", "epochs": 40},
        tune={"minutes": 5, "trials": 10},
    )
    graph = graph_of(settings, rich())
    assert "Of 10 trials, 0 " not in (note := tuned_fit(settings, graph, {}).evaluation.notes[-1])
    assert note.startswith("Of 10 trials")
    spent = job(CLASSES | {"target": "circle"}, model={"epochs": 4}, tune={"minutes": 1e-9})
    assert tuned_fit(spent, graph, {}).evaluation.notes[-1].startswith("Of 1 trials")
