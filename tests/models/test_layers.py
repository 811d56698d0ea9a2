"""Each layer equals its formula in dense matrices, in value and in gradient."""

import numpy as np
import pytest
import torch
from torch.nn.functional import leaky_relu

from socialgnn.graph.backend import dgl
from socialgnn.models import recurrent, spectral
from socialgnn.models.architecture import Shape
from socialgnn.models.layer import layer_of
from socialgnn.models.paper_gcn import PaperGcn
from tests.networks import CLASSES, TRIPLE, graph_of, job, network

# With a second component, and a node that is alone.
PAIRS = [(0, 1), (3, 1), (1, 2), (3, 2), (4, 0), (5, 6)]
NODES, EYE = 8, torch.eye(8)


def prepared(model, pairs=PAIRS, nodes=NODES, weighted=True):
    """The graph, its dense matrix of weights, and an architecture of width 4."""
    weighted = weighted and model.get("aggregator") not in ("max", "lstm")
    values = np.resize([0.5, 2, 1, 3, 0.1], len(pairs)).tolist()
    settings = job(
        CLASSES,
        nodes={"features": ["age"]},
        relationships={"weight": "weight", "features": ["cost"]} if weighted else {},
        model=model | {"embedding_size": 4},
    )
    columns = {"weight": values, "cost": values[::-1]}
    net = network(range(nodes), pairs, columns, group=[0] * nodes, age=[*range(nodes)])
    graph = graph_of(settings, net)
    torch.manual_seed(0)
    (architecture,) = Shape(width=4).architectures(settings.model, graph, [])
    return graph, torch.tensor(graph.relations[0].arcs.to_scipy().toarray()), architecture


def applied(graph, architecture, states):
    layer = layer_of(architecture.kind)(architecture, graph.relations)
    return layer, layer([layer.normalise(graph.relations[0], architecture)], {0: states})[0]


def normalised(a):
    scale = a.sum(dim=1).rsqrt().nan_to_num(posinf=0)
    return scale[:, None] * a * scale


def laplacian(a):
    return torch.diag((a.sum(dim=1) > 0).float()) - normalised(a)


def gcn(layer, a, h):
    return layer.neighbours[0](normalised(a + EYE) @ h) + layer.biases["0"]


def graphsage(layer, a, h):
    weights, aggregator = layer.neighbours[0], layer.architecture.aggregator
    if aggregator in ("max", "lstm"):
        pools = {
            "max": lambda rows: weights.pool(rows).relu().amax(dim=0),
            "lstm": lambda rows: weights.pool(rows)[0][-1],
        }
        pooled = [pools[aggregator](h[row > 0]) if row.any() else torch.zeros(4) for row in a]
        return layer.own["0"](h) + weights.weigh(torch.stack(pooled))
    mean = (a / a.sum(dim=1, keepdim=True)).nan_to_num()
    matrix = {"mean": mean, "sum": a, "symmetric": normalised(a)}[aggregator]
    return layer.own["0"](h) + weights(matrix @ h)


def gat(layer, a, h):
    weights, heads = layer.neighbours[0], []
    for head, z in enumerate(weights.weigh(h).chunk(2, dim=1)):
        logits = (z @ weights.of_target[head])[:, None] + z @ weights.of_source[head]
        heads.append((leaky_relu(logits, 0.2) + (a + EYE).log()).softmax(dim=1) @ z)
    return torch.cat(heads, dim=1) + layer.biases["0"]


def gin(layer, a, h):
    return layer.rest(layer.neighbours[0]((1 + layer.epsilon) * h + a @ h) + layer.biases["0"])


def chebnet(layer, a, h):
    m = laplacian(a) - EYE
    terms = [m @ h, (2 * m @ m - EYE) @ h, (4 * m @ m @ m - 3 * m) @ h]
    return layer.own["0"](h) + layer.neighbours[0](torch.cat(terms, dim=1))


def spectral_(layer, a, h):
    values, u = torch.linalg.eigh(laplacian(a))
    knots = len(spectral.KNOTS)
    spline = torch.tensor(np.array([np.interp(values, spectral.KNOTS, x) for x in np.eye(knots)]))
    filters = torch.einsum(
        "kf,kji->ijf", spline.float(), layer.neighbours[0].weight.view(knots, 4, 4)
    )
    channels = [
        sum(u @ torch.diag(filters[i, j]) @ u.T @ h[:, i] for i in range(4)) for j in range(4)
    ]
    return layer.own["0"](h) + torch.stack(channels, dim=1)


def mlp(layer, a, h):
    return layer.own["0"](h)


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        ({"kind": "gcn"}, gcn),
        *(
            ({"kind": "graphsage", "aggregator": each}, graphsage)
            for each in ("mean", "sum", "max", "lstm", "symmetric")
        ),
        ({"kind": "gat", "heads": 2}, gat),
        ({"kind": "gin"}, gin),
        ({"kind": "chebnet", "order": 3}, chebnet),
        ({"kind": "spectral"}, spectral_),
        ({"kind": "mlp"}, mlp),
    ],
    ids=lambda each: getattr(each, "__name__", str(each)),
)
def test_a_layer_is_its_formula(model, formula):
    graph, a, architecture = prepared(model)
    h = torch.randn(NODES, 4, requires_grad=True)
    layer, ours = applied(graph, architecture, h)
    theirs, outer = formula(layer, a, h), torch.randn(NODES, 4)
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    gradients = (torch.autograd.grad(x, [h, *layer.parameters()], outer) for x in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


def test_gcn_and_graphsage_are_dgls():
    graph, _, architecture = prepared({"kind": "gcn"}, weighted=False)
    h, plain = torch.randn(NODES, 4), graph.dgl[TRIPLE]
    (layer, ours), theirs = applied(graph, architecture, h), dgl.nn.GraphConv(4, 4)
    theirs.weight.data = layer.neighbours[0].weight.T
    torch.testing.assert_close(ours, theirs(dgl.add_self_loop(plain), h))
    layer, ours = applied(graph, architecture.model_copy(update={"kind": "graphsage"}), h)
    theirs = dgl.nn.SAGEConv(4, 4, "mean")
    theirs.fc_self, theirs.fc_neigh = layer.own["0"], layer.neighbours[0]
    torch.testing.assert_close(ours, theirs(plain, h))


def test_the_papers_gcn_is_its_formula():
    graph, a, architecture = prepared({"kind": "gcn", "paper": True})
    encoder, x, hat = (
        PaperGcn(architecture, graph),
        graph.features["User"].dense,
        normalised(a + EYE),
    )
    torch.testing.assert_close(
        encoder(), hat @ (hat @ torch.tensor(x) @ encoder.first.dense).relu()
    )
    assert [x for x, w in encoder.named_parameters() if w.requires_grad and w.numel()] == [
        "first.dense"
    ]


def test_the_recurrent_state_is_the_fixed_point_with_its_gradient():
    graph, a, architecture = prepared({"kind": "recurrent"})
    h, relation = torch.randn(NODES, 4, requires_grad=True), graph.relations[0]
    layer, ours = applied(graph, architecture, h)
    links = torch.ones(NODES, NODES, relation.features.shape[1] + 1)
    links[relation.arcs.targets, relation.arcs.sources, :-1] = relation.features
    fixed = layer.of_own(h)[:, None] + layer.neighbours[0](links) + layer.of_neighbour(h)
    shares, state = (a / a.sum(dim=1, keepdim=True)).nan_to_num(), torch.zeros(NODES, 4)
    for _ in range(100):
        state = (shares[:, :, None] * (fixed + state @ layer.of_state).tanh()).sum(dim=1)
    theirs, outer = layer.own["0"](h) + layer.out(state), torch.randn(NODES, 4)
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=0)
    gradients = (torch.autograd.grad(each, h, outer) for each in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=0.02, rtol=0)


def test_the_recurrent_state_settles_at_a_hub_whatever_the_weights():
    star = [(0, leaf) for leaf in range(1, 5000)]
    graph, _, architecture = prepared({"kind": "recurrent"}, star, nodes=5000)
    layer = recurrent.Layer(architecture, graph.relations)
    layer.of_state.data = torch.randn(4, 4) * 1000
    layer([layer.normalise(graph.relations[0], architecture)], {0: torch.zeros(5000, 4)})
    assert layer.residual <= recurrent.TOLERANCE
    assert 1 < layer.steps < 50
    assert f"in {layer.steps} steps" in layer.notes()[0]


def test_a_frequency_is_kept_whole_or_not_at_all():
    ring = [(node, (node + 1) % NODES) for node in range(NODES)]
    graph, _, architecture = prepared({"kind": "spectral", "eigenvectors": 3}, ring, weighted=False)
    assert spectral.Layer.normalise(graph.relations[0], architecture).vectors.shape == (NODES, 2)
