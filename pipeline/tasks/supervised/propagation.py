"""Spreading beliefs along the links, with no training."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import pad

from socialgnn.graph.build import Graph
from socialgnn.models.layer import States

_STEPS = 12


class Propagation:
    """Label spreading (Zhou et al., 2004), along links in both directions.

    Beliefs are about the nodes of the first label, and pass through those of the others.
    """

    def __init__(self, graph: Graph) -> None:
        degrees = [torch.zeros(len(table)) for table in graph.nodes.values()]
        for each in graph.relations:
            degrees[each.target] += each.arcs.row_sums()
        scales = [each.clamp(min=1e-12).rsqrt() for each in degrees]
        self.hops = [
            (each.source, each.target, each.arcs.scaled(scales[each.target], scales[each.source]))
            for each in graph.relations
        ]

    def __call__(self, known: Tensor, beliefs: Tensor, reach: float, trust: float = 1) -> Tensor:
        """Iterate P = (1 - reach) start + reach D^-1/2 A D^-1/2 P, as a weighted mean.

        `known` is as `Labels.shown` gives it. Other nodes start from `beliefs`, weighing `trust`.
        """
        guessed = pad(beliefs.expand(len(known), -1), (0, 1), value=1) * trust
        start = torch.where(known[:, -1:] > 0, known, guessed)
        spread = {0: start}
        for _ in range(_STEPS):
            heard = self._step(spread)
            spread = {at: each * reach for at, each in heard.items() if at}
            spread[0] = torch.lerp(start, heard[0], reach)
        return spread[0][:, :-1] / spread[0][:, -1:]

    def echoes(self, start: Tensor) -> Iterator[Tensor]:
        """What each node hears of `start` after one step, after two, and so on."""
        heard = {0: start}
        while True:
            heard = self._step(heard)
            yield heard[0]

    def _step(self, beliefs: States) -> States:
        heard: States = {}
        for source, target, arcs in self.hops:
            if source in beliefs:
                more = arcs @ beliefs[source]
                heard[target] = heard[target] + more if target in heard else more
        return heard if 0 in heard else heard | {0: torch.zeros_like(beliefs[0])}
