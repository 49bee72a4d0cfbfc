"""A list that someone typed, with a book on each line."""

import re
from collections.abc import Iterator

from agent import Problem
from tools.books import names, values
from tools.books.files.rows import Row

LONGEST_LINE = 300
MOST_COMMENTS = 4

_BULLET = re.compile(r"^(?:[-*+–—] |[•◦▪·] ?|\(?\d{1,3}[.)] )?(?:\[(?P<box>[ xX])\] )?")
_HEADING = re.compile(
    r"#+ .*|[-=_*]{3,}|```\w*|.*:|titles?"
    r"|(my )?(books?( list| to read| read)?|reading list|library|to read)( \d{4})?",
    re.IGNORECASE,
)
_DASH = re.compile(r" ?— ?| (?:–|--?) ")
_NAME = re.compile(r"(?:[^\W\d_a-z]\S* )(?:\S+ ){0,3}[^\W\d_a-z][^\s.]+")
_RATING = r"(?:[0-5](?:[.,]\d\d?|½)?|one|two|three|four|five) ?(?:stars?|[★⭐]\ufe0f?)"
_SCORE = r"\d\d?(?:[.,]\d\d?)? ?(?:/|out of) ?(?:5|10)(?: stars)?"
_STARS = r"[★⭐][★⭐☆½\ufe0f]*"
_VERDICT = re.compile(
    rf"(?P<book>.+?)(?P<gap> ?[(\[—|] ?| (?:–|--?) |[,;:] | )(?:rat(?:ed|ing):? )?"
    rf"(?:(?P<rating>{_RATING}|{_SCORE}|{_STARS})|(?P<status>{'|'.join(values.STATUSES)}))[)\]]?",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"(.+) \((?:by )?([^()]+)\)")
_OF_EDITIONS = re.compile(
    r"\b(series|trilogy|quartet|saga|cycle|chronicles?|mystery|mysteries|tales|stories|novels?"
    r"|books?|part|vol|volume|edition|version|translation|classics?|library|collection|press"
    r"|paperback|hardcover|audiobook|kindle|print|copy|club|fiction|prize|winner)\b"
)


def looks_like_books(head: str, hinted: bool) -> bool:
    """Most lines name a book and its author. A dash alone proves little: rotas have them too."""
    lines = [line for _, line, _ in _lines(head)][:100]
    if not lines or any(len(line) > LONGEST_LINE for line in lines):
        return False
    lines = [_without_comments(line)[0] for line in lines]
    by = sum(bool(_NAME.fullmatch(names.split_byline(line)[1])) for line in lines)
    credited = sum(bool(_NAME.fullmatch(_split(line)[1] or _bracketed(line)[1])) for line in lines)
    if hinted:
        return credited * 3 >= len(lines)
    return by >= 2 and by * 3 >= len(lines) and credited * 2 > len(lines)


def is_a_table(text: str) -> bool:
    return text.lstrip().partition("\n")[0].strip().count("\t") > 1


def rows(text: str) -> Iterator[Row]:
    for number, line, ticked in _lines(text):
        if len(line) > LONGEST_LINE:
            raise Problem(f"Line {number} is too long for a title. Put one book on each line.")
        book, fields = _without_comments(line)
        title, author = _split(book)
        if not author:
            title, author = _bracketed(book)
            fields |= {"bracketed": [author]} if author else {}
        if match := re.fullmatch(r'["“](.+)["”]|\*+(.+?)\*+|_(.+)_', title):
            title = match[1] or match[2] or match[3]
        fields |= {"title": [title], "author": [author]}
        yield Row(f"line {number}", fields | ({"read": ["yes"]} if ticked else {}))


def _lines(text: str) -> Iterator[tuple[int, str, bool]]:
    for number, raw in enumerate(text.splitlines(), 1):
        line = names.tidy(raw.strip().replace("\t", " — "))
        bullet = _BULLET.match(line)
        assert bullet  # all of it is optional
        if line[bullet.end() :] and not _HEADING.fullmatch(line):
            yield number, line[bullet.end() :], bullet["box"] in ("x", "X")


def _without_comments(line: str) -> tuple[str, dict[str, list[str]]]:
    """The book, and the rating, status and remarks that follow it."""
    fields: dict[str, list[str]] = {}
    for _ in range(MOST_COMMENTS):
        if (verdict := _VERDICT.fullmatch(line)) and _is_set_off(verdict):
            field = "rating" if verdict["rating"] else "status"
            line, comment = verdict["book"], verdict[field]
        else:
            field, (book, comment) = "notes", _split(line)
            # Only what follows a title and a full name can be a remark.
            if names.could_be_people(comment) or not _NAME.fullmatch(_split(book)[1]):
                break
            if names.split_byline(line) == (book, comment):
                break
            line = book
        fields.setdefault(field, []).insert(0, comment)
    return line, fields


def _is_set_off(verdict: re.Match[str]) -> bool:
    """A title may end in "Five Stars", and an author in "Read"."""
    gap = verdict["gap"].strip()
    if gap not in ("", ",", ";", ":") or re.fullmatch(_STARS, verdict["rating"] or ""):
        return True
    has_author = _split(verdict["book"])[1] or _bracketed(verdict["book"])[1]
    return bool(has_author and (gap or verdict["rating"]))


def _bracketed(line: str) -> tuple[str, str]:
    """The title and author in "Rebecca (Daphne du Maurier)", but not a series or an edition."""
    match = _BRACKETED.fullmatch(line)
    if match and _NAME.fullmatch(match[2]) and names.could_be_people(match[2]):
        name = names.fold(match[2])
        if not re.search(r"\d", name) and not _OF_EDITIONS.search(name):
            return (line, "") if name in names.fold(match[1]) else (match[1], match[2])
    return line, ""


def _split(line: str) -> tuple[str, str]:
    """The later separator wins: "Death by Water - Kenzaburo Oe", "Dune - Part 1 by Herbert"."""
    title, author = names.split_byline(line)
    dashes = list(_DASH.finditer(line))
    if dashes and dashes[-1].start() and (not author or dashes[-1].start() > len(title)):
        return line[: dashes[-1].start()], line[dashes[-1].end() :]
    return title, author
