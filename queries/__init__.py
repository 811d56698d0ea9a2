"""Every Cypher statement, one to a file.

Values travel as `$parameters`. Labels, types and property names cannot, if indexes are to be
used, so a file marks their places with `@name` and `cypher` fills them in, escaped.

A lookup by key names its index, as the planner's statistics are stale after a load, and a scan for
each key would take hours.
"""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from string import Template

from socialgnn.errors import InputError


class Cypher(str):
    """Text that is Cypher already, and so goes into a statement unescaped."""


class _Statement(Template):
    delimiter = "@"


def escaped(name: str) -> Cypher:
    """`name` as a quoted identifier."""
    # Cypher reads a backslash-u escape as the closing backtick, even inside backticks.
    if not name or "\\" in name or any(unicodedata.category(char) == "Cc" for char in name):
        raise InputError(
            f"{name!r} cannot be a name in Neo4j: it is empty, or holds a backslash or a control "
            "character. Choose another."
        )
    return Cypher("`" + name.replace("`", "``") + "`")


def any_of(names: Iterable[str]) -> Cypher:
    """An expression for any of these labels or types."""
    return Cypher("|".join(map(escaped, sorted(names))))


def literal(value: int | str) -> Cypher:
    """`value` as Cypher, for statements that people copy. Our own take parameters."""
    # Cypher reads backslash-u escapes first, even after another backslash.
    parts = [json.dumps(part, ensure_ascii=False) for part in re.split(r"(?<=\\)(?=u)", str(value))]
    return Cypher(" + ".join(parts) if isinstance(value, str) else value)


def cypher(statement: str, /, **names: str) -> Cypher:
    """The text of `<statement>.cypher`, with each `@name` filled in."""
    parts = {
        place: name if isinstance(name, Cypher) else escaped(name) for place, name in names.items()
    }
    return Cypher(_template(statement).substitute(parts))


@cache
def _template(statement: str) -> _Statement:
    return _Statement(files(__name__).joinpath(f"{statement}.cypher").read_text("utf-8"))
