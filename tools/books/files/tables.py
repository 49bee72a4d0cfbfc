"""Rows of cells, from delimited text and from workbooks."""

import codecs
import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from itertools import chain, islice

from agent import Problem
from tools.books.files.columns import AUTHORS, HEADER_ROWS, NO_TITLE, Header, find_header
from tools.books.files.rows import Row

MOST_UNPACKED_MB = 100
MOST_CELLS = 10_000_000
MOST_COLUMNS = 200
MOST_SHEETS = 100
_ROWS_IN_A_SHEET = 2**20
_SUMS = {"total", "totals", "grand total", "sum", "average"}


def decode(data: bytes) -> str:
    import ftfy

    try:
        text: str = ftfy.guess_bytes(data.removeprefix(codecs.BOM_UTF8))[0]
    except UnicodeError:
        raise Problem("Its text is damaged. Save it again as UTF-8.") from None
    if text.count("\0", 0, 1000) > 2 or text.startswith("%PDF"):
        raise Problem("It is not CSV, xlsx, JSON or plain text. Save it as one of those.")
    return text.replace("\0", "")


def find_layout(head: str) -> tuple[str, Header] | None:
    """The delimiter under which the start of a text has the best header, and that header."""
    layouts = []
    for delimiter in "\t;,|":
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(_reader(head, delimiter), HEADER_ROWS))
        if header := find_header(rows):
            layouts.append((delimiter, header))
    return max(layouts, key=lambda fit: (len(fit[1].columns), len(fit[1].cells)), default=None)


def text_rows(text: str, delimiter: str, header: Header) -> Iterator[Row]:
    try:
        rows = _split(text, delimiter, quotes=True)
    except Problem:
        if delimiter == "\t":
            rows = _split(text, delimiter, quotes=False)  # LibraryThing's quotes are plain text
        else:  # people who type a table leave spaces after their quotes
            snug = re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', text)
            rows = _split(snug, delimiter, quotes=True)
    width = len(header.cells)
    for number, cells in islice(enumerate(rows, 1), header.row + 1, None):
        # Shifted cells would put one field's text, perhaps private, in another.
        if any(cell.strip() for cell in cells[width:]):
            raise Problem(
                f"Row {number} has more cells than the header. "
                f"Put quotes around any cell that holds {delimiter!r}."
            )
    return _under(header, rows[header.row + 1 :])


def _reader(
    text: str, delimiter: str, strict: bool = False, quotes: bool = True
) -> Iterator[list[str]]:
    return csv.reader(
        io.StringIO(text, newline=None),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
    )


def _split(text: str, delimiter: str, quotes: bool) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        # Unless it is strict, an unclosed quote silently swallows the rows after it.
        rows.extend(islice(_reader(text, delimiter, True, quotes), _ROWS_IN_A_SHEET + 1))
    except csv.Error:
        raise Problem(
            f"Row {len(rows) + 1} has a stray or unclosed quotation mark, or an overlong cell."
        ) from None
    if len(rows) > _ROWS_IN_A_SHEET:
        raise Problem(f"It has over {_ROWS_IN_A_SHEET:,} lines. Split it into smaller files.")
    return rows


def _under(header: Header, rows: Iterable[Sequence[str]], sheet: str = "") -> Iterator[Row]:
    scale = header.scale
    for number, cells in enumerate(rows, header.row + 2):
        # Neither a repeated header nor a ruled line is a row.
        if cells != header.cells and any(cell.strip().strip("-:`") for cell in cells):
            fields = header.read(cells)
            is_a_sum = fields.get("title", [""])[0].strip(": ").lower() in _SUMS
            if is_a_sum and header.has_authors and AUTHORS.isdisjoint(fields):
                del fields["title"]
            if scale and "rating" in fields and re.fullmatch(r"[\d., ]+", fields["rating"][0]):
                fields["rating"] = [f"{fields['rating'][0].strip()}/{scale}"]
            yield Row(f"{sheet}row {number}", fields)


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and b"xl/workbook" in data


def workbook_rows(data: bytes) -> Iterator[Row]:
    """The rows of every sheet of books, since people keep one for each year."""
    found = []
    for name, rows in sheets(data):
        head = list(islice(rows, HEADER_ROWS))
        if header := find_header(head):
            found.append((name, header, chain(head[header.row + 1 :], rows)))
    if not found:
        raise Problem(NO_TITLE)
    found = [sheet for sheet in found if sheet[1].is_of_books(hinted=False)] or found
    for name, header, body in found:
        yield from _under(header, body, f"sheet {name}, " if len(found) > 1 else "")


def sheets(data: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    import openpyxl

    with _damage_explained():
        # A member cannot unpack to more than its stated size: zipfile stops there.
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        # Real workbooks shrink to a twentieth at best.
        if unpacked > min(MOST_UNPACKED_MB * 2**20, 2**20 + 100 * len(data)):
            raise Problem(f"It unpacks to {unpacked / 2**20:,.0f} MB. Save it as CSV instead.")
        workbook = openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False
        )
    if len(workbook.worksheets) > MOST_SHEETS:
        raise Problem(
            f"It has over {MOST_SHEETS} sheets. Save the books in a workbook of their own."
        )
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # programs often state them wrongly
        yield sheet.title, _cells(sheet.iter_rows(values_only=True))


def _cells(rows: Iterable[Sequence[object]]) -> Iterator[list[str]]:
    cells = 0
    with _damage_explained():
        for row in islice(rows, _ROWS_IN_A_SHEET):
            if (cells := cells + len(row)) > MOST_CELLS:
                raise Problem(f"A sheet has over {MOST_CELLS:,} cells. Save it as CSV instead.")
            yield [_text(value) for value in row[:MOST_COLUMNS]]


def _text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except Problem:
        raise
    except Exception as error:  # a damaged workbook can fail in zipfile, XML or openpyxl
        raise Problem("The workbook is damaged. Save it again, or as CSV.") from error
