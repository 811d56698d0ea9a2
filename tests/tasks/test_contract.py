"""What holds for every model with every task that it fits."""

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from socialgnn.differences import Same
from socialgnn.runs.model import TrainedModel
from socialgnn.runs.record import Reading, RunRecord
from socialgnn.runs.store import Store
from socialgnn.tasks.task import task_of
from tests.networks import MODELS, TASKS, Simple, graph_of, job, rich

UNFIT = {("spectral", task) for task in ("links", "graphs", "embedding")}
UNFIT |= {("paper", task) for task in TASKS if task != "classes"}
PAIRS = [(model, task) for task in TASKS for model in MODELS if (model, task) not in UNFIT]


def job_for(model, task):
    chosen = MODELS[model] | {"embedding_size": 16, "epochs": 6 if task == "graphs" else 20}
    chosen |= {} if model == "paper" else {"width": 16, "learning_rate": 0.02}
    features = ["hint"] + ["circle"] * (task in ("links", "embedding"))
    return job(
        TASKS[task],
        nodes={"features": {x: "category" if x == "circle" else "number" for x in features}},
        relationships={"key": "key"} if task == "edges" else {},
        model=chosen,
    )


def reversed_keys(net):
    """The same network with its nodes in the opposite order, and its relationships too."""
    return Simple(
        [-key for key in net.keys],
        net.node_columns,
        [-key for key in reversed(net.sources)],
        [-key for key in reversed(net.targets)],
        {name: values[::-1] for name, values in net.edge_columns.items()},
    )


@pytest.mark.parametrize(("model", "task"), PAIRS)
def test_it_learns_ignores_node_order_and_is_saved_whole(model, task):
    settings, net = job_for(model, task), rich(600 if task == "graphs" else 300)
    graph = graph_of(settings, net)
    fitted = task_of(settings).fit(settings, graph)
    assert fitted.evaluation.predictor == settings.model.kind
    assert next(iter(fitted.evaluation.metrics.values())) > 0.75
    predictions = task_of(settings).predict(settings, graph, fitted)
    np.testing.assert_allclose(np.linalg.norm(predictions.embeddings, axis=1), 1, rtol=1e-5)

    store = Store("contract", f"{model}_{task}")
    reading = Reading(job=settings, read_at=0, fingerprint="", nodes=0, relationships=0)
    record = RunRecord(id="run", reading=reading, evaluation=fitted.evaluation, versions={})
    TrainedModel(fitted, np.eye(16, dtype=np.float32), {}).save(store, record)
    loaded = TrainedModel.load(store, store.run("run"))
    again = loaded.predict(settings, graph_of(settings, net, loaded.fitted.encodings))
    assert Same.between(again, predictions).whole.all()
    assert Same.between(again.judged, predictions.judged).whole.all()

    # The LSTM reads neighbours in the order of their keys, which is what is changed here.
    if model != "lstm":
        turned = graph_of(settings, reversed_keys(net), fitted.encodings)
        turned.hashes["User"] = graph.hashes["User"][::-1]
        other = task_of(settings).predict(settings, turned, fitted)
        np.testing.assert_allclose(other.embeddings[::-1], predictions.embeddings, atol=2e-3)
        if "prediction" in predictions.judged.values:
            order = slice(None, None, -1 if predictions.judged is predictions else 1)
            now = other.judged.values[order]
            now = now if order.step < 0 else now.loc[predictions.judged.keys]
            pd.testing.assert_frame_equal(
                *(x.reset_index(drop=True) for x in (now, predictions.judged.values)), rtol=0.01
            )


@pytest.mark.parametrize(("model", "task"), sorted(UNFIT - {("paper", "lists")}))
def test_the_other_pairs_are_refused(model, task):
    with pytest.raises(ValidationError, match=r"one fixed graph|paper's GCN classifies"):
        job_for(model, task)


@pytest.mark.parametrize(
    ("model", "relationships", "message"),
    [
        ({"kind": "chebnet"}, {"directed": True}, "chebnet needs a symmetric graph"),
        ({"kind": "spectral"}, {"directed": True}, "spectral needs a symmetric graph"),
        (MODELS["max"], {"weight": "w"}, "max aggregator cannot use the weight of KNOWS"),
        (MODELS["lstm"], {"weight": "w"}, "lstm aggregator cannot use the weight"),
        ({"kind": "mlp"}, {}, "mlp needs features"),
        ({"kind": "gcn", "order": 3}, {}, 'order is a setting of kind = "chebnet"'),
        ({"kind": "recurrent", "layers": 3}, {}, "Remove layers"),
    ],
)
def test_a_model_refuses_what_it_cannot_use(model, relationships, message):
    with pytest.raises(ValidationError, match=message):
        job(TASKS["classes"], relationships=relationships, model=model)
