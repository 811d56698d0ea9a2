"""The graph neural network of Scarselli, Gori, Tsoi, Hagenbuchner and Monfardini (2009)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Relation
from socialgnn.models.architecture import Architecture
from socialgnn.models.layer import Block, GraphLayer, Hop, States

CONTRACTION = 0.8
TOLERANCE = 1e-4

# 0.8 to this power is far below the tolerance, so only states that are not finite get here.
_MOST_STEPS = 100
_GRADIENT_TOLERANCE = 0.02


@dataclass(frozen=True, kw_only=True)
class Described(Hop):
    features: Tensor
    """[arcs, columns]."""


class Layer(GraphLayer):
    """Repeats x_v = the sum over v's neighbours u of s_vu f(h_v, e_vu, h_u, x_u) until it settles.

    f = tanh(A h_v + B e_vu + C h_u + W x_u) is one network for all relations, but for B. The shares
    s_vu follow the weights and sum to at most 1, and W's spectral norm is at most CONTRACTION. So
    each step shrinks the greatest distance from the one fixed point by that factor, whatever the
    degrees. The output reads both the features and the state: H' = H W_own + X W_out + b.
    """

    steps, residual = 0, 0.0

    def __init__(self, architecture: Architecture, relations: list[Relation]) -> None:
        super().__init__(architecture, relations)
        width = architecture.width
        self.of_own, self.of_neighbour, self.out = (
            nn.Linear(width, width, bias=False) for _ in range(3)
        )
        self.of_state = nn.Parameter(torch.eye(width) * CONTRACTION)

    @staticmethod
    def normalise(relation: Relation, architecture: Architecture) -> Hop:
        features = relation.features if architecture.described else torch.zeros(1, 0)
        ones = torch.ones(len(features), 1)
        return Described(relation.arcs.averaging(), features=torch.cat([features, ones], dim=1))

    def weights_for(self, relation: Relation) -> nn.Module:
        columns = relation.links.features.shape[1] if self.architecture.described else 0
        return nn.Linear(columns + 1, self.architecture.width, bias=False)

    def forward(self, block: Block, states: States) -> States:
        step, sizes = self._transition(block, states), [len(states[at]) for at in self.targets]
        with torch.no_grad():
            start = torch.zeros(sum(sizes), self.architecture.width)
            settled, self.steps, self.residual = _settle(step, start, TOLERANCE)
        if self.training:
            settled = _with_gradient(step, settled)
        return {
            at: self.own[str(at)](states[at]) + self.out(state)
            for at, state in zip(self.targets, settled.split(sizes), strict=True)
        }

    def notes(self) -> list[str]:
        return [
            f"The recurrent state settled in {self.steps} steps, "
            f"with a residual of {self.residual:.1e}."
        ]

    def _transition(self, block: Block, features: States) -> Callable[[Tensor], Tensor]:
        """One step, on the states of all target labels, one label after another."""
        norm = torch.linalg.matrix_norm(self.of_state, ord=2)
        contracting = self.of_state * (CONTRACTION / norm.clamp(min=CONTRACTION))
        sizes, fixed = [len(features[at]) for at in self.targets], []
        for (source, target), of_link, hop in zip(self.routes, self.neighbours, block, strict=True):
            assert isinstance(hop, Described)
            fixed.append(
                self.of_own(features[target]).index_select(0, hop.arcs.targets)
                + of_link(hop.features)
                + self.of_neighbour(features[source]).index_select(0, hop.arcs.sources)
            )

        def step(state: Tensor) -> Tensor:
            sent = dict(zip(self.targets, (state @ contracting).split(sizes), strict=True))
            heard: dict[int, list[Tensor]] = {at: [] for at in self.targets}
            for (source, target), hop, given in zip(self.routes, block, fixed, strict=True):
                said = sent[source].index_select(0, hop.arcs.sources).add_(given).tanh_()
                heard[target].append(hop.arcs.sums(said))
            return torch.cat(
                [sum(rest, first) / (1 + len(rest)) for first, *rest in heard.values()]
            )

        return step


def _settle(
    step: Callable[[Tensor], Tensor], state: Tensor, tolerance: float
) -> tuple[Tensor, int, float]:
    """The fixed point, the steps that it took, and the greatest change in the last of them."""
    for steps in count(1):
        state, before = step(state), state
        residual = float((state - before).abs().max())
        if residual <= tolerance or steps == _MOST_STEPS:
            break
    return state, steps, residual


def _with_gradient(step: Callable[[Tensor], Tensor], settled: Tensor) -> Tensor:
    """Almeida and Pineda's rule: the gradient is a fixed point too, so no steps are remembered."""
    probe = settled.detach().requires_grad_()
    moved = step(probe)

    def through_all_steps(gradient: Tensor) -> Tensor:
        def back(carried: Tensor) -> Tensor:
            return gradient + torch.autograd.grad(moved, probe, carried, retain_graph=True)[0]

        return _settle(back, gradient, _GRADIENT_TOLERANCE * float(gradient.abs().max()))[0]

    result = moved.clone()
    result.register_hook(through_all_steps)
    return result
