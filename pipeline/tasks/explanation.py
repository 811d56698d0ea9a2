"""What lies behind one node's results."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Neighbour(_Part):
    label: str
    key: int | str
    known: Any
    """Its own target, where it has one."""
    effect: float


class Feature(_Part):
    feature: str
    value: Any
    effect: float


class Explanation(_Part):
    """The greatest effects come first. An effect is how far `unit` falls without that one thing."""

    label: str
    key: int | str
    predictor: str
    values: dict[str, Any] = {}
    unit: str = ""
    neighbours: list[Neighbour] = []
    features: list[Feature] = []
    suggestions: list[dict[str, Any]] = []
    """For links: each one's `target`, `rank`, `score` and stored reasons."""
    notes: list[str] = []
