"""The token cap. tests/page/test_sharing.py has the caps that a visitor meets in the page."""

from agent.events import TextDelta
from agent.visitor import Visitor
from tests.fakes.http import Response
from tests.fakes.model import Say, call

ANN = Visitor("ann")


def tokens_used(dogeared):
    [today] = dogeared.runtime.caps.recent_use(1).values()
    return today["tokens"]


async def test_the_cap_is_checked_before_every_model_call(dogeared, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_TOKENS_PER_DAY", "2500")
    model.fallback = call("get_current_time_in_timezone")
    run = await dogeared.ask("Time?", visitor=ANN, assistant="greeter")
    assert "daily limit for model use" in run.done.error and 0 < len(model.bodies) < 6
    assert tokens_used(dogeared) == run.done.usage.total <= 2500


async def test_a_stopped_reply_is_charged_and_a_refused_one_is_not(dogeared, model):
    model.will(Response({"error": {"message": "Bad key"}}, 401), Say("x" * 20_000, stall=True))
    await dogeared.ask("Hello", visitor=ANN, assistant="chat")
    assert tokens_used(dogeared) == 0
    run = await dogeared.send("Hello", visitor=ANN, assistant="chat")
    async for event in run.events():
        if isinstance(event, TextDelta):
            await dogeared.chat.stop(ANN, run.conversation)
    assert tokens_used(dogeared) > 5_000
