"""Reads plain text, Markdown, JSON and CSV. Numbers and wording stay exactly as written."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from .document import Document, Unreadable
from .text import clean, one_line, table

_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|(?:\},|[,:])(?!\s)')


def read_plain(text: str) -> Document:
    text = clean(text).strip("\n").rstrip()
    heading = re.match(r"# +(.+)", text)
    return Document(heading[1] if heading else "", text)


def read_json(text: str) -> Document | None:
    """Space out minified JSON and undo its escapes; None if the text is not JSON."""
    try:
        json.loads(text)
    except ValueError:
        return None
    except RecursionError:
        raise Unreadable("This JSON is nested too deeply to read.") from None
    return read_plain(_JSON_TOKEN.sub(_legible, text))


def _legible(match: re.Match[str]) -> str:
    token = match[0]
    if token[0] != '"':
        return token + ("\n" if token == "}," else " ")
    return json.dumps(json.loads(token), ensure_ascii=False) if "\\" in token else token


def read_csv(text: str) -> Document:
    """A Markdown table, whichever the separator. Lines above the header become paragraphs."""
    text = re.sub(r"\Asep=.\n", "", clean(text))
    try:
        separator = max("\t;,|", key=lambda separator: _fit(_rows(text[:20_000], separator)))
        rows = _rows(text, separator)
    except csv.Error:  # One line holds a cell that is too long for a table.
        return read_plain(text)
    header = next((i for i, row in enumerate(rows) if any(row[1:])), None)
    if header is None:
        return read_plain(text)
    width = 1 + max(i for row in rows for i, cell in enumerate(row) if cell)
    grid = table([row[:width] for row in rows[header:]])
    return Document("", "\n\n".join([*(row[0] for row in rows[:header]), grid]))


def _rows(text: str, separator: str) -> list[list[str]]:
    records = _records([line + "\n" for line in text.split("\n")], separator)
    return [row for row in ([one_line(cell) for cell in row] for row in records) if any(row)]


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    """A quoted cell may span lines, but only if its quote is properly closed."""
    done = width = 0
    while done < len(lines):
        start = done
        rest = (lines[n] for n in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for row in reader:
                if "\n" in "".join(row):
                    _check_quotes(lines[done : start + reader.line_num], separator)
                done, width = start + reader.line_num, max(width, len(row))
                yield row
        if done < len(lines):
            yield _misquoted(lines[done], separator, width)
            done += 1


def _check_quotes(lines: list[str], separator: str) -> None:
    """Raise csv.Error unless every quote is closed where a cell ends, give or take spaces."""
    unspaced = (line.replace(" ", "") for line in lines)
    list(csv.reader(unspaced, delimiter=separator, strict=True))


def _misquoted(line: str, separator: str, width: int) -> list[str]:
    """One line with a stray quote, which is a plain character if that fills the columns better."""
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    if row[-1].endswith("\n") and len(row) != width:  # The quote took in the end of the line.
        return [*row[:-1], *f'"{row[-1]}'.split(separator)]
    return row


def _fit(rows: list[list[str]]) -> tuple[float, int]:
    """The share of rows with the commonest width of several columns, and that width."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count / len(rows), width) for width, count in widths.items()), default=(0, 0))
