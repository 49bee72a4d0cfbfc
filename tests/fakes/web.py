"""A small web on loopback: pages, with delays and faults, and engines that find them.

    with Web() as web:
        web.use(monkeypatch.setenv)  # search through its SearXNG, and allow its pages
        honey = web.page("/honey", "Sealed honey keeps for 3,000 years.", title="Honey")
        slow = web.page("/slow", "Bees make it.", delay=0.5)
        denied = web.page("/denied", status=403, snippet="What the search engine quotes.")
        web.results["honey shelf life"] = [honey, slow, denied]
        ...
        assert web.searches == ["honey shelf life"] and web.visits("/honey") == 1

A query that is not in `results` finds `default`, which is every page unless it is set. A result
may be a status instead of a list. For another process, pass on `web.settings`. Brave's API is at
`web.url + "/brave"`, and `web.use_ddgs(monkeypatch)` brings the real ddgs library here.
"""

from dataclasses import dataclass
from html import escape
from urllib.parse import parse_qsl, urlsplit

from tests.fakes.http import Response, Server

HANG = 600  # a delay that ends only when the server closes
BRAVE_KEY = "test-brave-key"

_RESULT_MARKUP = {
    "duckduckgo": '<div class="result__body"><h2>{title}</h2><a href="{url}">{snippet}</a></div>',
    "yahoo": '<div><div class="compTitle"><a href="{url}"><h3>{title}</h3></a></div>'
    "<div>{snippet}</div></div>",
    "startpage": '<div class="result css-1"><a href="{url}"><h2>{title}</h2></a>'
    "<p>{snippet}</p></div>",
}


@dataclass
class Page:
    url: str
    title: str = ""
    snippet: str = ""
    date: str | None = None
    delay: float = 0
    response: object = None  # a Response, or a function from the request to one


def article(title, text):
    paragraphs = "".join(f"<p>{escape(part)}</p>" for part in text.split("\n\n"))
    head = f"<head><title>{escape(title)}</title></head>"
    return f"<!doctype html><html>{head}<body><article>{paragraphs}</article></body></html>"


class Web(Server):
    def __init__(self, search_delay=0):
        super().__init__()
        self.search_delay = search_delay
        self.pages = {}
        self.results = {}
        self.default = None
        self.blocked = {}  # an engine's name -> the status that it answers
        self.searches = []  # every query received, in order
        self.engines = []  # and who was asked
        self.settings = {"DOGEARED_SEARXNG_URL": self.url, "DOGEARED_ALLOW_HOSTS": "127.0.0.1"}

    def use(self, setenv):
        for name, value in self.settings.items():
            setenv(name, value)

    def use_ddgs(self, monkeypatch):
        """Send every request of the real library, whatever its engine, to this server."""
        from ddgs.http_client import HttpClient

        real = HttpClient.request

        def request(client, method, url, **options):
            address = urlsplit(url)
            engine = address.hostname.split(".")[-2]
            return real(client, method, f"{self.url}/ddgs/{engine}{address.path}", **options)

        monkeypatch.setattr(HttpClient, "request", request)
        monkeypatch.delenv("DOGEARED_SEARXNG_URL", raising=False)

    def page(
        self, path, text="", *, title=None, snippet=None, date=None, delay=0, body=None, **response
    ):
        """Serve `text` as an article, or `body` as it is, with any `status` and `headers`.

        `body` may also be a function from the request to a Response.
        """
        title = path.strip("/").capitalize() if title is None else title
        snippet = f"A page about {title}." if snippet is None else snippet
        if not callable(body):
            body = Response(article(title, text) if body is None else body, **response)
        page = Page(self.url + path, title, snippet, date, delay, body)
        self.pages[urlsplit(path).path] = page
        return page

    def visits(self, path):
        return sum(request.path == path for request in self.requests)

    def handle(self, request):
        if page := self.pages.get(request.path):
            self.closing.wait(page.delay)
            return page.response(request) if callable(page.response) else page.response
        if request.path == "/search":
            return self._search("searxng", request.query["q"], _searxng)
        if request.path.startswith("/brave/"):
            if request.headers["X-Subscription-Token"] != BRAVE_KEY:
                return Response({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422)
            write = _brave if "/news/" in request.path else lambda pages: {"web": _brave(pages)}
            return self._search("brave", request.query["q"], write)
        if request.path.startswith("/ddgs/"):
            return self._ddgs(request)
        return Response("Not found", 404)

    def _ddgs(self, request):
        engine, _, path = request.path.removeprefix("/ddgs/").partition("/")
        if not path:  # two engines first fetch a token from their front page
            return '<form id="search"><input name="sc" value="1"></form> vqd="1"'
        fields = request.query | dict(parse_qsl(request.body.decode()))
        query = fields.get("q") or fields.get("p") or fields["query"]
        if path == "news.js":
            return self._search(engine, query, _duckduckgo_news)
        return self._search(engine, query, lambda pages: _results_page(engine, pages))

    def _search(self, engine, query, write):
        self.searches.append(query)
        self.engines.append(engine)
        self.closing.wait(self.search_delay)
        default = list(self.pages.values()) if self.default is None else self.default
        found = self.blocked.get(engine) or self.results.get(query, default)
        return Response("Refused", found) if isinstance(found, int) else write(found)


def _rows(pages, snippet, date):
    return [{"url": p.url, "title": p.title, snippet: p.snippet, date: p.date} for p in pages]


def _searxng(pages):
    return {"results": _rows(pages, "content", "publishedDate"), "unresponsive_engines": []}


def _brave(pages):
    return {"results": _rows(pages, "description", "page_age")}


def _duckduckgo_news(pages):
    return {"results": _rows(pages, "excerpt", "date")}


def _results_page(engine, pages):
    markup = _RESULT_MARKUP.get(engine, "")
    rows = (
        markup.format(url=escape(p.url), title=escape(p.title), snippet=escape(p.snippet))
        for p in pages
    )
    return f"<html><body>{''.join(rows)}</body></html>"
