"""Each group's own graph, and batches of them."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse

from socialgnn.graph.backend import dgl, on_the_cpu
from socialgnn.graph.build import Graph, Relation
from socialgnn.graph.links import Rows
from socialgnn.graph.sparse import Sparse
from socialgnn.tasks.groups import Groups


@dataclass(frozen=True)
class Batch:
    """Several groups' graphs side by side. `nodes` are their members' rows in the whole graph."""

    nodes: torch.Tensor
    relations: list[Relation]
    members: Sparse
    """[groups, nodes], with a 1 for each member."""


class GroupGraphs:
    """One DGL graph with a node for each membership, so that overlapping groups stay apart."""

    def __init__(self, groups: Groups, graph: Graph) -> None:
        """`graph` has only the members' label."""
        self._groups, self._relations = groups, graph.relations
        codes, by_node = groups.group << 32 | groups.node, np.argsort(groups.node, kind="stable")
        starts = groups.node[by_node].searchsorted(
            np.arange(len(graph.hashes[groups.member_label]) + 1)
        )
        ends, self._arcs = {}, []
        for at, relation in enumerate(graph.relations):
            source, target = (
                x.numpy(force=True) for x in (relation.arcs.sources, relation.arcs.targets)
            )
            arcs, places = _ranges(starts, source)
            wanted = groups.group[by_node[places]] << 32 | target[arcs]
            found = codes.searchsorted(wanted).clip(max=len(codes) - 1)
            inside = codes[found] == wanted
            ends["node", str(at), "node"] = tuple(
                torch.from_numpy(each[inside].astype(np.int32)) for each in (by_node[places], found)
            )
            self._arcs.append(torch.as_tensor(arcs[inside]))
        with on_the_cpu():
            self._union = dgl.heterograph(ends, {"node": len(codes)})

    def batch(self, rows: Rows) -> Batch:
        owners, places = _ranges(self._groups.starts, rows)
        with on_the_cpu():
            batched = dgl.node_subgraph(self._union, torch.from_numpy(places.astype(np.int32)))
            parts = [batched[str(at)] for at in range(len(self._relations))]
        relations = []
        for relation, part, kept in zip(self._relations, parts, self._arcs, strict=True):
            arcs = kept[part.edata[dgl.EID].to(kept.device)]
            matrix = Sparse.of(part, relation.arcs.weights[arcs])
            relations.append(
                replace(relation, arcs=matrix, pairs=arcs % (len(relation.links) or 1))
            )
        members = sparse.coo_array(
            (np.ones(len(places)), (owners, np.arange(len(places)))), (len(rows), len(places))
        )
        return Batch(
            torch.as_tensor(self._groups.node[places]), relations, Sparse.of_scipy(members)
        )


def _ranges(starts: Rows, rows: Rows) -> tuple[Rows, Rows]:
    """For every entry of these compressed rows: its row's place in `rows`, and its own number."""
    lengths = starts[rows + 1] - starts[rows]
    owners = np.arange(len(rows)).repeat(lengths)
    return owners, np.arange(len(owners)) + (starts[rows] - lengths.cumsum() + lengths)[owners]
