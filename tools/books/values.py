"""Statuses, levels, ratings and ISBNs, from the many ways that they are written."""

import re
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BeforeValidator

from tools.books.names import fold

Status = Literal["to-read", "reading", "read", "abandoned"]
Level = Literal["beginner", "intermediate", "advanced"]

_STATUS_WORDS: dict[Status, str] = {
    "to-read": "to read, toread, want to read, want, wishlist, wish list, tbr, unread, not read,"
    " not started, plan to read, planned, to be read",
    "reading": "reading, currently reading, current, in progress, started, rereading, re reading",
    "read": "read, finished, done, completed, complete, already read, have read, read but unowned,"
    " liked, loved",
    "abandoned": "abandoned, did not finish, didnt finish, dnf, dropped, gave up, unfinished",
}
STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in words.split(", ")}
_LEVELS = {
    "beginning": "beginner",
    "novice": "beginner",
    "easy": "beginner",
    "medium": "intermediate",
    "average": "intermediate",
    "expert": "advanced",
}
_NOTHING = {"", "none", "null", "n a", "na", "nan", "unknown", "unrated", "not rated"}
_NOTHING |= {"#n a", "#ref", "#value", "#name", "#div 0"}  # a spreadsheet's failed formulas
_NUMBERS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_PLAIN_MARKS = str.maketrans(",，．／", ".../", "\ufe0f")
_RATING = re.compile(
    r"(\d+(?:\.\d+)?|\.\d+) ?(?:stars?)? ?(?:(?:/|out of|of) ?(\d+))? ?(?:stars?)?"
)


def is_blank(text: str) -> bool:
    return fold(text) in _NOTHING


def stars(text: str) -> float | None:
    """A number of stars, which may be over five. None is unrated, as are Goodreads' zeros."""
    text = text.strip().lower()[:100].translate(_PLAIN_MARKS)
    if re.fullmatch(r"[★⭐* ]+½?[☆ ]*", text):
        return len(re.findall("[★⭐*]", text)) + 0.5 * ("½" in text)
    if is_blank(text):
        return None
    with suppress(ValueError):
        return round(float(text), 2) or None
    text = re.sub("[a-z]+", lambda word: _NUMBERS.get(word[0], word[0]), text)
    match = _RATING.fullmatch(re.sub(" ?½", ".5", text).rstrip("★⭐ "))
    if not match or not float(match[2] or 5):
        raise ValueError("a rating is 0.25 to 5 stars")
    return round(float(match[1]) * 5 / float(match[2] or 5), 2) or None


def rating(value: object) -> float | None:
    number = stars(str(value))
    if number is not None and not 0.25 <= number <= 5:
        raise ValueError("a rating is 0.25 to 5 stars")
    return number


def isbn(text: str) -> str:
    """The first valid ISBN in a text, in its 13-digit form, or nothing."""
    text = re.sub(r"\.0+\b", "", text.upper())
    text = re.sub(r"(?<=\d)[- ,.'\xa0\u202f](?=[\dX])", "", text) + " " + text
    for digits in re.findall(r"(?<![\dA-Z])\d{7,12}[\dX](?![\dA-Z])", text):
        if len(digits) == 13 and digits[:3] in ("978", "979") and digits == _checked(digits[:12]):
            return str(digits)
        if len(digits) <= 10:
            digits = digits.zfill(10)  # spreadsheets drop leading zeros
            total = sum((10 - at) * "0123456789X".index(d) for at, d in enumerate(digits))
            if total and total % 11 == 0:
                return _checked("978" + digits[:9])
    return ""


def _checked(twelve: str) -> str:
    total = sum(map(int, twelve[::2])) + 3 * sum(map(int, twelve[1::2]))
    return f"{twelve}{-total % 10}"


def _status(value: object) -> object:
    word = fold(str(value))
    return None if word in _NOTHING or word in ("all", "any") else STATUSES.get(word, value)


def _level(value: object) -> str:
    word = fold(str(value)).removesuffix(" reader")
    return _LEVELS.get(word, word)


# As arguments, these show a model a plain schema and forgive what it sends.
AnyStatus = Annotated[Status | None, BeforeValidator(_status)]
AnyLevel = Annotated[Level, BeforeValidator(_level)]
AnyRating = Annotated[float | None, BeforeValidator(rating)]
