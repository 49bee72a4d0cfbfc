"""The librarian: a shelf of books, its imports and exports, and recommendations."""

from tools.books.keeping import add_book, list_books, remove_book, undo_change, update_reading_level
from tools.books.recommending import recommend_book
from tools.books.transfer import export_books, import_books

__all__ = [
    "add_book",
    "export_books",
    "import_books",
    "list_books",
    "recommend_book",
    "remove_book",
    "undo_change",
    "update_reading_level",
]
