"""Dogeared's own JSON, which holds everything that the librarian knows."""

import re
from typing import Any, get_args

from pydantic_core import to_json

from agent import Problem
from tools.books.book import Book
from tools.books.files.rows import MOST_ROWS, Contents
from tools.books.values import Level

_MARK = "dogeared_shelf"
_VERSION = 1


def write(books: list[Book], dislikes: list[Book], level: Level | None) -> bytes:
    def entries(some: list[Book]) -> list[dict[str, Any]]:
        return [book.model_dump(exclude_defaults=True) for book in some]

    data = {_MARK: _VERSION, "level": level, "books": entries(books), "disliked": entries(dislikes)}
    return to_json(data, indent=1)


def starts(head: str) -> bool:
    return bool(re.search(rf'"{_MARK}"\s*:', head))


def is_one(data: object) -> bool:
    return isinstance(data, dict) and _MARK in data


def read(data: dict[str, Any]) -> Contents:
    if data[_MARK] != _VERSION:
        raise Problem("It was exported by a newer Dogeared. Upgrade this one.")
    level = data.get("level")
    if level not in (None, *get_args(Level)):
        raise Problem("Its level is not beginner, intermediate or advanced.")
    books, dislikes = _books(data, "books"), _books(data, "disliked")
    return Contents(books, dislikes=dislikes, level=level, distinct=True)


def _books(data: dict[str, Any], key: str) -> list[Book]:
    entries, books = data.get(key, []), []
    if not isinstance(entries, list) or len(entries) > MOST_ROWS:
        raise Problem(f'Its "{key}" is not a list of at most {MOST_ROWS:,} books.')
    for number, entry in enumerate(entries, 1):
        try:
            books.append(Book.checked(entry))
        except Problem as problem:
            raise Problem(f'See entry {number} of "{key}". {problem}') from None
    return books
