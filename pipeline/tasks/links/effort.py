"""What each effort spends."""

from dataclasses import dataclass

from socialgnn.tasks.links.ranker import RankerShape


@dataclass(frozen=True)
class Effort:
    width: int
    epochs: int
    """Of the graph network. The last third comes after the ranker's lessons, and on more pairs."""
    learning_rate: float
    breadth: int
    """Multiplies the number of candidates."""
    lesson_slices: int
    """How many slices of the pairs one lesson of the ranker moves on by."""
    lesson_sources: int
    """The most sources in all of its lessons, which bounds the work on a large graph."""
    ranker: RankerShape
    ranker_epochs: int


EFFORTS = {
    "standard": Effort(
        width=64,
        epochs=60,
        learning_rate=0.007,
        breadth=1,
        lesson_slices=2,
        lesson_sources=14_000,
        ranker=RankerShape(width=32, members=1),
        ranker_epochs=6,
    ),
    "best": Effort(
        width=128,
        epochs=150,
        learning_rate=0.004,
        breadth=2,
        lesson_slices=1,
        lesson_sources=30_000,
        ranker=RankerShape(width=48, members=2),
        ranker_epochs=8,
    ),
}
