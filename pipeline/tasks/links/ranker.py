"""The small network that turns a candidate's signals into its score."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from socialgnn.models.trainer import Learner
from socialgnn.tasks.links.candidates import Candidates
from socialgnn.tasks.links.held_out import HeldOut

_WIDTH = 32
_LISTS_IN_BATCH = 128


class Ranker(nn.Module):
    """A weighted sum of the standardised signals, corrected by two hidden layers."""

    centre: Tensor
    spread: Tensor

    def __init__(self, signals: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(signals))
        self.register_buffer("spread", torch.ones(signals))
        self.direct = nn.Parameter(torch.zeros(signals))
        self.hidden = nn.Sequential(
            nn.Linear(signals, _WIDTH),
            nn.ReLU(inplace=True),
            nn.Linear(_WIDTH, _WIDTH),
            nn.ReLU(inplace=True),
            nn.Linear(_WIDTH, 1, bias=False),
        )

    def forward(self, signals: Tensor) -> Tensor:
        """[..., signals] to [...]."""
        standard = (signals - self.centre).div_(self.spread)
        scores: Tensor = self.hidden(standard)[..., 0] + standard @ self.direct
        return scores


@dataclass(frozen=True)
class Lists:
    """The candidate lists that hold a held-out partner, padded to one length for training."""

    signals: Tensor
    absent: Tensor
    votes: Tensor

    @classmethod
    def of(cls, candidates: Candidates, held_out: HeldOut) -> Self:
        hits = held_out.hits(candidates.targets)
        useful = hits.any(dim=1)
        rows = candidates.present.flatten().cumsum(0).view_as(hits) - 1
        return cls(
            candidates.signals[rows[useful].clamp(min=0)],
            ~candidates.present[useful],
            # Recall is a mean over sources, so a source's partners share one vote between them.
            (hits / torch.from_numpy(held_out.partners)[:, None])[useful],
        )

    @classmethod
    def joined(cls, several: Iterable[Self]) -> Self:
        parts = list(several)
        length = max(each.votes.shape[1] for each in parts)
        padded = [(each, (0, length - each.votes.shape[1])) for each in parts]
        return cls(
            torch.cat([pad(each.signals, (0, 0, *more)) for each, more in padded]),
            torch.cat([pad(each.absent, more, value=True) for each, more in padded]),
            torch.cat([pad(each.votes, more) for each, more in padded]),
        )

    def __len__(self) -> int:
        return len(self.votes)

    def loss(self, ranker: Ranker, lists: Tensor | slice) -> Tensor:
        scores = ranker(self.signals[lists]).masked_fill(self.absent[lists], -1e9)
        loss: Tensor = -(scores.log_softmax(dim=1) * self.votes[lists]).sum()
        return loss / self.votes[lists].sum()


class RankerLearner(Learner):
    """Fits a ranker with a listwise softmax."""

    def __init__(self, training: Lists, validation: Lists) -> None:
        super().__init__()
        self.training_lists = training
        self.validation_lists = validation or training
        self.ranker = Ranker(training.signals.shape[-1])
        sample = slice(None, None, len(training) // 1000 + 1)
        signals = training.signals[sample][~training.absent[sample]]
        self.ranker.centre.copy_(signals.mean(dim=0))
        self.ranker.spread.copy_(signals.std(dim=0, correction=0).clamp(min=0.05))

    def losses(self) -> Iterator[Tensor]:
        size = min(_LISTS_IN_BATCH, len(self.training_lists) // 12 + 1)
        for batch in torch.randperm(len(self.training_lists)).split(size):
            yield self.training_lists.loss(self.ranker, batch)

    def validation_loss(self) -> float:
        return float(self.validation_lists.loss(self.ranker, slice(None)))
