"""JSON with an object for each book: LibraryThing's export, Calibre's, or anyone's list."""

import re
from collections.abc import Iterator
from typing import Any

from agent import Problem
from tools.books.files.columns import Header
from tools.books.files.rows import Row


def look_like_books(head: str, hinted: bool) -> bool:
    keys = list(dict.fromkeys(re.findall(r'"([\w -]{1,40})"\s*:', head)))
    header = Header.of(keys)
    is_export = "books_id" in keys or re.match(r'\s*(\[|\{\s*"books"\s*:\s*\[)', head)
    return bool(is_export and "title" in header.columns and header.is_of_books(hinted))


def rows(data: Any) -> Iterator[Row]:
    if isinstance(data, dict):
        data = data["books"] if isinstance(data.get("books"), list) else list(data.values())
    if not isinstance(data, list) or not all(isinstance(entry, dict) for entry in data):
        raise Problem("Its JSON is not a list of books.")
    headers: dict[tuple[str, ...], Header] = {}
    for number, entry in enumerate(data, 1):
        keys = tuple(entry)
        header = headers[keys] = headers.get(keys) or Header.of(keys)
        cells = [_cell(value, " & " if key == "authors" else ", ") for key, value in entry.items()]
        yield Row(f"entry {number}", header.read(cells))
    if headers and not any("title" in header.columns for header in headers.values()):
        raise Problem('None of its entries has a "title".')


def _cell(value: Any, separator: str) -> str:
    if isinstance(value, dict):  # LibraryThing writes some lists as {"0": ..., "2": ...}
        value = list(value.values())
    parts = value if isinstance(value, list) else [value]
    # LibraryThing's authors are objects, with "fl" for "First Last".
    parts = [p.get("fl", p.get("name")) if isinstance(p, dict) else p for p in parts]
    text = separator.join(str(part) for part in parts if isinstance(part, str | int | float))
    return text.encode(errors="replace").decode()  # JSON can hold half a character
