"""From a row's cells to a book, noting whatever could not be read."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from agent import Problem
from tools.books import names, values
from tools.books.book import DATES, Book
from tools.books.files import dates

MOST_ROWS = 250_000
AMBIGUOUS_DATES = (
    "Only the year was kept of dates that may be day first or month first "
    '(import again with dates set to "day-first" or "month-first")'
)
# A workbook keeps the date, and not how it was typed: 11/22/63 is shown as the computer prefers.
DATE_AS_TITLE = "Check these titles, which a spreadsheet may have turned into a date or a time"

_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d")
_ENTITY = re.compile(r"&#?\w{1,10};")
_GUARDED = re.compile(r"'+[=+\-@]")
_YES = {"yes", "y", "true", "1", "x", "✓", "✔", "✅"}
_NOT_TAGS = {"read", "to read", "currently reading", "did not finish", "your library"}
_NO = {"no", "n", "false", "0"}


class Row(NamedTuple):
    place: str  # "row 7"
    fields: dict[str, list[str]]  # the filled cells for each field of columns.py, the best first


@dataclass
class Contents:
    books: list[Book] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # the places of rows with no title
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # and places
    dislikes: list[Book] = field(default_factory=list)
    level: values.Level | None = None
    distinct: bool = False  # no two of its books are the same one, however alike


def read_rows(source: Iterable[Row], day_first: bool | None) -> Contents:
    rows = list(islice(source, MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise Problem(f"It has over {MOST_ROWS:,} rows. Split it into smaller files.")
    for row in rows:
        _move_dates_read(row)
    if day_first is None:
        written = (cell for row in rows for name in DATES for cell in row.fields.get(name, []))
        day_first = dates.infer_day_first(written)
    reader = _Reader(day_first, _is_out_of_ten(rows), _in_volumes(rows))
    for row in rows:
        try:
            reader.read(row)
        except Problem as problem:
            raise Problem(f"See {row.place}. {problem}") from None
    return reader.contents


def _move_dates_read(row: Row) -> None:
    """A column such as "Finished" may hold a yes or no, or a date."""
    for cell in row.fields.pop("read", []):
        row.fields.setdefault("read" if _marked(cell) else "date_read", []).append(cell)


def _marked(cell: str) -> values.Status | None:
    mark = _clean(cell).lower().strip("\ufe0f")
    if mark in _YES or mark in _NO:
        return "read" if mark in _YES else "to-read"
    return values.STATUSES.get(names.fold(mark))


def _in_volumes(rows: list[Row]) -> set[str]:
    """The titles that have an index other than 1."""
    indexed = (row for row in rows if "series_index" in row.fields)
    later = (row for row in indexed if _number(row, "series_index") not in ("", "1"))
    return {names.title_key(_name(row, "title")) for row in later}


def _is_out_of_ten(rows: list[Row]) -> bool:
    """One rating over five is a slip. Many are another scale."""
    ratings = [row.fields["rating"][0].strip() for row in rows if "rating" in row.fields]
    high = sum(bool(re.fullmatch(r"([6-9]|10)([.,]\d+)?", rating)) for rating in ratings)
    return high > max(1, len(ratings) / 5)


class _Reader:
    def __init__(self, day_first: bool | None, out_of_ten: bool, in_volumes: set[str]) -> None:
        self.contents = Contents()
        self._day_first = day_first
        self._out_of_ten = out_of_ten
        self._in_volumes = in_volumes
        self._dates: dict[str, str] = {}  # a library repeats its dates, and words are slow to parse

    def read(self, row: Row) -> None:
        if "heading" in row.fields:
            self.contents.remarks["Read as a heading, not a book"].append(row.place)
            return
        title = _name(row, "title")
        if not title:
            self.contents.skipped.append(row.place)
            return
        if _DATE_OR_TIME.fullmatch(title):
            self._remark(DATE_AS_TITLE, row, title)
        if "bracketed" in row.fields:
            self.contents.remarks["A name in brackets was read as the author"].append(row.place)
        when = {name: self._date(row, name) for name in DATES if name in row.fields}
        status, shelves = self._status(row, when)
        labels = [*_split(row, "tags"), *shelves]
        tags = dict.fromkeys(label for label in labels if names.fold(label) not in _NOT_TAGS)
        series, number = self._series(row, title)
        if number:  # our export repeats them in the title, where "#II" would not be recognised
            title = title.removesuffix(f" ({series}, #{number})" if series else f" (#{number})")
        self.contents.books.append(
            Book.of(
                title,
                _author(row),
                status=status,
                rating=self._rating(row),
                isbn=self._isbn(row),
                series=series,
                series_number=number,
                tags=tuple(tags),
                review=_prose(row, "review"),
                notes=_prose(row, "notes"),
                **when,
            )
        )

    def _series(self, row: Row, title: str) -> tuple[str, str]:
        series, number = _name(row, "series"), _number(row, "series_number")
        if not number:
            number = _number(row, "series_index")
            # Calibre numbers every book 1, in a series or not.
            if number == "1" and not series and names.title_key(title) not in self._in_volumes:
                number = ""
        if series and not number:  # "Saga #2"
            _, name, number = names.split_series(f"{title} ({series})")
            series = name if number else series
        if len(number) > 20:
            self._remark("A series number that is too long was left out", row, number)
            number = ""
        return series, number

    def _status(self, row: Row, when: dict[str, str]) -> tuple[values.Status | None, list[str]]:
        """The status, and the reader's own shelves, which become tags."""
        shelves = [*_split(row, "shelf"), *_split(row, "status"), *_split(row, "collections")]
        for shelf in shelves:
            if status := values.STATUSES.get(names.fold(shelf)):
                return status, [other for other in shelves if other != shelf]
        if "read" in row.fields:
            return _marked(row.fields["read"][0]), shelves
        if _split(row, "shelf") or _split(row, "status"):
            self.contents.remarks["A shelf that is no status was kept as a tag"].append(row.place)
            return None, shelves
        for tag in map(names.fold, _split(row, "tags")):
            if tag in _NOT_TAGS and tag in values.STATUSES:
                return values.STATUSES[tag], shelves
        return ("read" if when.get("date_read") else None), shelves

    def _rating(self, row: Row) -> float | None:
        if "rating" not in row.fields:
            return None
        text = _name(row, "rating")
        if self._out_of_ten and re.fullmatch(r"[\d.,]+", text):
            text += "/10"
            self.contents.remarks["Ratings were read as out of 10, and halved"].append(row.place)
        try:
            return values.rating(text)
        except ValueError:
            self._remark("A rating that is not 0.25 to 5 stars was left out", row, text)
            return None

    def _isbn(self, row: Row) -> str:
        cells = row.fields.get("isbn", [])
        for cell in cells:
            if found := values.isbn(cell):
                return found
        # Other identifiers, such as Amazon's, share these columns and are no fault.
        if damaged := [
            cell for cell in cells if re.fullmatch(r'[="\[]*\d[\d.,eE+ -]+X?["\]]*', cell)
        ]:
            self._remark("An ISBN that is not valid was left out", row, damaged[0])
        return ""

    def _date(self, row: Row, name: str) -> str:
        text = row.fields[name][0]
        try:
            if text not in self._dates:
                self._dates[text] = dates.read_date(text, self._day_first)
            return self._dates[text]
        except dates.Ambiguous as ambiguous:
            self._remark(AMBIGUOUS_DATES, row, text)
            return ambiguous.year
        except ValueError:
            if "#" in text or not values.is_blank(text):
                self._remark("A date that cannot be read was left out", row, text)
            return ""

    def _remark(self, what: str, row: Row, value: str) -> None:
        # A model reads the report, and words in the wrong column may be somebody's notes.
        quotable = re.fullmatch(r"[\d\W_TE]{1,30}", value)
        self.contents.remarks[what].append(f"{row.place} ({value})" if quotable else row.place)


def _clean(text: str) -> str:
    """A cell's text, without the marks that apps and spreadsheets put on it."""
    text = text.strip()
    if text.startswith('="') and text.endswith('"') and '"' not in text[2:-1]:
        text = text[2:-1]
    elif _GUARDED.match(text):
        text = text[1:]
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if not text.isascii():
        import ftfy

        text = ftfy.fix_encoding(text)  # LibraryThing mixes encodings in one file
    return text


def _name(row: Row, field: str) -> str:
    return names.tidy(_clean(row.fields[field][0])) if field in row.fields else ""


def _number(row: Row, field: str) -> str:
    text = _name(row, field)
    return "" if values.is_blank(text) else names.series_number(text)


def _author(row: Row) -> str:
    for column, surname_first in (("authors", False), ("author", None), ("author_sorted", True)):
        if (name := _name(row, column)) and not values.is_blank(name):
            return names.authors(name, surname_first=surname_first)
    return f"{_name(row, 'given_name')} {_name(row, 'surname')}".strip()


def _split(row: Row, field: str) -> list[str]:
    """The labels in a field's cells."""
    if field not in row.fields:
        return []
    labels = (label for cell in row.fields[field] for label in re.split("[,;|]", _clean(cell)))
    return [names.tidy(label) for label in labels if not values.is_blank(label)]


def _prose(row: Row, field: str) -> str:
    text = "\n\n".join(_clean(cell) for cell in row.fields.get(field, []))
    return re.sub(r"<br ?/?>", "\n", text).replace("\0", "").strip()
