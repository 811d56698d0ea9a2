"""The errors that users see. Each message is one line, with the cause and the remedy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class SocialGnnError(Exception):
    """The root of every error that socialgnn raises on purpose."""

    exit_status = 1


class InputError(SocialGnnError):
    """The job, a file or the data is wrong, and trying again will not help."""

    exit_status = 2


class DatabaseError(SocialGnnError):
    """Neo4j could not be reached, or failed a statement."""


class UnavailableError(DatabaseError):
    """Neo4j is out of reach or cannot serve just now. The same job may succeed later."""


class ServerError(SocialGnnError):
    """An embedded server could not be installed or started."""


class StoreError(SocialGnnError):
    """A run's files could not be written or read."""


@contextmanager
def within(place: object) -> Iterator[None]:
    """Start each complaint about the input with the file or job that it is in."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


@contextmanager
def writing(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Cannot write {path}: {error.strerror or error}. Make room, or move SOCIALGNN_HOME."
        ) from error


def suggest(given: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name or, when none is near, lists them."""
    names = {name.casefold(): name for name in sorted(known)}
    if near := get_close_matches(given.casefold(), names, n=1):
        return f'Did you mean "{names[near[0]]}"?'
    if not names:
        return "There are none."
    more = ", ..." if len(names) > 12 else "."
    return f"Choose from: {', '.join(list(names.values())[:12])}{more}"


def check_format(what: str, found: int, known: int) -> None:
    if found > known:
        raise InputError(
            f"{what} has format {found}, and this socialgnn reads up to {known}. Upgrade socialgnn."
        )
