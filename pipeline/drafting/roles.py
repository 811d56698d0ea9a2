"""What each property could be to a job, going by a sample of its values and by its name."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from socialgnn.database.profile import LabelProfile, Sample
from socialgnn.graph.encodings import floats, shape_of, suggested
from socialgnn.graph.encodings.lists import MAX_VECTOR_WIDTH, lengths_of
from socialgnn.settings import EncodingKind
from socialgnn.tables import array_of
from socialgnn.tasks.supervised.labels import PARTS
from socialgnn.window import seconds_per_unit

_TIME = re.compile(r"time|since|creat|join|date|(^|_)(at|ts)$", re.I)
_MADE = re.compile(r"creat|join|since|regist|sign", re.I)
_IDENTIFIER = re.compile(
    r"(?i:(^|_)(id|uuid|url|uri|e?mail|ip|phone|password|token|hash)s?$)|[a-z](Id|ID|IP|Url|File)$"
)
_ENDED = re.compile(r"^end|delet|expir|until|import|sync", re.I)
_MOSTLY_KNOWN = 0.8
_MOST_CLASSES = 50


def key_of(label: LabelProfile) -> str | None:
    """Indexed if possible, and of unique whole numbers or strings."""
    fitting = [
        str(name)
        for name, values in label.sample.values.items()
        if _shape(values) in ("integers", "strings")
        and (name in label.indexed or values.notna().all())
        and values.dropna().is_unique
    ]
    named = [name for name in fitting if name in label.indexed or _IDENTIFIER.search(name)]
    return min(
        named,
        key=lambda name: (name not in label.indexed, not label.indexed.get(name), name != "id"),
        default=None,
    )


def time_of(sample: Sample, of_nodes: bool) -> str | None:
    """When a node or relationship was made. A node has other dates, such as a birthday."""
    found = []
    for name, values in sample.values.items():
        if values.notna().mean() < _MOSTLY_KNOWN or _ENDED.search(str(name)):
            continue
        shape, named = _shape(values), (_MADE if of_nodes else _TIME).search(str(name))
        numbers = floats(array_of(values.dropna())) if shape in ("integers", "floats") else None
        unix = numbers is not None and len(numbers) and seconds_per_unit(np.median(numbers))
        if (named and (unix or shape == "dates")) or (shape == "dates" and not of_nodes):
            found += [str(name)] * (values.nunique() > 1)
    return min(found, key=lambda name: not _MADE.search(name), default=None)


def weight_of(sample: Sample) -> str | None:
    for name in ("weight", "strength", "count"):
        values = sample.values.get(name)
        if values is not None and _shape(values) in ("integers", "floats") and values.min() >= 0:
            return name
    return None


def split_of(sample: Sample) -> str | None:
    for name, values in sample.values.items():
        if (
            _shape(values) == "strings"
            and "train" in (found := set(values.dropna()))
            and found <= set(PARTS)
        ):
            return str(name)
    return None


def targets_of(sample: Sample) -> list[str]:
    """Whole numbers come last, as they are more often amounts than classes."""
    fitting = [
        str(name)
        for name, values in sample.values.items()
        if _shape(values) in ("strings", "integers", "booleans")
        and 2 <= values.nunique() <= min(_MOST_CLASSES, values.count() / 3)
        and name != split_of(sample)
    ]
    return sorted(fitting, key=lambda name: _shape(sample.values[str(name)]) == "integers")


def features_of(
    sample: Sample, taken: list[str | None]
) -> tuple[dict[str, EncodingKind], dict[str, str]]:
    """The usable properties with their encodings, and the reason against each of the others."""
    usable, unusable = {}, dict(sample.unusable)
    for name in (str(each) for each in sample.values if each not in taken):
        values = array_of(sample.values[name])
        if reason := _against(name, values):
            unusable[name] = reason
        else:
            usable[name] = suggested(values)
    return usable, unusable


def _against(name: str, values: pa.Array) -> str | None:
    shape = shape_of(values.type)
    if shape.endswith("nothing"):
        return "empty in the sample"
    if shape == "lists of points" or (
        suggested(values) == "vector" and lengths_of(values)[0] > MAX_VECTOR_WIDTH
    ):
        return "no encoding fits it"
    if len(set(map(str, values.to_pylist()))) < 2:
        return "always the same"
    return "named like an identifier" if _IDENTIFIER.search(name) else None


def _shape(values: pd.Series) -> str:
    return shape_of(array_of(values).type)
