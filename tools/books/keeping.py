"""The tools that keep the shelf in a conversation."""

from agent import Context, Problem, Result, tool, views
from tools._wording import count
from tools.books import names
from tools.books.book import LIKED, Book
from tools.books.shelf import Shelf, level_state, replacing, shelf_state
from tools.books.values import AnyLevel, AnyRating, AnyStatus, is_blank

MOST_LINES = 100  # of a listing's text; its data holds every book asked for
MOST_CHOICES = 8


@tool(changes=True)
def add_book(
    context: Context,
    title: str,
    author: str | None = None,
    status: AnyStatus = None,
    rating: AnyRating = None,
) -> Result:
    """Add a book to the user's shelf, or update its status or rating.

    Args:
        rating: Stars out of 5, only if the user gave them.
    """
    book = named_book(context, title, author)
    book.status, book.rating = status, rating
    return shelve(context, book)


def shelve(context: Context, book: Book) -> Result:
    """Add a book, or update the known book that it is."""
    shelf = Shelf(context)
    known = shelf.matches(book)
    if len(known) > 1:
        return _which(book, known, "add_book", {"status": book.status, "rating": book.rating})
    for key, old in known.items():
        new = old.updated(book)
        new.disliked = old.disliked and (book.rating or 0) < LIKED
        if new == old:
            return Result(f"{old.line} is already on the shelf.", summary="Already on the shelf")
        if old.status == "reading" and new.status == "read" and not new.date_read:
            new.date_read = context.now.date().isoformat()
        shelf.save(f"updating {new.title}", replacing(key, new))
        return Result(f"Updated {new.line}.", summary=f"Updated {new.title}")

    # Asking for a disliked book back is a change of mind, unless it comes with a poor rating.
    dislikes = shelf.matches(book, among_dislikes=True)
    book.disliked = bool(dislikes and book.rating and book.rating < LIKED)
    book.date_added = book.date_added or context.now.date().isoformat()
    forgiven = dict.fromkeys(dislikes) if len(dislikes) == 1 else {}
    shelf.save(f"adding {book.title}", {book.identity.key: book}, forgiven)
    return Result(f"Added {book.line} to the shelf.", summary=f"Added {book.title}")


@tool(changes=True)
def remove_book(
    context: Context, title: str, author: str | None = None, disliked: bool = False
) -> Result:
    """Remove a book from the user's shelf.

    Args:
        disliked: True if the user disliked it, so that it is never recommended.
    """
    shelf = Shelf(context)
    wanted = named_book(context, title, author)
    matches = shelf.matches(wanted)
    if len(matches) > 1:
        return _which(wanted, matches, "remove_book", {"disliked": disliked})
    if not matches:
        return _not_there(shelf, wanted, disliked)

    [(key, book)] = matches.items()
    return remove(shelf, key, book, disliked)


def remove(shelf: Shelf, key: str, book: Book, disliked: bool) -> Result:
    never = " It will never be recommended." if disliked or book.disliked else ""
    if disliked and (book.rating or book.notes or book.review):
        if not book.disliked:
            marked = book.model_copy(update={"disliked": True})
            shelf.save(f"marking {book.title} as disliked", {key: marked})
        return Result(
            f"Marked {book.byline} as disliked, and kept it for its rating or notes.{never}",
            summary=f"Marked {book.title} as disliked",
        )
    shelf.save(f"removing {book.title}", {key: None}, _dislike(book) if never else None)
    return Result(f"Removed {book.byline} from the shelf.{never}", summary=f"Removed {book.title}")


@tool(state=shelf_state)
def list_books(
    context: Context, query: str | None = None, status: AnyStatus = None, limit: int = 20
) -> Result:
    """List or search the books on the user's shelf.

    Args:
        query: Words of a title, author, series or tag. Leave out for all books.
    """
    if limit < 0:
        raise Problem("The limit cannot be negative.")
    query = "" if query in (None, "*") else names.tidy(query or "")
    total, found = Shelf(context).search(query, status, min(limit, 10**9))
    books = list(found.values())
    shown = books[:MOST_LINES]
    which = (f" marked {status}" if status else "") + (f' matching "{query}"' if query else "")
    heading = f"The shelf has {count(total, 'book') if total else 'no books'}{which}"
    if shown:
        heading += f". The first {len(shown)}:" if len(shown) < total else ":"
    text = "\n".join([heading, *(f"- {book.line}" for book in shown)]) if shown else f"{heading}."
    fields = ("title", "author", "status", "rating", "isbn", "series", "series_number", "date_read")
    data = [{name: getattr(book, name) or None for name in fields} for book in books]
    table = views.Table(
        columns=["Title", "Author", "Status"],
        rows=[[book.full_title, book.author, book.standing] for book in shown],
    )
    return Result(
        text,
        {"total": total, "books": data},
        table if shown else (),
        f"Found {count(total, 'book')}",
    )


@tool(changes=True, state=level_state)
def update_reading_level(context: Context, reading_level: AnyLevel) -> Result:
    """Set the user's reading level."""
    shelf = Shelf(context)
    if shelf.level != reading_level:
        shelf.save(f"setting the reading level to {reading_level}", level=reading_level)
    return Result(
        f"The reading level is now {reading_level}.",
        summary=f"Set the reading level to {reading_level}",
    )


@tool(changes=True)
def undo_change(context: Context) -> Result:
    """Undo the latest change to the shelf."""
    undone = context.undo()
    return Result(undone, summary=undone.rstrip("."))


def named_book(context: Context, title: str, author: str | None) -> Book:
    """The book that a call names. Models often leave "by Frank Herbert" in the title."""
    author = "" if is_blank(author or "") else names.authors(author or "")
    whole = Book.of(title, author)
    short_title, byline = names.split_byline(names.tidy(title))
    if not byline:
        return whole
    split = Book.of(short_title, author or names.authors(byline))
    if author:
        repeats = names.share_a_person(names.people(byline), names.people(author))
        return split if repeats else whole
    shelf = Shelf(context)
    if any(book.identity.title == whole.identity.title for book in shelf.matches(whole).values()):
        return whole
    # A person who fills in a title means all of it.
    is_full_name = not context.by_person and " " in byline
    return split if is_full_name or shelf.matches(split) else whole


def _not_there(shelf: Shelf, wanted: Book, disliked: bool) -> Result:
    _, similar = shelf.search(wanted.title, None, MOST_CHOICES)
    text = f"{wanted.byline} is not on the shelf."
    if disliked:
        if not shelf.dislikes.get(wanted.identity.key):
            shelf.save(f"noting a dislike of {wanted.title}", dislikes=_dislike(wanted))
        text += " It is noted as disliked, and will never be recommended."
    if similar:
        text += f" Similar books there: {'; '.join(book.byline for book in similar.values())}."
    summary = f"Noted a dislike of {wanted.title}" if disliked else "Not on the shelf"
    return Result(text, summary=summary, ok=disliked)


def _dislike(book: Book) -> dict[str, Book]:
    bare = Book.of(book.full_title, book.author, disliked=True)
    return {bare.identity.key: bare}


def _which(wanted: Book, matches: dict[str, Book], name: str, more: dict[str, object]) -> Result:
    books = list(matches.values())[:MOST_CHOICES]
    verb = "Remove" if name == "remove_book" else "Update"
    buttons = [
        views.Form(
            label=f"{verb} {book.byline}",
            tool=name,
            arguments={"title": book.full_title, "author": book.author, **more},
        )
        for book in books
    ]
    return Result(
        f"{len(matches)} books are called {wanted.title}, so nothing was changed. "
        f"Which one is meant: {'; or '.join(book.byline for book in books)}?",
        view=buttons,
        summary="Asked which book",
        ok=False,
    )
