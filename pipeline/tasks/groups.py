"""Groups of nodes: by a property that they share, by a relationship, or all as one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from socialgnn.errors import InputError
from socialgnn.graph.build import Graph
from socialgnn.graph.encodings import shape_of
from socialgnn.graph.links import Rows
from socialgnn.job import Job
from socialgnn.predictions import Predictions
from socialgnn.settings import Grouping
from socialgnn.tables import one_a_row

WHOLE = "all"
"""The key of the group that is the whole subgraph."""


@dataclass(frozen=True)
class Groups:
    """Membership i puts the node `node[i]` of `member_label` in `group[i]`. They are sorted."""

    label: str
    keys: pd.Index
    member_label: str
    group: Rows
    node: Rows

    @classmethod
    def of(cls, job: Job, graph: Graph) -> Self:
        assert isinstance(job.task, Grouping)
        member_label, label = job.label, job.output("group") or job.label
        if triple := job.membership:
            links, keys = graph.links[triple], graph.nodes[label].index
            way = -1 if triple[0] == label else 1
            member_label, (node, group) = triple[::way][0], (links.source, links.target)[::way]
        elif job.task.group:
            values = graph.nodes[member_label][job.task.group].reset_index(drop=True)
            shape = shape_of(pa.array(values).type)
            if shape.removeprefix("lists of ") not in ("integers", "strings", "nothing"):
                raise InputError(
                    f"{member_label}.{values.name} holds {shape}. A group needs an integer or a "
                    "string, or a list of them."
                )
            held = one_a_row(values)
            group, keys = pd.factorize(pd.Index(held.tolist()), sort=True)
            node = held.index.to_numpy()
        else:
            node = np.arange(len(graph.nodes[member_label]))
            group, keys = np.zeros_like(node), pd.Index([WHOLE])
        if not len(node):
            raise InputError(
                f"no {member_label} is in a group. Check `group` or `members`, and any `where`."
            )
        codes = np.unique(group << 32 | node)
        return cls(label, pd.Index(keys), member_label, codes >> 32, codes & 0xFFFFFFFF)

    @cached_property
    def starts(self) -> Rows:
        """Group i has the memberships `starts[i]:starts[i + 1]`."""
        return self.group.searchsorted(np.arange(len(self.keys) + 1))

    def beside(self, groups: Predictions, job: Job, nodes: dict[str, Predictions]) -> Predictions:
        """The results of the groups and of the nodes, as those of one job."""
        by_label = nodes | {self.label: groups}
        return replace(by_label.pop(job.label), others=by_label)
