import pytest
import torch

from socialgnn import InputError
from socialgnn.models import footprint
from socialgnn.models.architecture import Shape
from socialgnn.models.encoder import Encoder
from socialgnn.models.sampling import Sampler
from socialgnn.runs import memory
from socialgnn.tasks.task import task_of
from tests.networks import MODELS, TASKS, TRIPLE, graph_of, job, network, planted

SEEDS = torch.tensor([7, 3, 50])


def sampler_for(model, net, fanout):
    settings = job(
        relationships={"directed": True}, model=MODELS[model], nodes={"features": ["age"]}
    )
    graph = graph_of(settings, net)
    torch.manual_seed(0)
    encoder = Encoder(*Shape().architectures(settings.model, graph, ["User"]), graph, [0]).eval()
    return encoder, Sampler(encoder, graph.relations, fanout), graph


@pytest.mark.parametrize("model", ["gcn", "graphsage", "sum", "symmetric", "gat", "gin", "mlp"])
def test_with_every_neighbour_drawn_the_result_is_the_whole_graphs(model):
    encoder, sampler, _ = sampler_for(model, planted(100), fanout=100)
    view, rows = sampler.around({0: SEEDS})
    assert len(rows[0]) < 100
    torch.testing.assert_close(encoder(view, [0])[0], encoder(sampler.whole, [0])[0][SEEDS])


def test_a_hub_hears_a_few_who_are_right_on_average_and_never_a_hidden_one():
    star = network(range(1001), [(leaf, 0) for leaf in range(1, 1001)], age=[*range(1001)])
    _, sampler, _ = sampler_for("graphsage", star, fanout=5)
    means, visible = [], {TRIPLE: (torch.arange(1000) < 500).float()}
    for _ in range(100):
        view, rows = sampler.around({0: torch.tensor([0])}, visible)
        arcs = view.blocks[-1][0].arcs
        heard = rows[0][: arcs.shape[1]]
        assert len(heard) <= 6
        assert heard.max() <= 500
        means.append(arcs @ heard[:, None].float())
    assert torch.cat(means).mean() == pytest.approx(250, abs=15)


@pytest.mark.parametrize("task", ["classes", "links"])
def test_a_graph_beyond_memory_is_sampled_and_does_as_well(task, monkeypatch):
    settings = job(TASKS[task], nodes={"features": ["age"]}, model={"kind": "graphsage"})
    graph = graph_of(settings, planted(900, circle=20))
    whole = task_of(settings).fit(settings, graph)
    monkeypatch.setattr(footprint, "machine_bytes", lambda: 2**20)
    sampled = task_of(settings).fit(settings, graph)
    assert "'fanout': None" in repr(whole.details)
    assert "'fanout': 10" in repr(sampled.details)
    now, then = (next(iter(each.evaluation.metrics.values())) for each in (sampled, whole))
    assert now > then - 0.05


def test_the_estimate_knows_which_models_are_sampled_and_which_hold_states_on_arcs():
    sampled, whole, on_arcs = (
        memory.estimate(job(TASKS["classes"], model=MODELS[each]), 10**6, 5 * 10**6)
        for each in ("gcn", "chebnet", "recurrent")
    )
    assert sampled + 2 < whole < on_arcs - 10


def test_more_arcs_than_can_be_numbered_are_refused_on_any_machine(monkeypatch):
    monkeypatch.setattr(memory, "limit", lambda: 1e6)
    assert memory.require(job(), 10**6, 10**9) > 100
    with pytest.raises(InputError, match="more than the 1,000,000,000"):
        memory.require(job(), 10**6, 10**9 + 1)
