"""Keeping the running mean of a network's weights, which is steadier than its latest ones."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

from torch import Tensor, nn

from socialgnn.models.trainer import Learner

N = TypeVar("N", bound=nn.Module)

# The mean leans on about the last fifth of the steps, however many there are.
_PACE = 5


class Averaging(Learner, Generic[N]):
    """During an epoch `network` has the weights that learn, and at all other times their mean."""

    def __init__(self, network: N) -> None:
        super().__init__()
        self.network = network
        self._aside = [each.detach().clone() for each in network.parameters()]
        self._steps = 0

    @abstractmethod
    def batch_losses(self, network: N) -> Iterator[Tensor]:
        """The loss of each batch of one epoch."""

    def losses(self) -> Iterator[Tensor]:
        weights = [each.detach() for each in self.network.parameters()]
        self._swap(weights)
        for loss in self.batch_losses(self.network):
            yield loss
            self._steps += 1
            for mean, latest in zip(self._aside, weights, strict=True):
                mean.lerp_(latest, _PACE / (self._steps + _PACE - 1))
        self._swap(weights)

    def _swap(self, weights: list[Tensor]) -> None:
        held = [each.clone() for each in weights]
        for each, other in zip(weights, self._aside, strict=True):
            each.copy_(other)
        self._aside = held
