"""Errors, retries and deadlines."""

import asyncio
import logging
import traceback

import pytest

from agent.errors import Problem
from agent.events import Status
from agent.models import Overflow
from tests.fakes.http import Response, Server
from tests.fakes.model import Say, chunk, event
from tests.fakes.streams import SSE, raw, refusal

KEY = "sk-proj-Zq81vB7mKd02LxYw5Tn9"
OVERLOADED = event({"error": {"code": 502, "message": "Provider disconnected"}})


def dropped(*chunks):
    def body():
        yield from chunks
        raise ConnectionResetError

    return Response(body(), headers=SSE)


@pytest.mark.parametrize(
    "failure",
    [
        refusal("Slow down", 429, {"Retry-After": "0.01"}),
        refusal("Slow down", 429, {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}),
        refusal("You exceeded your quota, check your plan and billing details.", 429),
        Response("<html>Bad gateway</html>", 502, {"Retry-After": "soon"}),
        refusal("Failed to call a function.", code="tool_use_failed"),
        raw(event({"error": {"code": "tool_use_failed", "type": "invalid_request_error"}})),
        raw(b": processing\n\n", OVERLOADED),
        raw(chunk({"reasoning": "Hm."}), chunk({}, "error")),
        dropped(chunk({"role": "assistant"})),
    ],
)
async def test_passing_failures_are_retried_visibly(model, caller, failure):
    model.will(failure, "Noon.")
    reply = await caller.ask()
    assert (caller.text, reply.reasoning) == ("Noon.", "")
    assert "Trying again" in caller.heard(Status)[0].text


async def test_retries_are_bounded(model, caller):
    model.fallback = refusal("Overloaded", 503)
    with pytest.raises(Problem, match=r"503.*Overloaded.*try again"):
        await caller.ask()
    assert len(model.bodies) == 4


async def test_retry_after_is_obeyed(model, caller):
    model.will(refusal("Slow down", 429, {"Retry-After": "20"}))
    asking = asyncio.create_task(caller.ask())
    while not caller.deltas:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.1)
    asking.cancel()
    assert "in 20 s" in caller.deltas[0].text and len(model.bodies) == 1


@pytest.mark.parametrize("ending", [[OVERLOADED], [], [b"data: {oops\n\n"]])
async def test_no_retry_after_text(model, caller, ending):
    model.will(dropped(chunk({"content": "It is"}) + b"".join(ending)))
    with pytest.raises(Problem, match="try again"):
        await caller.ask()
    assert (caller.text, len(model.bodies)) == ("It is", 1)


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Response("You have used up your monthly credits.", 402), "add credit.*embedded"),
        (refusal("No.", 429, code="insufficient_quota"), "add credit"),
        (refusal("No.", 429, code="credit_balance_exhausted"), "add credit"),
        (refusal("No.", 429, code="project_spend_limit_exceeded"), "add credit"),
        (raw(event({"error": {"code": 402, "message": "No."}})), "add credit"),
        (refusal("No.", 401), "needs a key: check OPENAI_API_KEY"),
        (Response([{"error": {"message": "API key not valid."}}], 400), "OPENAI_API_KEY"),
        (refusal("Not in your country.", 403), "Not in your country"),
        (refusal("model 'scripted' not found", 404), "DOGEARED_MODEL"),
        (refusal("scripted is not a valid model ID"), "DOGEARED_MODEL"),
        (Response("404 page not found", 404), "/v1.*OPENAI_BASE_URL"),
        (Response("<html>Welcome</html>"), "/v1.*OPENAI_BASE_URL"),
        (Response({"status": "ok"}), "/v1.*OPENAI_BASE_URL"),
        (Response("", 307, {"Location": "/elsewhere"}), "OPENAI_BASE_URL"),
        (refusal("Slow down", 429, {"Retry-After": "3600"}), "in 60 minutes"),
        (refusal("The prompt was flagged."), "The prompt was flagged"),
    ],
)
async def test_final_failures_say_what_to_do_at_once(model, caller, failure, advice):
    model.will(failure)
    with pytest.raises(Problem, match=advice):
        await caller.ask()
    assert len(model.bodies) == 1


async def test_a_server_that_is_not_running(connect):
    with Server() as server:
        caller = connect(OPENAI_BASE_URL=server.url)
    with pytest.raises(Problem, match="could not be reached: check that it is running"):
        await caller.ask()


@pytest.mark.parametrize("status", [400, 401, 403, 429, 500])
@pytest.mark.parametrize("echo", [KEY, "sk-proj-****5Tn9", "sk-...Tn9", f"'{KEY[:16]}'"])
async def test_no_part_of_the_key_is_repeated(model, connect, caplog, status, echo):
    caplog.set_level(logging.DEBUG, "agent")
    model.fallback = refusal(f"Trouble with {echo} today", status)
    with pytest.raises(Problem) as raised:
        await connect(OPENAI_API_KEY=KEY).ask()
    shown = "".join(traceback.format_exception(raised.value)) + caplog.text
    assert not any(piece in shown for piece in ("sk-", "Zq81", "Tn9"))


@pytest.mark.parametrize(
    ("failure", "window"),
    [
        (refusal("Too long.", code="context_length_exceeded"), None),
        (refusal("This model's maximum context length is 8192 tokens. You sent 9000."), 8192),
        (refusal("Input tokens exceed the configured limit of 272,000 tokens."), 272_000),
        (refusal("prompt is too long: 210000 tokens > 200000 maximum"), 200_000),
        (refusal("The count (9000) exceeds the maximum number of tokens allowed (8192)."), 8192),
        (refusal("Request too large on tokens per minute: Limit 6000, Requested 9000", 413), 6000),
        (raw(event({"error": {"message": "exceeds the available context size"}})), None),
    ],
)
async def test_overflow(model, caller, failure, window):
    model.will(failure)
    with pytest.raises(Overflow) as raised:
        await caller.ask()
    assert raised.value.window == window


@pytest.mark.parametrize(
    ("say", "text"), [(Say("Late.", wait=30), ""), (Say("It is", stall=True), "It is")]
)
async def test_a_stall_times_out_and_hangs_up(model, connect, say, text):
    model.will(say)
    caller = connect(DOGEARED_MODEL_TIMEOUT=0.3)
    with pytest.raises(Problem, match="timed out"):
        await caller.ask()
    assert caller.text == text
    assert await asyncio.to_thread(model.hung_up.wait, 5)
    assert (await caller.ask()).text == model.fallback


@pytest.mark.parametrize("drip", [b": keep-alive\n\n", chunk({}), chunk({"content": "la "})])
async def test_a_stream_cannot_drip_for_ever(model, connect, drip):
    def dripping():
        while not model.closing.wait(0.01):
            yield drip

    model.will(Response(dripping(), headers=SSE))
    with pytest.raises(Problem, match="timed out"):
        await connect(DOGEARED_MODEL_TIMEOUT=0.1).ask()
