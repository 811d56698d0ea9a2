"""Spreading beliefs about classes along the links, with no training."""

import torch
from torch import Tensor

from socialgnn.graph.build import Graph

_STEPS = 12


class Propagation:
    """Label spreading (Zhou et al., 2004), along links in both directions."""

    def __init__(self, graph: Graph) -> None:
        degrees = torch.stack([arcs.row_sums() for arcs in graph.relations]).sum(dim=0)
        scale = degrees.clamp(min=1e-12).rsqrt()
        self.relations = [arcs.scaled(scale, scale) for arcs in graph.relations]

    def __call__(self, start: Tensor, reach: float) -> Tensor:
        """Iterate P = (1 - reach) start + reach D^-1/2 A D^-1/2 P, and make each row sum to 1."""
        beliefs = start
        for _ in range(_STEPS if reach else 0):
            beliefs = torch.lerp(start, self.step(beliefs), reach)
        return beliefs / beliefs.sum(dim=1, keepdim=True)

    def step(self, beliefs: Tensor) -> Tensor:
        """What each node hears from its neighbours."""
        first, *others = (arcs @ beliefs for arcs in self.relations)
        return sum(others, start=first)
