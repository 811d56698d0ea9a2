"""What the networks of all subjects share, and the one that reads features alone."""

from abc import abstractmethod
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from socialgnn.models.architecture import Architecture
from socialgnn.models.encoder import Encoder
from socialgnn.models.inputs import FeatureLayer, Inputs
from socialgnn.models.layer import States
from socialgnn.models.trainer import Learner
from socialgnn.tasks.supervised.labels import Labels

_SHARPNESSES = (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 5)


class Network(Learner):
    """Embeds items, and gives outputs for them from a linear head."""

    architecture: Architecture
    reads_labels = False

    def __init__(self, labels: Labels, size: int, bias: bool = True) -> None:
        super().__init__()
        self.labels, self.head = labels, nn.Linear(size, labels.target.width, bias=bias)
        if bias:
            self.head.bias.data = labels.target.outputs(labels.prior(labels.fitted))[0]

    @abstractmethod
    def embed(self, shown: Tensor, rows: Tensor) -> Tensor:
        """[rows, size], given the labels of the items `shown`."""

    def node_embeddings(self, shown: Tensor) -> States:
        """For the labels whose nodes are not the items."""
        return {}

    def forward(self, shown: Tensor, rows: Tensor) -> Tensor:
        outputs: Tensor = self.head(self.embed(shown, rows))
        return outputs

    def loss(self, shown: Tensor, rows: Tensor) -> Tensor:
        return self.labels.target.loss(self(shown, rows), self.labels.truth[rows])

    def losses(self) -> Iterator[Tensor]:
        yield self.loss(self.labels.fitted, self.labels.fitted)

    def validation_loss(self) -> float:
        fitted, checked = self.labels.fitted, self.labels.checked
        shown, rows = (fitted, checked) if len(checked) else (checked, fitted)
        return self.tempered_loss(self(shown, rows), rows)

    def tempered_loss(self, outputs: Tensor, rows: Tensor) -> float:
        # Growing too sure is cured afterwards by a temperature, and is no reason to stop.
        target, truth = self.labels.target, self.labels.truth[rows]
        return float(torch.stack([target.loss(outputs * x, truth) for x in _SHARPNESSES]).min())

    def notes(self) -> list[str]:
        return [note for x in self.children() if isinstance(x, Encoder) for note in x.notes()]


class FeatureNetwork(Network):
    """Logistic or linear regression, which knows nothing of the graph."""

    def __init__(self, inputs: Inputs, labels: Labels) -> None:
        width = labels.target.width
        super().__init__(labels, width)
        self.head.weight.data = torch.eye(width)
        self.head.requires_grad_(False)
        self.inputs, self.linear = inputs, FeatureLayer(inputs, width, scale=0, dropout=0.2)

    def embed(self, shown: Tensor, rows: Tensor) -> Tensor:
        embedded: Tensor = self.linear(self.inputs).index_select(0, rows)
        return embedded
