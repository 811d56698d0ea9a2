"""The graph attention network of Veličković et al. (2018)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from socialgnn.graph.build import Relation
from socialgnn.models.architecture import Architecture
from socialgnn.models.inputs import Dropout
from socialgnn.models.layer import Hop, LoopedLayer


class Attention(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width, heads = architecture.width, architecture.heads
        self.weigh = nn.Linear(width, width, bias=False)
        self.of_source = nn.Parameter(torch.randn(heads, width // heads) * 0.1)
        self.of_target = nn.Parameter(torch.randn(heads, width // heads) * 0.1)
        self.dropout = Dropout(architecture.dropout / 2)


class Layer(LoopedLayer):
    """h'_v = b + the sum over v's neighbours u, and v itself, of a_vu W h_u, for each head.

    a_vu is in proportion to weight_vu exp(LeakyReLU(s . W h_u + t . W h_v)), and sums to 1 over u.
    The heads' results stand side by side.
    """

    @staticmethod
    def normalise(relation: Relation, architecture: Architecture) -> Hop:
        return Hop.looped(relation)

    def weights_for(self, relation: Relation) -> nn.Module:
        return Attention(self.architecture)

    def message(self, weights: Attention, hop: Hop, sources: Tensor, targets: Tensor) -> Tensor:
        arcs, shape = hop.arcs, weights.of_source.shape
        sent = weights.weigh(sources).unflatten(1, shape)
        own = (
            weights.weigh(targets).unflatten(1, shape) if hop.own is None else sent[: len(targets)]
        )
        heard = []
        for head in range(shape[0]):
            offer, want = (
                sent[:, head] @ weights.of_source[head],
                own[:, head] @ weights.of_target[head],
            )
            logits = offer.index_select(0, arcs.sources) + want.index_select(0, arcs.targets)
            odds = arcs.weighted(arcs.weights * _odds(logits))
            total, loop = odds.row_sums()[:, None], None
            if hop.own is not None:
                loop = hop.own * _odds(offer[: len(want)] + want)[:, None]
                total, loop = total + loop, weights.dropout(loop)
            summed = Hop(odds.weighted(weights.dropout(odds.weights)), loop).summed(sent[:, head])
            heard.append(summed / total.clamp(min=1e-18))
        return torch.cat(heard, dim=1)


def _odds(logits: Tensor) -> Tensor:
    # Bounded, so that a hub's sum stays finite with no pass to find its greatest logit.
    return leaky_relu(logits, 0.2).clamp(-30, 30).exp()
