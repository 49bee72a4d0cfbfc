"""The tools that bring a shelf in from a file, and send it out as one."""

from typing import Literal

from agent import Context, File, FileName, Problem, Result, tool, views
from tools._wording import count
from tools.books.shelf import Shelf

MOST_BOOKS_PER_VISITOR = 50_000  # a small file of titles takes far more room as records

DateOrder = Literal["day-first", "month-first"]


def _holds_books(file: File) -> bool:
    from tools.books.files import holds_books

    return holds_books(file)


@tool(changes=True, opens=_holds_books, private=True, seconds=180)
def import_books(context: Context, file: FileName, dates: DateOrder | None = None) -> Result:
    """Import an attached file of books to the shelf, such as a Goodreads export.

    Args:
        file: The attachment's name.
        dates: Only if the user said how the file's dates are written.
    """
    from tools.books.files import read_books
    from tools.books.merging import merge

    source = context.file(file)
    day_first = None if dates is None else dates == "day-first"
    most_books = None if context.visitor.is_owner else MOST_BOOKS_PER_VISITOR
    return merge(Shelf(context), source.name, read_books(source, day_first), most_books)


@tool(seconds=120)
def export_books(context: Context, format: Literal["csv", "json"] = "csv") -> Result:
    """Export the shelf as a file: csv for Goodreads and StoryGraph, or json for a full backup."""
    from tools.books.files import backup, goodreads

    shelf = Shelf(context)
    books = list(shelf.books.find().values())
    dislikes = list(shelf.dislikes.find().values())
    if format == "json" and (books or dislikes or shelf.level):
        data = backup.write(books, dislikes, shelf.level)
    elif books:
        data = goodreads.write(books)
    else:
        raise Problem("The shelf is empty, so there is nothing to export.")
    name = f"dogeared-shelf-{context.now:%Y-%m-%d}.{format}"
    exported = f"Exported {count(len(books), 'book')}"
    return Result(
        f"{exported} as {name}.",
        {"total": len(books), "name": name},
        views.Download(file=context.save_file(name, data), name=name),
        exported,
    )
