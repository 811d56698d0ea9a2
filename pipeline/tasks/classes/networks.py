"""The two classifiers that are trained: the graph network, and one on features alone."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from socialgnn.graph.build import Graph
from socialgnn.models.encoder import Architecture, Encoder
from socialgnn.models.inputs import FeatureLayer, Inputs
from socialgnn.models.layer import States
from socialgnn.models.trainer import Learner
from socialgnn.tasks.classes.labels import TRAIN, VALID, Labels
from socialgnn.tasks.classes.propagation import Propagation

_SHOWN_SHARE = 0.6
_HINT_HOPS = (1, 2, 4)
_SHARPNESSES = (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 5)
_EPOCHS_BEFORE_TEACHING = 24


class Classifier(Learner):
    def __init__(self, labels: Labels) -> None:
        super().__init__()
        self.labels = labels
        self.fitted_nodes = labels.nodes(TRAIN)
        # A class that is not in training has no output, and so no loss.
        valid = labels.nodes(VALID)
        valid = valid[labels.codes[valid] >= 0]
        self.checked_nodes = valid if len(valid) else self.fitted_nodes

    @abstractmethod
    def forward(self, shown: Tensor) -> Tensor:
        """[nodes, classes] logits, given the labels of the nodes `shown`."""

    def loss(self, logits: Tensor, nodes: Tensor, doubt: float = 0.0) -> Tensor:
        return cross_entropy(logits[nodes], self.labels.codes[nodes], label_smoothing=doubt)

    def validation_loss(self) -> float:
        shown = self.fitted_nodes[~torch.isin(self.fitted_nodes, self.checked_nodes)]
        return self._checked(self(shown))

    def _checked(self, logits: Tensor) -> float:
        # The best temperature's loss, as growing too sure is cured afterwards, and is no reason
        # to stop.
        logits, truth = logits[self.checked_nodes], self.labels.codes[self.checked_nodes]
        return min(float(cross_entropy(logits * each, truth)) for each in _SHARPNESSES)


class FeatureClassifier(Classifier):
    """Logistic regression, which knows nothing of the graph."""

    def __init__(self, graph: Graph, label: str, labels: Labels) -> None:
        super().__init__(labels)
        self.inputs = Inputs.of(graph, label, identity_width=0)
        self.linear = FeatureLayer(self.inputs, len(labels.classes), scale=0, dropout=0.2)

    def forward(self, shown: Tensor) -> Tensor:
        logits: Tensor = self.linear(self.inputs)
        return logits

    def losses(self) -> Iterator[Tensor]:
        yield self.loss(self(self.fitted_nodes), self.fitted_nodes)


class GraphClassifier(Classifier):
    """An encoder with a linear head."""

    def __init__(self, graph: Graph, labels: Labels, architecture: Architecture) -> None:
        super().__init__(labels)
        self.encoder, self.relations = Encoder(architecture, graph, [0]), graph.relations
        self.fixed_view = None if architecture.described else self.encoder.view(graph.relations)
        self.propagation = Propagation(graph)
        self.head = nn.Linear(architecture.embedding_size, len(labels.classes))

    def embed(self, shown: Tensor, labels: int = 1) -> States:
        """For the first so many labels."""
        view = self.fixed_view or self.encoder.view(self.relations)
        embeddings: States = self.encoder(view, range(labels), self.hints(shown))
        return embeddings

    def hints(self, shown: Tensor) -> Tensor | None:
        return None

    def forward(self, shown: Tensor) -> Tensor:
        logits: Tensor = self.head(self.embed(shown)[0])
        return logits


class HintedClassifier(GraphClassifier):
    """Also reads the known labels around a node, and never that of one that it is judged on."""

    def __init__(self, graph: Graph, labels: Labels, architecture: Architecture) -> None:
        super().__init__(graph, labels, architecture)
        columns = len(labels.classes) * (1 + len(_HINT_HOPS))
        self.hinting = nn.Linear(columns, architecture.width, bias=False)

    def hints(self, shown: Tensor) -> Tensor:
        """From each node's own label, and the classes' shares in rings around it."""
        known = self.labels.shown(shown)
        rings, ring = [known], torch.zeros_like(known)
        for hop, heard in enumerate(islice(self.propagation.echoes(known), _HINT_HOPS[-1]), 1):
            ring += heard
            if hop in _HINT_HOPS:
                # Shares, unlike counts, stay the same when more of the labels are shown.
                rings.append(ring / (ring.sum(dim=1, keepdim=True) + 0.02))
                ring = torch.zeros_like(heard)
        hints: Tensor = self.hinting(torch.cat(rings, dim=1))
        return hints

    def losses(self) -> Iterator[Tensor]:
        shuffled = self.fitted_nodes[torch.randperm(len(self.fitted_nodes))]
        shown, hidden = shuffled.tensor_split([int(len(shuffled) * _SHOWN_SHARE)])
        yield self.loss(self(shown), hidden)


class SelfTaughtClassifier(GraphClassifier):
    """For few labels: it also learns from its own beliefs, smoothed over the graph."""

    epoch = 0
    beliefs: Tensor | None = None

    def losses(self) -> Iterator[Tensor]:
        self.epoch += 1
        logits = self(self.fitted_nodes)
        loss = self.loss(logits, self.fitted_nodes, doubt=0.1)
        if self.beliefs is not None and self.epoch > _EPOCHS_BEFORE_TEACHING:
            others = self.labels.parts != TRAIN
            loss = loss + cross_entropy(logits[others], self.beliefs[others])
        yield loss

    def validation_loss(self) -> float:
        # This pass is without dropout, so it also gives the best beliefs to learn from.
        logits = self(self.fitted_nodes)
        beliefs = logits.softmax(dim=1)
        beliefs[self.fitted_nodes] = self.labels.shown(self.fitted_nodes)[self.fitted_nodes]
        sharpened = self.propagation(beliefs, reach=0.9) ** 1.3
        self.beliefs = sharpened / sharpened.sum(dim=1, keepdim=True)
        return self._checked(logits)


def graph_classifier(graph: Graph, labels: Labels, architecture: Architecture) -> GraphClassifier:
    kind = HintedClassifier if architecture.residual else SelfTaughtClassifier
    return kind(graph, labels, architecture)
