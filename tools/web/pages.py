"""From an address to its text: from the conversation, the cache or the web."""

import asyncio
import sys
import time
from datetime import datetime

from agent import Context, Problem, Source
from tools._cache import Cache
from tools._http import Http, Refused
from tools.web.reading import Document, Moved, Reader
from tools.web.sites import Sites, host_of, identity

SECONDS = 20
MAX_BYTES = 25_000_000
MAX_REFRESHES = 3
REUSE_SECONDS = 3_600  # of the copy that a conversation holds
CACHE_SECONDS = 900
CACHE_BYTES = 8_000_000  # some 300 pages; a conversation keeps its own in the database

Fetched = tuple[str, Document]  # with the address after any redirects


def _cache() -> Cache[Fetched]:
    return Cache(CACHE_SECONDS, CACHE_BYTES, lambda page: sys.getsizeof(page[1].text) + 2_000)


async def already_read(context: Context, url: str) -> Source | None:
    """The page as this conversation read it, under any spelling of its address."""
    wanted = identity(url)
    for card in context.sources:
        if card.status == "read" and card.url and identity(card.url) == wanted:
            return await asyncio.to_thread(context.source, card.url)
    return None


def is_fresh(context: Context, copy: Source) -> bool:
    return time.time() - _read_at(context).get(copy.url, 0) < REUSE_SECONDS


def note_fetched(context: Context, copy: Source) -> None:
    """Call once a new copy is cited. A page that is only fetched leaves the old copy in place."""
    _read_at(context)[copy.url] = int(time.time())


def cite_old_copy(context: Context, copy: Source, cause: str) -> Source:
    """In place of a page that could not be read again."""
    when = "earlier"
    if seconds := _read_at(context).get(copy.url):
        when = f"{datetime.fromtimestamp(seconds, context.now.tzinfo):%Y-%m-%d %H:%M}"
    note = f"An old copy, read {when}: the page could not be read again. {cause}"
    return context.cite(copy.url, copy.title, copy.text, date=copy.date, note=note)


def _read_at(context: Context) -> dict[str, int]:
    times: dict[str, int] = context.memory.setdefault("pages_read_at", {})
    return times


async def read_page(context: Context, url: str, sites: Sites) -> Document:
    """Raises a Problem that says why a page cannot be read."""
    http, reader, visitor = context.shared(Http), context.shared(Reader), context.visitor

    async def fetch() -> Fetched:
        address = url
        for _ in range(1 + MAX_REFRESHES):
            page = await http.get(address, visitor=visitor, seconds=SECONDS, max_bytes=MAX_BYTES)
            kind = page.headers.get("Content-Type", "")
            try:
                return page.url, await reader.read(page.content, media_type=kind, name=page.url)
            except Moved as moved:
                address = moved.address
        raise Problem("The page redirects too many times.")

    _refuse_if_blocked(url, sites)
    reached, document = await context.shared(_cache).get((url, http.private_hosts(visitor)), fetch)
    _refuse_if_blocked(reached, sites)
    return document


def _refuse_if_blocked(url: str, sites: Sites) -> None:
    if sites.blocks(url):
        raise Refused(f"{host_of(url)} is on the list of blocked sites.")
