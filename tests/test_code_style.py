import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent import Context, File, tool
from agent.events import Notice, ReasoningDelta, TextDelta, ToolStarted, only
from agent.styles.blocks import fenced, first_block
from agent.visitor import Preferences, Visitor
from tests.fakes.http import Response
from tests.fakes.model import Say, call, chunk


@tool
def look_up(topic: str, context: Context, pages: list[int] | None = None) -> str:
    """Look a topic up.

    Args:
        topic: What to look for.
    """
    text = "The battery of the Kestrel laptop lasts 10 hours."
    return context.cite("https://example.org/kestrel", "Kestrel", text).quote([text])


@pytest.fixture
def agent(dogeared, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_STYLE", "code")
    monkeypatch.setenv("DOGEARED_MAX_STEPS", "2")
    dogeared.add(look_up)
    return dogeared


def conversation(model):
    return [(m["role"], m["content"]) for m in model.bodies[-1]["messages"][1:]]


async def test_thought_code_observation_answer(agent, model):
    model.will(
        "I will look.\n```python\nhours = 10\nprint(look_up('Kestrel'))\n```\nObservation: 99 days",
        "Found.\n```py\nfinal_answer(f'The Kestrel laptop lasts {hours} hours [1]. '\n"
        "'Its battery lasts 20 hours [1].')\nprint(look_up('never run'))\n```",
    )
    run = await agent.send("How long?")
    events = [event async for event in run.events()]

    assert run.done.answer.startswith("The Kestrel laptop lasts 10 hours [1].")
    assert "".join(delta.text for delta in only(TextDelta, events)) == run.done.answer
    assert "".join(d.text for d in only(ReasoningDelta, events)) == "I will look.\nFound.\n"
    assert [citation.found for citation in run.done.citations] == [True, False]
    assert [s.name for s in only(ToolStarted, events)] == ["run_python", "look_up", "run_python"]

    assert not any({"tools", "stop"} & set(body) for body in model.bodies)
    signature = (
        "look_up(topic: str, pages: list[int] = None)\n    Look a topic up.\n    topic: What"
    )
    assert signature in model.prompt()
    _, said, (role, seen) = conversation(model)
    assert said[1] == "I will look.\n```python\nhours = 10\nprint(look_up('Kestrel'))\n```"
    assert role == "user"
    assert "[1] Kestrel" in seen
    assert "99 days" not in model.prompt()


async def test_an_error_is_observed_and_a_reply_without_code_is_the_answer(agent, model):
    model.will(fenced("1 / 0"), "Run this:\n```bash\nls\n```")
    run = await agent.ask("Go.")
    assert "ZeroDivisionError" in conversation(model)[-1][1]
    assert run.done.answer == "Run this:\n```bash\nls\n```"


@pytest.mark.parametrize(
    ("last", "answer", "unfinished"),
    [
        ("It is 2.", "It is 2.", False),
        ("Done.\n" + fenced("final_answer(f'It is {x}.')"), "It is 2.", False),
        ("Like so:\n" + fenced("sum(x)"), "Like so:\n" + fenced("sum(x)"), False),
        ("I need more.\n" + fenced("look_up('a')"), "I need more.", True),
        ("I need more.\n" + fenced("final_answer(look_up('a'))"), "I need more.", True),
    ],
)
async def test_the_last_step_yields_an_answer(agent, model, last, answer, unfinished):
    model.will(fenced("x = 1"), fenced("x += 1"), last)
    run = await agent.ask("Go.")
    assert (run.done.answer, run.done.error) == (answer, None)
    assert bool(only(Notice, run.turn.log)) == unfinished
    assert "look_up" not in [step.name for step in only(ToolStarted, run.turn.log)]
    assert agent.runtime.prompts.render("must_answer") in conversation(model)[-1][1]


@pytest.mark.parametrize(("end", "ran"), [("\n```\nObservation: I ramble", True), ("", False)])
async def test_a_reply_that_is_cut_off_runs_only_a_whole_block(agent, model, end, ran):
    body = chunk({"content": "```python\nprint(1)" + end}, "length") + b"data: [DONE]\n\n"
    model.will(Response(body, headers={"Content-Type": "text/event-stream"}))
    run = await agent.ask("Go.")
    assert bool(only(ToolStarted, run.turn.log)) == ran


@pytest.mark.parametrize(
    ("said", "kept"), [("It lasts `", "It lasts `"), ("I will look.\n```python\nlook_", "")]
)
async def test_a_stall_keeps_the_partial_answer(agent, model, monkeypatch, said, kept):
    monkeypatch.setattr(agent.chat.model, "_timeout", 0.5)
    model.will(Say(said, stall=True))
    run = await agent.ask("Go.")
    assert run.done.answer == kept and "timed out" in run.done.error


@pytest.mark.parametrize(("code", "runs"), [("print(1)", 2), ("print(draw())", 4), ("draw();1", 4)])
async def test_a_block_repeats_only_while_it_gives_news(agent, model, code, runs):
    numbers = iter(range(9))

    @tool
    def draw() -> int:
        return next(numbers)

    agent.add(draw)
    agent.runtime.settings.max_steps = 4
    last_word = agent.runtime.prompts.render("must_answer")
    model.fallback = lambda body: "Done." if last_word in model.prompt() else fenced(code)
    run = await agent.ask("Go.")
    assert run.done.answer == "Done."
    assert [step.name for step in only(ToolStarted, run.turn.log)].count("run_python") == runs


async def test_an_assistant_keeps_to_its_own_tools(agent, model):
    agent.runtime.store.visitors.set_preferences(
        Visitor().id, Preferences(tools_off=["run_python"])
    )
    model.will(fenced("print(get_current_time_in_timezone('Tokyo'))\nlook_up('a')"), "Hello.")
    await agent.ask("Greet me.", assistant="greeter")
    assert "Asia/Tokyo" in model.prompt()
    assert "name 'look_up' is not defined" in model.prompt()


async def test_deep_research_acts_in_code_and_reports_in_prose(agent, model):
    model.will(
        '{"questions": ["How long does it last?"]}',
        fenced("final_answer(f'It lasts {5 * 2} hours.')"),
        '{"questions": []}',
        "The report.",
    )
    run = await agent.ask("Compare them.", deep=True)
    assert run.done.answer == "The report."
    assert "It lasts 10 hours." in model.prompt()
    assert "```" not in model.prompt()


async def test_with_no_tools_code_is_for_the_reader(agent, model):
    model.will("Here:\n" + fenced("print(1)"))
    run = await agent.ask("Write some code.", assistant="chat")
    assert run.done.answer == "Here:\n" + fenced("print(1)")
    assert "final_answer" not in model.prompt()


async def test_automatic_calls_and_those_of_another_style_become_code(agent, model):
    @tool(opens=lambda file: True, private=True)
    def weigh(file: str) -> str:
        return "It is light."

    toolbox = agent.runtime.toolbox
    toolbox.tools = {weigh.name: weigh} | toolbox.tools  # the first to want a file opens it
    agent.chat.model.style = "native"
    model.will(call("look_up", topic="Kestrel"), "Ten hours.")
    first = await agent.ask("How long?")
    agent.chat.model.style = "code"
    await agent.ask("And this?", conversation=first.conversation, files=[File("a.txt", b"Hi")])

    roles, texts = zip(*conversation(model), strict=True)
    assert roles == ("user", "assistant") * 3 + ("user",)
    assert texts[1] == fenced("print(look_up(topic='Kestrel'))")
    assert texts[5] == fenced("print(weigh(file='a.txt'))")
    assert "It is light." in texts[6]
    assert not any("tool_calls" in message for message in model.bodies[-1]["messages"])


@pytest.mark.parametrize(
    "written",
    [
        "```python\nf(1)\n```",
        "```py\nf(1)\n```<end_code>",
        "```py\nf(1)\n<end_code>",
        "``` Python3 \r\nf(1)\r\n```",
        "```\nf(1)\n```",
        "```f(1)```",
        "```python f(1)```",
        "```tool_code\nf(1)```",
        "~~~python\nf(1)\n~~~",
        "  ```python\n  f(1)\n  ```",
        "```python\nf(1)",
        "<code>f(1)</code>",
        "<code>\nf(1)\n</code>\n<code>g(2)</code>",
        "<code>\n```python\nf(1)\n```\n</code>",
        "```python\nf(1)\n```\nObservation: 3\n```python\nfinal_answer(3)\n```",
    ],
)
def test_spellings_of_a_block(written):
    block = first_block(f"I think.\n{written}")
    assert (block.thought, block.code) == ("I think.", "f(1)")


@pytest.mark.parametrize(
    "code", ["final_answer('''Use:\n```python\nf(1)\n```\n\nThat is all.''')", "final_answer('a')"]
)
@pytest.mark.parametrize("fence", ["```python\n{}\n```", "{}", "<code>{}</code>"])
def test_a_final_answer_may_hold_a_fence_or_lack_one(code, fence):
    assert first_block(fence.format(code)).code == code


@pytest.mark.parametrize(
    "text",
    [
        "Use <code>ls</code> or `print(1)`.",
        '```json\n{"a": 1}\n```\nCall f(x) on it.\n```text\nf(1)\n```',
        "```\nName    Age (years)\n```",
        "```python\n```",
    ],
)
def test_what_is_not_an_action(text):
    assert first_block(text) is None


@given(st.lists(st.sampled_from(["```", "`", "\n", "python", "</code>", "<end_code>", "a", "'"])))
def test_any_text_in_a_string_survives_fencing(pieces):
    code = f"print({''.join(pieces)!r})"
    assert first_block(fenced(code) + "\nObservation: ```").code == code
