"""Users' text and figures, as people read them."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_PROPER = {"gcn": "GCN", "graphsage": "GraphSAGE", "adamic_adar": "Adamic-Adar"}


def plain(text: str) -> str:
    """`text` with its control characters spelt out, so that it cannot drive a terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def cell(value: object, digits: int | None = 3) -> str:
    if isinstance(value, float) and digits is not None:
        return f"{value:.{digits}f}"
    return "null" if value is None else plain(str(value))


def words(name: str) -> str:
    """One of our own names, such as `new_links`. Those with a colon end in a user's."""
    return name if ":" in name else _PROPER.get(name, name.replace("_", " "))
