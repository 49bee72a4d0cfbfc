"""Reads plain text, Markdown, JSON and CSV. Numbers and wording stay exactly as written."""

import csv
import io
import json
import re
from collections import Counter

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
    except csv.Error:  # An unclosed quote has swallowed the rest.
        return read_plain(text)
    header = next((i for i, row in enumerate(rows) if any(row[1:])), None)
    if header is None:
        return read_plain(text)
    width = 1 + max(i for row in rows for i, cell in enumerate(row) if cell)
    grid = table([row[:width] for row in rows[header:]])
    return Document("", "\n\n".join([*(row[0] for row in rows[:header]), grid]))


def _rows(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return [row for row in ([one_line(cell) for cell in row] for row in reader) if any(row)]


def _fit(rows: list[list[str]]) -> tuple[float, int]:
    """The share of rows with the commonest width of several columns, and that width."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count / len(rows), width) for width, count in widths.items()), default=(0, 0))
