"""What a kind of target provides."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import pandas as pd
import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor

from socialgnn.errors import InputError
from socialgnn.evaluation import Scores
from socialgnn.tables import one_a_row

MAX_CLASSES = 1000

ClassName = bool | int | float | str


class Target(BaseModel):
    """A target, fitted to the training part's values and saved with the model.

    All tensors are [items, width]. A network gives `outputs`, which become `beliefs`, which become
    `guesses`. Those are in the same form as the `truth`.
    """

    model_config = ConfigDict(frozen=True)

    guess_name: ClassVar[str] = "majority_class"
    """The baseline that knows nothing about an item."""

    @classmethod
    @abstractmethod
    def fit(cls, values: pd.Series, balance: bool) -> Self:
        """To values without gaps, in a series that is named as users know it."""

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def encode(self, values: pd.Series) -> Tensor:
        """The truth, with zeros for a gap."""

    def learnable(self, truth: Tensor) -> Tensor:
        """Which known values the outputs can express."""
        return torch.ones(len(truth), dtype=torch.bool)

    @abstractmethod
    def loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        """The mean over items."""

    def beliefs(self, outputs: Tensor) -> Tensor:
        return outputs

    def outputs(self, beliefs: Tensor) -> Tensor:
        return beliefs

    def sharpened(self, outputs: Tensor, sharpness: float, bend: float) -> Tensor:
        """Scaled, and where the target allows, by more or less the surer they are."""
        return outputs * sharpness

    def leanings(self) -> Sequence[float]:
        """The ways to `decide` that validation chooses from. The first is neutral."""
        return [0.0]

    def decide(self, beliefs: Tensor, leaning: float) -> Tensor:
        return beliefs

    def merit(self, guesses: Tensor, truth: Tensor) -> float:
        """What a leaning is chosen by."""
        return float(self.outcomes(guesses, truth).mean())

    @abstractmethod
    def outcomes(self, guesses: Tensor, truth: Tensor) -> Tensor:
        """Each item's score, which is at most 1."""

    def weights(self, truth: Tensor) -> Tensor:
        """How much each item's outcome counts when predictors are compared. Their mean is 1."""
        return torch.ones(len(truth))

    @abstractmethod
    def scores(self, beliefs: Tensor, guesses: Tensor, truth: Tensor) -> Scores:
        """The headline comes first."""

    def stated(self, beliefs: Tensor, guesses: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
        """The probabilities that would be published, and whether each came true."""
        return beliefs[guesses > 0], truth[guesses > 0]

    @abstractmethod
    def values(self, beliefs: Tensor, guesses: Tensor, threshold: float) -> dict[str, Any]:
        """The columns to publish, in the target's own type."""

    @staticmethod
    @abstractmethod
    def grade(predicted: list[Any], arrived: list[Any]) -> Scores:
        """How published predictions did on values that have come since."""

    @staticmethod
    @abstractmethod
    def summary(values: pd.Series) -> str:
        """The known values in a few words."""

    def notes(self, truth: Tensor) -> list[str]:
        return []


class Categorical(Target):
    """A target with a column for each class."""

    classes: list[ClassName]

    @property
    def width(self) -> int:
        return len(self.classes)

    @staticmethod
    def classes_in(values: pd.Series) -> list[ClassName]:
        classes = sorted(values.dropna().unique().tolist())
        if len(classes) < 2:
            found = f"only {classes[0]!r}" if classes else "no class"
            raise InputError(
                f"{values.name} has {found} among the examples to train on. Give examples of at "
                "least two classes, and check any `where` or `split`."
            )
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"{values.name} has {len(classes):,} different values, and the most is "
                f"{MAX_CLASSES:,} classes. Choose a target with fewer."
            )
        return classes

    def encode(self, values: pd.Series) -> Tensor:
        held = one_a_row(values.reset_index(drop=True))
        code = {name: place for place, name in enumerate(self.classes)}
        codes = torch.tensor([code.get(each, -1) for each in held.tolist()], dtype=torch.long)
        truth = torch.zeros(len(values), self.width + 1)
        truth[torch.tensor(held.index.to_numpy()), codes] = 1
        return truth[:, :-1].contiguous()

    @staticmethod
    def summary(values: pd.Series) -> str:
        shares = one_a_row(values).value_counts() / len(values)
        listed = [f"{name} {share:.0%}" for name, share in shares.head(8).items()]
        return ", ".join(listed + [f"{len(shares) - 8:,} more"] * (len(shares) > 8))

    def notes(self, truth: Tensor) -> list[str]:
        counts = truth.sum(dim=0).tolist()
        rare = [repr(name) for name, count in zip(self.classes, counts, strict=True) if count < 3]
        if not rare:
            return []
        return [f"Classes with under 3 examples ({len(rare)}): {', '.join(rare[:5])}."]


def macro_f1(guesses: Tensor, truth: Tensor) -> float:
    """F1 averaged over the classes that occur or are guessed."""
    f1 = 2 * (guesses * truth).sum(dim=0) / (guesses + truth).sum(dim=0)
    return float(f1[(guesses + truth).any(dim=0)].mean().nan_to_num())


def ranks(values: Tensor) -> Tensor:
    """From 1, with ties sharing their mean."""
    return torch.tensor(pd.Series(values.numpy(force=True)).rank().to_numpy())
