"""Every model and task on a GPU, where there is one."""

import numpy as np
import pytest
import torch

from socialgnn import InputError, Model
from socialgnn.models.device import on_device
from socialgnn.tasks.task import task_of
from tests.networks import graph_of, rich
from tests.tasks.test_contract import PAIRS, job_for

GPU = torch.cuda.is_available()
CASES = [(*pair, None) for pair in PAIRS] + [("gat", task, 3) for task in ("links", "classes")]


@pytest.mark.skipif(not GPU, reason="there is no GPU")
@pytest.mark.parametrize(("model", "task", "fanout"), CASES)
def test_it_learns_on_the_gpu_and_scores_the_same_on_the_cpu(model, task, fanout):
    settings, net = job_for(model, task), rich(600 if task == "graphs" else 300)
    settings = settings.model_copy(
        update={"model": settings.model.model_copy(update={"fanout": fanout})}
    )
    graph = graph_of(settings, net)
    with on_device(settings.model, gigabytes=1):
        fitted = task_of(settings).fit(settings, graph)
        there = task_of(settings).predict(settings, graph, fitted)
        assert graph.relations[0].arcs.weights.is_cuda
    assert next(iter(fitted.evaluation.metrics.values())) > 0.75
    here = task_of(settings).predict(settings, graph_of(settings, net, fitted.encodings), fitted)
    np.testing.assert_allclose(there.embeddings, here.embeddings, atol=5e-3)
    if here.lists:
        assert (there.lists.targets == here.lists.targets).mean() > 0.9


@pytest.mark.skipif(GPU, reason="there is a GPU")
def test_asking_for_a_gpu_where_there_is_none_is_an_error():
    with pytest.raises(InputError, match="torch finds no GPU"):
        on_device(Model(device="cuda"), gigabytes=1)
