"""The day of a game, in RotoWire's spelling or in any other that has one meaning."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_ROTOWIRE = "%m_%d_%y"
_YEAR_FIRST = ("%Y %m %d", "%Y%m%d", "%Y %b %d", "%Y %B %d")
_NAMED_MONTH = tuple(
    f"{day_and_month} {year}"
    for day_and_month in ("%d %b", "%d %B", "%b %d", "%B %d")
    for year in ("%Y", "%y")
)
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")

_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_TIME = re.compile(r"[t ]\d{1,2}:\d\d.*")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=\bsep)t\b")
_EARLY_IN_UTC = re.compile(r"(?i)[t ]0[0-7]:\d\d[\d:.]* ?(?:z|utc|gmt|\+00(?::?00)?)$")
_MIDNIGHT = re.compile(r"(?i)[t ]00:00(?::00[.0]*)?(?![:\d])")
_SHORT_YEAR = re.compile(r"\d\d-\d\d-\d\d")
_LONGEST_SPELLING = 64


def spell_day(day: date) -> str:
    """RotoWire's MM_DD_YY, or the ISO form for a year that two digits can't name."""
    return day.strftime(_ROTOWIRE) if 1969 <= day.year <= 2068 else day.isoformat()


def day_comes_first(spellings: Iterable[str]) -> bool | None:
    """The order that a file's own dates prove, as 25/01/2024 does; None if they prove none."""
    orders = set()
    for spelling in set(spellings):
        if "_" not in spelling:
            fields = _fields(spelling)
            month_first, day_first = _parse(fields, _MONTH_FIRST), _parse(fields, _DAY_FIRST)
            if bool(month_first) != bool(day_first):
                orders.add(bool(day_first))
    return orders.pop() if len(orders) == 1 else None


def doubt_about(spellings: Iterable[str]) -> str | None:
    """Why a file's dates, though readable, may not be the days of its games."""
    dates = sorted({each.strip() for each in spellings if len(each) <= _LONGEST_SPELLING})
    for each in dates:
        if _EARLY_IN_UTC.search(each) and not _MIDNIGHT.search(each):
            return f"{each} is in UTC, and is the day before in America. Give the local date."
    if dates and all(_SHORT_YEAR.fullmatch(each) and _parse(each, ("%y-%m-%d",)) for each in dates):
        return f"{dates[0]} is read with the year last. If it comes first, write YYYY-MM-DD."
    return None


def parse_day(spelling: str, day_first: bool | None = None) -> date:
    """Read a date. The ValueError for an unknown or ambiguous one says how to fix it."""
    if day := _parse(spelling, (_ROTOWIRE,)):
        return day
    fields = _fields(spelling)
    if day := _parse(fields, _YEAR_FIRST + _NAMED_MONTH):
        return day
    by_month, by_day = _parse(fields, _MONTH_FIRST), _parse(fields, _DAY_FIRST)
    if by_month and by_day and by_month != by_day:
        if day_first is None:
            raise ValueError(f"could be {by_month} or {by_day}. Write it as YYYY-MM-DD.")
        return by_day if day_first else by_month
    if day := by_month or by_day:
        return day
    raise ValueError("is not a date. Write it as YYYY-MM-DD.")


def _fields(spelling: str) -> str:
    """The day, month and year alone, separated by spaces."""
    if len(spelling) > _LONGEST_SPELLING:
        return ""
    text = _ORDINAL.sub("", _TIME.sub("", _WEEKDAY.sub("", spelling.strip().lower())))
    return " ".join(re.findall(r"[^\W_]+", text))


@lru_cache(maxsize=2**12)
def _parse(text: str, formats: tuple[str, ...]) -> date | None:
    for layout in formats:
        # strptime would read 2024111 as either of two days.
        if layout == "%Y%m%d" and len(text) != 8:
            continue
        with suppress(ValueError):
            return datetime.strptime(text, layout).date()
    return None
