"""A list that someone typed, with a book on each line."""

import re
from collections.abc import Iterator

from agent import Problem
from tools.books import names
from tools.books.files.rows import Row

LONGEST_LINE = 300

_BULLET = re.compile(r"^(?:[-*+–—] |[•◦▪·] ?|\(?\d{1,3}[.)] )?(?:\[(?P<box>[ xX])\] )?")
_HEADING = re.compile(
    r"#+ .*|[-=_*]{3,}|```\w*|.*:|titles?"
    r"|(my )?(books?( list| to read| read)?|reading list|library|to read)( \d{4})?",
    re.IGNORECASE,
)
_DASH = re.compile(r" ?— ?| (?:–|--?) ")
_NAME = re.compile(r"(?:[^\W\d_a-z]\S* )(?:\S+ ){0,3}[^\W\d_a-z][^\s.]+")


def looks_like_books(head: str, hinted: bool) -> bool:
    """Most lines name a book and its author. A dash alone proves little: rotas have them too."""
    lines = [line for _, line, _ in _lines(head)][:100]
    if not lines or any(len(line) > LONGEST_LINE for line in lines):
        return False
    by = sum(bool(_NAME.fullmatch(names.split_byline(line)[1])) for line in lines)
    credited = sum(bool(_NAME.fullmatch(_split(line)[1])) for line in lines)
    if hinted:
        return credited * 3 >= len(lines)
    return by >= 2 and by * 3 >= len(lines) and credited * 2 > len(lines)


def is_a_table(text: str) -> bool:
    return text.lstrip().partition("\n")[0].strip().count("\t") > 1


def rows(text: str) -> Iterator[Row]:
    for number, line, ticked in _lines(text):
        if len(line) > LONGEST_LINE:
            raise Problem(f"Line {number} is too long for a title. Put one book on each line.")
        title, author = _split(line)
        if match := re.fullmatch(r'["“](.+)["”]|\*+(.+?)\*+|_(.+)_', title):
            title = match[1] or match[2] or match[3]
        fields = {"title": [title], "author": [author]}
        yield Row(f"line {number}", fields | ({"read": ["yes"]} if ticked else {}))


def _lines(text: str) -> Iterator[tuple[int, str, bool]]:
    for number, raw in enumerate(text.splitlines(), 1):
        line = names.tidy(raw.strip().replace("\t", " — "))
        bullet = _BULLET.match(line)
        assert bullet  # all of it is optional
        if line[bullet.end() :] and not _HEADING.fullmatch(line):
            yield number, line[bullet.end() :], bullet["box"] in ("x", "X")


def _split(line: str) -> tuple[str, str]:
    """The later separator wins: "Death by Water - Kenzaburo Oe", "Dune - Part 1 by Herbert"."""
    title, author = names.split_byline(line)
    dashes = list(_DASH.finditer(line))
    if dashes and dashes[-1].start() and (not author or dashes[-1].start() > len(title)):
        return line[: dashes[-1].start()], line[dashes[-1].end() :]
    return title, author
