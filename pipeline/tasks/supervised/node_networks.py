"""The graph networks that predict for nodes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import torch
from torch import Tensor, nn

from socialgnn.graph.build import Graph
from socialgnn.models.architecture import Architecture
from socialgnn.models.encoder import Encoder, View
from socialgnn.models.inputs import Inputs
from socialgnn.models.layer import States
from socialgnn.models.paper_gcn import PaperGcn
from socialgnn.models.sampling import Sampler
from socialgnn.tasks.supervised.labels import TRAIN, Labels
from socialgnn.tasks.supervised.networks import Network
from socialgnn.tasks.supervised.propagation import Propagation

_SHOWN_SHARE = 0.6
_SAMPLED_BATCH = 4096
_HINT_HOPS = (1, 2, 4)
_EPOCHS_BEFORE_TEACHING = 16
_PAPERS_PENALTY = 5e-4


class NodeNetwork(Network):
    def __init__(self, graph: Graph, labels: Labels, architecture: Architecture) -> None:
        super().__init__(labels, architecture.embedding_size)
        self.architecture, self.graph = architecture, graph
        self.encoder = Encoder(architecture, graph, [0])
        self.sampler, self.fixed_view = None, None
        if architecture.fanout:
            self.sampler = Sampler(self.encoder, graph.relations, architecture.fanout)
            self.fixed_view = self.sampler.whole
        elif not architecture.described:
            self.fixed_view = self.encoder.view(graph.relations)

    def embed(self, shown: Tensor, rows: Tensor) -> Tensor:
        if self.sampler and self.training:
            view, read = self.sampler.around({0: rows})
            return self._encoded(view, range(1), self.hints(shown, read[0]))[0]
        return self._encoded(self._whole(), range(1), self.hints(shown), rows)[0]

    def node_embeddings(self, shown: Tensor) -> States:
        others = range(1, len(self.graph.nodes))
        return self._encoded(self._whole(), others, self.hints(shown)) if others else {}

    def losses(self) -> Iterator[Tensor]:
        yield self.loss(self.labels.fitted, self.batch_of(self.labels.fitted))

    def batch_of(self, rows: Tensor) -> Tensor:
        return rows[torch.randperm(len(rows))[:_SAMPLED_BATCH]] if self.sampler else rows

    def hints(self, shown: Tensor, rows: Tensor | slice = slice(None)) -> Tensor | None:
        return None

    def disturbed(self, view: View) -> View:
        """The view to train on."""
        return view

    def _whole(self) -> View:
        return self.fixed_view or self.encoder.view(self.graph.relations)

    def _encoded(
        self, view: View, labels: range, hints: Tensor | None, rows: Tensor | None = None
    ) -> States:
        embeddings: States = self.encoder(
            self.disturbed(view) if self.training else view, labels, hints, rows
        )
        return embeddings


class HintedNetwork(NodeNetwork):
    """Also reads the known labels around a node, and never that of one that it is judged on."""

    reads_labels = True

    def __init__(
        self, graph: Graph, labels: Labels, architecture: Architecture, propagation: Propagation
    ) -> None:
        super().__init__(graph, labels, architecture)
        self.propagation = propagation
        columns = (labels.target.width + 1) * (1 + len(_HINT_HOPS))
        self.hinting = nn.Linear(columns, architecture.width, bias=False)

    def hints(self, shown: Tensor, rows: Tensor | slice = slice(None)) -> Tensor:
        """From each node's own label, and the labels' means in rings around it."""
        known = self.labels.shown(shown)
        rings, ring = [known], torch.zeros_like(known)
        for hop, heard in enumerate(islice(self.propagation.echoes(known), _HINT_HOPS[-1]), 1):
            ring += heard
            if hop in _HINT_HOPS:
                # Means, unlike counts, stay the same when more of the labels are shown.
                rings.append(ring / (ring[:, -1:] + 0.02))
                ring = torch.zeros_like(heard)
        hints: Tensor = self.hinting(torch.cat(rings, dim=1)[rows])
        return hints

    def losses(self) -> Iterator[Tensor]:
        shown, hidden = self.labels.deal(_SHOWN_SHARE)
        yield self.loss(shown, self.batch_of(hidden))


class SelfTaughtNetwork(NodeNetwork):
    """For classes with few labels: it also learns from its own beliefs, smoothed over the graph."""

    epoch = 0
    beliefs: Tensor | None = None

    def __init__(
        self, graph: Graph, labels: Labels, architecture: Architecture, propagation: Propagation
    ) -> None:
        super().__init__(graph, labels, architecture)
        self.propagation, self.everyone = propagation, torch.arange(len(labels.truth))
        self.others = self.everyone[labels.parts != TRAIN]

    def disturbed(self, view: View) -> View:
        """Half the nodes lose their features, as in GRAND (Feng et al., 2020)."""
        own, *others = view.inputs
        kept = torch.randint(2, (len(own.dense),)) * 2.0
        return replace(
            view, inputs=[Inputs(own.dense * kept[:, None], own.sets.scaled(kept)), *others]
        )

    def losses(self) -> Iterator[Tensor]:
        self.epoch += 1
        labels, target = self.labels, self.labels.target
        known, others = self.batch_of(labels.fitted), self.batch_of(self.others)
        outputs = self(labels.fitted, torch.cat([known, others]))
        loss = target.loss(outputs[: len(known)], labels.truth[known] * 0.9 + 0.1 / target.width)
        if self.beliefs is not None and self.epoch > _EPOCHS_BEFORE_TEACHING:
            loss = loss + target.loss(outputs[len(known) :], self.beliefs[others])
        yield loss

    def validation_loss(self) -> float:
        # This pass is without dropout, so it also gives the best beliefs to learn from.
        labels = self.labels
        outputs = self(labels.fitted, self.everyone)
        smoothed = self.propagation(labels.shown(labels.fitted), outputs.softmax(dim=1), 0.85)
        beliefs, shares = nn.functional.normalize(smoothed**1.5, p=1), labels.prior(labels.checked)
        # Left alone, self-teaching lets the larger classes swallow the smaller.
        self.beliefs = nn.functional.normalize(beliefs * shares / beliefs.mean(dim=0), p=1)
        return self.tempered_loss(outputs[labels.checked], labels.checked)


class PaperNetwork(Network):
    """softmax(Â ReLU(Â X W0) W1), with the paper's penalty on W0."""

    def __init__(self, graph: Graph, labels: Labels, architecture: Architecture) -> None:
        super().__init__(labels, architecture.embedding_size, bias=False)
        nn.init.xavier_uniform_(self.head.weight)
        self.architecture, self.encoder = architecture, PaperGcn(architecture, graph)

    def embed(self, shown: Tensor, rows: Tensor) -> Tensor:
        embedded: Tensor = self.encoder().index_select(0, rows)
        return embedded

    def losses(self) -> Iterator[Tensor]:
        squares = sum(each.square().sum() for each in self.encoder.parameters())
        yield self.loss(self.labels.fitted, self.labels.fitted) + _PAPERS_PENALTY / 2 * squares
