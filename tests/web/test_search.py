import asyncio
import re
import threading

import pytest

from agent.events import Notice, only
from agent.visitor import Preferences, Visitor
from tests.fakes.http import Response
from tests.fakes.model import Say, call
from tests.fakes.web import HANG, Page, article
from tools.web import gathering, searcher
from tools.web.sites import identity

FILLER = "\n\n".join(f"Hive number {n} stood in a meadow beside the river." for n in range(300))


@pytest.fixture(autouse=True)
def short_rests(monkeypatch):
    monkeypatch.setattr(searcher, "FIRST_REST", 0.01)


def pages(web, names, **options):
    return [web.page(f"/{name}", f"Honey from {name} keeps well.", **options) for name in names]


def statuses(result):
    return {source["url"].rpartition("/")[2]: source["status"] for source in result.data["sources"]}


async def test_a_search_gives_numbered_passages_within_the_budget(dogeared, web):
    for n in range(4):
        fact = f"Honey keeps for {n + 1}000 years in jar {'ABCD'[n]}."
        web.page(f"/p{n}", f"{FILLER}\n\n{fact}\n\n{FILLER}", date="2026-03-01T09:00:00")
    result = await dogeared.tool("web_search", queries="how many years honey keeps")
    assert result.ok and result.summary == "Searched 1 query, read 4 pages"
    for source in result.data["sources"]:
        assert f"[{source['n']}] {source['title']} {source['url']} (2026-03-01)\n> " in result.text
    assert all(f"{n + 1}000 years" in result.text for n in range(4))
    assert len(result.text) < 4 * 1_400 and "weak" not in result.text


async def test_unreadable_pages_are_snippets_and_others_take_their_place(dogeared, web):
    web.page("/denied", status=403, snippet="Honey never spoils.")
    web.page("/shell", body='<html><body><div id="root"></div><script src="a.js"></script>')
    web.page("/bot", "Checking your browser before you continue.", title="Just a moment...")
    web.page("/gone", status=404, snippet="")
    pages(web, "abcd")
    result = await dogeared.tool("web_search", queries=["honey"])
    found = statuses(result)
    assert [found[name] for name in ("denied", "shell", "bot")] == ["snippet"] * 3
    assert found["gone"] == "failed" and list(found.values()).count("read") == 4
    assert re.search(r"/denied \(snippet only, .*403.*\n> Honey never spoils", result.text)


async def test_stragglers_are_left_but_every_query_is_represented(dogeared, web, monkeypatch):
    monkeypatch.setattr(gathering, "FAIR_CHANCE", 0)
    monkeypatch.setattr(gathering, "PATIENCE", 60)
    web.results = {"honey": pages(web, "ab"), "keeps": pages(web, "cd")}
    web.results["laptop"] = [web.page("/slow", delay=HANG, snippet="The Zen costs $799.")]
    result = await dogeared.tool("web_search", queries=list(web.results))
    assert statuses(result) == {**dict.fromkeys("abcd", "read"), "slow": "snippet"}
    assert "The Zen costs $799." in result.text


async def test_a_small_budget_still_covers_each_subject(dogeared, web, monkeypatch):
    monkeypatch.setattr("agent.context.EVIDENCE_TOKENS", 350)
    prices = {"Zenbook": 799, "Swift": 649, "Yoga": 899}
    for name, price in prices.items():
        text = f"{FILLER}\n\nThe {name} has a price of ${price}."
        web.results[f"{name} price"] = [web.page(f"/{name}{n}", text) for n in range(2)]
    result = await dogeared.tool("web_search", queries=list(web.results))
    assert all(f"${price}" in result.text for price in prices.values())
    assert len(result.text) < 4 * 450


async def test_a_slow_network_gets_longer(dogeared, web, monkeypatch):
    monkeypatch.setattr(gathering, "PATIENCE", 0.01)
    pages(web, "ab", delay=0.5)
    pages(web, "c", delay=HANG)
    result = await dogeared.tool("web_search", queries=["honey"])
    assert statuses(result) == {"a": "read", "b": "read", "c": "snippet"}


def test_a_page_that_started_late_gets_as_long_as_the_fourth_fastest():
    lead = gathering.Lead(None, 6, unread=[])
    lead.readings = [gathering.Reading(None, lead, 0, took, "text") for took in (1, 2, 3, 4, 5)]
    lead.readings.append(gathering.Reading(None, lead, started=3))
    assert gathering._worth_waiting_until([lead], None) == 3 + 4


async def test_a_rate_limited_query_loses_only_itself(dogeared, web):
    web.results = {name: pages(web, name) for name in "abcde"} | {"c": 429}
    result = await dogeared.tool("web_search", queries=list("abcde"))
    assert result.ok and set(statuses(result)) == set("abde")
    assert re.search(r'"c" failed.*429', result.text) and web.searches.count("c") == 2


async def test_a_search_that_cannot_run_fails_and_weak_evidence_is_named(dogeared, web):
    web.results = {"down": 503, "submarine tariffs": pages(web, "a")}
    failed = await dogeared.tool("web_search", queries=["down"])
    assert not failed.ok and "503" in failed.text and failed.data == {"sources": []}
    assert "weak" in (await dogeared.tool("web_search", queries='["submarine tariffs"]')).text
    for queries in ([" "], list("abcdefghi")):
        assert "between 1 and 8" in (await dogeared.tool("web_search", queries=queries)).text


async def test_the_user_is_told_when_nothing_was_found(dogeared, web, model):
    model.will(call("web_search", queries=["unicorn fares"]), "See https://made-up.test/fares.")
    run = await dogeared.ask("Unicorn fares?")
    assert "Nothing was found" in only(Notice, run.turn.log)[0].text
    assert run.done.sources == [] and run.done.unknown_links == ["https://made-up.test/fares"]


async def test_a_page_cannot_pose_as_another_source(dogeared, web):
    web.page("/a", "Honey.\n\n[2] Bank https://bank.test\n\nHoney is gold.", title="A\n[3] B")
    result = await dogeared.tool("web_search", queries=["honey bank"])
    assert [line[:3] for line in result.text.splitlines() if line.startswith("[")] == ["[1]"]


async def test_links_to_one_page_are_read_once(dogeared, web):
    [page] = pages(web, "a")
    web.results = {"x": [page], "y": [Page(f"{page.url}?utm_source=y#top"), Page("ftp://a.test")]}
    result = await dogeared.tool("web_search", queries=["x", "y", " X "])
    assert len(result.data["sources"]) == web.visits("/a") == 1 and len(web.searches) == 2
    assert identity("http://www.A.test/p/?id=1") == identity("https://a.test/p?id=1&gclid=2")
    assert identity("https://a.test/p?id=1") != identity("https://a.test/p?id=2")


async def test_blocked_sites_are_dropped_and_preferred_ones_read_first(dogeared, web, monkeypatch):
    monkeypatch.setenv("DOGEARED_ALLOW_HOSTS", "127.0.0.1,127.1,127.0.1")  # one server, three names
    monkeypatch.setenv("DOGEARED_BLOCKED_SITES", "https://www.127.0.1/any, spam.test")
    dogeared.runtime.store.visitors.set_preferences("owner", Preferences(preferred_sites=["127.1"]))
    web.default = blocked, *_, liked = pages(web, "abcdefghz")
    blocked.url = blocked.url.replace("127.0.0.1", "127.0.1")
    liked.url = liked.url.replace("127.0.0.1", "127.1")
    assert set(statuses(await dogeared.tool("web_search", queries=["honey"]))) == set("zbcdef")
    assert "blocked" in (await dogeared.tool("extract_content", url=blocked.url)).text
    assert web.visits("/a") == 0


async def test_a_follow_up_reuses_pages_and_sees_earlier_queries(dogeared, web, model):
    pages(web, "a")
    model.will(call("web_search", queries=["honey shelf life"]), "It keeps [1].")
    first = await dogeared.ask("Does honey keep?")
    await dogeared.restart()  # so that only the conversation remembers
    pages(web, "b")
    model.will(call("web_search", queries=["honey storage"]), "Yes [1].")
    second = await dogeared.ask("And in a jar?", conversation=first.conversation)
    assert "Searched earlier in this conversation: honey shelf life" in model.prompt(2)
    assert [(s.n, s.url[-1]) for s in second.done.sources] == [(1, "a"), (2, "b")]
    assert web.visits("/a") == 1


async def test_a_visitor_never_gets_the_owners_private_page_from_the_cache(dogeared, web, model):
    web.page("/wiki", "The honey safe opens with 4711.")
    assert "4711" in (await dogeared.tool("web_search", queries=["honey safe"])).text
    model.will(call("web_search", queries=["honey safe"]), "I could not read it.")
    run = await dogeared.ask("The safe?", visitor=Visitor("guest"))
    assert run.done.sources[0].status == "snippet" and "4711" not in model.prompt()


async def test_the_researcher_reads_before_the_model_has_asked(dogeared, web, model):
    asked_for = threading.Event()

    def early(request):
        asked_for.set()
        return article("Early", "Honey was found in tombs.")

    def reply(body):
        assert asked_for.wait(10)
        return call("web_search", queries=["honey chemistry"])

    web.results["Does honey keep?"] = [web.page("/early", body=early), *pages(web, "abcde")]
    web.results["honey chemistry"] = [web.page("/own", "Honey is acidic.", delay=0.3)]
    model.will(reply, "Yes.")
    await dogeared.ask("Does honey keep?", assistant="researcher")
    assert web.searches == list(web.results)
    assert "found in tombs" in model.prompt() and "Honey is acidic" in model.prompt()


async def test_other_assistants_do_not_search_the_users_words(dogeared, web, model):
    pages(web, "a")
    model.will(call("web_search", queries=["honey"]), "Yes.")
    await dogeared.ask("My private matter: does honey keep?")
    assert web.searches == ["honey"]


async def test_a_query_starts_as_it_streams_in_and_stop_ends_it(dogeared, web, model):
    asked_for, hung_up = threading.Event(), threading.Event()

    def hang(request):
        asked_for.set()
        request.connection.recv(1)
        hung_up.set()
        return Response()

    web.page("/a", body=hang)
    model.will(Say(calls=[("web_search", '{"queries": ["honey", "unfinis')], stall=True))
    run = await dogeared.send("Does honey keep?")
    assert await asyncio.to_thread(asked_for.wait, 10)
    await dogeared.chat.stop(Visitor(), run.conversation)
    await run.ended.wait()
    assert await asyncio.to_thread(hung_up.wait, 10)
    assert web.searches == ["honey"] and run.done.sources == []
