"""The clients under the real loop."""

from agent.events import Notice, ToolFinished, only
from tests.fakes.model import Say
from tests.fakes.responses import ResponsesModel
from tests.fakes.streams import part, refusal, stream

CLOCK = "get_current_time_in_timezone"


async def test_a_turn_through_the_responses_api(dogeared, monkeypatch):
    with ResponsesModel() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        server.will(Say(calls=[(CLOCK, {"timezone": "Oslo"})], reasoning="Look."), "Hello, Oslo.")
        run = await dogeared.ask("Greet me in Oslo.")
    assert (run.done.answer, run.done.error) == ("Hello, Oslo.", None)
    assert any(b"sealed" in r.body and b"Europe/Oslo" in r.body for r in server.requests)


async def test_a_thought_and_a_written_call_stay_out_of_the_answer(model, dogeared):
    written = f'{{"name": "{CLOCK}", "arguments": {{"timezone": "Oslo"}}}}'
    model.will(f"<think>Look it up.</think>\n<tool_call>{written}</tool_call>", "Hello.")
    run = await dogeared.ask("Greet me in Oslo.")
    assert run.done.answer == "Hello."
    assert [result.ok for result in only(ToolFinished, run.turn.log)] == [True]


async def test_a_server_that_refuses_tools_still_answers(model, dogeared):
    no = refusal("tiny does not support tools")
    model.fallback = lambda body: no if "tools" in body else "Hello."
    assert (await dogeared.ask("Hi")).done.answer == "Hello."
    assert dogeared.chat.model.style == "json"


async def test_a_silent_small_window_is_reported_and_then_respected(model, dogeared):
    def small_window(body):
        tokens = sum(len(message["content"]) for message in body["messages"]) // 4
        return stream("Noted.", usage={"prompt_tokens": min(tokens, 4096)})

    model.fallback = small_window
    conversation, notices = None, []
    for _ in range(10):
        run = await dogeared.ask("Note this down. " * 200, conversation=conversation)
        conversation = run.conversation
        notices += only(Notice, run.turn.log)
    assert len(notices) == 1 and run.turn.window == 4096
    assert (await dogeared.ask("Hi")).turn.window == 32_768


async def test_a_guess_made_before_any_text_binds_only_its_conversation(model, dogeared):
    first = await dogeared.ask("Note this down. " * 3000)
    model.will(stream(part(CLOCK, "{}"), usage={"prompt_tokens": 4096}), "Noon.")
    run = await dogeared.ask("The time?", conversation=first.conversation)
    assert run.done.answer == "Noon." and len(model.prompt()) < 4096 * 4
    assert dogeared.chat.model.window == 32_768
