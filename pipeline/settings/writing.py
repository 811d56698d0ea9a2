"""`[write]` and `[gate]`."""

from typing import Literal

from pydantic import Field

from socialgnn.settings.base import Name, Settings


class Write(Settings):
    """Other names for what the job writes, or false to leave one out."""

    prediction: Name | bool = Field(default=True, description="The property for the class.")
    confidence: Name | bool = Field(default=True, description="The property for its probability.")
    relationship: Name | bool = Field(default=True, description="The type of suggested links.")
    embedding: Name | bool = Field(default=True, description="The property for the embedding.")
    vector_index: Name | bool = Field(default=True, description="The index on the embedding.")
    reasons: bool = Field(default=True, description="Whether suggestions say why they were made.")
    group: Name | Literal[True] = Field(
        default=True, description="The label of the group nodes that the job makes."
    )
    run: Name | Literal[True] = Field(
        default=True, description="The property that names the run. It cannot be off."
    )


class Gate(Settings):
    """When to hold a run back, and leave the live results as they are."""

    enabled: bool = Field(default=True, description="False publishes any run with finite results.")
    max_shrink: float = Field(
        default=0.3, gt=0, le=1, description="The share of the subgraph that may vanish at once."
    )
