"""Getting a query's results from whichever engine will give them, at a pace that all share."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from agent import Problem
from tools._cache import Cache
from tools._http import Http
from tools.web import engines
from tools.web.engines import Hit, Misconfigured, Query
from tools.web.settings import WebSettings

FREE_ENGINES = ("duckduckgo", "yahoo", "startpage")
FREE_NEWS_ENGINES = ("duckduckgo", "yahoo", "bing")
FREE_INTERVAL = 1.0  # seconds between requests to one free engine, once its burst is spent
BURST = 4
FIRST_REST = 0.5
LONGEST_REST = 4.0
LONGEST_QUEUE = 5.0
SUSPECT_SECONDS = 120  # an engine that failed is asked last for this long
SECONDS = 15
CACHE_SECONDS = 600
CACHE_HITS = 5_000


@dataclass
class Engine:
    name: str
    ask: Callable[[Http, Query], Awaitable[list[Hit]]]
    interval: float = 0
    _booked_until: float = 0
    _rest: float = 0
    _rests_until: float = 0

    def wait(self) -> float:
        """The seconds until it may be asked."""
        paced = self._booked_until - (BURST - 1) * self.interval
        return max(0, max(paced, self._rests_until) - time.monotonic())

    def suspect(self) -> bool:
        return bool(self._rest) and time.monotonic() < self._rests_until + SUSPECT_SECONDS

    async def search(self, http: Http, query: Query) -> list[Hit]:
        if (wait := self.wait()) > LONGEST_QUEUE:
            raise Problem("Too many searches are waiting for it.")
        self._booked_until = max(self._booked_until, time.monotonic() + wait) + self.interval
        await asyncio.sleep(wait)
        try:
            hits = await self.ask(http, query)
        except Misconfigured:
            raise  # a rest would send the next queries elsewhere, and hide it
        except Problem:
            if time.monotonic() >= self._rests_until:  # failures that come together count once
                self._rest = min(LONGEST_REST, 2 * self._rest or FIRST_REST)
                self._rests_until = time.monotonic() + self._rest
            raise
        self._rest = 0
        return hits


class Searcher:
    """Share one, with `context.shared(Searcher)`."""

    def __init__(self) -> None:
        self._settings = settings = WebSettings()
        self._cache: Cache[list[Hit]] = Cache(CACHE_SECONDS, CACHE_HITS, len)
        self._free = {
            name: Engine(name, partial(engines.ddgs, name), FREE_INTERVAL)
            for name in (*FREE_ENGINES, *FREE_NEWS_ENGINES)
        }
        self._paid = []
        if key := settings.brave_api_key:
            ask = partial(engines.brave, settings.brave_url, key.get_secret_value())
            self._paid.append(Engine("Brave", ask))

    async def search(self, http: Http, query: Query) -> list[Hit]:
        """No hits means that an engine looked and found none. Otherwise this raises Problem."""
        key = (query.text.casefold(), query.recency, query.news)
        try:
            async with asyncio.timeout(SECONDS):
                return await self._cache.get(key, lambda: self._search(http, query))
        except TimeoutError:
            raise Problem(f"No engine answered within {SECONDS} seconds.") from None

    async def _search(self, http: Http, query: Query) -> list[Hit]:
        if url := self._settings.searxng_url:
            # Two tries. The owner's server is not paced, so one query's rest delays no other.
            untried = 2 * [Engine("SearXNG", partial(engines.searxng, url))]
        else:
            names = FREE_NEWS_ENGINES if query.news else FREE_ENGINES
            untried = [*self._paid, *(self._free[name] for name in names)]
        causes = {}
        while untried:
            engine = min(untried, key=lambda engine: (engine.suspect(), engine.wait()))
            untried.remove(engine)
            try:
                return await engine.search(http, query)
            except Misconfigured:
                raise
            except Problem as problem:
                causes[engine.name] = f"{engine.name}: {problem}"
        raise Problem(" ".join(causes.values()))
