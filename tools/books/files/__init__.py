"""Files of books: telling them from other files, and reading them."""

import json
import re
from itertools import islice
from pathlib import PurePath

from agent import File, Problem
from tools.books.files import backup, columns, objects, tables, typed
from tools.books.files.rows import Contents, read_rows
from tools.books.names import fold

_HEAD_BYTES = 32_768
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
_EXPORT_COLUMN = re.compile("Exclusive Shelf|ISBN/UID|Primary Author Role", re.IGNORECASE)
_BOOKISH_NAME = re.compile(r"\b(my)?(book(s|list|shelf)?|reading|tbr|to read|goodreads)\b")


def holds_books(file: File) -> bool:
    """Judged by its start, so that even a damaged export is never read out to a model."""
    hinted = bool(_BOOKISH_NAME.search(fold(PurePath(file.name).stem)))
    try:
        if tables.is_workbook(file.data):
            headers = (
                columns.find_header(list(islice(rows, columns.HEADER_ROWS)))
                for _, rows in tables.sheets(file.data)
            )
            return any(header and header.is_of_books(hinted) for header in headers)
        text = tables.decode(file.data[:_HEAD_BYTES])
        if _JSON_START.match(text):
            return backup.starts(text) or objects.look_like_books(text, hinted)
        if _suffix(file) in _TABLE_SUFFIXES and _EXPORT_COLUMN.search(text.partition("\n")[0]):
            return True
        if layout := _layout(file, text):
            # An article may have a table of books in it, further down.
            is_a_table = _suffix(file) in _TABLE_SUFFIXES or layout[1].row < 4
            return is_a_table and layout[1].is_of_books(hinted)
        return _suffix(file) in ("", ".txt", ".md") and typed.looks_like_books(text, hinted)
    except Problem:
        return hinted and tables.is_workbook(file.data)  # the import will say what is wrong


def read_books(file: File, day_first: bool | None) -> Contents:
    """Raises Problem if the file as a whole cannot be read."""
    try:
        contents = _read(file, day_first)
    except Problem as problem:
        raise Problem(f"Nothing was imported from {file.name}. {problem}") from None
    if not (contents.books or contents.skipped or contents.dislikes or contents.level):
        raise Problem(f"{file.name} lists no books.")
    return contents


def _read(file: File, day_first: bool | None) -> Contents:
    if tables.is_workbook(file.data):
        return read_rows(tables.workbook_rows(file.data), day_first)
    text = tables.decode(file.data)
    if _JSON_START.match(text) or _suffix(file) == ".json":
        try:
            data = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise Problem(f"It is not valid JSON: {error}.") from None
        if backup.is_one(data):
            return backup.read(data)
        return read_rows(objects.rows(data), day_first)
    if layout := _layout(file, text[:_HEAD_BYTES]):
        return read_rows(tables.text_rows(text, *layout), day_first)
    if text.strip() and (_suffix(file) in _TABLE_SUFFIXES or typed.is_a_table(text)):
        raise Problem(columns.NO_TITLE)
    return read_rows(typed.rows(text), day_first)


def _layout(file: File, head: str) -> tuple[str, columns.Header] | None:
    layout = tables.find_layout(head)
    if layout and _suffix(file) not in _TABLE_SUFFIXES:
        header = layout[1]
        if len(header.columns) == 1 and (header.row or len(header.cells) == 1):
            return None  # a typed list, with a line such as "Book" in it
    return layout


def _suffix(file: File) -> str:
    return PurePath(file.name).suffix.lower()
