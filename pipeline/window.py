"""The ends of a time window: a date, a while ago, or a number on the data's own clock."""

import re
from datetime import UTC, datetime

_SECONDS = {
    "minute": 60,
    "hour": 3600,
    "day": 86_400,
    "week": 7 * 86_400,
    "month": 2_629_746,
    "year": 12 * 2_629_746,
}
_AGO = re.compile(rf"(?:(?:the )?last )?(\d{{1,9}}) ?({'|'.join(_SECONDS)})s?(?: ago)?")


def seconds_of(moment: str, now: float) -> float:
    """Seconds since 1970. A date without a zone is in UTC."""
    if ago := _AGO.fullmatch(moment.strip().lower()):
        return now - int(ago[1]) * _SECONDS[ago[2]]
    try:
        parsed = datetime.fromisoformat(moment)
    except ValueError:
        raise ValueError(
            f'{moment!r} is not a moment. Write it like "2024-05-01" or "90 days ago".'
        ) from None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


def seconds_per_unit(typical: float) -> float | None:
    """Whether a number is Unix time in s, ms, µs or ns, each of which is unlike the others
    from 1973 on. None if it is too small to be any."""
    units = {1e17: 1e-9, 1e14: 1e-6, 1e11: 1e-3, 1e8: 1.0}
    return next((unit for least, unit in units.items() if abs(typical) >= least), None)
