"""Open Library's search, asked politely."""

import asyncio
import time
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, WrapValidator

from agent import Context, Problem
from tools._cache import Cache
from tools._fields import or_default
from tools._http import Http, HttpProblem
from tools.books import names
from tools.books.book import Book
from tools.books.settings import BookSettings

SECONDS_PER_SEARCH = 8
SECONDS_TO_BACK_OFF = 60
SEARCHES_KEPT = 200
SECONDS_KEPT = 3_600

_OPTIONAL = WrapValidator(or_default)  # anyone can edit the catalogue, and its records vary


class Work(BaseModel):
    model_config = ConfigDict(defer_build=True)

    key: Annotated[str, Field(pattern=r"^/\w+/\w+$"), _OPTIONAL] = ""
    title: Annotated[str, Field(max_length=300), _OPTIONAL] = ""
    author_name: Annotated[list[str], _OPTIONAL] = []
    first_publish_year: Annotated[int | None, _OPTIONAL] = None
    cover_i: Annotated[int | None, Field(gt=0), _OPTIONAL] = None
    subject: Annotated[list[str], _OPTIONAL] = []
    ratings_average: Annotated[float, _OPTIONAL] = 0
    ratings_count: Annotated[int, _OPTIONAL] = 0
    number_of_pages_median: Annotated[int, _OPTIONAL] = 0

    @property
    def book(self) -> Book:
        author = ", ".join(names.tidy(name)[:100] for name in self.author_name[:3])
        return Book.of(self.title, author, cover=self.cover_i)


def is_same_work(one: Book, other: Book) -> bool:
    """Looser than the shelf's own test, since editions differ in their subtitles."""
    ours, theirs = one.identity, other.identity
    if ours.title == names.main_title(other.title) or theirs.title == names.main_title(one.title):
        theirs = theirs._replace(title=ours.title)
    return ours.fits(theirs)


def words(text: str) -> str:
    """Text with nothing that the search would read as an operator."""
    kept = (c if c.isalnum() or c == "'" or not c.isascii() else " " for c in text[:200].lower())
    return " ".join("".join(kept).split())


class Catalogue:
    """One is shared by all visitors, since Open Library's limit is for the whole address."""

    def __init__(self) -> None:
        self.settings = BookSettings()
        self._turn_at = 0.0
        self._answers: Cache[list[Work]] = Cache(SECONDS_KEPT, SEARCHES_KEPT, lambda works: 1)

    def link(self, work: Work) -> str:
        return self.settings.open_library_url.rstrip("/") + work.key

    async def look_up(self, context: Context, book: Book) -> Work | None:
        """The catalogue may spell the author otherwise, so the title is also tried alone."""
        title = book.title.partition(":")[0]
        work = await self._look_up(context, book, f"{title} {book.author.partition(',')[0]}")
        if work is None and book.author:
            work = await self._look_up(context, book, title)
        return work

    async def _look_up(self, context: Context, book: Book, text: str) -> Work | None:
        query = words(text)
        # Shorter queries are refused.
        works = await self.search(context, query if len(query) >= 3 else f'title:"{query}"')
        same = [work for work in works if is_same_work(book, work.book)]
        exact = [work for work in same if work.book.identity.title == book.identity.title]
        return next(iter(exact or same), None)

    async def search(self, context: Context, query: str, sort: str = "") -> list[Work]:
        """Raises Problem if the catalogue gives no usable answer."""
        return await self._answers.get((query, sort), lambda: self._search(context, query, sort))

    async def _search(self, context: Context, query: str, sort: str) -> list[Work]:
        try:
            async with asyncio.timeout(SECONDS_PER_SEARCH):
                await self._wait_for_turn()
                return await self._ask(context, query, sort)
        except TimeoutError:
            raise Problem("Open Library did not answer in time.") from None
        except HttpProblem as problem:
            if problem.status == 429:
                self._turn_at = time.monotonic() + SECONDS_TO_BACK_OFF
            raise

    async def _wait_for_turn(self) -> None:
        now = time.monotonic()
        start = max(now, self._turn_at)
        if start - now > SECONDS_PER_SEARCH / 2:
            raise Problem("Open Library has had too many searches. Try again in a minute.")
        self._turn_at = start + (1 / 3 if self.settings.contact else 1)
        await asyncio.sleep(start - now)

    async def _ask(self, context: Context, query: str, sort: str) -> list[Work]:
        params = {
            "q": query,
            "fields": ",".join(Work.model_fields),
            "limit": "40" if sort else "10",
        }
        contact = f" ({self.settings.contact})" if self.settings.contact else ""
        page = await context.shared(Http).get(
            f"{self.settings.open_library_url.rstrip('/')}/search.json",
            params=params | ({"sort": sort} if sort else {}),
            headers={"User-Agent": f"Dogeared{contact}"},
            trusted=True,
        )
        answer = page.json()
        docs = answer.get("docs") if isinstance(answer, dict) else None
        if not isinstance(docs, list):
            raise Problem("Open Library's answer holds no list of books.")
        works = [Work.model_validate(doc) for doc in docs if isinstance(doc, dict)]
        return [work for work in works if work.key and names.tidy(work.title)]
