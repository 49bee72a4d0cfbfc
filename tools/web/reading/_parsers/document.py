"""What every parser returns or raises."""

from dataclasses import dataclass

# Stands on each page of a PDF that is only a picture.
NO_TEXT_LAYER = "[This page is a picture with no text layer; any words in it were not read.]"


@dataclass(frozen=True)
class Document:
    """Readable text, with blank lines between paragraphs.

    When `pages` is set, every page begins with "\\f[Page N]\\n" and "\\f" appears nowhere else,
    so `text.count("\\f", 0, offset)` is a page number. `date` is an ISO day.
    """

    title: str
    text: str
    date: str | None = None
    pages: int | None = None


class Unreadable(Exception):
    """A plain sentence on why there is no text. The parent process raises it as a Problem."""


class Redirect(Unreadable):
    """The page only sends its visitors on to `address`."""

    def __init__(self, address: str) -> None:
        super().__init__("This page only redirects to another.")
        self.address = address
