"""Small networks with a known structure, and jobs on them."""

import random
from dataclasses import dataclass

import pandas as pd

from socialgnn import Job
from socialgnn.database.load import load
from socialgnn.files.network import EdgeSet, Keyed, Network, NodeSet
from socialgnn.graph.build import build
from socialgnn.tables import FEATURE, Tables, column

TRIPLE = ("User", "KNOWS", "User")
LINKS = {"kind": "link_prediction", "top_k": 5}
CLASSES = {"kind": "node_classification", "target": "group"}


@dataclass
class Simple:
    """A network of one label and one type."""

    keys: list
    node_columns: dict
    sources: list
    targets: list
    edge_columns: dict


def network(keys, pairs, edge_columns=None, **node_columns):
    sources, targets = ([pair[end] for pair in pairs] for end in (0, 1))
    return Simple(list(keys), node_columns, sources, targets, edge_columns or {})


def planted(nodes=200, seed=0, circle=10):
    """Dense circles, of which the even are red and the odd blue. A fifth has no label."""
    chance = random.Random(seed)
    pairs = [
        (a, b)
        for a in range(nodes)
        for b in range(a + 1, min(nodes, a - a % circle + circle))
        if chance.random() < 0.6
    ]
    pairs += [tuple(chance.sample(range(nodes), 2)) for _ in range(nodes // 5)]
    groups = [["red", "blue"][node // circle % 2] for node in range(nodes)]
    return network(
        range(nodes),
        pairs,
        group=[None if node % 5 == 4 else group for node, group in enumerate(groups)],
        age=[chance.gauss(30 if group == "red" else 40, 10) for group in groups],
        city=[chance.choice("abc") for _ in groups],
    )


def job(task=LINKS, name="friends", nodes=(), relationships=(), **more):
    return Job(
        name=name,
        nodes=[{"label": "User", "key": "id", **dict(nodes)}],
        relationships=[{"type": "KNOWS", **dict(relationships)}],
        task=task,
        **more,
    )


def put(database, net=None, label="User", kind="KNOWS", key="id"):
    net, keyed = net or planted(), Keyed(label, key)
    nodes = [NodeSet(keyed, net.keys, net.node_columns)] if net.keys else []
    edges = EdgeSet(kind, keyed, keyed, net.sources, net.targets, net.edge_columns)
    load(database, Network(nodes, [edges]))


def graph_of(settings, net, encodings=None):
    """The graph that extracting `net` would give, without a database."""
    names = settings.properties(settings.nodes[0])
    columns = {name: column(name, net.node_columns[name]) for name in names}
    nodes = pd.DataFrame(columns, index=pd.Index(net.keys)).sort_index()
    ends = {"source": net.sources, "target": net.targets}
    links = pd.DataFrame({end: nodes.index.get_indexer(keys) for end, keys in ends.items()})
    for name, values in net.edge_columns.items():
        if name in settings.relationships[0].encodings:
            links[FEATURE + name] = column(name, values)
        elif name in settings.relationships[0].properties:
            links[name] = pd.Series(values, dtype=float)
    return build(settings, Tables({"User": nodes}, {TRIPLE: links}), encodings)
