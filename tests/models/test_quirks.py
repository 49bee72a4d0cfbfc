"""What servers refuse or demand in a request."""

import json
import re
from dataclasses import replace

import pytest

from agent.errors import Problem
from agent.events import Call, Reply
from agent.models import Message, ToolsRefused
from tests.fakes.http import Response
from tests.fakes.streams import QUESTION, after, part, refusal, stream

CALLED = after(Reply(calls=[Call(id="call_12345678901", name="clock", arguments="{}")]))
PICTURED = replace(QUESTION, pictures=["data:image/png;base64,AAAA"])
SYSTEM = Message("system", "Be brief.")


def forbidden(field, body):
    """A validation error that, like pydantic's, echoes what it was sent."""
    detail = {"type": "extra_forbidden", "loc": ["body", field], "input": body}
    return Response({"detail": [detail | {"msg": "Extra inputs are not permitted"}]}, 422)


def roles(body):
    return [message["role"] for message in body["messages"]]


async def learns(model, caller, objects, *arguments, **options):
    """Ask twice of a server that refuses what `objects` to. The second time takes one request."""
    model.fallback = lambda body: objects(body) or "Noon."
    before = len(model.bodies)
    assert (await caller.ask(*arguments, **options)).text == "Noon."
    asked = len(model.bodies)
    await caller.ask(*arguments, **options)
    assert len(model.bodies) == asked + 1 > before + 2
    return model.bodies[-1]


async def test_the_first_request_holds_nothing_that_servers_often_refuse(model, caller):
    await caller.ask()
    assert set(model.bodies[0]) == {"model", "messages", "stream", "stream_options", "tools"}


async def test_only_the_field_named_is_dropped(model, caller):
    def objects(body):
        return "stream_options" in body and forbidden("stream_options", body)

    body = await learns(model, caller, objects, max_tokens=50)
    assert body["max_tokens"] == 50 and body["tools"]


async def test_a_field_that_is_refused_without_being_named(model, caller):
    await learns(model, caller, lambda b: "stream_options" in b and refusal("Unknown field."))


async def test_the_newer_name_for_the_limit(model, caller):
    no = refusal("'max_tokens' is not supported with this model. Use 'max_completion_tokens'.")
    body = await learns(model, caller, lambda body: "max_tokens" in body and no, max_tokens=50)
    assert body["max_completion_tokens"] == 50


async def test_a_model_that_reasons_gets_room_for_it(model, caller):
    model.will(stream({"reasoning": "Hm."}, "Noon."))
    await caller.ask()
    await caller.ask(max_tokens=50)
    assert model.bodies[-1]["max_tokens"] > 1000


@pytest.mark.parametrize("accepted", [{"type": "json_object"}, None])
async def test_a_schema_gives_way_to_what_the_server_takes(model, caller, accepted):
    def objects(body):
        return body.get("response_format") != accepted and refusal("Bad response_format type.")

    await learns(model, caller, objects, tools=[], schema={"type": "object"})


async def test_a_change_that_did_not_help_is_forgotten(model, caller):
    model.will(refusal("Bad stream_options."), refusal("No."))
    with pytest.raises(Problem):
        await caller.ask()
    await caller.ask()
    assert "stream_options" in model.bodies[-1]


async def test_signatures_and_reasoning_go_back_to_their_origin_only(model, caller, connect):
    signature = {"google": {"thought_signature": "abc"}}
    detail = {"type": "reasoning.text", "index": 0}
    model.will(
        stream(
            {"reasoning": "Use ", "reasoning_details": [detail | {"text": "Use "}]},
            {"reasoning": "it.", "reasoning_details": [detail | {"text": "it."}]},
            {"reasoning_details": [detail | {"signature": "s"}]},
            part("clock", "{}", id=""),
            {"tool_calls": [{"extra_content": signature}]},
        )
    )
    stored = Reply.model_validate_json((await caller.ask()).model_dump_json())
    await caller.ask(after(stored))
    sent = model.bodies[-1]["messages"][1]
    assert sent["tool_calls"][0]["extra_content"] == signature
    assert sent["reasoning"] == "Use it."
    assert sent["reasoning_details"] == [detail | {"text": "Use it.", "signature": "s"}]

    await connect(DOGEARED_MODEL="another").ask(after(stored))
    assert not re.search("reasoning|extra_content", json.dumps(model.bodies[-1]))


async def test_reasoning_that_is_refused_in_the_history(model, caller):
    model.will(stream({"reasoning_content": "Hm."}, part("clock", "{}")))
    no = refusal("'messages.1': property 'reasoning_content' is unsupported")
    history = after(await caller.ask())
    await learns(model, caller, lambda b: "reasoning_content" in b["messages"][1] and no, history)


async def test_reasoning_that_is_demanded_in_the_history(model, caller):
    no = refusal("The `reasoning_content` in the thinking mode must be passed back to the API.")
    await learns(
        model, caller, lambda b: "reasoning_content" not in b["messages"][1] and no, CALLED
    )


async def test_ids_of_nine_characters(model, caller):
    def objects(body):
        key = body["messages"][1]["tool_calls"][0]["id"]
        said = f"Tool call id was {key} but must be a-z, A-Z, 0-9, with a length of 9."
        return not re.fullmatch("[a-zA-Z0-9]{9}", key) and Response({"message": said}, 400)

    _, asked, answered = (await learns(model, caller, objects, CALLED))["messages"]
    assert answered["tool_call_id"] == asked["tool_calls"][0]["id"]


async def test_content_that_may_not_be_null(model, caller):
    no = refusal("messages.1.content: Input should be a valid string")
    await learns(model, caller, lambda b: b["messages"][1]["content"] is None and no, CALLED)


async def test_a_forced_answer_where_calls_need_tools(model, caller):
    no = refusal("The toolConfig field must be defined when using toolUse and toolResult blocks.")
    await learns(model, caller, lambda body: "tool" in roles(body) and no, CALLED, tools=[])
    assert "12:00" in model.prompt() and QUESTION.text in model.prompt()
    model.will("Noon.")
    await caller.ask(CALLED)
    assert "tool" in roles(model.bodies[-1])


@pytest.mark.parametrize(
    ("said", "status", "accepted"),
    [
        ("System message must be at the beginning.", 400, ["system", "user"]),
        ("System role not supported", 500, ["user"]),
        ("Conversation roles must alternate user/assistant/user/assistant/...", 400, ["user"]),
    ],
)
async def test_strict_templates(model, caller, said, status, accepted):
    messages = [SYSTEM, QUESTION, Message("system", "It is Monday.")]
    await learns(model, caller, lambda b: roles(b) != accepted and refusal(said, status), messages)
    assert all(message.text in model.prompt() for message in messages)


@pytest.mark.parametrize("arguments", ['{"zone": "To', "", "[1]", "null"])
async def test_bad_arguments_do_not_poison_the_history(model, caller, arguments):
    await caller.ask(after(Reply(calls=[Call(id="a", name="clock", arguments=arguments)])))
    assert model.bodies[0]["messages"][1]["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize(
    "response",
    [
        refusal('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser'),
        refusal("library/gemma:2b does not support tools"),
        refusal("tools param requires --jinja flag", 500),
        refusal("No endpoints found that support tool use.", 404),
        refusal("Unrecognized request argument supplied: tools"),
        refusal("Function calling is not enabled for this model"),
        forbidden("tools", {}),
    ],
)
async def test_tools_refused(model, caller, response):
    model.will(response)
    with pytest.raises(ToolsRefused):
        await caller.ask()


async def test_a_picture_is_sent(model, caller):
    await caller.ask([PICTURED])
    picture = {"type": "image_url", "image_url": {"url": PICTURED.pictures[0]}}
    assert picture in model.bodies[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    "no",
    [
        refusal("image input is not supported - hint: you may need to provide the mmproj", 500),
        refusal("messages[0].content must be a string"),
        refusal("tiny is not a multimodal model"),
    ],
)
async def test_a_model_that_cannot_see_says_so_and_the_conversation_goes_on(model, caller, no):
    model.fallback = lambda body: no if "image_url" in json.dumps(body) else "Noon."
    with pytest.raises(Problem, match="cannot see this picture"):
        await caller.ask([PICTURED])
    reply = await caller.ask([PICTURED, Message("assistant", "…"), QUESTION])
    assert reply.text == "Noon."
