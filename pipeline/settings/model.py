"""`[model]` and `[tune]`."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from socialgnn.settings.base import Settings

# Each kind is the module of that name in socialgnn.models.
ModelKind = Literal["gcn", "graphsage", "gat", "gin", "chebnet", "spectral", "recurrent", "mlp"]
Aggregator = Literal["mean", "sum", "max", "lstm", "symmetric"]

OF_ONE_KIND: dict[str, ModelKind] = {
    "paper": "gcn",
    "aggregator": "graphsage",
    "heads": "gat",
    "order": "chebnet",
    "eigenvectors": "spectral",
}
"""The settings that only one kind of model has."""


class Model(Settings):
    """The network and its training. What is unset is chosen for you."""

    kind: ModelKind | None = Field(default=None, description="Unset, validation chooses.")
    embedding_size: int = Field(default=64, ge=2, le=2048, description="Numbers in an embedding.")
    effort: Literal["standard", "best"] = Field(
        default="standard", description='"best" may take ten times as long.'
    )
    layers: int | None = Field(default=None, ge=1, le=8, description="Hops that the network sees.")
    epochs: int | None = Field(default=None, ge=1, le=100_000, description="The most to train for.")
    ranker: bool = Field(default=True, description="For links: false keeps the GNN's own order.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Fixes the splits and the training.")
    warm_start: bool = Field(
        default=True, description="Start from the live model's weights, where that leaks nothing."
    )
    device: Literal["auto", "cpu", "cuda"] = Field(
        default="auto", description='"auto" uses a GPU if there is one that the job fits in.'
    )
    width: int | None = Field(default=None, ge=2, le=2048, description="Numbers in a node's state.")
    dropout: float | None = Field(default=None, ge=0, le=0.9, description="The share to drop.")
    learning_rate: float | None = Field(default=None, gt=0, le=1, description="AdamW's.")
    weight_decay: float | None = Field(default=None, ge=0, le=10, description="AdamW's.")
    positions: int | None = Field(
        default=None, ge=0, le=256, description="Laplacian eigenvectors to add as features."
    )
    fanout: PositiveInt | None = Field(
        default=None, description="Neighbours to sample in training. Unset, only if memory asks."
    )
    paper: bool = Field(default=False, description="For gcn: exactly the paper's two layers.")
    aggregator: Aggregator | None = Field(default=None, description="For graphsage. Unset, mean.")
    heads: int | None = Field(default=None, ge=1, le=16, description="For gat. Unset, 4.")
    order: int | None = Field(default=None, ge=1, le=16, description="For chebnet. Unset, 2.")
    eigenvectors: int | None = Field(
        default=None, ge=1, le=3000, description="For spectral: how many of the lowest to use."
    )

    @property
    def can_sample(self) -> bool:
        """Whether a sample of a node's neighbours can stand for them all."""
        whole = self.kind in ("chebnet", "spectral", "recurrent") or self.paper
        return not whole and self.aggregator not in ("max", "lstm")

    @model_validator(mode="after")
    def _settings_suit_the_kind(self) -> Self:
        for name, kind in OF_ONE_KIND.items():
            if getattr(self, name) and self.kind != kind:
                raise ValueError(f'{name} is a setting of kind = "{kind}". Set that, or remove it.')
        if self.fanout and not self.can_sample:
            raise ValueError("this model needs all of a node's neighbours. Remove fanout.")
        if self.layers and self.kind == "recurrent":
            raise ValueError("recurrent repeats one layer until it settles. Remove layers.")
        if self.paper and (self.layers or self.width or self.positions):
            raise ValueError(
                "the paper's GCN has two layers, the width embedding_size, and only the features. "
                "Remove layers, width and positions."
            )
        return self


class Tune(Settings):
    """Search for the [model] settings that are unset, starting from the live run's best."""

    minutes: float = Field(default=0, ge=0, le=1440, description="How long for. 0 is no search.")
    trials: PositiveInt | None = Field(default=None, description="The most settings to try.")

    @model_validator(mode="after")
    def _has_a_budget(self) -> Self:
        if self.trials and not self.minutes:
            raise ValueError("a search needs a time budget. Add minutes.")
        return self
