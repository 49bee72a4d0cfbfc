"""Turns the characters of a PDF's page into paragraphs, by where they are drawn."""

import re
from ctypes import c_double
from math import hypot
from typing import NamedTuple

from pypdfium2 import PdfTextPage, raw

from .text import clean

_WIDE = re.compile("[\U00010000-\U0010ffff]")
_FIGURE = re.compile(r"\d\S{0,40}")
_NUMBER = re.compile(r"[-−–+]?\d")
_RAISED_NUMERATOR = re.compile(r"\^(\d+[/⁄])_")

# In shares of the font's size.
_SHIFT = 0.12  # A smaller step up or down is only an uneven baseline.
_LINE = 0.7  # A larger one leads to another line.
_NEIGHBOUR = 1.2  # A character that starts further on belongs to another word.


class _Step(NamedTuple):
    """From one character to the next, in shares of the larger one's size."""

    forward: float
    up: float
    growth: float


class _Characters:
    """A page's `text`, and where each character of it is drawn."""

    def __init__(self, page: PdfTextPage) -> None:
        self._page = page.raw
        self._x, self._y = c_double(), c_double()
        # PDFium counts in UTF-16 units, so a wide character gets a filler, which `clean` removes.
        self.text: str = _WIDE.sub("\\g<0>\0", page.get_text_range())
        self._is_whole = len(self.text) == page.count_chars()

    def _index(self, offset: int) -> int:
        if self._is_whole:
            return offset
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._page, offset))

    def is_one_run(self, start: int, end: int) -> bool:
        """A run has one size and baseline. Asking this spares measuring nearly every character."""
        return bool(raw.FPDFText_CountRects(self._page, self._index(start), end - start) < 2)

    def origin(self, offset: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._page, self._index(offset), self._x, self._y)
        return self._x.value, self._y.value

    def shift(self, first: int, second: int) -> _Step | None:
        """The step between two characters, if they are on different levels of one line."""
        (x1, y1), (x2, y2) = self.origin(first), self.origin(second)
        if x1 == x2 or y1 == y2:
            return None
        (before, cos, sin), (after, _, _) = self._font(first), self._font(second)
        size = max(before, after) or 1
        dx, dy = (x2 - x1) / size, (y2 - y1) / size
        step = _Step(dx * cos + dy * sin, dy * cos - dx * sin, round((after - before) / size, 2))
        return step if _SHIFT < abs(step.up) < _LINE else None

    def _font(self, offset: int) -> tuple[float, float, float]:
        """The size as drawn, and the cosine and sine of the writing, which may be turned."""
        matrix, index = raw.FS_MATRIX(), self._index(offset)
        raw.FPDFText_GetMatrix(self._page, index, matrix)
        size = raw.FPDFText_GetFontSize(self._page, index) * hypot(matrix.c, matrix.d)
        length = hypot(matrix.a, matrix.b) or 1
        return size, matrix.a / length, matrix.b / length


def page_text(page: PdfTextPage) -> str:
    """A PDF has only lines. A wider gap than usual between two of them ends a paragraph."""
    lines, gaps = _lines(_Characters(page))
    downward = sorted(gap for gap in gaps if gap > 0)
    usual = downward[len(downward) // 4] if downward else 0
    parts = [lines[0].rstrip()]
    for gap, line in zip(gaps, lines[1:], strict=True):
        if gap > 1.3 * usual:
            parts.append("\n\n")
        else:  # Mend a wrapped sentence, but keep the rows of a table or a list apart.
            parts.append(" " if line[:1].islower() else "\n")
        parts.append(line.rstrip())
    return clean(_RAISED_NUMERATOR.sub(r" \1", "".join(parts))).strip()


def _lines(page: _Characters) -> tuple[list[str], list[float]]:
    """The lines and the gaps between them. PDFium also ends a line at many a superscript."""
    first, *pieces = page.text.split("\r\n")
    end, baseline = len(first), page.origin(0)[1]
    lines, gaps = [_marked(page, 0, end)], []
    for piece in pieces:
        start = end + 2
        (last_x, last_y), (x, y) = page.origin(end - 1), page.origin(start)
        text = _marked(page, start, start + len(piece))
        if x > last_x and (step := page.shift(end - 1, start)):
            is_near = step.forward < _NEIGHBOUR
            lines[-1] += (_mark(step, lines[-1], piece) if is_near else " ") + text
            baseline = min(baseline, y)
        else:
            lines.append(text)
            gaps.append(min(baseline, last_y) - y)  # The last character may be raised.
            baseline = y
        end = start + len(piece)
    return lines, gaps


def _marked(page: _Characters, start: int, end: int) -> str:
    """A stretch of the text, with its raised and lowered figures set apart."""
    text, marked = page.text, ""
    for figure in _FIGURE.finditer(text, start, end):
        first, last = figure.span()
        if first > start and text[first - 1] != " ":  # With its sign, and what it is raised above.
            first = max(start, first - 2)
        if page.is_one_run(first, last):
            continue
        for n in range(first + 1, last):
            if _NUMBER.match(text, n) and (step := page.shift(n - 1, n)):
                marked += text[start:n] + _mark(step, text[n - 1], text[n:last])
                start = n
    return marked + text[start:end]


def _mark(step: _Step, before: str, after: str) -> str:
    """What keeps a figure on another level from running into the text before it."""
    if not _NUMBER.match(after) or not before[-1:].strip():
        return ""
    if step.up > 0 and step.growth <= 0:
        return "^"
    if step.up < 0 and step.growth < 0:  # H2O is clear without a mark.
        return "_" if before[-1] in "0123456789/⁄" else ""
    return " " if before[-1].isdigit() and after[0].isdigit() else ""
