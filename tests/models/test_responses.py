"""The Responses API."""

from dataclasses import replace

import pytest

from agent.errors import Problem
from agent.models import CallDelta, Overflow
from tests.fakes.http import Response
from tests.fakes.model import Say, call
from tests.fakes.responses import ONLY_RESPONSES, ResponsesModel, event
from tests.fakes.streams import QUESTION, after, raw, refusal

THOUGHTFUL = Say("Looking.", [("clock", {"zone": "Oslo"}), ("clock", {})], reasoning="Use it.")


@pytest.fixture
def server(monkeypatch):
    with ResponsesModel() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("DOGEARED_MODEL", "scripted")
        yield server


@pytest.fixture
def caller(server, connect):
    return connect(DOGEARED_OPENAI_API="responses")


async def test_calls_and_sealed_reasoning_make_the_round_trip(server, caller):
    server.will(THOUGHTFUL, "Noon.")
    reply = await caller.ask()
    assert (caller.text, caller.reasoning, reply.usage.output) == ("Looking.", "Use it.", 7)
    assert [made.arguments for made in reply.calls] == ['{"zone": "Oslo"}', "{}"]
    assert CallDelta("clock", '{"zone": "Oslo"}') in caller.deltas

    assert (await caller.ask(after(reply))).text == "Noon."
    first, second = server.bodies
    assert first["store"] is second["store"] is first["tools"][0]["strict"] is False
    _, reasoning, said, *calls = second["input"]
    assert reasoning["encrypted_content"] == f"sealed-{reasoning['id']}"
    assert said == {"role": "assistant", "content": "Looking.", "phase": "commentary"}
    assert [item["call_id"] for item in calls] == [made.id for made in reply.calls] * 2


async def test_another_model_gets_no_sealed_reasoning(server, caller, connect):
    server.will(THOUGHTFUL)
    await connect(DOGEARED_MODEL="another").ask(after(await caller.ask()))
    assert b"sealed" not in server.requests[-1].body


async def test_reasoning_that_cannot_be_unsealed_is_left_out(server, caller):
    no = refusal("It could not be verified.", code="invalid_encrypted_content")
    server.will(THOUGHTFUL, no, "Noon.")
    assert (await caller.ask(after(await caller.ask()))).text == "Noon."
    assert b"sealed" not in server.requests[-1].body
    assert server.bodies[-1]["include"]


async def test_a_model_that_gives_no_summaries(server, caller):
    server.will(refusal("Your organization must be verified.", param="reasoning.summary"))
    await caller.ask()
    assert "reasoning" not in server.bodies[-1]


async def test_pictures_schemas_and_limits(server, caller):
    picture, schema = "data:image/png;base64,AAAA", {"type": "object"}
    await caller.ask([replace(QUESTION, pictures=[picture])], [], schema=schema, max_tokens=5)
    (body,) = server.bodies
    assert body["input"][0]["content"][1]["image_url"] == picture
    assert body["text"]["format"]["schema"] == schema
    assert body["max_output_tokens"] > 1000  # reasoning counts against it


async def test_incomplete(server, caller):
    server.will(raw(event("output_text.delta", delta="It is."), event("incomplete", response={})))
    assert (await caller.ask()).cut_off


@pytest.mark.parametrize(
    ("code", "raised"), [("context_length_exceeded", Overflow), ("insufficient_quota", Problem)]
)
async def test_failed(server, caller, code, raised):
    server.will(raw(event("failed", response={"error": {"code": code, "message": "No."}})))
    with pytest.raises(raised):
        await caller.ask()
    assert len(server.requests) == 1


async def test_a_refusal_that_names_this_api_switches_to_it_for_good(server, connect):
    caller = connect()
    server.will(call("clock"))
    await caller.ask(after(await caller.ask()))
    paths = [request.path for request in server.requests]
    assert paths == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]


async def test_a_gateway_without_this_api_gets_no_reasoning_effort(model, connect):
    def gateway(body):
        if "input" in body:
            return Response("Not found", 404)
        return "Noon." if body.get("reasoning_effort") == "none" else Response(ONLY_RESPONSES, 400)

    model.fallback = gateway
    caller = connect()
    assert (await caller.ask()).text == (await caller.ask()).text == "Noon."
    assert len(model.requests) == 4


async def test_a_passing_error_teaches_nothing(server, caller):
    server.will(refusal("Retry, or contact support. Please include the request ID.", 500))
    await caller.ask()
    assert server.bodies[0] == server.bodies[1]
