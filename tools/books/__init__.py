"""The librarian: a shelf of books, its imports and exports, and recommendations."""

from tools.books.keeping import add_book, list_books, remove_book, undo_change, update_reading_level
from tools.books.panel import discard_book, edit_book, find_covers, show_shelf
from tools.books.recommending import recommend_book
from tools.books.transfer import export_books, import_books

__all__ = [
    "add_book",
    "discard_book",
    "edit_book",
    "export_books",
    "find_covers",
    "import_books",
    "list_books",
    "recommend_book",
    "remove_book",
    "show_shelf",
    "undo_change",
    "update_reading_level",
]
