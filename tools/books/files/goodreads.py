"""CSV in the layout of Goodreads' export, which Goodreads and StoryGraph both import."""

import csv
import io
import re

from tools.books.book import Book

_GOODREADS = (
    "Book Id,Title,Author,Author l-f,Additional Authors,ISBN,ISBN13,My Rating,Average Rating,"
    "Publisher,Binding,Number of Pages,Year Published,Original Publication Year,Date Read,"
    "Date Added,Bookshelves,Bookshelves with positions,Exclusive Shelf,My Review,Spoiler,"
    "Private Notes,Read Count,Owned Copies"
)
# What Goodreads' columns would lose, for our own import.
_COLUMNS = f"{_GOODREADS},Authors,Star Rating,Series,Series Number,Date Started"
_SHELVES = {"reading": "currently-reading", "abandoned": "did-not-finish"}


def write(books: list[Book]) -> bytes:
    text = io.StringIO()
    text.write(f"{_COLUMNS}\r\n")
    writer = csv.DictWriter(text, _COLUMNS.split(","), quoting=csv.QUOTE_ALL)
    writer.writerows(map(_row, books))
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to see UTF-8


def _row(book: Book) -> dict[str, str]:
    people = re.split(r", (?![JS]r\b)", book.author)
    cells = {
        "Title": book.full_title,
        "Author": people[0],
        "Additional Authors": ", ".join(people[1:]),
        "My Rating": str(max(1, int(book.rating + 0.5)) if book.rating else 0),
        "Date Read": book.date_read.replace("-", "/"),
        "Date Added": book.date_added.replace("-", "/"),
        "Bookshelves": ", ".join(book.tags),
        "Exclusive Shelf": _SHELVES.get(book.status or "", book.status or ""),
        "My Review": book.review,
        "Private Notes": book.notes,
        "Read Count": "1" if book.status == "read" else "0",
        "Authors": " & ".join(people),
        "Star Rating": f"{book.rating:g}" if book.rating else "",
        "Series": book.series,
        "Series Number": book.series_number,
        "Date Started": book.date_started.replace("-", "/"),
    }
    # This is how Goodreads keeps a spreadsheet from rounding an ISBN. It is only ever digits.
    isbn = {"ISBN13": f'="{book.isbn}"'} if book.isbn else {}
    return {name: _as_text(cell) for name, cell in cells.items()} | isbn


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell. Our import takes it off again."""
    cell = cell.strip()
    return f"'{cell}" if re.match(r"'*[=+\-@]", cell) else cell
