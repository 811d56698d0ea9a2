"""One trainer for every network: seeded, stopped early, and able to race several."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from socialgnn.diagnostics import Check
from socialgnn.models.processor import compiled_products, reusing_memory
from socialgnn.progress import progress, tell_training
from socialgnn.settings import Model


class Learner(nn.Module, ABC):
    """A network together with its task's batches and loss."""

    curve: list[Check]
    """How its training went."""
    steady_shapes = True
    """False for many small batches that differ in size."""

    @abstractmethod
    def losses(self) -> Iterator[Tensor]:
        """The loss of each batch of one epoch. The weights are updated between batches."""

    @abstractmethod
    def validation_loss(self) -> float:
        """How badly the weights do on data that is not fitted. Lower is better."""


L = TypeVar("L", bound=Learner)


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to train. All lengths are in epochs."""

    epochs: int
    patience: int
    learning_rate: float
    weight_decay: float = 0.0
    penalty: float = 0.0
    """An L2 term in the loss. Unlike decay, it holds back the weights of rare inputs the most."""
    averaging: float = 0.0
    """Over about how many steps the weights that are checked and kept are averaged."""
    check_every: int = 1
    grace: int = 0
    """How long before patience starts to run out, as the first steps can overshoot."""
    heat: int = 0
    """How long each of several candidates trains before only the best goes on."""

    def overruled(self, model: Model) -> "Schedule":
        """With the settings that the job states."""
        names = {"epochs", "learning_rate", "weight_decay"}
        return replace(self, **model.model_dump(include=names, exclude_none=True))


referee: ContextVar[Callable[[str, Check], None] | None] = ContextVar("referee", default=None)
"""Is shown each training's title and checks, and may end it by raising."""


def train(title: str, candidates: Sequence[Callable[[], L]], schedule: Schedule, seed: int) -> L:
    """Build and train the candidates, and return the best with its best weights."""
    heat = min(schedule.heat, schedule.epochs) if len(candidates) > 1 else 0
    total = schedule.epochs + heat * (len(candidates) - 1)
    with seeded(seed), reusing_memory() as tidy, progress(title, total) as advance:
        trainings = [_Training(make(), schedule) for make in candidates]

        def run(training: _Training[L], until: int) -> None:
            while training.may_go_on(until):
                training.run_epoch(last=training.epoch + 1 == until)
                tidy()
                advance(1)
                curve, judge = training.learner.curve, referee.get()
                if judge and curve and curve[-1].epoch == training.epoch:
                    judge(title, curve[-1])
                done = sum(each.epoch for each in trainings)
                standing = f"epoch {training.epoch} of at most {schedule.epochs}"
                tell_training(title, min(done / total, 0.99), standing)

        for training in trainings:
            run(training, heat)
        best = min(trainings, key=lambda training: training.best_loss)
        run(best, schedule.epochs)
    tell_training(title, 1, f"kept epoch {best.best_epoch} of {best.epoch}")
    best.learner.load_state_dict(best.best_weights)
    return best.learner.eval().requires_grad_(False)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch for the block, and leave the caller's random numbers as they were."""
    gpus = [torch.cuda.current_device()] if torch.get_default_device().type == "cuda" else []
    with torch.random.fork_rng(devices=gpus), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        yield


class _Training(Generic[L]):
    def __init__(self, learner: L, schedule: Schedule) -> None:
        self.learner = learner
        self.schedule = schedule
        learner.curve = []
        self.epoch = self.best_epoch = 0
        self.best_loss = math.inf
        self.best_weights = _copy(learner.state_dict())
        self.weights: list[Tensor] = [
            each for each in learner.parameters() if each.numel() and each.requires_grad
        ]
        self.means = [torch.zeros_like(each) for each in self.weights]
        self.squares = [torch.zeros_like(each) for each in self.weights]
        self.averages = [each.detach().clone() for each in self.weights if schedule.averaging]
        self.steps = [torch.zeros(()) for _ in self.weights]

    def may_go_on(self, until: int) -> bool:
        idle = self.epoch - max(self.best_epoch, self.schedule.grace)
        return self.epoch < until and idle < self.schedule.patience

    def run_epoch(self, last: bool) -> None:
        with compiled_products() if self.learner.steady_shapes else nullcontext():
            losses = [self._step(loss) for loss in self.learner.train().losses()]
        self.epoch += 1
        if last or self.epoch % self.schedule.check_every == 0:
            self._check(fmean(losses))

    def _step(self, loss: Tensor) -> float:
        gradients = torch.autograd.grad(loss, self.weights, materialize_grads=True)
        # The function, as the AdamW class takes two seconds to import torch's compiler.
        with torch.no_grad():
            if penalty := self.schedule.penalty:
                pairs = zip(gradients, self.weights, strict=True)
                gradients = tuple(each.add(weights, alpha=penalty) for each, weights in pairs)
            adamw(
                self.weights,
                [gradient.contiguous() for gradient in gradients],
                self.means,
                self.squares,
                [],
                self.steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.99,
                lr=self.schedule.learning_rate,
                weight_decay=self.schedule.weight_decay,
                eps=1e-8,
                maximize=False,
            )
            for average, weights in zip(self.averages, self.weights, strict=False):
                # Early weights are far from good, so it spans at most a fifth of the steps so far.
                average.lerp_(
                    weights, (5 / (self.steps[0] + 4)).clamp(min=1 / self.schedule.averaging)
                )
        return loss.item()

    def _check(self, training_loss: float) -> None:
        self._swap_with_averages()
        with torch.no_grad():
            loss = self.learner.eval().validation_loss()
        self.learner.curve.append(Check(epoch=self.epoch, training=training_loss, validation=loss))
        if loss < self.best_loss:
            self.best_loss, self.best_epoch = loss, self.epoch
            self.best_weights = _copy(self.learner.state_dict())
        self._swap_with_averages()

    def _swap_with_averages(self) -> None:
        for average, weights in zip(self.averages, self.weights, strict=False):
            average.data, weights.data = weights.data, average.data


def _copy(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.clone() for name, tensor in weights.items()}
