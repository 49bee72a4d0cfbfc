"""Putting a file's books on the shelf, and accounting for every row."""

from collections import Counter, defaultdict
from functools import reduce

from agent import Problem, Result
from tools._wording import count
from tools.books.book import Book, Identity
from tools.books.files.rows import Contents
from tools.books.shelf import Shelf, closest

PLACES_SHOWN = 5
MOST_COMPARISONS = 3_000_000
_OF_A_READING = ("status", "rating", "date_started", "date_read")


def merge(shelf: Shelf, name: str, contents: Contents, most_books: int | None) -> Result:
    before = shelf.books.find()
    try:
        writes, counts = plan(before, contents.books, contents.distinct)
        if most_books and len(before) + counts["added"] + len(contents.dislikes) > most_books:
            raise Problem(f"A shelf here holds at most {most_books:,} books.")
    except Problem as problem:
        raise Problem(f"Nothing was imported from {name}. {problem}") from None
    counts["skipped"] = len(contents.skipped)

    known = shelf.dislikes.find() if contents.dislikes else {}
    dislikes = {key: book for book in contents.dislikes if (key := book.identity.key) not in known}
    level = contents.level if contents.level != shelf.level else None
    shelf.save(f"importing {name}", writes, dislikes, level)

    figures = ", ".join(f"{number:,} {outcome}" for outcome, number in counts.items())
    lines = [f"Imported {count(sum(counts.values()), 'row')} from {name}: {figures}."]
    if dislikes:
        lines.append(f"Noted {count(len(dislikes), 'disliked book')}.")
    if level:
        lines.append(f"The reading level is now {level}.")
    remarks = {"Skipped for having no title": contents.skipped} | contents.remarks
    lines += [f"{what}: {_some(places)}." for what, places in remarks.items() if places]
    summary = f"Imported {name}: {counts['added']:,} added, {counts['updated']:,} updated"
    return Result("\n".join(lines), counts, summary=summary)


def plan(
    before: dict[str, Book], books: list[Book], distinct: bool = False
) -> tuple[dict[str, Book | None], dict[str, int]]:
    """What to write, and how many rows add a book, update one or change nothing."""
    library = _Library(before)
    # The best-described rows go first, so that a bare title meets all that it could mean.
    rows = sorted(((book.identity, book) for book in books), key=_vagueness)
    placed = [library.put(identity, book, distinct) for identity, book in rows]
    readings: dict[str, list[Book]] = defaultdict(list)
    for (slot, _), (_, book) in zip(placed, rows, strict=True):
        readings[slot].append(book)
    for slot, same in readings.items():
        if len(same) > 1:
            latest = _latest_reading(before.get(slot), same)
            library.books[slot] = library.books[slot].model_copy(update=latest)

    changed = {slot for slot, _ in placed if library.books[slot] != before.get(slot)}
    writes: dict[str, Book | None] = dict.fromkeys(changed & before.keys())
    writes |= {library.identities[slot].key: library.books[slot] for slot in changed}
    # Rows that contradict each other but leave their book as it was have changed nothing.
    outcomes = Counter(outcome if slot in changed else "unchanged" for slot, outcome in placed)
    return writes, {outcome: outcomes[outcome] for outcome in ("added", "updated", "unchanged")}


def _latest_reading(known: Book | None, rows: list[Book]) -> dict[str, object]:
    """A log has a row for each time that a book was read, in any order."""
    latest = reduce(Book.updated, sorted(rows, key=_recency))
    latest = known.updated(latest) if known else latest
    return {name: getattr(latest, name) for name in _OF_A_READING}


def _recency(book: Book) -> tuple[bool, str]:
    when = book.date_read or book.date_started
    return book.status == "reading" and not when, when


def _vagueness(row: tuple[Identity, Book]) -> tuple[bool, bool, int]:
    identity = row[0]
    name = "".join(identity.people[0]) if identity.people else ""
    return not name, not identity.number, -len(name)


def _some(places: list[str]) -> str:
    more = len(places) - PLACES_SHOWN
    return ", ".join(places[:PLACES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


class _Library:
    """The shelf in memory. A book keeps its slot even when an update changes its key."""

    def __init__(self, books: dict[str, Book]) -> None:
        self.books = dict(books)
        self.identities: dict[str, Identity] = {}
        self._slots: dict[str, str] = {}  # by key
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._comparisons = 0
        for slot, book in books.items():
            self.identities[slot] = identity = book.identity
            self._slots[identity.key] = slot
            self._by_stem[identity.stem].append(slot)

    def put(self, identity: Identity, book: Book, distinct: bool) -> tuple[str, str]:
        """The slot that a row ends in, and what it did there."""
        key = identity.key
        slots = [self._slots[key]] if key in self._slots else self._candidates(identity)
        # It could be any of them: it is its own book, unless it says nothing new.
        if len(slots) > 1:
            slots = [s for s in slots if self.books[s].updated(book) == self.books[s]][:1]
        if not slots:
            slot = f"new {len(self.books)}"
            self.books[slot], self.identities[slot], self._slots[key] = book, identity, slot
            if not distinct:
                self._by_stem[identity.stem].append(slot)
            return slot, "added"
        slot, old = slots[0], self.books[slots[0]]
        new = old if old == book else old.updated(book)
        if new == old:
            return slot, "unchanged"
        if self._slots.get(new.identity.key, slot) != slot:  # it would turn into another book
            kept = {name: getattr(old, name) for name in ("title", "author", "series_number")}
            new = new.model_copy(update=kept)
        self._slots.pop(self.identities[slot].key, None)
        self.books[slot], self.identities[slot] = new, new.identity
        self._slots[self.identities[slot].key] = slot
        return slot, "updated"

    def _candidates(self, identity: Identity) -> list[str]:
        namesakes = self._by_stem.get(identity.stem, [])
        self._comparisons += len(namesakes)
        if self._comparisons > MOST_COMPARISONS:
            raise Problem(
                "Thousands of rows have the same title. "
                "Check that the title column holds the books' titles."
            )
        return closest(identity, {slot: self.identities[slot] for slot in namesakes})
