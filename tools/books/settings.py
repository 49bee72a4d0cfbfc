"""The librarian's settings. docs/books.md describes each."""

from agent import ToolSettings


class BookSettings(ToolSettings):
    open_library_url: str = "https://openlibrary.org"
    covers_url: str = "https://covers.openlibrary.org"
    contact: str = ""  # an email address or a site, which Open Library asks its clients for

    def cover_url(self, cover: int | None, isbn: str = "") -> str:
        if not (cover or isbn):
            return ""
        name = f"id/{cover}" if cover else f"isbn/{isbn}"
        return f"{self.covers_url.rstrip('/')}/b/{name}-M.jpg?default=false"
