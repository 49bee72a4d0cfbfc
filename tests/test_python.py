import ast
import asyncio
import json

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent import Context, Problem, Result, tool
from agent.direct import Bench
from agent.events import ApprovalAsked, ToolFinished, ToolStarted, only
from agent.visitor import Visitor
from tests.fakes.model import call
from tools.python.rewrite import rewrite


@tool
def repeat(text: str, times: int = 2) -> list[str]:
    if times < 0:
        raise Problem("That is too few.")
    return [text] * times


@tool
def profile() -> Result:
    return Result("Ada is 36.", {"name": "Ada", "age": 36, "notes": "x" * 100_000})


@pytest.fixture
def run(dogeared, monkeypatch):
    monkeypatch.setenv("DOGEARED_PYTHON_SECONDS", "3")
    dogeared.add(repeat, profile)
    return lambda code: dogeared.tool("run_python", code=code)


@pytest.fixture
def hurried(run, monkeypatch):
    monkeypatch.setenv("DOGEARED_PYTHON_SECONDS", "0.4")


def workers():
    return [child for child in psutil.Process().children() if child.name().startswith("monty")]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("print('a', 1)\n[6 * 7, 'b']", "a 1\n[42, 'b']"),
        ("x = 1", "The code ran and printed nothing."),
        ("repeat('a', times=1) + await repeat('b')", "['a', 'b', 'b']"),
        ("later = repeat('a')\nawait later", "['a', 'a']"),
        ("again = repeat\nagain('a')", "['a', 'a']"),
        ("def f(x): return repeat(x, 1)\nawait asyncio.gather(f('a'), f('b'))", "[['a'], ['b']]"),
        ("""d = {'k': 'a'}\nf'{d['k']}{await repeat('b', 1)}'""", "a['b']"),
        ("def gather(xs): return sum(xs)\ngather([1, 2])", "3"),
        ("gather = lambda xs: xs[0]\ngather(repeat('a'))", "a"),
        ("async def repeat(x): return x\nawait repeat('a')", "a"),
        ("from asyncio import gather\ngather(repeat('a', 1))", "[['a']]"),
        ("profile()", "Ada is 36."),
        ("profile(as_data=True)['age'] + 1", "37"),
        ("try:\n  repeat('a', -1)\nexcept Exception as e:\n  print(e)", "That is too few."),
        (
            "await asyncio.gather(repeat('a', -1), repeat('a', 0), return_exceptions=True)",
            "[RuntimeError('That is too few.'), []]",
        ),
    ],
)
async def test_code_that_works(run, code, text):
    result = await run(code)
    assert (result.ok, result.text) == (True, text)
    assert result.views[0].code == code


@pytest.mark.parametrize(
    "code",
    [
        "```python\nif True:\n    x = 6\nx * 7\n```\n",
        "  ~~~\r\n  x = 6\r\n\r\n  x * 7\r\n  ~~~",
        "```6 * 7```",
        "\n    if True:\n        x = 6\n\n    x * 7\n",
        "fence = '''\n```\n'''\nlen(fence) + 37",
    ],
)
async def test_fences_and_a_shared_indent_are_forgiven(run, code):
    assert (await run(code)).text == "42"


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("print('a')\n1 / 0", "a\nZeroDivisionError: division by zero\nIn: 1 / 0"),
        ("1 +", "SyntaxError"),
        ("await repeat('a', -1)", "That is too few.\nIn: await repeat('a', -1)"),
        ("repeat('a', 'many')", "Wrong arguments for repeat. times"),
        ("repeat('a', 1, 2)", "It takes, in order: text, times."),
        ("repeat('a', text='b')", "It takes, in order: text, times."),
        ("run_python('1')", "NameError"),
        ("final_answer()", "takes one argument"),
        (f"open({__file__!r}).read()", "PermissionError"),
        ("import os\nos.environ['PATH']", "not supported"),
        ("import socket", "ModuleNotFoundError"),
        ("'x' * 10**10", "MemoryError"),
        ("a = [1]\nfor _ in range(50): a = [a, a]\nrepeat(a)", "too large"),
        ("while True:\n  try: repeat('a')\n  except BaseException: pass", "call tools 50 times"),
        ("import time\ntime.sleep(3600)", "time limit"),
        ("await asyncio.sleep(3600)", "time limit"),
        pytest.param("1" * 50_001, "longer than 50,000", id="long"),
    ],
)
async def test_code_that_fails(run, code, text):
    result = await run(code)
    assert not result.ok
    assert text in result.text


@pytest.mark.parametrize(
    "code",
    [
        "while True:\n  try: pass\n  except BaseException: pass",
        "import time\nwhile True: time.sleep(0.1)",
        "while True: await asyncio.gather(asyncio.sleep(0.1), asyncio.sleep(0.05))",
        "while True: print('x' * 1000)",
        "a = [1]\nfor _ in range(50): a = [a, a]\na",
    ],
)
async def test_runaway_code_is_stopped(run, hurried, code):
    result = await run(code)
    assert not result.ok
    assert "time limit is 0.4 seconds" in result.text
    assert len(result.text) <= 16_000
    assert (await run("1 + 1")).text == "2"


async def test_sleeps_that_overlap_count_once(run):
    result = await run("len(await asyncio.gather(*[asyncio.sleep(0.2) for _ in range(30)]))")
    assert result.text == "30"


async def test_a_gather_of_the_codes_own_lasts_through_the_turn(dogeared, model):
    codes = ("def gather(xs): return sum(xs)", "gather([1, 2])")
    model.will(*(call("run_python", code=code) for code in codes), "Three.")
    turn = (await dogeared.ask("Add them.")).turn
    assert only(ToolFinished, turn.log)[-1].text == "3"


async def test_long_output_is_cut_and_keeps_its_end(run):
    text = (await run("print('x' * 100_000)\n'the last value'")).text
    assert len(text) <= 16_000
    assert text.endswith("16,000 characters.)\nthe last value")


@pytest.mark.parametrize(
    "code",
    [
        "await asyncio.gather(meet(1), meet(2))",
        "asyncio.gather(meet(1), meet(n=2))",
        "calls = [meet(n) for n in (1, 2)]\nawait asyncio.gather(*calls)",
        "calls = []\nfor n in (1, 2): calls.append(meet(n))\nawait asyncio.gather(*calls)",
        "async def f(n): return await meet(n)\n"
        "async def main(): return await asyncio.gather(f(1), f(2))\nasyncio.run(main())",
    ],
)
async def test_gathered_calls_run_at_once(dogeared, run, code):
    both = asyncio.Barrier(2)

    @tool(seconds=2)
    async def meet(n: int) -> int:
        await both.wait()
        return n

    dogeared.add(meet)
    assert (await run(code)).text == "[1, 2]"


async def test_variables_last_through_errors_and_end_with_the_turn(dogeared, model, hurried):
    blocks = ["a = 1", "b = 2\n1 / 0", "a = 9\nwhile True: pass", "a + b"]
    model.will(*(call("run_python", code=code) for code in blocks), "Three.")
    first = await dogeared.ask("Count.")
    results = only(ToolFinished, first.turn.log)
    assert "were not kept" in results[2].text
    assert results[3].text == "3"

    model.will(call("run_python", code="a"), "Gone.")
    second = await dogeared.ask("Again.", conversation=first.conversation)
    assert "NameError" in only(ToolFinished, second.turn.log)[0].text


async def test_waiting_for_approval_and_tools_is_not_running(dogeared, model, hurried):
    @tool(approval=True)
    async def dawdle() -> str:
        await asyncio.sleep(0.45)
        return "at last"

    dogeared.add(dawdle)
    model.will(call("run_python", code="dawdle()"), "Done.")
    run = await dogeared.send("Go.", can_approve=True)
    async for event in run.events():
        if isinstance(event, ApprovalAsked):
            await asyncio.sleep(0.45)
            run.obey(f"yes {event.id}")
    outer, inner = only(ToolStarted, run.turn.log)
    assert inner.parent == outer.id
    assert only(ToolFinished, run.turn.log)[-1].text == "at last"


@pytest.mark.parametrize("code", ["began()\nwhile True: pass", "asyncio.gather(hang(), began())"])
async def test_stop_ends_the_code_and_its_calls(dogeared, model, monkeypatch, code):
    monkeypatch.setenv("DOGEARED_PYTHON_SECONDS", "600")
    monkeypatch.setenv("DOGEARED_PYTHON_WORKERS", "1")
    running = asyncio.Event()

    @tool
    async def began() -> None:
        running.set()

    @tool(seconds=600)
    async def hang() -> None:
        await asyncio.Future()

    dogeared.add(began, hang)
    model.will(call("run_python", code=code))
    run = await dogeared.send("Go.")
    await running.wait()
    await asyncio.sleep(0.05)
    await dogeared.chat.stop(Visitor(), run.conversation)
    assert run.done.stopped
    assert (await dogeared.tool("run_python", code="1 + 1")).text == "2"
    assert len(workers()) == 1


async def test_visitors_share_few_workers_and_no_variables(dogeared, monkeypatch):
    monkeypatch.setenv("DOGEARED_PYTHON_WORKERS", "2")
    counts = []

    @tool
    async def who(context: Context) -> str:
        counts.append(len(workers()))
        return context.visitor.id

    @tool(owner_only=True)
    def private() -> None: ...

    dogeared.add(who, private)
    benches = [Bench(dogeared.runtime, Visitor(f"v{n}")) for n in range(8)]
    code = json.dumps({"code": "try: me\nexcept NameError: me = who()\nme"})
    results = await asyncio.gather(*(bench.call("run_python", code) for bench in benches))
    assert [result.text for result in results] == [f"v{n}" for n in range(8)]
    assert max(counts) <= 2
    assert "NameError" in (await benches[0].call("run_python", '{"code": "private()"}')).text


PIECES = ["f()", "await ", "asyncio.gather(", ")", "*", "x", " = ", "\n", "[", "]", ",", "lambda: "]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_rewriting_leaves_valid_code_valid_and_other_code_alone(code):
    rewritten = rewrite(code, {"f"}, 10, set())
    if rewritten != code:
        ast.parse(code)
        ast.parse(rewritten)
