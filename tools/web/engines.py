"""One request to each kind of search engine. searcher.py decides which is asked, and when."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import quote

from agent import Problem, in_thread
from tools._http import Http, HttpProblem
from tools.web.sites import host_of

Recency = Literal["day", "week", "month", "year"]

RESULTS = 10
SECONDS = 10
DDGS_SECONDS = 4  # short, since there are other engines to try
LONGEST_URL = 1_000
LONGEST_SNIPPET = 600


@dataclass(frozen=True)
class Query:
    text: str
    recency: Recency | None = None
    news: bool = False


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    snippet: str
    date: str | None


class Misconfigured(Problem):
    """Asking again, or elsewhere, would only hide a setting that the owner must mend."""


async def searxng(base: str, http: Http, query: Query) -> list[Hit]:
    params = {
        "q": query.text,
        "format": "json",
        "time_range": query.recency,
        "categories": "news" if query.news else None,
    }
    url = base.rstrip("/").removesuffix("/search") + "/search"
    try:
        reply = (await http.get(url, params=params, trusted=True, seconds=SECONDS)).json()
    except HttpProblem as problem:
        if problem.status == 403:
            raise Misconfigured(
                "SearXNG answered 403. Add json to search.formats in its settings.yml."
            ) from None
        if problem.status == 429:
            raise Problem(
                "It answered 429. Its limiter allows few searches from programs: "
                "set server.limiter to false in its settings.yml."
            ) from None
        raise
    hits = _hits(_field(reply, "results"), "url", "content", "publishedDate")
    # Its Wikipedia engine answers in a box, not among the results.
    hits += _hits(_field(reply, "infoboxes"), "id", "content", "", title="infobox")
    hits += _hits(_field(reply, "answers"), "url", "answer", "")
    if not hits and (silent := _field(reply, "unresponsive_engines")):
        # Each is a pair, such as ["google", "CAPTCHA"]. Only plain words of it are passed on.
        causes = ", ".join(" ".join(re.findall(r"\w+", str(entry))) for entry in silent)
        raise Problem(f"Its engines did not answer ({causes[:200]}).")
    return hits


async def brave(base: str, key: str, http: Http, query: Query) -> list[Hit]:
    params = {
        "q": " ".join(query.text.split()[:50]),
        "count": RESULTS,
        "freshness": query.recency and f"p{query.recency[0]}",
    }
    url = f"{base.rstrip('/')}/{'news' if query.news else 'web'}/search"
    headers = {"X-Subscription-Token": key.strip(), "Accept": "application/json"}
    try:
        page = await http.get(url, params=params, headers=headers, trusted=True, seconds=SECONDS)
    except HttpProblem as problem:
        if problem.status in (401, 403, 422):
            raise Misconfigured(f"Brave answered {problem.status}. Check BRAVE_API_KEY.") from None
        raise
    reply = page.json() if query.news else _field(page.json(), "web") or {}
    return _hits(_field(reply, "results"), "url", "description", "page_age", markup=True)


async def ddgs(backend: str, http: Http, query: Query) -> list[Hit]:
    """The library has a client of its own."""
    return await in_thread(_ddgs, backend, query)


def _ddgs(backend: str, query: Query) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    client = DDGS(timeout=DDGS_SECONDS)  # one for each call: its engines keep the query
    search = client.news if query.news else client.text
    timelimit = query.recency and query.recency[0]
    try:
        rows = search(query.text, backend=backend, timelimit=timelimit, max_results=RESULTS)
    except TimeoutException:
        raise Problem("It timed out.") from None
    except DDGSException as error:
        if "No results" in str(error):  # what it says of 202, 403, 429 and 500 too
            raise Problem("It gave no results, or is limiting requests.") from None
        raise Problem("It could not be reached.") from None
    # The library decodes each address, so a % or \ in one stood for an escape. Whether a & or +
    # did too cannot be told.
    url, escapes = "url" if query.news else "href", str.maketrans({"%": "%25", "\\": "%5C"})
    rows = [row | {url: str(row.get(url)).translate(escapes)} for row in rows]
    return _hits(rows, url, "body", "date")


def _field(reply: Any, name: str) -> Any:
    if not isinstance(reply, dict):
        raise Problem("Its reply does not hold search results.")
    return reply.get(name) or []


def _hits(
    rows: Iterable[Any],
    url: str,
    snippet: str,
    date: str,
    title: str = "title",
    markup: bool = False,
) -> list[Hit]:
    """Results from an engine's rows, given the names of their fields. Unusable rows are dropped."""

    def text(value: object) -> str:
        raw = str(value or "")[:LONGEST_SNIPPET]
        return " ".join((html.unescape(re.sub(r"</?\w+>", "", raw)) if markup else raw).split())

    hits = []
    for row in rows:
        address = str(row.get(url) or "") if isinstance(row, dict) else ""
        # An address is shown outside the quotation's fence, so it must stay one plain word.
        address = address.strip().partition("#")[0]
        address = re.sub(r'[\s<>"|\x00-\x1f]', lambda found: quote(found[0]), address)
        if re.match(r"(?i)https?://", address) and len(address) <= LONGEST_URL and host_of(address):
            day = re.match(r"\d{4}-\d\d-\d\d", str(row.get(date)))
            heading, summary = text(row.get(title)), text(row.get(snippet))
            hits.append(Hit(address, heading, summary, day[0] if day else None))
    return hits[: 3 * RESULTS]
