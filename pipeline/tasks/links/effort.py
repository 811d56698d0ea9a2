"""What each effort spends."""

from dataclasses import dataclass

from socialgnn.tasks.links.ranker import RankerShape


@dataclass(frozen=True)
class Effort:
    width: int
    epochs: int
    """The most for the graph network. A third come after the ranker's lessons, on more pairs."""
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
        epochs=48,
        learning_rate=0.007,
        breadth=1,
        lesson_slices=2,
        lesson_sources=12_000,
        ranker=RankerShape(width=32, members=1),
        ranker_epochs=4,
    ),
    "best": Effort(
        width=128,
        epochs=108,
        learning_rate=0.005,
        breadth=2,
        lesson_slices=1,
        lesson_sources=24_000,
        ranker=RankerShape(width=48, members=2),
        ranker_epochs=5,
    ),
}
