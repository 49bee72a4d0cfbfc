import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent import Problem
from tests.fakes.http import Response, Server
from tests.fakes.web import BRAVE_KEY, Page
from tools._http import Http
from tools.web import engines, searcher
from tools.web.engines import Query
from tools.web.searcher import Engine, Searcher


@pytest.fixture
def search(web, monkeypatch):
    """Searches with one Searcher, made after the test has chosen its settings."""
    monkeypatch.setattr(searcher, "FIRST_REST", 0.01)
    web.use_ddgs(monkeypatch)
    web.page("/honey", title="Honey", snippet="It keeps.", date="2026-03-01T09:00:00")
    made = []

    async def run(*query):
        made[:] = made or [Searcher()]
        return await made[0].search(Http(), Query(*query))

    return run


@pytest.fixture
def brave(web, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", BRAVE_KEY)
    monkeypatch.setenv("DOGEARED_BRAVE_URL", f"{web.url}/brave")


async def test_blocked_engines_are_passed_over_and_then_asked_last(web, search):
    web.blocked = {"duckduckgo": 202, "yahoo": 429}
    [hit] = await search("honey")
    assert (hit.url, hit.title, hit.snippet) == (f"{web.url}/honey", "Honey", "It keeps.")
    await search("bees")
    assert web.engines == ["duckduckgo", "yahoo", "startpage", "startpage"]


async def test_a_block_everywhere_is_not_taken_for_an_empty_result(web, search):
    web.default = 403
    with pytest.raises(Problem, match=r"duckduckgo: .*limiting requests.*startpage"):
        await search("honey")
    web.default = None
    assert await search("honey")


async def test_recency_and_news_reach_ddgs(web, search):
    [hit] = await search("honey", "week", True)
    assert web.requests[-1].path.endswith("news.js") and web.requests[-1].query["df"] == "w"
    assert hit.date == "2026-03-01"


async def test_a_burst_spreads_over_the_engines(web, search):
    found = await asyncio.gather(*(search(f"honey {n}") for n in range(searcher.BURST + 1)))
    assert all(found)
    assert sorted(web.engines) == ["duckduckgo"] * searcher.BURST + ["yahoo"]


async def test_a_long_queue_is_refused_at_once():
    async def ask(http, query):
        return []

    engine = Engine("slow", ask, interval=60)
    for _ in range(searcher.BURST):
        await engine.search(None, Query("honey"))
    with pytest.raises(Problem, match="Too many searches"):
        await engine.search(None, Query("honey"))


async def test_one_query_is_asked_once_by_everyone(web, search):
    await asyncio.gather(search("honey"), search("Honey"))
    await search("honey")
    assert len(web.searches) == 1


async def test_searxng_is_the_only_place_asked(web, search, brave, monkeypatch):
    monkeypatch.setenv("DOGEARED_SEARXNG_URL", f"{web.url}/")
    await search("a & b", "day", True)
    wanted = {"q": "a & b", "format": "json", "time_range": "day", "categories": "news"}
    assert web.requests[0].query == wanted
    web.default = 429
    with pytest.raises(Problem, match="429"):
        await search("bees")
    assert web.engines == ["searxng"] * 3


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Response("Forbidden", 403), "search.formats"),
        (Response("Too Many Requests", 429), "server.limiter"),
        ("<html>", "not JSON"),
        ([1], "does not hold search results"),
        ({"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}, "google CAPTCHA"),
    ],
)
async def test_what_is_wrong_with_searxng_is_named(search, monkeypatch, reply, cause):
    with Server(lambda request: reply) as server, pytest.raises(Problem, match=cause):
        monkeypatch.setenv("DOGEARED_SEARXNG_URL", server.url)
        await search("honey")


async def test_searxng_boxes_and_answers_count_if_they_have_an_address(search, monkeypatch):
    reply = {
        "results": [],
        "infoboxes": [{"infobox": "Honey", "id": "https://a.example/Honey", "content": "Sweet."}],
        "answers": ["42", {"answer": "It keeps.", "url": "https://b.example/"}, {"answer": "7"}],
    }
    with Server(lambda request: reply) as server:
        monkeypatch.setenv("DOGEARED_SEARXNG_URL", server.url)
        hits = await search("honey")
    assert [(hit.url, hit.title, hit.snippet) for hit in hits] == [
        ("https://a.example/Honey", "Honey", "Sweet."),
        ("https://b.example/", "", "It keeps."),
    ]


async def test_brave_is_asked_first_and_the_free_engines_after(web, search, brave):
    web.default = [Page(f"{web.url}/a", "A", "<strong>Tom</strong> &amp; Jerry")]
    assert (await search("cats", "month"))[0].snippet == "Tom & Jerry"
    assert web.requests[0].query["freshness"] == "pm"
    assert await search("cats", None, True)
    web.blocked["brave"] = 429
    assert await search("mice")
    assert web.engines == ["brave", "brave", "brave", "duckduckgo"]


async def test_a_wrong_brave_key_is_named_every_time(web, search, brave, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", "wrong")
    for text in ("honey", "bees"):
        with pytest.raises(Problem, match="Check BRAVE_API_KEY"):
            await search(text)
    assert web.engines == []


async def test_addresses_that_ddgs_decoded_are_encoded_again(web, search):
    web.default = [Page(f"{web.url}/{path}", "A", "B") for path in ("5%25", "a%2520b", "?q=a%5Cb")]
    assert {hit.url for hit in await search("honey")} == {page.url for page in web.default}


FIELD = st.none() | st.integers() | st.text() | st.text().map("https://site.test/{}".format)


@given(st.lists(FIELD | st.dictionaries(st.sampled_from(["url", "title", "body", "date"]), FIELD)))
def test_any_rows_give_web_addresses_of_one_word(rows):
    for hit in engines._hits(rows, "url", "body", "date"):
        assert hit.url.startswith("http") and hit.url.split() == [hit.url]
