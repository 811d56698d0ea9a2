"""Views of the surroundings of a few nodes, in which a sample of neighbours stands for all."""

from collections.abc import Mapping
from dataclasses import replace

import torch
from torch import Tensor

from socialgnn.graph.build import Relation
from socialgnn.graph.sparse import Sparse
from socialgnn.models.encoder import Encoder, View
from socialgnn.models.layer import Block, States
from socialgnn.settings import Triple


class Sampler:
    """Arcs keep the weights that the whole graph gives them, scaled up for those left out. So a
    sampled sum is right on average, and the same network then runs on the whole graph."""

    def __init__(self, encoder: Encoder, relations: list[Relation], fanout: int) -> None:
        self._encoder, self._relations, self._fanout = encoder, relations, fanout
        with torch.no_grad():
            self.whole = encoder.view(relations)

    def around(
        self, seeds: States, visible: Mapping[Triple, Tensor] | None = None
    ) -> tuple[View, States]:
        """The view whose outputs are those of the distinct `seeds`, and the rows that it reads.

        `visible` has a 0 for each pair to leave out.
        """
        labels = range(len(self.whole.inputs))
        rows = {at: seeds.get(at, torch.zeros(0, dtype=torch.long)) for at in labels}
        blocks: list[Block] = []
        for places, hops in zip(self._encoder.read[::-1], self.whole.blocks[::-1], strict=True):
            relations = [self._relations[at] for at in places]
            block, rows = self._block(relations, hops, rows, visible or {})
            blocks.insert(0, block)
        inputs = [self.whole.inputs[at].of_rows(rows[at]) for at in labels]
        return View(
            blocks, inputs, {at: self.whole.surroundings[at][rows[at]] for at in labels}
        ), rows

    def _block(
        self,
        relations: list[Relation],
        hops: Block,
        targets: States,
        visible: Mapping[Triple, Tensor],
    ) -> tuple[Block, States]:
        """The block into `targets`, and its sources, which start with them."""
        drawn = [
            self._draw(hop.arcs, targets[relation.target], visible.get(relation.triple))
            for relation, hop in zip(relations, hops, strict=True)
        ]
        sources, place_of = {}, {}
        for at, own in targets.items():
            heard = torch.zeros(len(self.whole.inputs[at].dense), dtype=torch.bool)
            for relation, (_, senders, _) in zip(relations, drawn, strict=True):
                if relation.source == at:
                    heard[senders] = True
            heard[own] = False
            sources[at] = torch.cat([own, heard.nonzero()[:, 0]])
            place_of[at] = torch.empty(len(heard), dtype=torch.long)
            place_of[at][sources[at]] = torch.arange(len(sources[at]))
        block = []
        for relation, hop, (places, senders, weights) in zip(relations, hops, drawn, strict=True):
            own = targets[relation.target]
            shape = len(own), len(sources[relation.source])
            arcs = Sparse.between(place_of[relation.source][senders], places, weights, shape)
            block.append(replace(hop, arcs=arcs, own=None if hop.own is None else hop.own[own]))
        return block, sources

    def _draw(
        self, matrix: Sparse, targets: Tensor, visible: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For each drawn arc: its target's place in `targets`, its source, and its weight."""
        places, arcs, counts = matrix.drawn(targets, self._fanout)
        if visible is not None:
            shown = visible[arcs % len(visible)] > 0
            places, arcs = places[shown], arcs[shown]
        scale = counts / torch.bincount(places, minlength=len(targets)).clamp(min=1)
        return places, matrix.sources[arcs].long(), matrix.weights[arcs] * scale[places]
