"""Small networks with a known structure, and jobs on them."""

import random
from dataclasses import dataclass
from typing import get_args

import pandas as pd

from socialgnn import Job
from socialgnn.database.extract.identity import identified
from socialgnn.database.load import load
from socialgnn.files.network import EdgeSet, Keyed, Network, NodeSet
from socialgnn.graph.build import build
from socialgnn.settings import Aggregator, ModelKind
from socialgnn.tables import FEATURE, TASK, Tables, column

TRIPLE = ("User", "KNOWS", "User")
LINKS = {"kind": "link_prediction", "top_k": 5}
CLASSES = {"kind": "node_classification", "target": "group"}
MODELS = {kind: {"kind": kind} for kind in get_args(ModelKind)} | {
    "paper": {"kind": "gcn", "paper": True},
    **{x: {"kind": "graphsage", "aggregator": x} for x in get_args(Aggregator) if x != "mean"},
}
TASKS = {
    "links": LINKS,
    "classes": CLASSES,
    "lists": {"kind": "node_classification", "target": "tags"},
    "numbers": {"kind": "node_regression", "target": "views"},
    "edges": {"kind": "edge_classification", "target": "close"},
    "graphs": {"kind": "graph_classification", "group": "circle", "target": "group"},
    "embedding": {"kind": "embedding"},
}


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


def rich(nodes=300):
    """Planted circles, with a target for each task that both the links and `hint` tell."""
    net, chance = planted(nodes), random.Random(1)
    colours = [node // 10 % 2 for node in net.keys]
    known = [each is not None for each in net.node_columns["group"]]
    net.node_columns |= {
        "hint": [chance.gauss(each, 0.15) for each in colours],
        "circle": [node // 10 for node in net.keys],
        "tags": [
            [["a", "b"], ["c"]][x] if y else None for x, y in zip(colours, known, strict=True)
        ],
        "views": [
            round(100**x * chance.uniform(10, 20)) if y else None
            for x, y in zip(colours, known, strict=True)
        ],
    }
    ends = zip(net.sources, net.targets, strict=True)
    net.edge_columns["close"] = [
        None if at % 5 == 4 else bool(colours[a] and colours[b]) for at, (a, b) in enumerate(ends)
    ]
    net.edge_columns["key"] = [*range(len(net.sources))]
    return net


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
    classified = None
    if settings.classified:
        table = links.assign(key=column("key", net.edge_columns.get("key", [])))
        for name in settings.task_properties:
            table[TASK + name] = column(name, net.edge_columns[name])
        classified = identified(table, settings.relationships[0], nodes.index, nodes.index)
    tables = Tables({"User": nodes}, {TRIPLE: links}, classified=classified)
    return build(settings, tables, encodings)
