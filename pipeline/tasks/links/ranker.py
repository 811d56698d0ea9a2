"""The small network that turns a candidate's signals into its score."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn
from torch.nn.functional import pad

from socialgnn.models.trainer import Learner
from socialgnn.tasks.links.candidates import Candidates
from socialgnn.tasks.links.held_out import HeldOut

_LISTS_IN_BATCH = 64
# So that the hidden states stay in the cache.
_ROWS_AT_ONCE = 4096


class RankerShape(BaseModel):
    model_config = ConfigDict(frozen=True)

    width: int
    members: int
    """How many networks, which start differently and learn apart, are averaged."""


class Ranker(nn.Module):
    """A weighted sum of the standardised signals, corrected by two hidden layers."""

    centre: Tensor
    spread: Tensor

    def __init__(self, signals: int, shape: RankerShape) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(signals))
        self.register_buffer("spread", torch.ones(signals))
        self.direct = nn.Parameter(torch.zeros(shape.members, signals))
        self.hidden = nn.ModuleList(
            nn.Sequential(
                nn.Linear(signals, shape.width),
                nn.SiLU(),
                nn.Linear(shape.width, shape.width),
                nn.SiLU(),
                nn.Linear(shape.width, 1, bias=False),
            )
            for _ in range(shape.members)
        )

    def forward(self, signals: Tensor) -> Tensor:
        """[rows, signals] to [rows]."""
        chunks = [signals.cuda()] if self.centre.is_cuda else signals.split(_ROWS_AT_ONCE)
        return torch.cat([self.opinions(self.standard(x)).mean(dim=0) for x in chunks]).cpu()

    def standard(self, signals: Tensor) -> Tensor:
        return (signals - self.centre).div_(self.spread)

    def opinions(self, standard: Tensor) -> Tensor:
        """[members, rows]."""
        members = zip(self.hidden, self.direct, strict=True)
        return torch.stack([hidden(standard)[:, 0] + standard @ own for hidden, own in members])


@dataclass(frozen=True)
class Lists:
    """The candidate lists that hold a held-out partner. `signals` has a row for each `present`."""

    signals: Tensor
    present: Tensor
    votes: Tensor

    @classmethod
    def of(cls, candidates: Candidates, held_out: HeldOut) -> Self:
        hits = held_out.hits(candidates.targets)
        # Recall is a mean over sources, so a source's partners share one vote between them.
        votes = hits / torch.from_numpy(held_out.partners)[:, None]
        (useful,) = cls(candidates.signals, candidates.present, votes).taken([hits.any(dim=1)])
        return useful

    @classmethod
    def joined(cls, several: Iterable[Self]) -> Self:
        parts = list(several)
        length = max(each.votes.shape[1] for each in parts)
        padded = [(each, (0, length - each.votes.shape[1])) for each in parts]
        return cls(
            torch.cat([each.signals for each in parts]),
            torch.cat([pad(each.present, more) for each, more in padded]),
            torch.cat([pad(each.votes, more) for each, more in padded]),
        )

    def __len__(self) -> int:
        return len(self.votes)

    def taken(self, choices: Iterable[Tensor]) -> Iterator[Self]:
        """The lists of each index or mask."""
        rows = self.present.flatten().cumsum(0).view_as(self.present) - 1
        for lists in choices:
            present = self.present[lists]
            signals = self.signals.index_select(0, rows[lists][present])
            yield type(self)(signals, present, self.votes[lists])

    def loss(self, scores: Tensor) -> Tensor:
        """The mean over [members, rows] of the listwise cross-entropy."""
        nobody = torch.full((len(scores), *self.votes.shape), -1e9)
        log_shares = nobody.masked_scatter(self.present, scores).log_softmax(dim=2)
        return -(log_shares * self.votes).sum() / (self.votes.sum() * len(scores))


class RankerLearner(Learner):
    """Fits a ranker with a listwise softmax."""

    steady_shapes = False

    def __init__(self, training: Lists, validation: Lists, shape: RankerShape) -> None:
        super().__init__()
        self.network = ranker = Ranker(training.signals.shape[1], shape)
        sample = training.signals[:: len(training.signals) // 100_000 + 1]
        ranker.centre.copy_(sample.mean(dim=0))
        ranker.spread.copy_(sample.std(dim=0, correction=0).clamp(min=0.05))
        self.validation = validation or training
        size = min(_LISTS_IN_BATCH, len(training) // 12 + 1)
        self.batches = [
            Lists(ranker.standard(each.signals), each.present, each.votes)
            for each in training.taken(torch.randperm(len(training)).split(size))
        ]

    def losses(self) -> Iterator[Tensor]:
        for at in torch.randperm(len(self.batches)).tolist():
            yield self.batches[at].loss(self.network.opinions(self.batches[at].signals))

    def validation_loss(self) -> float:
        return float(self.validation.loss(self.network(self.validation.signals)[None]))
