"""The headings of a typed list, and what they say about the books under them."""

import re
from datetime import UTC, datetime

from tools.books import names, values

FIRST_YEAR = 2002  # alone on a line, 1984 and 2001 are books

_MARKED = re.compile(r"(?P<hashes>#+) .*|.*:[*_]*|titles?", re.IGNORECASE)
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_WHEN = re.compile(
    rf"\b(?:(?:in|for) )?(?:(?:(?:{_MONTH})[a-z]* )?(?P<year>\d{{4}})|(?:this|last|next) year)\b"
)
_COUNT = re.compile(r"\(\d{1,3}(?: books?)?\)")
_PADDING = re.compile(
    r"^(my )?(books? )?(that )?(i |ive |im )?(am |have )?| (books|list|pile|shelf|so far|now|next)$"
)
_OF_THE_LIST = re.compile(
    r"(my )?(books?( list)?|reading (list|log)|library)|my reading|reading books"
)


class Sections:
    """Is shown each line in turn, and knows what the headings so far imply."""

    def __init__(self) -> None:
        self._status: values.Status | None = None
        self._year = ""
        self._depth = 0  # of the status's heading, in Markdown
        self._has_books = False
        self._has_parts = False  # a heading came straight after the status's: "Fiction:"

    def book(self) -> dict[str, list[str]]:
        """The fields of a book that stands here."""
        self._has_books = True
        fields: dict[str, list[str]] = {"status": [self._status]} if self._status else {}
        if self._status == "read" and self._year:
            fields["date_read"] = [self._year]
        return fields

    def heading(self, line: str) -> bool:
        """Whether the line is one. If so, it starts a section."""
        marked = _MARKED.fullmatch(line)
        words = names.fold(_COUNT.sub("", line)).strip("# ")
        when = _WHEN.search(words)
        year = (when and when["year"]) or ""
        if year and not marked and not FIRST_YEAR <= int(year) <= datetime.now(UTC).year + 1:
            return False
        words = " ".join(_WHEN.sub("", words).split())
        status = values.STATUSES.get(words) or values.STATUSES.get(_PADDING.sub("", words))
        is_a_name = _OF_THE_LIST.fullmatch(words) or (when and words == "reading")
        is_a_year = bool(year) and not words
        if not (marked or status or is_a_name or is_a_year):
            return False

        depth = len(marked["hashes"] or "") if marked else 0
        if status and not is_a_name:
            self._status, self._depth = status, depth
            self._has_books = self._has_parts = False
        elif self._is_a_part(depth, is_a_year):
            self._has_parts |= not self._has_books
            year = year or self._year
        else:
            self._status = None
        self._year = year
        return True

    def _is_a_part(self, depth: int, is_a_year: bool) -> bool:
        """Whether a heading divides the status's section, rather than ends it."""
        if is_a_year and self._status == "read":
            return True
        if depth and self._depth:
            return depth > self._depth
        return self._has_parts or not self._has_books


def is_marked(line: str) -> bool:
    return bool(_MARKED.fullmatch(line))
