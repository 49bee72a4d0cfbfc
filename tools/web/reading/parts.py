"""Finds the way in a document's text: its parts, its pages, and what a part needs beside it."""

import re

from agent.evidence.passages import page_ranges
from tools._wording import count

from ._parsers.document import NO_TEXT_LAYER

LONGEST_HEADER = 4_000
MOST_RANGES = 10  # of pages, in a note

_TABLE_HEADER = re.compile(r"^.++\n(?=.*\|)[ |:]*+-[-|: ]*+$", re.M)


def split(text: str, size: int) -> list[tuple[int, int]]:
    """Spans of about `size` bytes that cover a text, each ending at the largest break near by."""
    length = max(2, size * len(text) // max(1, len(text.encode(errors="replace"))))
    spans, start = [], 0
    while len(text) - start > length:
        window = (start + length // 2, start + length)
        breaks = (text.rfind(mark, *window) for mark in ("\f", "\n\n", "\n", " "))
        end = next((place for place in breaks if place > start), start + length)
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]


def from_page(text: str, page: int, spans: list[tuple[int, int]]) -> tuple[int, int]:
    """Where a page starts, and the part to read up to: the next one, if the page runs into it."""
    start = text.find(f"\f[Page {page}]")
    part = sum(first <= start for first, _ in spans)
    runs_on = part < len(spans) and "\f" not in text[start + 1 : spans[part][0] + 1]
    return start, part + runs_on


def carried_over(text: str, start: int, end: int) -> list[str]:
    """The page number and the names of columns that a part would lack, as they came before it."""
    page = text.count("\f", 0, start)
    carried = [f"[Page {page}]"] if page and text[start] != "\f" else []
    paragraph = text.rfind("\n\n", 0, start + 2) + 1
    headers = _TABLE_HEADER.findall(text, paragraph, start)
    if headers and "|" in text[start + 1 : end].partition("\n")[0]:
        carried.append(headers[-1][:LONGEST_HEADER])
    return carried


def page_notes(text: str, question: str, linked: int | None) -> list[str]:
    """Which pages of a PDF were asked for in vain, and which could not be read."""
    pages, notes = text.split("\f")[1:], []
    asked = [n for named in page_ranges(question) for n in (named.start, named.stop - 1)]
    for n in dict.fromkeys([*asked, linked or 1]):
        if not 1 <= n <= len(pages):
            notes.append(f"There is no page {n}: this document has {count(len(pages), 'page')}.")
    if scans := [n for n, page in enumerate(pages, 1) if NO_TEXT_LAYER in page]:
        notes.append(
            f"Pictures with no text layer went unread on {len(scans)} of its pages: "
            f"{_ranges(scans)}. Any words in them need OCR."
        )
    return notes


def _ranges(numbers: list[int]) -> str:
    """Ascending numbers in short, as in "2–4, 7"."""
    known = set(numbers)
    firsts = [n for n in numbers if n - 1 not in known]
    lasts = [n for n in numbers if n + 1 not in known]
    ranges = [f"{a}–{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True)]
    return ", ".join(ranges[:MOST_RANGES]) + " and others" * (len(ranges) > MOST_RANGES)
