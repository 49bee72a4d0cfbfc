import asyncio
import json
import threading

from agent import Context, Problem, tool
from agent.events import Notice, TextDelta, ToolFinished, only
from tests.fakes.http import Response
from tests.fakes.model import Say, call
from tests.served import until


@tool
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def results(body):
    return [message["content"] for message in body["messages"] if message["role"] == "tool"]


def assert_every_call_is_answered(body):
    waiting = []
    for message in body["messages"]:
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
        else:
            assert not waiting
            waiting = [made["id"] for made in message.get("tool_calls") or []]
    assert not waiting


async def first(run, kind):
    async for event in run.events():
        if isinstance(event, kind):
            return event
    raise AssertionError(f"no {kind.__name__}")


async def test_a_result_goes_back_to_the_model(dogeared, model):
    dogeared.add(add)
    model.will(call("add", a=2, b=40), "It is 42.")
    run = await dogeared.ask("What is 2 + 40?")
    assert (run.done.answer, run.done.error) == ("It is 42.", None)
    assert results(model.bodies[1]) == ["42"]
    assert run.done.usage.input > 0


async def test_text_and_a_call_in_one_reply_both_count(dogeared, model):
    dogeared.add(add)
    model.will(Say("Let me add.", calls=[("add", {"a": 1, "b": 2})]), "\nThree.")
    run = await dogeared.send("1 + 2?")
    streamed = [event.text async for event in run.events() if isinstance(event, TextDelta)]
    assert "".join(streamed) == run.done.answer == "Let me add.\n\nThree."
    assert results(model.bodies[1]) == ["3"]


async def test_bad_calls_come_back_as_errors_that_name_the_cause(dogeared, model):
    @tool
    def broken() -> str:
        raise ValueError("out of cheese")

    @tool(seconds=0.05)
    def stuck() -> None:
        threading.Event().wait(5)

    dogeared.add(add, broken, stuck)
    calls = [("add", {"a": "x"}), ("add", '{"a": 1,'), ("add", "[1]"), ("nope", {})]
    model.will(Say(calls=[*calls, ("broken", {}), ("stuck", {})]), "Sorry.")
    run = await dogeared.ask("Go")
    causes = ["b: Field required", "not valid JSON", "JSON object", "no tool called nope"]
    for cause, result in zip(
        [*causes, "cheese", "0.05 seconds"], results(model.bodies[1]), strict=True
    ):
        assert result.startswith("Error: ") and cause in result
    assert run.done.answer == "Sorry."


async def test_reads_run_together_and_changes_run_in_order(dogeared, model):
    both_here, order = asyncio.Barrier(2), []

    @tool(seconds=2)
    async def read() -> list[str]:
        await both_here.wait()
        return list(order)

    @tool(changes=True)
    async def write(name: str, delay: float) -> None:
        await asyncio.sleep(delay)
        order.append(name)

    dogeared.add(read, write)
    writes = [("write", {"name": "slow", "delay": 0.05}), ("write", {"name": "quick", "delay": 0})]
    model.will(Say(calls=[*writes, ("read", {}), ("read", {})]), "Done.")
    await dogeared.ask("Go")
    assert results(model.bodies[1])[2:] == ['["slow","quick"]'] * 2


async def test_after_the_last_step_it_must_answer(dogeared, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_MAX_STEPS", "3")
    dogeared.add(add)
    model.fallback = lambda body: call("add", a=1, b=1) if body.get("tools") else "Two."
    run = await dogeared.ask("Go")
    assert run.done.answer == "Two."
    assert len(only(ToolFinished, run.turn.log)) == 3


async def test_a_repeated_search_runs_once_and_then_it_answers(dogeared, model):
    runs = []

    @tool(once=True)
    def look(query: str) -> str:
        runs.append(query)
        return "Found."

    dogeared.add(look)
    model.fallback = lambda body: call("look", query="q") if body.get("tools") else "Here."
    run = await dogeared.ask("Go")
    assert (runs, run.done.answer, len(model.bodies)) == (["q"], "Here.", 3)


async def test_an_assistant_can_call_only_its_own_tools(dogeared, model):
    model.will(call("add_book", title="Dune"), "No.")
    await dogeared.ask("Add Dune", assistant="greeter")
    assert "add_book" not in model.offered(0) and "get_dog_fact" in model.offered(0)
    assert "no tool called add_book" in results(model.bodies[1])[0]


async def test_stop_closes_the_stream_and_keeps_what_came(dogeared, model):
    model.will(Say("Once upon", stall=True))
    run = await dogeared.send("Tell a story")
    await first(run, TextDelta)
    await dogeared.chat.stop(run.turn.visitor, run.conversation)
    assert run.done.stopped and run.done.error is None and run.done.answer.startswith("Once")
    assert await asyncio.to_thread(model.hung_up.wait, 5)


async def test_stop_before_anything_has_happened(dogeared, model):
    run = await dogeared.send("Hello")
    await dogeared.chat.stop(run.turn.visitor, run.conversation)
    assert run.done.stopped
    assert (await dogeared.ask("Again", conversation=run.conversation)).done.error is None


async def test_a_new_message_during_a_slow_tool_leaves_no_call_unanswered(dogeared, model):
    started = asyncio.Event()

    @tool
    async def slow() -> None:
        started.set()
        await asyncio.sleep(30)

    @tool(changes=True)
    def never() -> None: ...

    dogeared.add(slow, never)
    model.will("One.", Say(calls=[("slow", {}), ("never", {})]), "Three.")
    conversation = (await dogeared.ask("first")).conversation
    stopped = await dogeared.send("second", conversation=conversation)
    await started.wait()
    run = await dogeared.ask("third", conversation=conversation)
    assert stopped.done.stopped and run.done.answer == "Three."
    assert_every_call_is_answered(model.bodies[-1])
    asked = [m["content"] for m in model.bodies[-1]["messages"] if m["role"] == "user"]
    assert asked == ["first", "second", "third"]


async def test_a_stalled_model_times_out_and_the_conversation_goes_on(dogeared, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_MODEL_TIMEOUT", "1")
    model.will(Say("Half an", stall=True), "Whole.")
    run = await dogeared.ask("Go")
    assert run.done.answer == "Half an" and run.done.error
    again = await dogeared.ask("Go on", conversation=run.conversation)
    assert again.done.answer == "Whole." and "Half an" in model.prompt()


async def test_an_empty_reply_is_an_error(dogeared, model):
    model.fallback = Say("")
    assert (await dogeared.ask("Hello")).done.error


async def test_a_tool_can_ask_for_approval(dogeared, model):
    sent = []

    @tool(approval=True, seconds=0.2)
    def post(text: str) -> None:
        sent.append(text)

    dogeared.add(post)
    for text, yes in (("refused", False), ("allowed", True)):
        model.will(call("post", text=text), "Done.")
        run = await dogeared.send("Post it", can_approve=True)
        async for event in run.events():
            if event.type == "approval_asked":
                assert text in event.question
                await asyncio.sleep(0.3)  # longer than the tool's own deadline
                await dogeared.chat.approve(run.turn.visitor, run.conversation, event.id, yes)
    model.will(call("post", text="unattended"), "Done.")
    await dogeared.ask("Post it")
    assert sent == ["allowed"]
    assert "nobody can give it" in results(model.bodies[-1])[0]


async def test_a_key_in_a_tools_error_is_hidden(dogeared, model, monkeypatch):
    monkeypatch.setenv("WEATHER_API_KEY", "secret-weather-key")

    @tool
    def weather(context: Context) -> str:
        context.notice("Asking the weather service")
        raise Problem("Refused: secret-weather-key")

    dogeared.add(weather)
    model.will(call("weather"), "Sorry.")
    run = await dogeared.ask("Weather?")
    assert only(Notice, run.turn.log)
    assert "secret-weather-key" not in json.dumps(model.bodies) + repr(run.turn.log)


async def test_an_overflow_shrinks_the_prompt_and_retries(dogeared, model):
    def small_window(body):
        if len(json.dumps(body["messages"])) < 3 * 4096:
            return "Fits. " * 200
        error = {"type": "exceed_context_size_error", "n_ctx": 4096, "n_prompt_tokens": 9000}
        error["message"] = "request exceeds the available context size"
        return Response({"error": error}, 400)

    model.fallback, conversation = small_window, None
    for number in range(14):
        run = await dogeared.ask(f"Question {number}", conversation=conversation, assistant="chat")
        conversation = run.conversation
        assert run.done.error is None
    assert dogeared.chat.model.window <= 4096


async def test_a_turn_that_cannot_be_saved_holds_up_no_other(dogeared, model):
    @tool
    def spoil(context: Context) -> None:
        context.memory["odd"] = object()
        context.cite("https://a.example", "Half an emoji \ud83d", "Text \ud83d")

    dogeared.add(spoil)
    model.will(call("spoil"), "Done.", Say("Going on", stall=True))
    spoilt = await dogeared.ask("One")
    assert spoilt.done.error and spoilt.done.sources[0].title == "Half an emoji ?"
    run = await dogeared.send("Two")
    load = dogeared.chat.store.turns.load
    await asyncio.to_thread(until, lambda: only(TextDelta, load(run.conversation)[0].log))
    assert (await dogeared.ask("Again", conversation=spoilt.conversation)).done.error is None
