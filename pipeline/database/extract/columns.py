"""Properties as columns: the Cypher that returns them, and the typed arrays that they become."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import pandas as pd
import pyarrow as pa

from socialgnn.database.connection import Row
from socialgnn.queries import Cypher, cypher, escaped
from socialgnn.tables import POINT, column, require_one_kind

_SPECIAL = {
    "dates": (pa.timestamp("ms"), r"DATE|(LOCAL|ZONED) DATETIME"),
    "times of day": (pa.time32("ms"), r"(LOCAL|ZONED) TIME"),
    "durations": (pa.duration("ms"), "DURATION"),
    "points": (POINT, "POINT"),
}
_PLAIN = {"INTEGER": "numbers", "FLOAT": "numbers", "STRING": "strings", "BOOLEAN": "booleans"}


def columns_of(types: Mapping[str, str | None]) -> Cypher:
    """The columns of a list `page`, given one value's type for each property, if that is known."""
    as_number = cypher("extract/as_number")
    return Cypher(
        ",".join(
            cypher("extract/plain_column", name=name)
            if kind and _family(kind).removeprefix("lists of ") in _PLAIN.values()
            else cypher("extract/typed_column", name=name, as_number=as_number)
            for name, kind in types.items()
        )
    )


def entries_of(names: Iterable[str]) -> list[str]:
    """For a map of the variables of these names."""
    return [f"{escaped(name)}: {escaped(name)}" for name in names]


def decoded(
    owner: str, names: Iterable[str], pages: Sequence[Row]
) -> dict[str, pd.arrays.ArrowExtensionArray]:
    return {
        name: _decoded(f"{owner}.{name}", [page["columns"][at] for page in pages])
        for at, name in enumerate(names)
    }


def joined(pages: Sequence[Row], name: str) -> list[object]:
    return list(chain.from_iterable(page[name] for page in pages))


def _decoded(name: str, parts: list[Row]) -> pd.arrays.ArrowExtensionArray:
    counts: Counter[str] = Counter()
    for kind, count in chain.from_iterable(part["types"] for part in parts):
        if not re.search("^NULL|NOTHING", kind):
            counts[_family(kind)] += count
    special = [each for each in counts if each.removeprefix("lists of ") in _SPECIAL]
    if not special:
        return column(name, joined(parts, "values"))
    require_one_kind(name, counts)
    kind = _SPECIAL[special[0].removeprefix("lists of ")][0]
    kind = pa.list_(kind) if special[0].startswith("lists") else kind
    return pd.arrays.ArrowExtensionArray(pa.array(joined(parts, "values"), kind))


def _family(kind: str) -> str:
    """A Cypher type in words."""
    kind = kind.replace(" NOT NULL", "")
    if inner := re.fullmatch("LIST<(.*)>", kind):
        return f"lists of {_family(inner[1])}"
    special = (name for name, (_, pattern) in _SPECIAL.items() if re.fullmatch(pattern, kind))
    return next(special, _PLAIN.get(kind, kind.lower()))
