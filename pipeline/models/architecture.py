"""The shape of an encoder, and how a job's settings overrule a task's recipe for it."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from socialgnn.graph.build import Graph
from socialgnn.models.footprint import FANOUT, needs_sampling
from socialgnn.settings import OF_ONE_KIND, Aggregator, Model, ModelKind

USUAL_KINDS: tuple[ModelKind, ...] = ("gcn", "graphsage")
"""Those that validation chooses from at the standard effort."""


class Architecture(BaseModel):
    """All that is needed, beside a graph's encoded features, to build an encoder again."""

    model_config = ConfigDict(frozen=True)

    kind: ModelKind
    layers: int
    width: int
    embedding_size: int
    dropout: float
    member_dropout: float = 0.0
    """Of the members of sets and texts, which are many and so are easily overfitted."""
    residual: bool
    """Whether layers are normalised, add to their input and see degrees. Without, they smooth
    more and can learn less, which suits a graph with few labels."""
    identified: list[str]
    """The labels whose nodes also read a random vector, seeded by key, that tells them apart."""
    described: list[int]
    """The places of the relations whose links' features are read."""
    paper: bool = False
    aggregator: Aggregator = "mean"
    heads: int = 4
    order: int = 2
    eigenvectors: int | None = None
    fanout: int | None = None
    """The neighbours that a node hears in training, if they are sampled."""

    @property
    def reads_graph(self) -> bool:
        return self.kind != "mlp"


@dataclass(frozen=True)
class Shape:
    """What a task would choose."""

    width: int = 64
    layers: int = 2
    dropout: float = 0.0
    member_dropout: float = 0.0
    residual: bool = True

    def architectures(
        self,
        model: Model,
        graph: Graph,
        identified: Iterable[str],
        kinds: Iterable[ModelKind] = USUAL_KINDS,
    ) -> list[Architecture]:
        """One for the kind that the job names, or else for each of `kinds`."""
        described = [at for at, each in enumerate(graph.relations) if each.links.described]
        width = model.width or max(model.embedding_size, self.width)
        layers, nodes = model.layers or self.layers, sum(map(len, graph.nodes.values()))
        fanout = model.fanout or (FANOUT if needs_sampling(nodes, width, layers) else None)
        named = {name: value for name in OF_ONE_KIND if (value := getattr(model, name))}
        heads = named.get("heads", Architecture.model_fields["heads"].default)
        return [
            Architecture(
                kind=kind,
                layers=1 if kind == "recurrent" else layers,
                width=width + -width % heads * (kind == "gat"),
                embedding_size=model.embedding_size,
                dropout=self.dropout if model.dropout is None else model.dropout,
                member_dropout=self.member_dropout,
                residual=self.residual,
                identified=[*identified] * (kind != "mlp"),
                # Gates would change the eigenvectors at every step.
                described=[] if kind in ("mlp", "spectral") or model.paper else described,
                fanout=fanout if model.can_sample else None,
                **named,
            )
            for kind in ([model.kind] if model.kind else kinds)
        ]
