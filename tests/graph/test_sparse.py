import torch
from hypothesis import given
from hypothesis import strategies as st

from socialgnn.graph.backend import dgl
from socialgnn.graph.sparse import Sparse


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=30))
def test_the_neighbour_sum_is_dgls_in_value_and_gradient(arcs):
    torch.manual_seed(0)
    graph = dgl.graph(tuple(zip(*arcs, strict=True)), num_nodes=7, idtype=torch.int32)
    weights, outer = torch.rand(len(arcs)), torch.randn(7, 3)
    values = torch.randn(7, 3, requires_grad=True)
    ours, theirs = Sparse.of(graph, weights) @ values, dgl.ops.u_mul_e_sum(graph, values, weights)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        *(torch.autograd.grad(each, values, outer) for each in (ours, theirs))
    )


def test_dgls_samplers_work_on_this_torch():
    graph = dgl.graph(([1, 2, 3], [0, 0, 1]))
    inputs, _, (block,) = dgl.dataloading.NeighborSampler([-1]).sample(graph, torch.tensor([0]))
    summed = Sparse.of(block, torch.ones(2)) @ inputs[:, None].float()
    assert summed.tolist() == [[3.0]]


def test_the_gradient_of_the_weights_is_dgls():
    graph = dgl.graph(([0, 1, 2, 2], [1, 2, 0, 1]))
    values, weights = torch.randn(3, 4), torch.rand(4, requires_grad=True)
    sums = Sparse.of(graph, weights) @ values, dgl.ops.u_mul_e_sum(graph, values, weights)
    torch.testing.assert_close(
        *(torch.autograd.grad(each.square().sum(), weights) for each in sums)
    )
