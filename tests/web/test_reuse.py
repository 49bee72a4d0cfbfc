"""How long a conversation keeps to the copy of a page that it has read."""

import time
from types import SimpleNamespace

import pytest

from agent.events import ToolFinished, only
from tests.fakes.model import call
from tests.fakes.web import HANG
from tools.web import gathering, pages


@pytest.fixture
def ask(dogeared, web, model, monkeypatch):
    """Reads the shop's page at some minute of one conversation, each time after a restart."""
    conversation = None
    start = time.time()

    async def run(tool, minute, **more):
        nonlocal conversation
        await dogeared.restart()
        monkeypatch.setattr(pages, "time", SimpleNamespace(time=lambda: start + 60 * minute))
        arguments = {"queries": ["price"]} if tool == "web_search" else {"url": f"{web.url}/shop"}
        model.will(call(tool, **arguments, **more), "See [1].")
        asked = await dogeared.ask(f"The price at {web.url}/shop?", conversation=conversation)
        conversation = asked.conversation
        return only(ToolFinished, asked.turn.log)[0].text

    web.page("/shop", "The price is $10.")
    return run


@pytest.mark.parametrize("tool", ["extract_content", "web_search"])
async def test_a_copy_serves_for_an_hour_and_then_only_with_a_label(ask, web, tool):
    assert "$10" in await ask(tool, 0)
    web.page("/shop", "The price is $12.")
    assert "$10" in await ask(tool, 50) and web.visits("/shop") == 1
    renewed = await ask(tool, 70)
    assert renewed.startswith("[1]") and "$12" in renewed and "old copy" not in renewed
    assert "$12" in await ask(tool, 120) and web.visits("/shop") == 2

    web.page("/shop", status=503)
    old = await ask(tool, 140)
    assert "$12" in old and "An old copy, read 20" in old and "503" in old
    web.page("/shop", "The price is $15.")
    mended = await ask(tool, 141)
    assert "$15" in mended and "old copy" not in mended


async def test_a_page_too_slow_for_a_search_of_recent_things_is_labelled(ask, web, monkeypatch):
    await ask("extract_content", 0)
    monkeypatch.setattr(gathering, "LONGEST", 1)
    web.page("/shop", delay=HANG)
    text = await ask("web_search", 1, recency="day")
    assert "$10" in text and "An old copy" in text and "not loaded in time" in text
