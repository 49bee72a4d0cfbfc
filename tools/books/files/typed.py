"""A list that someone typed, with a book on each line."""

import re
from collections.abc import Iterator

from agent import Problem
from tools.books import names, values
from tools.books.files import dates, headings
from tools.books.files.rows import Row

LONGEST_LINE = 300
MOST_COMMENTS = 4

_BULLET = re.compile(r"^(?:[-*+–—] |[•◦▪·] ?|\(?\d{1,3}[.)] )?(?:\[(?P<box>[ xX])\] )?")
_RULE = re.compile(r"[-=_*]{3,}|```\w*")
# Not every status: "Unfinished: A Memoir" is a title.
_STATUS_FIRST = re.compile(
    r"(read|finished|dnf|tbr|(?:want )?to read|currently reading|did not finish): (.+)",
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
_DATED = re.compile(
    rf"({'|'.join(values.STATUSES)}):? (?:(?:on|in|since) )?(.*\d.*)", re.IGNORECASE
)
# Where a remark may start.
_GAP = re.compile(
    r" ?[(\[—] ?| (?:–|--?|\|) |[,;:] |(?<=[a-z]{3})\. | (?=\d{4}$|(?:finished|read|started) )"
)
_BETWEEN_REMARKS = re.compile(r"[()\[\]—;]| (?:–|--?|\|) |, (?!\d{4}\b)")
_OTHER_CREDIT = re.compile(r"\b(?:\w{3,}ed|read|lent|given|trans\.?) by ", re.IGNORECASE)
_BRACKETED = re.compile(r"(.+) \((?:by )?([^()]+)\)")
_OF_EDITIONS = re.compile(
    r"\b(series|trilogy|quartet|saga|cycle|chronicles?|mystery|mysteries|tales|stories|novels?"
    r"|books?|part|vol|volume|edition|version|translation|classics?|library|collection|press"
    r"|paperback|hardcover|audiobook|kindle|print|copy|club|fiction|prize|winner)\b"
)


def looks_like_books(head: str, hinted: bool) -> bool:
    """Most lines name a book and its author. A dash alone proves little: rotas have them too."""
    lines = [line for _, line, _ in _lines(head) if line][:100]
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
    for number, line, implied in _lines(text):
        if not line:
            yield Row(f"line {number}", {"heading": []})
            continue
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
        if "status" in fields or "date_read" in fields:  # the line knows better than its heading
            implied = {}
        yield Row(f"line {number}", implied | fields)


def _lines(text: str) -> Iterator[tuple[int, str, dict[str, list[str]]]]:
    """Each book, with what its box or heading says. A heading that could be a title is empty."""
    sections = headings.Sections()
    for number, raw in enumerate(text.splitlines(), 1):
        line = names.tidy(raw.strip().replace("\t", " — "))
        bullet = _BULLET.match(line)
        assert bullet  # all of it is optional
        book = line[bullet.end() :]
        if not book or _RULE.fullmatch(line):
            continue
        is_marked = headings.is_marked(line)
        if (is_marked or not bullet.end()) and sections.heading(line):
            if not is_marked:
                yield number, "", {}
            continue
        implied = sections.book()
        if first := _STATUS_FIRST.fullmatch(book):
            book, implied = first[2], {"status": [first[1]]}
        if bullet["box"] in ("x", "X") and implied.get("status") != ["read"]:
            implied = {"status": ["read"]}
        yield number, book, implied


def _without_comments(line: str) -> tuple[str, dict[str, list[str]]]:
    """The book, and the rating, status and remarks that follow it."""
    fields: dict[str, list[str]] = {}
    for _ in range(MOST_COMMENTS):
        verdict = _VERDICT.fullmatch(line)
        if not (verdict and _is_set_off(verdict)) or _is_in_brackets(verdict):
            break
        field = "rating" if verdict["rating"] else "status"
        line = verdict["book"]
        fields.setdefault(field, []).insert(0, verdict[field])
    for gap in _GAP.finditer(line):
        if _starts_remarks(gap):
            return line[: gap.start()], _remarks(line[gap.start() :]) | fields
    return line, fields


def _is_in_brackets(verdict: re.Match[str]) -> bool:
    """As in "(audiobook, 4 stars)", which is read as a whole."""
    return verdict["book"].count("(") > verdict["book"].count(")")


def _starts_remarks(gap: re.Match[str]) -> bool:
    line, book, rest = gap.string, gap.string[: gap.start()], gap.string[gap.end() :]
    first = _BETWEEN_REMARKS.split(rest)[0].strip()
    author = _split(book)[1] or _bracketed(book)[1]
    if not author:
        is_a_year = _DASH.fullmatch(gap[0]) and re.fullmatch(r"\d{4}", rest)
        return bool(book and gap[0].strip() and (is_a_year or _dated(first)))
    last = _split(line)[1]
    is_last_a_name = names.could_be_people(last) and not re.search(r"[()\[\]]", last)
    if 0 < len(last) < len(rest) and is_last_a_name and not _OTHER_CREDIT.search(rest):
        return False  # the author is yet to come: "Dune - Messiah (1969) by Frank Herbert"
    if gap[0].strip() in ("(", "[") or _dated(first) or _OF_EDITIONS.fullmatch(first.lower()):
        return True
    is_a_name = names.could_be_people(author) or (first.isdigit() and " " in author)
    return is_a_name and not names.could_be_people(first)


def _remarks(text: str) -> dict[str, list[str]]:
    """The fields in " (2018), finished March 2024; loved it"."""
    fields: dict[str, list[str]] = {}
    notes = []
    brackets, end, rest = text.partition(")")
    _, series, number = names.split_series(f"Title {brackets}{end}")
    if number and brackets.lstrip().startswith("("):
        fields, text = {"series": [series], "series_number": [number]}, rest
    for piece in _BETWEEN_REMARKS.split(text):
        remark = piece.strip(" ,.:")
        if dated := _dated(remark):
            notes += dated.pop("notes", [])
            fields |= dated
        elif names.fold(remark) in values.STATUSES:
            fields["status"] = [remark]
        elif re.fullmatch(f"{_RATING}|{_SCORE}|{_STARS}", remark, re.IGNORECASE):
            fields["rating"] = [remark]
        elif remark:
            notes.append(remark)
    return fields | ({"notes": [", ".join(notes)]} if notes else {})


def _dated(remark: str) -> dict[str, list[str]]:
    """The fields in "finished March 2024", or none."""
    match = _DATED.fullmatch(remark)
    status = match and values.STATUSES.get(names.fold(match[1]))
    if not match or status in (None, "to-read"):
        return {}
    try:
        dates.read_date(match[2], day_first=True)
    except ValueError:
        return {}
    if status == "abandoned":  # a book has no date for that
        return {"status": [match[1]], "notes": [remark]}
    return {"status": [match[1]], "date_read" if status == "read" else "date_started": [match[2]]}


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
