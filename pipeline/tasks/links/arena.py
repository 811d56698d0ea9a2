"""The nodes that the predicted links join, in one numbering, and who may be suggested to whom."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from socialgnn.graph.build import Graph
from socialgnn.graph.hashing import Hashes
from socialgnn.graph.links import Links, Mask, Rows
from socialgnn.settings import Triple
from socialgnn.tables import SAME


@dataclass(frozen=True)
class Arena:
    """The sources' label comes first. Targets of another label follow it, from `offset`."""

    graph: Graph
    triple: Triple

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(self.triple[::2]))

    @property
    def places(self) -> list[int]:
        """Of `labels`, in the graph."""
        return [list(self.graph.nodes).index(label) for label in self.labels]

    @property
    def across(self) -> bool:
        return self.triple[0] != self.triple[2]

    @property
    def offset(self) -> int:
        return len(self.graph.nodes[self.triple[0]]) * self.across

    @property
    def size(self) -> int:
        return sum(len(self.graph.nodes[label]) for label in self.labels)

    @cached_property
    def hashes(self) -> Hashes:
        return np.concatenate([self.graph.hashes[label] for label in self.labels])

    @cached_property
    def links(self) -> Links:
        links = self.graph.links[self.triple]
        return replace(links, target=links.target + self.offset) if self.across else links

    @cached_property
    def asking(self) -> Mask:
        """Who gets suggestions."""
        chosen = np.zeros(self.size, bool)
        everyone = np.arange(len(self.graph.nodes[self.triple[0]]))
        chosen[self.graph.rules.get("source", {"source": everyone})["source"]] = True
        return chosen

    @cached_property
    def offered(self) -> Mask:
        """Who may be suggested."""
        chosen = np.zeros(self.size, bool)
        everyone = np.arange(self.size - self.offset)
        chosen[self.offset :][self.graph.rules.get("target", {"target": everyone})["target"]] = True
        return chosen

    @cached_property
    def barred(self) -> Rows:
        """Arcs that are never suggested, as sorted codes: `source << 32 | target`."""
        ends = [(np.zeros(0, np.int64),) * 2]
        if (table := self.graph.rules.get("barred")) is not None:
            ends.append((table["source"].to_numpy(), table["target"].to_numpy()))
        if twins := self.graph.links.get((self.triple[0], SAME, self.triple[2])):
            ends.append((twins.source, twins.target))
        return np.unique(np.concatenate([a << 32 | (b + self.offset) for a, b in ends]))

    def allows(self, source: Rows, target: Rows) -> Mask:
        free = ~np.isin(source << 32 | target, self.barred)
        return np.asarray(self.asking[source] & self.offered[target] & free)

    def without_rules(self) -> Self:
        """For learning, to which every link is an example."""
        return replace(self, graph=replace(self.graph, rules={})) if self.graph.rules else self

    @cached_property
    def echoes(self) -> dict[Triple, Rows]:
        """For each other type between the same labels: the predicted pair that each of its pairs
        coincides with, or -1."""
        predicted, echoes = self.graph.links[self.triple], {}
        codes = pd.Index(predicted.source << 32 | predicted.target)
        for triple, links in self.graph.links.items():
            if triple != self.triple and {*triple[::2]} == {*self.labels}:
                along = codes.get_indexer(pd.Index(links.source << 32 | links.target))
                against = codes.get_indexer(pd.Index(links.target << 32 | links.source))
                if self.across:
                    echoes[triple] = along if triple[0] == self.triple[0] else against
                elif predicted.directed and links.directed:
                    echoes[triple] = max(along, against, key=lambda found: (found >= 0).sum())
                else:
                    echoes[triple] = np.where(along >= 0, along, against)
        return echoes
