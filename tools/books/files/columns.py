"""What the columns of a table are called by the apps that export one, and by people."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tools.books.names import fold

HEADER_ROWS = 30  # how far down a header is looked for
NO_TITLE = 'It has no title column. Head the column of titles "Title".'

# Where a table has several columns for one field, the earlier name wins.
_NAMES = {
    "title": "title, book title, booktitle, title of book, book name, name of book, titles, titel,"
    " titre, titulo, titolo, book, novel, name",
    "authors": "authors",
    "author": "author, author s, author name, book author, written by, writer, by, creator,"
    " creators, autor, auteur, autore",
    "author_sorted": "primary author, primaryauthor, author l f, author sort, author last first",
    "given_name": "author first name, author first, first name",
    "surname": "author last name, author last, last name, surname",
    "shelf": "exclusive shelf",
    "status": "read status, reading status, status, shelf",
    "collections": "collections",
    "read": "read, have read, finished, completed, done",
    "rating": "star rating, my rating, rating, stars, my score, score, bewertung",
    "isbn": "isbn13, isbn 13, isbn, isbn uid, isbns, isbn10, isbn 10, ean, identifiers",
    "series": "series, series name",
    "series_index": "series index",  # Calibre's
    "series_number": "series number, series no, series #, series position, series order,"
    " number in series, no in series, position in series, volume, vol, volume number, volume no,"
    " volume #, vol no, vol #, issue, issue number, issue no, issue #",
    "date_read": "date read, dateread, last date read, date finished, finish date, finished on,"
    " finished date, read date, read on, date completed, end date, year read",
    "date_started": "date started, datestarted, start date, started",
    "date_added": "date added, entry date, entrydate, timestamp, added, added on",
    "tags": "tags, tag, bookshelves, shelves, genre, genres",
    "review": "my review, review",
    "notes": "private notes, private comment, privatecomment, notes, note, my notes, comment,"
    " comments",
}
_FIELDS = {name: field for field, names in _NAMES.items() for name in names.split(", ")}
_RANKS = {name: rank for rank, name in enumerate(_FIELDS)}
AUTHORS = {"authors", "author", "author_sorted"}
_ONLY_OF_BOOKS = {"exclusive shelf", "bookshelves", "read status", "books id", "series index"}
_OF_OTHER_THINGS = {
    *("url", "doi", "abstract", "journal", "body", "content", "text", "slug", "assignee", "labels"),
    *("director", "artist", "album", "price", "email", "venue", "views", "subreddit", "commit"),
}
_SCALE = re.compile(r"(?:out of|/|\b[01] ?[-–] ?) ?(5|10|100)\b")


@dataclass(frozen=True)
class Header:
    row: int  # from 0
    cells: Sequence[str]
    columns: dict[str, list[int]]  # each field's, the best first

    @classmethod
    def of(cls, cells: Sequence[str], row: int = 0) -> "Header":
        known = [(name, at) for at, cell in enumerate(cells) if (name := _name(cell)) in _FIELDS]
        columns: dict[str, list[int]] = {}
        for name, at in sorted(known, key=lambda pair: _RANKS[pair[0]]):
            columns.setdefault(_FIELDS[name], []).append(at)
        if "title" in columns:  # an empty title must not fall back on somebody's "Name"
            del columns["title"][1:]
        return cls(row, cells, columns)

    def is_of_books(self, hinted: bool) -> bool:
        """Films, papers and tickets have titles too. `hinted`: the file's name speaks of books."""
        names = {_name(cell) for cell in self.cells}
        title = _name(self.cells[self.columns["title"][0]])
        if names & _ONLY_OF_BOOKS or "private notes" in names:
            return True
        if any(name.startswith("isbn") for name in names):
            return "doi" not in names
        if names & _OF_OTHER_THINGS:
            return False
        about_reading = "date read" in names or title.startswith("book")
        return hinted or about_reading or (self.has_authors and title != "name")

    def read(self, cells: Sequence[str]) -> dict[str, list[str]]:
        """A row's filled cells, by field."""
        fields = {}
        for field, columns in self.columns.items():
            if filled := [cells[at] for at in columns if at < len(cells) and cells[at].strip()]:
                fields[field] = filled
        return fields

    @property
    def has_authors(self) -> bool:
        return not AUTHORS.isdisjoint(self.columns)

    @property
    def scale(self) -> str:
        """What ratings are out of, if the heading says: "Rating (out of 10)"."""
        columns = self.columns.get("rating")
        match = _SCALE.search(self.cells[columns[0]].lower()) if columns else None
        return match[1] if match else ""


def find_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """The row with a title column that names the most fields. A heading may stand above it."""
    headers = (Header.of(cells, row) for row, cells in enumerate(rows))
    titled = [header for header in headers if "title" in header.columns]
    return max(titled, key=lambda header: len(header.columns), default=None)


def _name(cell: str) -> str:
    if len(cell) > 60:
        return ""
    name = fold(re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", cell)).lstrip("#")
    if name in _FIELDS:
        return name
    return fold(_SCALE.sub("", re.sub(r"[(\[].*", "", cell.lower()))) or name
