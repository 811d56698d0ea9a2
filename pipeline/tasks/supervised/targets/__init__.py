"""What is predicted: one class, a list of classes, or a number."""

from typing import Annotated

import pandas as pd
import pyarrow as pa
from pydantic import Field

from socialgnn.errors import InputError
from socialgnn.graph.encodings import shape_of
from socialgnn.job import Job
from socialgnn.settings import NodeRegression
from socialgnn.tasks.supervised.targets.base import Target
from socialgnn.tasks.supervised.targets.class_lists import ClassLists
from socialgnn.tasks.supervised.targets.classes import Classes
from socialgnn.tasks.supervised.targets.quantity import Quantity

__all__ = ["AnyTarget", "ClassLists", "Classes", "Quantity", "Target", "kind_of_target"]

AnyTarget = Annotated[Classes | ClassLists | Quantity, Field(discriminator="kind")]


def kind_of_target(job: Job, values: pd.Series) -> type[Classes | ClassLists | Quantity]:
    """`values` is named as users know it."""
    shape = shape_of(pa.array(values).type)
    if isinstance(job.task, NodeRegression):
        if shape not in ("integers", "floats", "nothing"):
            raise InputError(f"{values.name} holds {shape}. Choose a target that holds numbers.")
        return Quantity
    if shape in ("lists of strings", "lists of integers", "lists of nothing"):
        return ClassLists
    whole = shape == "floats" and not (values != values.round()).any()
    if not whole and shape not in ("strings", "integers", "booleans", "nothing"):
        raise InputError(
            f"{values.name} holds {shape}, which are not classes. Choose a target with strings, "
            'whole numbers, booleans or lists of them, or the kind "node_regression".'
        )
    return Classes
