"""From tables to a graph that models can read."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, zip_longest
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from socialgnn.errors import InputError
from socialgnn.graph.backend import dgl, on_the_cpu
from socialgnn.graph.encodings import Encoding
from socialgnn.graph.features import Features, encode_features, fit_features
from socialgnn.graph.hashing import Hashes, key_hashes
from socialgnn.graph.links import Links, Mask, Rows
from socialgnn.graph.sparse import Sparse
from socialgnn.job import Job
from socialgnn.settings import LinkPrediction, Relationships, Triple, arrow
from socialgnn.tables import SAME, Rule, Tables

Node = tuple[str, int]
"""A label and a row."""
Encodings = dict[str, dict[str, Encoding]]
"""Fitted encodings, by label or by a triple's `arrow`, and then by feature."""


@dataclass(frozen=True)
class Relation:
    """One way in which a message can travel. `source` and `target` are places of labels."""

    triple: Triple
    links: Links
    source: int
    target: int
    arcs: Sparse
    pairs: Tensor | None = None
    """Each arc's pair, where the arcs are not just those of `links`."""

    @property
    def within(self) -> bool:
        return self.source == self.target

    @property
    def features(self) -> Tensor:
        """[arcs, columns]."""
        return self.of_arcs(torch.as_tensor(self.links.features))

    def of_arcs(self, of_pairs: Tensor) -> Tensor:
        """Each arc's row of `of_pairs`."""
        if self.pairs is not None:
            return of_pairs[self.pairs]
        return of_pairs if self.links.directed else torch.cat([of_pairs, of_pairs])

    def scaled(self, by_pair: Tensor) -> Self:
        return replace(self, arcs=self.arcs.weighted(self.arcs.weights * self.of_arcs(by_pair)))


@dataclass(frozen=True)
class Graph:
    """Nodes and features by label, and links by (source label, type, target label).

    Node i of a label is row i of its table, in DGL and everywhere else. The task's label is the
    first.
    """

    nodes: dict[str, pd.DataFrame]
    features: dict[str, Features]
    links: dict[Triple, Links]
    rules: dict[Rule, pd.DataFrame]
    classified: pd.DataFrame | None = None
    """The relationships that get classes, as `Tables` has them."""

    @cached_property
    def dgl(self) -> dgl.DGLGraph:
        """The DGL graph. An undirected pair is two arcs, and each arc has a `weight`."""
        with on_the_cpu():
            graph = dgl.heterograph(
                {
                    triple: tuple(map(torch.from_numpy, links.arcs(np.int32)))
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
        of_links = {arrow(triple): links.encodings for triple, links in self.links.items()}
        return {label: each.encodings for label, each in self.features.items()} | of_links

    @cached_property
    def relations(self) -> list[Relation]:
        """Along each kind of arc, and against it too where links are directed."""
        relations, place = [], list(self.nodes).index
        for triple, links in self.links.items():
            weights = self.dgl.edges[triple].data["weight"].to(torch.get_default_device())
            along = Sparse.of(self.dgl[triple], weights)
            source, target = place(triple[0]), place(triple[2])
            relations.append(Relation(triple, links, source, target, along))
            if links.directed:
                relations.append(Relation(triple, links, target, source, along.transposed))
        return relations

    def forget_arcs(self) -> None:
        """Free `dgl` and `relations`, which are most of its memory, until they are next used."""
        for name in ("dgl", "relations"):
            vars(self).pop(name, None)

    def first_seen(self, label: str) -> Mask:
        """Which nodes have none of the earlier labels. A node's results are those of its first."""
        first = np.ones(len(self.nodes[label]), bool)
        for (_, kind, target), links in self.links.items():
            if (kind, target) == (SAME, label):
                first[links.target] = False
        return first

    def neighbours(self, centre: Node) -> list[Node]:
        """One of each kind of link, then another, and so on."""
        kinds = []
        for (source, _, target), links in self.links.items():
            for near, far, own, others in (
                (source, target, links.source, links.target),
                (target, source, links.target, links.source),
            ):
                if near == centre[0]:
                    kinds.append([(far, row) for row in others[own == centre[1]].tolist()])
        return list(dict.fromkeys(each for turn in zip_longest(*kinds) for each in turn if each))

    def degrees(self, label: str) -> Rows:
        """How many pairs, of any type and direction, each node is in."""
        degrees = np.zeros(len(self.nodes[label]), np.int64)
        for (source, _, target), links in self.links.items():
            for end, nodes in ((source, links.source), (target, links.target)):
                if end == label:
                    degrees += np.bincount(nodes, minlength=len(degrees))
        return degrees


def build(job: Job, tables: Tables, encodings: Encodings | None = None) -> Graph:
    """The graph of `tables`. Its features are encoded as given, or else by newly fitted ones."""
    features = {}
    for label, nodes in job.labels.items():
        table = tables.nodes[label]
        fitted = encodings[label] if encodings else fit_features(table, label, nodes.encodings)
        features[label] = encode_features(table, label, fitted)
    stored = dict(tables.relationships)
    if len(job.classified) > 1:
        # Their types are what is predicted, so models see them as one.
        stored[job.classified[0]] = pd.concat(stored[each] for each in job.classified)
    links = {
        triple: Links.of(
            stored.get(triple, pd.DataFrame({"source": [], "target": []})),
            settings,
            triple[0] != triple[2],
            encodings[arrow(triple)] if encodings else None,
        )
        for triple, settings in (job.triples | _overlaps(job, tables, encodings)).items()
        if triple not in job.classified[1:]
    }
    needed = job.classified[:1] or [each for each in job.triples if each != job.membership]
    needed = [job.predicted] if isinstance(job.task, LinkPrediction) else needed or [*job.triples]
    if not any(links[triple] for triple in needed):
        source, kind, target = needed[0]
        ends = f"two different {source}" if source == target else f"{source} and {target}"
        raise InputError(
            f"No {kind} relationship joins {ends} nodes of the subgraph. Check the type and its "
            "ends, and loosen any `where` or window."
        )
    ordered = {label: tables.nodes[label] for label in features}
    return Graph(ordered, features, links, tables.rules, tables.classified)


def _overlaps(job: Job, tables: Tables, encodings: Encodings | None) -> dict[Triple, Relationships]:
    """The labels that share nodes. A model has weights for those that did when it was trained."""
    return {
        triple: Relationships(type="same node")
        for first, second in combinations(job.labels, 2)
        for triple in [(first, SAME, second)]
        if (arrow(triple) in encodings if encodings else triple in tables.relationships)
    }
