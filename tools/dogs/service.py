"""The client for dogapi.dog."""

import time
from typing import Any

from agent import Problem, ToolSettings, in_thread
from tools._cache import Cache
from tools._http import Http, Page
from tools.dogs.breeds import Breed

FACT_SECONDS = 2.5  # a built-in fact is better than a long wait
REST_SECONDS = 60  # after a wait in vain, facts are not asked for
BREEDS_FRESH_SECONDS = 24 * 3600
MAX_PAGES = 50


class DogSettings(ToolSettings):
    dog_api_url: str = "https://dogapi.dog/api/v2"


class DogService:
    def __init__(self) -> None:
        self._url = DogSettings().dog_api_url.rstrip("/")
        self._rest_until = 0.0
        self._breeds: list[Breed] = []
        self._fresh: Cache[list[Breed]] = Cache(BREEDS_FRESH_SECONDS, 1, lambda breeds: 1)
        self._renew_after = 0.0

    async def facts(self, http: Http) -> list[str]:
        """A few random facts, or none when the service is down."""
        started = time.monotonic()
        if started < self._rest_until:
            return []
        try:
            page = await http.get(
                f"{self._url}/facts", params={"limit": 5}, trusted=True, seconds=FACT_SECONDS
            )
            bodies = [row.get("body") for row in _attributes(page.json())]
        except Problem:
            if time.monotonic() - started >= FACT_SECONDS:
                self._rest_until = time.monotonic() + REST_SECONDS
            return []
        return [" ".join(body.split()) for body in bodies if isinstance(body, str) and body.strip()]

    async def breeds(self, http: Http) -> list[Breed]:
        """Every breed, since the service has no search. An old list serves while it is down."""
        if time.monotonic() >= self._renew_after:
            try:
                self._breeds = await self._fresh.get("breeds", lambda: self._fetch_breeds(http))
            except Problem as problem:
                if not self._breeds:
                    raise Problem(f"The dog service is not available. {problem}") from None
                self._renew_after = time.monotonic() + REST_SECONDS
        return self._breeds

    async def _fetch_breeds(self, http: Http) -> list[Breed]:
        breeds: list[Breed] = []
        for number in range(1, MAX_PAGES + 1):
            params = {"page[size]": 1000, "page[number]": number}
            page = await http.get(f"{self._url}/breeds", params=params, trusted=True)
            some, more = await in_thread(_read_breeds, page)
            breeds += some
            if not more:
                break
        if not breeds:
            raise Problem("It listed no breeds.")
        return breeds


def _attributes(reply: Any) -> list[dict[str, Any]]:
    try:
        return [dict(row["attributes"]) for row in reply["data"]]
    except (KeyError, TypeError, ValueError):
        raise Problem("Its reply is not in the expected form.") from None


def _read_breeds(page: Page) -> tuple[list[Breed], bool]:
    """A page's breeds, and whether another page follows."""
    reply = page.json()
    breeds = [breed for breed in map(Breed.model_validate, _attributes(reply)) if breed.name]
    match reply:
        case {"meta": {"pagination": {"next": int()}}} | {"links": {"next": str()}}:
            return breeds, True
    return breeds, False
