"""One visitor's books, dislikes and level. Everything here blocks."""

from collections.abc import Mapping
from typing import TypedDict

from agent import Context
from tools._wording import count
from tools.books import names
from tools.books.book import LIKED, Book, Identity, Reader
from tools.books.values import Level, Status, isbn

Writes = Mapping[str, Book | None]

SUMMARY_TOKENS = 280
FEW = 6  # a shelf this small is listed whole


class Shelf:
    def __init__(self, context: Context) -> None:
        self.books = context.records("book", Book)
        self.dislikes = context.records("disliked book", Book)  # those that are not on the shelf
        self._reader = context.records("reader", Reader)

    @property
    def level(self) -> Level | None:
        reader = self._reader.get("reader")
        return reader.level if reader else None

    def matches(self, book: Book, *, among_dislikes: bool = False) -> dict[str, Book]:
        """The stored books that this one may be."""
        wanted = book.identity
        records = self.dislikes if among_dislikes else self.books
        stored: dict[str, Book] = {}
        for prefix in wanted.prefixes:
            stored |= records.find(prefix=prefix)
        keys = closest(wanted, {key: other.identity for key, other in stored.items()})
        return {key: stored[key] for key in keys}

    def search(
        self, query: str, status: Status | None, limit: int, offset: int = 0
    ) -> tuple[int, dict[str, Book]]:
        """How many books match, and some of them in the order of their titles."""
        words = (isbn(query) or names.fold(query) or query).split()[:20]
        words = [word for word in words if word != "by"] or words
        where = {"status": status} if status else None
        found = self.books.find(words, where=where, limit=limit, offset=offset)
        if len(found) < limit and (found or not offset):
            return offset + len(found), found
        return self.books.count(words, where=where), found

    def favourites(self, limit: int) -> list[Book]:
        best = self.books.find(highest="rating", limit=limit).values()
        return [book for book in best if (book.rating or 0) >= LIKED and not book.disliked]

    def save(
        self,
        label: str,
        books: Writes | None = None,
        dislikes: Writes | None = None,
        level: Level | None = None,
    ) -> None:
        """One change, which is made and undone as a whole."""
        reader = {"reader": Reader(level=level)} if level else {}
        self.books.write(
            books or {}, label, along_with=[(self.dislikes, dislikes or {}), (self._reader, reader)]
        )


def closest(wanted: Identity, candidates: Mapping[str, Identity]) -> list[str]:
    """The keys of the candidates that fit best. More than one means that it is ambiguous."""
    keys = [key for key, other in candidates.items() if wanted.fits(other)]
    keys = [key for key in keys if candidates[key].title == wanted.title] or keys
    keys = [key for key in keys if candidates[key].people == wanted.people] or keys
    return [key for key in keys if candidates[key].number == wanted.number] or keys


def replacing(key: str, book: Book) -> Writes:
    """A book's key follows its title and author, so an update may move it."""
    return {key: None} | {book.identity.key: book}


class LevelState(TypedDict):
    level: Level | None


class ShelfState(TypedDict):
    shelf: str


def level_state(context: Context) -> LevelState:
    return {"level": Shelf(context).level}


def shelf_state(context: Context) -> ShelfState:
    shelf = Shelf(context)
    counts = shelf.books.tally("status")
    total = sum(counts.values())
    statuses = ", ".join(f"{n:,} {status}" for status, n in sorted(counts.items()) if status)
    summary = count(total, "book") + (f" ({statuses})." if statuses else ".") if total else "empty."
    groups = {}
    if total > FEW:
        groups["Best rated"] = [book.line for book in shelf.favourites(3)]
        if "reading" in counts:
            reading = shelf.books.find(where={"status": "reading"}, limit=2)
            groups["Reading"] = [book.byline for book in reading.values()]
    elif total:
        groups["On it"] = [book.line for book in shelf.books.find().values()]
    groups["Disliked"] = [book.byline for book in shelf.dislikes.find(limit=2).values()]
    for heading, lines in groups.items():
        if lines:
            summary += f" {heading}: {'; '.join(_cut(line, 50) for line in lines)}."
    return {"shelf": _cut(summary, SUMMARY_TOKENS)}


def _cut(text: str, tokens: float) -> str:
    """Reckoned dearly: a token for two English letters, and for every byte of anything else."""
    for at, letter in enumerate(text):
        is_cheap = letter == " " or (letter.isascii() and letter.isalpha())
        tokens -= 0.5 if is_cheap else len(letter.encode())
        if tokens < 0:
            return f"{text[:at]}…"
    return text
