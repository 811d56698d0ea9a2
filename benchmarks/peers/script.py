"""Both jobs as a competent user writes them: driver records, DGL's stock layers, and MERGE."""

import copy

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.peers.client import Client, do_the_job
from benchmarks.peers.features import feature_matrix
from socialgnn import LinkPrediction, NodeClassification
from socialgnn.graph.backend import dgl

# The epochs and the learning rate are those of DGL's tutorial on links and its examples on classes.
_LINK_EPOCHS, _CLASS_EPOCHS = 100, 200
_LEARNING_RATE = 0.01
_CHUNK = 1024


class Network(nn.Module):
    def __init__(self, first: nn.Module, second: nn.Module, dropout: float) -> None:
        super().__init__()
        self.first, self.second, self.dropout = first, second, nn.Dropout(dropout)

    def forward(self, graph: dgl.DGLGraph, x: Tensor) -> Tensor:
        return self.second(graph, self.dropout(self.first(graph, x).relu()))


def read(client: Client) -> tuple[pd.DataFrame, dgl.DGLGraph, Tensor]:
    """The nodes, the graph of distinct pairs as they are stored, and the features."""
    job = client.job
    torch.manual_seed(job.model.seed)
    with client.stage("extract"):
        nodes = client.nodes()
        edges = client.session.run(
            f"MATCH (a:{job.label})-[:{job.relationships[0].type}]->(b:{job.label}) "
            f"RETURN a.{job.key} AS source, b.{job.key} AS target"
        ).to_df()
    with client.stage("build"):
        edges = edges[edges["source"] != edges["target"]].drop_duplicates()
        ends = tuple(torch.tensor(nodes.index.get_indexer(edges[each])) for each in edges)
        graph = dgl.graph(ends, num_nodes=len(nodes))
        features = torch.from_numpy(feature_matrix(nodes[list(job.nodes[0].encodings)]))
    return nodes, graph, features


def links(client: Client, task: LinkPrediction) -> None:
    job, width = client.job, client.job.model.embedding_size
    nodes, stored, features = read(client)
    with client.stage("train"):
        both_ways = dgl.to_bidirected(stored)
        graph = dgl.add_self_loop(both_ways)
        # A learned vector for each node tells apart those whose features are alike or missing.
        own = nn.Parameter(0.1 * torch.randn(len(nodes), width))
        first = dgl.nn.GraphConv(features.shape[1] + width, width)
        network = Network(first, dgl.nn.GraphConv(width, width), dropout=0)
        optimiser = torch.optim.Adam([own, *network.parameters()], _LEARNING_RATE)
        sources, dot = stored.edges()[0], dgl.ops.u_dot_v
        for _ in range(_LINK_EPOCHS):
            strangers = torch.randint(len(nodes), sources.shape)
            false = dgl.graph((sources, strangers), num_nodes=len(nodes))
            states = network(graph, torch.hstack([features, own]))
            margins = dot(stored, states, states) - dot(false, states, states)
            optimiser.zero_grad()
            functional.softplus(-margins).mean().backward()
            optimiser.step()
    with client.stage("predict"), torch.no_grad():
        states = network(graph, torch.hstack([features, own]))
        known = dgl.add_self_loop(stored) if job.relationships[0].directed else graph
        best = []
        for chunk in torch.arange(len(nodes)).split(_CHUNK):
            scores = states[chunk] @ states.T
            rows, neighbours = known.out_edges(chunk)
            scores[rows - chunk[0], neighbours] = -torch.inf
            best.append(scores.topk(task.top_k))
        scores, targets = (torch.cat(each).numpy() for each in zip(*best, strict=True))
    with client.stage("publish"):
        keys, kind = nodes.index.to_numpy(), job.output("relationship")
        suggestions = {
            "key": keys.repeat(task.top_k),
            "other": keys[targets.ravel()],
            "rank": np.tile(np.arange(task.top_k) + 1, len(keys)),
            "score": scores.ravel(),
        }
        client.write_rows(
            f"MATCH (other:{job.label} {{{job.key}: row.other}}) MERGE (n)-[r:{kind}]->(other) "
            "SET r.rank = row.rank, r.score = row.score",
            pd.DataFrame(suggestions).to_dict("records"),
        )
        write_properties(client, nodes, embedding=states.tolist())


def classes(client: Client, task: NodeClassification) -> None:
    width = client.job.model.embedding_size
    nodes, stored, features = read(client)
    with client.stage("train"):
        graph = dgl.to_bidirected(stored)
        codes, names = nodes[task.target].convert_dtypes().factorize()
        labels = torch.tensor(codes)
        if task.split:
            train, valid = (
                torch.tensor((nodes[task.split] == part).to_numpy()) for part in ("train", "valid")
            )
        else:
            valid = (labels >= 0) & (torch.rand(len(nodes)) < 0.1)
            train = (labels >= 0) & ~valid
        layers = (dgl.nn.SAGEConv(each, width, "mean") for each in (features.shape[1], width))
        network = Network(*layers, dropout=0.5)
        head = nn.Sequential(nn.ReLU(), nn.Dropout(0.5), nn.Linear(width, len(names)))
        model = nn.ModuleList([network, head])
        optimiser = torch.optim.Adam(model.parameters(), _LEARNING_RATE, weight_decay=5e-4)
        best_right, best_weights = -1, {}
        for _ in range(_CLASS_EPOCHS):
            model.train()
            optimiser.zero_grad()
            logits = head(network(graph, features)[train])
            functional.cross_entropy(logits, labels[train]).backward()
            optimiser.step()
            model.eval()
            with torch.no_grad():
                guesses = head(network(graph, features)[valid]).argmax(dim=1)
            if (right := int((guesses == labels[valid]).sum())) > best_right:
                best_right, best_weights = right, copy.deepcopy(model.state_dict())
        model.load_state_dict(best_weights)
    with client.stage("predict"), torch.no_grad():
        states = network(graph, features)
        confidence, predicted = head(states).softmax(dim=1).max(dim=1)
    with client.stage("publish"):
        write_properties(
            client,
            nodes,
            prediction=names[predicted.numpy()].tolist(),
            confidence=confidence.tolist(),
            embedding=states.tolist(),
        )


def write_properties(client: Client, nodes: pd.DataFrame, **outputs: list[object]) -> None:
    values = ", ".join(f"n.{client.job.output(name)} = row.{name}" for name in outputs)
    rows = pd.DataFrame({"key": nodes.index, **outputs}).to_dict("records")
    client.write_rows(f"SET {values}", rows)


if __name__ == "__main__":
    do_the_job(links, classes)
