"""From tables to a graph that models can read."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import torch

from socialgnn.errors import InputError
from socialgnn.graph.backend import dgl
from socialgnn.graph.encodings import Encoding
from socialgnn.graph.features import Features, encode_features, fit_features
from socialgnn.graph.hashing import Hashes, key_hashes
from socialgnn.graph.links import Links, Mask, Rows
from socialgnn.graph.sparse import Sparse
from socialgnn.job import Job, Triple
from socialgnn.tables import Tables

Encodings = dict[str, dict[str, Encoding]]
"""Fitted encodings, by label and then by feature."""


@dataclass(frozen=True)
class Graph:
    """Nodes and features by label, and links by (source label, type, target label).

    Node i of a label is row i of its table, in DGL and everywhere else.
    """

    nodes: dict[str, pd.DataFrame]
    features: dict[str, Features]
    links: dict[Triple, Links]

    @cached_property
    def dgl(self) -> dgl.DGLGraph:
        """The DGL graph. An undirected pair is two arcs, and each arc has a `weight`."""
        graph = dgl.heterograph(
            {
                triple: tuple(torch.from_numpy(ends.astype(np.int32)) for ends in links.arcs())
                for triple, links in self.links.items()
            },
            {label: len(table) for label, table in self.nodes.items()},
        )
        for triple, links in self.links.items():
            weights = np.resize(links.strength.astype(np.float32), graph.num_edges(triple))
            graph.edges[triple].data["weight"] = torch.from_numpy(weights)
        return graph

    @cached_property
    def hashes(self) -> dict[str, Hashes]:
        """A hash of each node's key."""
        return {label: key_hashes(table.index) for label, table in self.nodes.items()}

    @property
    def encodings(self) -> Encodings:
        return {label: features.encodings for label, features in self.features.items()}

    @cached_property
    def relations(self) -> list[Sparse]:
        """The ways in which a message can travel: along each kind of arc, and against it too
        where links are directed."""
        relations = []
        for triple, links in self.links.items():
            along = Sparse.of(self.dgl[triple], self.dgl.edges[triple].data["weight"])
            relations += [along, along.transposed] if links.directed else [along]
        return relations

    def pairs(self, label: str) -> Rows:
        """[pairs, 2]: the linked nodes that both have this label."""
        ends = [
            np.column_stack([links.source, links.target])
            for (source, _, target), links in self.links.items()
            if source == target == label
        ]
        return np.concatenate([np.zeros((0, 2), np.int64), *ends])

    def degrees(self, label: str) -> Rows:
        """How many pairs, of any type and direction, each node is in."""
        degrees = np.zeros(len(self.nodes[label]), np.int64)
        for (source, _, target), links in self.links.items():
            for end, nodes in ((source, links.source), (target, links.target)):
                if end == label:
                    degrees += np.bincount(nodes, minlength=len(degrees))
        return degrees

    def keeping(self, triple: Triple, pairs: Mask) -> Self:
        """The graph with only these pairs of one kind of link."""
        return replace(self, links=self.links | {triple: self.links[triple].keeping(pairs)})


def build(job: Job, tables: Tables, encodings: Encodings | None = None) -> Graph:
    """The graph of `tables`. Its features are encoded as given, or else by newly fitted ones."""
    features = {}
    for nodes in job.nodes:
        table = tables.nodes[nodes.label]
        fitted = fit_features(table, nodes) if encodings is None else encodings[nodes.label]
        features[nodes.label] = encode_features(table, nodes, fitted)
    links = {}
    for triple, settings in job.triples.items():
        links[triple] = Links.of(tables.relationships[triple], settings)
        if not links[triple]:
            raise InputError(
                f"No {settings.type} relationship joins two different {job.label} nodes of the "
                "subgraph. Check the type, and loosen any `where`."
            )
    return Graph(tables.nodes, features, links)
