"""Dates as files spell them. What a file leaves open, such as 03/04/2025, is never guessed."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?))?)?(?:[日月.]|[T ,].*)?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T.*)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)(?:[T ,].*)?")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_SERIAL = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")  # a spreadsheet's count of days
_PIVOT = 60  # two-digit years from here on are in the 1900s


class Ambiguous(ValueError):
    """The day and the month could be either way round, so only the year is known."""

    def __init__(self, year: str) -> None:
        self.year = year


def infer_day_first(texts: Iterable[str]) -> bool | None:
    """One 20/09/2026 settles the order of a whole file, unless another date contradicts it."""
    orders = set()
    for text in texts:
        if match := _YEAR_LAST.fullmatch(_bare(text)):
            first, second = int(match[1]), int(match[2])
            if min(first, second) <= 12 < max(first, second) <= 31:
                orders.add(first > second)
    return orders.pop() if len(orders) == 1 else None


def read_date(text: str, day_first: bool | None) -> str:
    """As much of an ISO date as the text gives. Raises ValueError."""
    text = _bare(text)
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return _iso(*(int(part) for part in match.groups() if part))
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        if year < 100:
            year += 1900 if year >= _PIVOT else 2000
        if max(first, second) > 12 or first == second:
            day_first = first > second
        if day_first is None:
            raise Ambiguous(_iso(year))
        return _iso(year, second, first) if day_first else _iso(year, first, second)
    if match := _MONTH_YEAR.fullmatch(text):
        return _iso(int(match[2]), int(match[1]))
    if match := _SERIAL.fullmatch(text):
        return (date(1899, 12, 30) + timedelta(int(match[1]))).isoformat()
    return _in_words(text)


def _bare(text: str) -> str:
    return text.strip("[]' \t\xa0")


def _iso(year: int, month: int | None = None, day: int | None = None) -> str:
    if not 1900 <= year < 2200:
        raise ValueError("not a date of reading")
    whole = date(year, 1 if month is None else month, 1 if day is None else day).isoformat()
    return whole[: 4 if month is None else 7 if day is None else 10]


def _in_words(text: str) -> str:
    from dateutil import parser

    if len(text) > 60 or not re.search("[A-Za-z]{3}", text):
        raise ValueError("not a date")
    # The parser fills gaps from a default. Whatever differs under two defaults was a gap.
    defaults = (datetime.fromisoformat(day) for day in ("2000-01-01", "2004-03-03"))
    try:
        one, other = (parser.parse(text, default=default, ignoretz=True) for default in defaults)
    except ArithmeticError as error:
        raise ValueError("not a date") from error
    if one.year != other.year:
        raise ValueError("no year")
    if one.month != other.month:
        return _iso(one.year)
    return _iso(one.year, one.month, one.day if one.day == other.day else None)
