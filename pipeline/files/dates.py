"""Dates as people write them, put into ISO form."""

import re
from calendar import month_abbr
from datetime import datetime
from typing import Literal

import pandas as pd

from socialgnn.errors import InputError

Order = Literal["day-first", "month-first"]

_TIME = r"(?:,? +(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>[AaPp][Mm])?)?"
_YEAR, _NAME = r"(?P<year>\d{4}|\d\d)", r"(?P<month>[A-Za-z]{3})[a-z]*\.?"
_NUMERIC = re.compile(rf"(?P<a>\d\d?)(?P<mark>[./-])(?P<b>\d\d?)(?P=mark){_YEAR}{_TIME}")
_PLAIN = [
    re.compile(each + _TIME)
    for each in (
        r"(?P<year>\d{4})[./-](?P<month>\d\d?)[./-](?P<day>\d\d?)",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ -]{_NAME},?[ -]{_YEAR}",
        rf"{_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
    )
]
_MONTHS = {name.lower(): number for number, name in enumerate(month_abbr)}


def order_of(filled: pd.Series) -> Order | None:
    """If every cell is a date, the order of day and month. One that fits both is refused."""
    texts = filled.drop_duplicates()
    if not all(any(each.fullmatch(text) for each in (_NUMERIC, *_PLAIN)) for text in texts):
        return None
    numeric = {row: match for row, text in texts.items() if (match := _NUMERIC.fullmatch(text))}
    if any(len(match["year"]) == 2 and match["mark"] == "." for match in numeric.values()):
        # These are as likely to be version numbers.
        return None
    if any(int(match["a"]) > 12 for match in numeric.values()):
        return "day-first"
    doubtful = [row for row, match in numeric.items() if int(match["a"]) != int(match["b"])]
    if not doubtful or any(int(match["b"]) > 12 for match in numeric.values()):
        return "month-first"
    raise InputError(
        f'row {doubtful[0]} has "{numeric[doubtful[0]][0]}" as {filled.name}, and no row tells day '
        f"from month. Pass --column {filled.name}=day-first or {filled.name}=month-first."
    )


def in_iso_form(text: str, order: Order) -> str:
    """With a time only if it had one. Raises ValueError if it is no date."""
    match = next(filter(None, (each.fullmatch(text) for each in (_NUMERIC, *_PLAIN))), None)
    if match is None:
        return text
    parts = match.groupdict()
    if "a" in parts:
        names = ("day", "month") if order == "day-first" else ("month", "day")
        parts |= dict(zip(names, (parts["a"], parts["b"]), strict=True))
    year = parts["year"] if len(parts["year"]) == 4 else datetime.strptime(parts["year"], "%y").year
    month = _MONTHS.get(parts["month"].lower()) or int(parts["month"])
    day = f"{year}-{month:02}-{int(parts['day']):02}"
    if not parts["hour"]:
        return day
    hour = int(parts["hour"])
    hour = hour % 12 + 12 * (parts["half"].lower() == "pm") if parts["half"] else hour
    return f"{day}T{hour:02}:{parts['rest']}"
