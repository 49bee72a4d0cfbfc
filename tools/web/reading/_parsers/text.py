"""Small text routines that the formats share."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from .document import Unreadable

MAX_CHARACTERS = 10_000_000

_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/.]?(\d\d)[-/.]?(\d\d)")


def clean(text: str) -> str:
    """Leave one kind of line break and no control characters, so that no text can fake a page."""
    return _INVISIBLE.sub("", _LINE_BREAK.sub("\n", _COLOUR.sub("", text)))


def one_line(text: str) -> str:
    return " ".join(text.split())


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise Unreadable(
            f"This document is too large to read (over {MAX_CHARACTERS:,} characters of text)."
        )


def iso_day(stamp: str) -> str | None:
    """The day in a year-first time stamp, as web pages and PDFs write them."""
    match = _DAY.search(stamp)
    try:
        return date(*map(int, match.groups())).isoformat() if match else None
    except ValueError:
        return None


def _table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"


def table(rows: Sequence[Sequence[str]]) -> str:
    """A Markdown table, without its empty rows."""
    rows = [row for row in rows if any(cell.strip() for cell in row)]
    lines = [_table_row(row) for row in rows]
    if len(lines) > 1:
        lines.insert(1, _table_row(["---"] * len(rows[0])))
    return "\n".join(lines)
