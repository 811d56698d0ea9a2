"""The two-layer network exactly as Kipf and Welling (2017) give it."""

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Graph
from socialgnn.models.architecture import Architecture
from socialgnn.models.gcn import Layer
from socialgnn.models.inputs import Dropout, FeatureLayer, Inputs


class PaperGcn(nn.Module):
    """Â ReLU(Â X W0), with no biases. Times W1, these embeddings are the paper's logits."""

    def __init__(self, architecture: Architecture, graph: Graph) -> None:
        super().__init__()
        (label,), (relation,) = graph.nodes, graph.relations
        self.inputs = Inputs.of(graph, label, identity_width=0)
        self.hop = Layer.normalise(relation, architecture)
        width, columns = architecture.embedding_size, self.inputs.width
        glorot = (2 / (columns + width)) ** 0.5
        self.first = FeatureLayer(self.inputs, width, glorot, architecture.dropout, bias=False)
        self.dropout = Dropout(architecture.dropout)

    def forward(self) -> Tensor:
        hidden = self.hop.summed(self.first(self.inputs)).relu()
        # ReLU can leave a node all zeros, which a vector index would not hold.
        return self.hop.summed(self.dropout(hidden)).clamp(min=torch.finfo().eps ** 1.5)
