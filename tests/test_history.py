import json

from agent import Context, tool
from tests.fakes.http import Response
from tests.fakes.model import call
from tests.test_loop import assert_every_call_is_answered


@tool
def look_up(topic: str, context: Context) -> str:
    """Look something up."""
    text = f"All about {topic}. " * 150
    return context.cite(f"https://example.org/{topic}", topic, text).quote([text])


def small_model(body):
    if len(json.dumps(body)) > 4096 * 4:
        return Response({"error": {"code": "context_length_exceeded", "message": "Too long"}}, 400)
    last = body["messages"][-1]
    if last["content"].startswith("Summarise"):
        return "The user is called Ada." if "Ada" in last["content"] else "Nothing."
    if last["role"] == "user" and last["content"].endswith("0?"):
        return call("look_up", topic=last["content"][:-1].replace(" ", "-"))
    return "A fairly short answer, of the usual kind."


def only_with(dogeared, *tools):
    dogeared.add(*tools)
    dogeared.chat.prompts.assistants["chat"].tools = [one.name for one in tools]


async def test_a_thousand_turns_on_a_small_window(dogeared, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_CONTEXT_TOKENS", "4096")
    only_with(dogeared, look_up)
    model.fallback = small_model
    conversation = (await dogeared.ask("I am Ada.", assistant="chat")).conversation
    for number in range(1, 1001):
        run = await dogeared.ask(f"topic {number}?", conversation=conversation)
        assert run.done.error is None
    await dogeared.chat.settle()
    last = next(body for body in reversed(model.bodies) if body.get("tools"))
    assert_every_call_is_answered(last)
    assert "Ada" in last["messages"][0]["content"]
    assert last["messages"][-3]["content"] == "topic 1000?"
    assert last["messages"][-1]["content"].startswith("[100] topic-1000")


async def test_old_tool_output_goes_before_old_turns(dogeared, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_CONTEXT_TOKENS", "3000")
    only_with(dogeared, look_up)
    model.fallback, conversation = small_model, None
    for topic in ("cats0?", "dogs0?", "owls0?", "bees0?"):
        run = await dogeared.ask(topic, conversation=conversation, assistant="chat")
        conversation = run.conversation
    prompt = model.prompt()
    assert "cats0?" in prompt and "[1] cats0 https://example.org/cats0" in prompt
    assert prompt.count("All about cats0") < 20 and prompt.count("All about bees0") == 150


async def test_an_edit_drops_later_turns_and_any_summary_of_them(dogeared, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_CONTEXT_TOKENS", "1200")
    model.fallback = small_model
    first = await dogeared.ask("I am Ada.", assistant="chat")
    for _ in range(30):
        await dogeared.ask("Tell me more about that, please.", conversation=first.conversation)
        await dogeared.chat.settle()
    assert "called Ada" in model.prompt()
    await dogeared.ask("I am Bo.", conversation=first.conversation, replacing=first.id)
    assert "Ada" not in model.prompt() and "Tell me more" not in model.prompt()
    assert len(dogeared.chat.turns(first.turn.visitor, first.conversation)) == 1
