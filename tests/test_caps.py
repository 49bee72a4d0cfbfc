"""The token cap and refunds. tests/page/test_sharing.py has the caps as the page meets them."""

import pytest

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


def refusal(status):
    return Response({"error": {"message": "No"}}, status)


def used(dogeared):
    [today] = dogeared.runtime.caps.recent_use(1).values()
    return today["turns"], today["research"]


@pytest.mark.parametrize(("status", "deep"), [(401, False), (402, False), (402, True)])
async def test_a_question_that_the_model_turns_away_is_refunded(dogeared, model, status, deep):
    model.fallback = refusal(status)
    run = await dogeared.ask("Hello", visitor=ANN, deep=deep)
    assert "unavailable" in run.done.error and "your own key" in run.done.error
    assert used(dogeared) == (0, 0)
    owners = (await dogeared.ask("Hello")).done.error
    assert "127.0.0.1" in owners and ("OPENAI_API_KEY" in owners or "credit" in owners)


@pytest.mark.parametrize(
    "replies", [[call("get_current_time_in_timezone"), refusal(402)], [refusal(400)], [""]]
)
async def test_nothing_is_refunded_after_work_or_for_a_bad_request(dogeared, model, replies):
    model.will(*replies)
    model.fallback = replies[-1]
    run = await dogeared.ask("Hello", visitor=ANN)
    assert run.done.error and "127.0.0.1" not in run.done.model_dump_json()
    assert used(dogeared) == (1, 0)


async def test_refunds_run_out(dogeared, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_ACTIONS_PER_ADDRESS", "2")
    model.fallback = refusal(402)
    for _ in range(3):
        await dogeared.ask("Hello", visitor=ANN)
    assert used(dogeared) == (1, 0)
