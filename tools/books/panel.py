"""The page's shelf panel, and the tools that only its forms use. None needs a model."""

from collections import Counter
from typing import Annotated, Any, get_args

from pydantic import Field

from agent import Context, Problem, Result, in_thread, tool, views
from tools._wording import count
from tools.books import names, values
from tools.books.book import DATES, Book
from tools.books.catalogue import Catalogue
from tools.books.keeping import remove, shelve
from tools.books.settings import BookSettings
from tools.books.shelf import Shelf, replacing
from tools.books.values import AnyStatus, Status

PAGE_SIZE = 24
YEARS_CHARTED = 20
COVERS_AT_ONCE = 8  # each takes a second

# Strings, because a form sends "" for a field that was emptied.
_StatusText = Annotated[str | None, Field(json_schema_extra={"enum": list(get_args(Status))})]
_LongText = Annotated[str | None, Field(json_schema_extra={"format": "textarea"})]
_EDITED = (
    *("title", "author", "status", "rating", "disliked", "series", "series_number", "isbn"),
    *(*DATES, "tags", "review", "notes"),
)


@tool(for_model=False, panel="Shelf")
def show_shelf(
    context: Context, search: str = "", status: AnyStatus = None, page: int = 1
) -> Result:
    """Show a page of the shelf, with covers and the forms that change it.

    Args:
        search: A title, author, series, tag or ISBN.
    """
    shelf = Shelf(context)
    page = min(max(page, 1), 10**6)
    total, books = shelf.search(search, status, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    pages = max(1, -(-total // PAGE_SIZE))
    if page > pages:  # its last book has just been removed
        page = pages
        total, books = shelf.search(search, status, PAGE_SIZE, (page - 1) * PAGE_SIZE)

    chosen = {name: value for name, value in {"search": search, "status": status}.items() if value}
    if total:
        heading = count(total, "book") + (f", page {page} of {pages:,}" if pages > 1 else "")
    else:
        heading = (
            "No book matches." if chosen else "The shelf is empty. Add a book, or import a file."
        )
    settings = context.shared(BookSettings)
    turns = {"Previous page": page - 1, "Next page": page + 1}
    shown: list[views.View] = [
        views.Form(
            label="Search", tool="show_shelf", arguments=chosen, fields=["search", "status"]
        ),
        *([views.Form(label="Show all", tool="show_shelf")] if chosen else []),
        *_toolbar(shelf, books),
        views.Text(text=heading),
        *(_card(key, book, settings) for key, book in books.items()),
        *(
            views.Form(label=label, tool="show_shelf", arguments=chosen | {"page": to})
            for label, to in turns.items()
            if 1 <= to <= pages
        ),
        *([] if chosen else _chart(shelf)),
    ]
    text = "\n".join([heading, *(f"- {book.line}" for book in books.values())])
    return Result(text, {"total": total, "page": page, "pages": pages}, shown)


@tool(for_model=False, changes=True)
def edit_book(
    context: Context,
    key: str = "",
    title: str | None = None,
    author: str | None = None,
    status: _StatusText = None,
    rating: str | None = None,
    disliked: bool | None = None,
    series: str | None = None,
    series_number: str | None = None,
    isbn: str | None = None,
    date_added: str | None = None,
    date_started: str | None = None,
    date_read: str | None = None,
    tags: str | None = None,
    review: _LongText = None,
    notes: _LongText = None,
    cover: int | None = None,
) -> Result:
    """Set any of a book's fields, or add a book if no key is given. An empty text clears one.

    Args:
        rating: 0.25 to 5 stars.
        date_added: Such as 2025-03-09.
        date_started: Such as 2025-03-09.
        date_read: Such as 2025-03-09, or only the year.
        tags: With commas between them.
        notes: Never shown to a model.
    """
    typed = (title, author, status, rating, disliked, series, series_number, isbn)
    more = (date_added, date_started, date_read, tags, review, notes)
    given = dict(zip((*_EDITED, "cover"), (*typed, *more, cover), strict=True))
    shelf = Shelf(context)
    old = _stored(shelf, key) if key else None
    untouched = _as_typed(old) if old else {}
    fields: dict[str, Any] = (vars(old) if old else {"title": ""}) | {
        name: _parsed(name, value)
        for name, value in given.items()
        if value is not None and value != untouched.get(name)
    }
    book = Book.of(**fields)
    if old is None:
        return shelve(context, book)
    if book == old:
        return Result(f"Nothing about {old.byline} was changed.", summary="Changed nothing")
    if book.identity.key != key and shelf.books.get(book.identity.key):
        raise Problem(f"{book.byline} is already on the shelf. Edit or remove that one.")
    if book.isbn and book.isbn != old.isbn:
        book.cover = None  # so that the edition's own is shown
    shelf.save(f"editing {book.title}", replacing(key, book))
    return Result(f"Saved {book.line}.", summary=f"Edited {book.title}")


@tool(for_model=False, changes=True)
def discard_book(context: Context, key: str) -> Result:
    """Remove the book on one of the panel's cards."""
    shelf = Shelf(context)
    return remove(shelf, key, _stored(shelf, key), disliked=False)


@tool(for_model=False, changes=True, seconds=90)
async def find_covers(context: Context, keys: list[str]) -> Result:
    """Look books up in Open Library, by title and author, and keep their covers."""
    shelf, catalogue = Shelf(context), context.shared(Catalogue)
    covers: dict[str, Book] = {}
    for key in keys[:COVERS_AT_ONCE]:
        book = await in_thread(_stored, shelf, key)
        try:
            work = await catalogue.look_up(context, book)
        except Problem as problem:
            if not covers:
                raise Problem(f"Open Library cannot be reached. {problem}") from None
            break
        # Zero says that there is none, so that the next press goes on to other books.
        covers[key] = book.model_copy(update={"cover": (work and work.cover_i) or 0})
    await in_thread(shelf.save, "finding covers", covers)
    found = sum(bool(book.cover) for book in covers.values())
    text = f"Found covers for {found} of {count(len(covers), 'book')}"
    return Result(f"{text}.", summary=text)


def _stored(shelf: Shelf, key: str) -> Book:
    if book := shelf.books.get(key):
        return book
    raise Problem("That book has been removed or renamed since the shelf was shown.")


def _parsed(name: str, value: Any) -> object:
    from tools.books.files.dates import read_date

    if not isinstance(value, str):
        return value
    if name in ("review", "notes"):
        return value.replace("\0", "").strip()
    text = names.tidy(value)
    try:
        if name in DATES:
            return text and read_date(text, day_first=None)
    except ValueError:
        raise Problem(f"Write the {name.replace('_', ' ')} like 2025-03-09, not {text}.") from None
    match name:
        case "author":
            return names.authors(text)
        case "status":
            return values.STATUSES.get(names.fold(text), text or None)
        case "rating":
            try:
                return values.rating(text)
            except ValueError:
                raise Problem(f"A rating is 0.25 to 5 stars, not {text}.") from None
        case "isbn" if text:
            if not values.isbn(text):
                raise Problem(f"{text} is not a valid ISBN.")
            return values.isbn(text)
        case "series_number":
            return names.series_number(text)
        case "tags":
            return tuple(dict.fromkeys(tag.strip() for tag in text.split(",") if tag.strip()))
    return text


def _as_typed(book: Book) -> dict[str, Any]:
    fields = {name: getattr(book, name) for name in _EDITED}
    fields |= {"rating": book.rating and f"{book.rating:g}", "tags": ", ".join(book.tags)}
    return {name: value for name, value in fields.items() if value not in (None, "")}


def _toolbar(shelf: Shelf, books: dict[str, Book]) -> list[views.Form]:
    level = shelf.level
    forms = [
        _folded("Add a book", "edit_book", ["title", "author", "status", "rating", "date_read"]),
        _folded("Import", "import_books", ["file", "dates"]),
        _folded("Export", "export_books", ["format"], format="csv"),
        _folded(
            f"Reading level: {level or 'not set'}",
            "update_reading_level",
            ["reading_level"],
            **({"reading_level": level} if level else {}),
        ),
    ]
    if bare := [key for key, book in books.items() if book.cover is None and not book.isbn]:
        forms.append(views.Form(label="Find covers", tool="find_covers", arguments={"keys": bare}))
    return forms


def _folded(label: str, name: str, fields: list[str], **arguments: Any) -> views.Form:
    submit = label if label in ("Import", "Export") else "Save"
    return views.Form(
        label=label, tool=name, arguments=arguments, fields=fields, folded=True, submit=submit
    )


def _card(key: str, book: Book, settings: BookSettings) -> views.Card:
    series = f"{book.series} #{book.series_number}" if book.series_number else book.series
    facts = {"Series": series.strip(), "Read": book.date_read, "Tags": ", ".join(book.tags)}
    return views.Card(
        title=book.title,
        subtitle=book.author,
        text=book.standing.capitalize(),
        facts={name: fact for name, fact in facts.items() if fact},
        image=settings.cover_url(book.cover, book.isbn),
        actions=[
            _folded("Edit", "edit_book", list(_EDITED), key=key, **_as_typed(book)),
            views.Form(label="Remove", tool="discard_book", arguments={"key": key}),
        ],
    )


def _chart(shelf: Shelf) -> list[views.Chart]:
    years: Counter[int] = Counter()
    for day, books in shelf.books.tally("date_read", where={"status": "read"}).items():
        if day:
            years[int(day[:4])] += books
    if not years:
        return []
    first = max(min(years), max(years) - YEARS_CHARTED + 1)
    bars: dict[str, float] = {str(year): years[year] for year in range(first, max(years) + 1)}
    if earlier := sum(books for year, books in years.items() if year < first):
        bars = {"Earlier": earlier} | bars
    return [views.Chart(title="Books read per year", bars=bars)]
