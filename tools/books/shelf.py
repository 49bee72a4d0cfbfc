"""One visitor's books, dislikes and level. Everything here blocks."""

import textwrap
from collections.abc import Mapping
from typing import TypedDict

from agent import Context
from tools.books import names
from tools.books.book import LIKED, Book, Identity, Reader
from tools.books.values import Level, Status, isbn

Writes = Mapping[str, Book | None]

SUMMARY_BYTES = 560  # even in scripts that cost a token for two bytes, under 300 tokens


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
        stored = (self.dislikes if among_dislikes else self.books).find(prefix=wanted.prefix)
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
        others = [(self.dislikes, dislikes or {}), (self._reader, reader)]
        self.books.write(books or {}, label, along_with=others)


def closest(wanted: Identity, candidates: Mapping[str, Identity]) -> list[str]:
    """The keys of the candidates that fit best. More than one means that it is ambiguous."""
    keys = [key for key, other in candidates.items() if wanted.fits(other)]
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
    if not counts:
        return {"shelf": "empty."}
    total = sum(counts.values())
    statuses = ", ".join(f"{n:,} {status}" for status, n in sorted(counts.items()) if status)
    summary = count(total, "book") + (f" ({statuses})." if statuses else ".")
    if total <= 6:
        groups = {"They are": list(shelf.books.find().values())}
    else:
        groups = {"Best rated": shelf.favourites(4)}
        if "reading" in counts:
            groups["Reading"] = list(
                shelf.books.find(where={"status": "reading"}, limit=2).values()
            )
    for heading, books in groups.items():
        lines = [textwrap.shorten(book.line, 90, placeholder="…") for book in books]
        if lines:
            summary += f" {heading}: {'; '.join(lines)}."
    cut = summary.encode()[:SUMMARY_BYTES].decode(errors="ignore")
    return {"shelf": summary if cut == summary else f"{cut}…"}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
