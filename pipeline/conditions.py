"""What can be told from the text of a `where`, without a database."""

import re

# Strings, quoted names and comments, whose contents are not syntax.
_OPAQUE = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//[^\n]*|/\*.*?\*/""", re.S)
_RELATIONSHIP = re.compile(r"\)\s*<?\s*-\s*(?:\[((?:[^\[\]]|\[[^\]]*\])*)\]\s*-|-)")
_NAMED_TYPES = re.compile(r"\s*\w*\s*(?::|IS\b)[^!%]+", re.I)


def matches_any_type(where: str) -> bool:
    """Whether a pattern in it would match relationship types that it does not name."""
    insides = _RELATIONSHIP.findall(_OPAQUE.sub("x", where))
    heads = (re.split(r"\{|\bWHERE\b", inside, flags=re.I)[0] for inside in insides)
    return not all(_NAMED_TYPES.fullmatch(head) for head in heads)


def properties_in(where: str | None, variable: str) -> list[str]:
    """The plainly written properties of `variable` that it reads."""
    return sorted(set(re.findall(rf"(?<![\w.]){variable}\.(\w+)", _OPAQUE.sub(" ", where or ""))))
