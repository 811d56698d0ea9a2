"""GraphSAGE, of Hamilton, Ying and Leskovec (2017)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from socialgnn.graph.build import Relation
from socialgnn.graph.sparse import Sparse
from socialgnn.models.architecture import Architecture
from socialgnn.models.layer import GraphLayer, Hop

LONGEST_SEQUENCE = 64
"""The LSTM reads a hub's last neighbours only: it would have forgotten the others."""


class Layer(GraphLayer):
    """H' = H W_own + b + the sum over relations of AGGREGATE(H) W.

    The aggregate is zero for a node without neighbours. Otherwise it is D^-1 A H (mean), A H (sum),
    D^-1/2 A D^-1/2 H (symmetric), the greatest of the neighbours' ReLU(H W_pool + b) (max), or an
    LSTM's last output over the neighbours in key order (lstm).
    """

    @staticmethod
    def normalise(relation: Relation, architecture: Architecture) -> Hop:
        match architecture.aggregator:
            case "mean":
                return Hop(relation.arcs.averaging())
            case "symmetric":
                return Hop(relation.arcs.symmetric()[0])
        return Hop(relation.arcs)

    def weights_for(self, relation: Relation) -> nn.Module:
        width, weigh = self.architecture.width, super().weights_for(relation)
        pool = {"max": nn.Linear, "lstm": nn.LSTM}.get(self.architecture.aggregator)
        return nn.ModuleDict({"pool": pool(width, width), "weigh": weigh}) if pool else weigh

    def message(self, weights: Any, hop: Hop, sources: Tensor, targets: Tensor) -> Tensor:
        match self.architecture.aggregator:
            case "max":
                pooled = hop.arcs.maxima(weights.pool(sources).relu())
            case "lstm":
                pooled = _last_outputs(weights.pool, hop.arcs, sources)
            case _:
                return hop(sources, weights)
        heard: Tensor = weights.weigh(pooled)
        return heard


def _last_outputs(lstm: nn.LSTM, arcs: Sparse, states: Tensor) -> Tensor:
    present = arcs.weights > 0
    codes = (arcs.targets[present].long() << 32 | arcs.sources[present]).sort().values
    counts = torch.bincount(codes >> 32, minlength=arcs.shape[0])
    outputs = states.new_zeros(arcs.shape[0], lstm.hidden_size)
    if not len(codes):
        return outputs
    lengths, readers = counts.clamp(max=LONGEST_SEQUENCE).sort(descending=True, stable=True)
    steps, places = (torch.arange(int(lengths[0]))[:, None] < lengths).nonzero().T
    firsts = counts.cumsum(0)[readers] - lengths
    read = states.index_select(0, codes[firsts[places] + steps] & 0xFFFFFFFF)
    _, (last, _) = lstm(PackedSequence(read, torch.bincount(steps).cpu()))
    return outputs.index_copy(0, readers[lengths > 0], last[0])
