"""A training epoch of our network beside the same network made of DGL's and PyG's own layers."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from socialgnn import Job
from socialgnn.graph.backend import dgl
from socialgnn.graph.build import Graph, build
from socialgnn.models.architecture import Shape
from socialgnn.models.device import on_device
from socialgnn.models.trainer import Schedule, train
from socialgnn.tables import Tables, column
from socialgnn.tasks.supervised.labels import Labels
from socialgnn.tasks.supervised.node_networks import NodeNetwork
from socialgnn.tasks.supervised.nodes import Nodes

WIDTH, CLASSES, DROPOUT, EPOCHS = 64, 4, 0.25, 20
TRIPLE = ("User", "KNOWS", "User")


class Stock(nn.Module):
    """An input layer, two residual graph layers, an embedding and a head, like ours."""

    def __init__(self, columns: int, layer: Callable[[], nn.Module]) -> None:
        super().__init__()
        self.first = nn.Linear(columns, WIDTH)
        self.layers = nn.ModuleList(layer() for _ in range(2))
        self.before = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(WIDTH), nn.Dropout(DROPOUT)) for _ in range(3)
        )
        self.last = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, CLASSES))

    def forward(self, features: Tensor, apply: Callable[[nn.Module, Tensor], Tensor]) -> Tensor:
        states = self.first(features)
        for layer, before in zip(self.layers, self.before, strict=False):
            states = states + apply(layer, before(states)).relu()
        return self.last(self.before[-1](states))


def generated(kind: str, nodes: int, pairs: int, device: str) -> tuple[Job, Graph]:
    chance = np.random.default_rng(0)
    job = Job(
        name="speed",
        nodes=[{"label": "User", "key": "id", "features": ["x"]}],
        relationships=[{"type": "KNOWS"}],
        task={"kind": "node_classification", "target": "y"},
        model={"kind": kind, "device": device},
    )
    values = {"x": chance.normal(size=(nodes, WIDTH)), "y": chance.integers(CLASSES, size=nodes)}
    table = pd.DataFrame({name: column(name, each.tolist()) for name, each in values.items()})
    skewed = (chance.random(pairs) ** 2 * nodes).astype(int)
    links = pd.DataFrame({"source": chance.integers(nodes, size=pairs), "target": skewed})
    return job, build(job, Tables({"User": table}, {TRIPLE: links}))


def ours(job: Job, graph: Graph) -> float:
    subject, starts = Nodes(job, graph), []

    class Timed(NodeNetwork):
        def losses(self) -> Iterator[Tensor]:
            starts.append(now())
            return super().losses()

    (architecture,) = Shape(dropout=DROPOUT).architectures(job.model, graph, [])
    whole = architecture.model_copy(update={"fanout": None})
    maker = partial(Timed, graph, Labels.for_training(job, subject.items), whole)
    train("Timing", [maker], Schedule(EPOCHS, EPOCHS, 0.01, check_every=EPOCHS), seed=0)
    return statistics.median(np.diff(starts))


def theirs(
    graph: Graph, layer: Callable[[], nn.Module], apply: Callable[[nn.Module, Tensor], Tensor]
) -> float:
    features = torch.as_tensor(graph.features["User"].dense)
    truth = torch.tensor(graph.nodes["User"]["y"].to_numpy())
    network, starts = Stock(features.shape[1], layer), []
    optimiser = torch.optim.AdamW(network.parameters(), 0.01, fused=True)
    for _ in range(EPOCHS):
        starts.append(now())
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(features, apply), truth).backward()
        optimiser.step()
    return statistics.median(np.diff(starts))


def peers(kind: str, graph: Graph) -> Iterator[tuple[str, float]]:
    """PyG has two forms of graph, and DGL's build for PyPI has no GPU."""
    plain = graph.dgl[TRIPLE]
    if torch.get_default_device().type == "cpu":
        looped = dgl.add_self_loop(plain) if kind == "gcn" else plain
        stock = (
            dgl.nn.GraphConv if kind == "gcn" else partial(dgl.nn.SAGEConv, aggregator_type="mean")
        )
        yield "DGL", theirs(graph, partial(stock, WIDTH, WIDTH), lambda f, x: f(looped, x))
    arcs = torch.as_tensor(np.stack(graph.links[TRIPLE].arcs()))
    # PyG scripts two classes as it is imported, with a function that torch no longer has.
    vars(torch.jit).setdefault("script", lambda each: each)
    from torch_geometric import nn as pyg
    from torch_geometric.utils import to_torch_csr_tensor

    stock = partial(pyg.GCNConv, cached=True) if kind == "gcn" else pyg.SAGEConv
    for name, links in (
        ("PyG", arcs),
        ("PyG with CSR", to_torch_csr_tensor(arcs, size=plain.num_nodes())),
    ):
        yield name, theirs(graph, partial(stock, WIDTH, WIDTH), lambda f, x, a=links: f(x, a))


def now() -> float:
    if torch.get_default_device().type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=200_000)
    parser.add_argument("--pairs", type=int, default=2_000_000)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    arguments = parser.parse_args()
    for kind in ("gcn", "graphsage"):
        job, graph = generated(kind, **vars(arguments))
        with on_device(job.model, gigabytes=0):
            own = ours(job, graph)
            others = [
                f"{name} {x * 1000:.1f} ({x / own:.2f} times)" for name, x in peers(kind, graph)
            ]
        print(f"{kind}, ms an epoch: socialgnn {own * 1000:.1f}; {'; '.join(others)}", flush=True)


if __name__ == "__main__":
    main()
