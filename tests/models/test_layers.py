from typing import get_args

import pytest
import torch

from socialgnn.graph.backend import dgl
from socialgnn.graph.sparse import Sparse
from socialgnn.models.layer import layer_of
from socialgnn.settings import ModelKind

# Directed, with a node that nothing reaches and one that is alone.
GRAPH = dgl.graph(([0, 1, 2, 3, 3], [1, 2, 1, 1, 2]), num_nodes=5)


def graph_conv(layer, states, weights):
    looped = dgl.add_self_loop(GRAPH)
    theirs = dgl.nn.GraphConv(4, 4, norm="none")
    theirs.weight.data, theirs.bias.data = layer.neighbours[0].weight.T, layer.biases["0"]
    normalised = dgl.nn.EdgeWeightNorm("both")(looped, torch.cat([weights, torch.ones(5)]))
    return theirs(looped, states, edge_weight=normalised), theirs.weight, lambda grad: grad.T


def sage_conv(layer, states, weights):
    theirs = dgl.nn.SAGEConv(4, 4, "mean")
    theirs.fc_self.load_state_dict(layer.own["0"].state_dict())
    theirs.fc_neigh.load_state_dict(layer.neighbours[0].state_dict())
    # DGL divides by the number of arcs, and a weighted mean by their weight.
    shares = dgl.nn.EdgeWeightNorm("right")(GRAPH, weights) * GRAPH.in_degrees(GRAPH.edges()[1])
    return theirs(GRAPH, states, edge_weight=shares), theirs.fc_neigh.weight, lambda grad: grad


@pytest.mark.parametrize("weights", [torch.ones(5), torch.tensor([0.5, 2, 1, 3, 0.1])])
@pytest.mark.parametrize("kind", get_args(ModelKind))
def test_a_layer_is_dgls_in_value_and_gradient(kind, weights):
    torch.manual_seed(0)
    layer, states = layer_of(kind)(4, routes=[(0, 0)]), torch.randn(5, 4, requires_grad=True)
    ours = layer([layer.normalise(Sparse.of(GRAPH, weights), within=True)], {0: states})[0]
    reference = {"gcn": graph_conv, "graphsage": sage_conv}[kind]
    theirs, their_weight, as_ours = reference(layer, states, weights)
    torch.testing.assert_close(ours, theirs)
    outer = torch.randn(5, 4)
    our_gradients = torch.autograd.grad(ours, [states, layer.neighbours[0].weight], outer)
    by_states, by_weight = torch.autograd.grad(theirs, [states, their_weight], outer)
    torch.testing.assert_close(our_gradients, (by_states, as_ours(by_weight)))
