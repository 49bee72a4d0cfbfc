"""The ways in which servers stream a reply."""

import asyncio
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import Problem
from agent.models import CallDelta, Overflow
from agent.models.connection import EventParser
from tests.fakes.http import Response
from tests.fakes.model import Say, chunk, event
from tests.fakes.streams import DONE, SSE, part, raw, stream

CAPTURES = Path(__file__).parent / "streams"  # from llama.cpp's server
TOKYO, OSLO = '{"zone": "Tokyo"}', '{"zone": "Oslo"}'


def calls(reply):
    return [(call.name, call.arguments) for call in reply.calls]


@pytest.mark.parametrize(
    ("name", "text", "made", "tokens", "cut_off"),
    [
        ("plain", "Hello, 👋😊", [], (41, 9), False),
        ("tool_call", "", [("get_time", '{"timezone": "Asia/Tokyo"}')], (147, 34), False),
        ("tool_call_truncated", "", [("get_time", '{"timezone": "')], (147, 21), True),
        ("tools_ignored_stock_template", "As an AI, I don't have", [], (34, 8), True),
        (
            "json_schema",
            '{\n  "tool": "web_search","query": "current time in Tokyo"\n}',
            [],
            (191, 23),
            False,
        ),
    ],
)
async def test_captures(model, caller, name, text, made, tokens, cut_off):
    data = (CAPTURES / f"{name}.sse").read_bytes()
    model.will(raw(*(data[at : at + 61] for at in range(0, len(data), 61))))
    reply = await caller.ask()
    assert (reply.text, caller.text, calls(reply), reply.cut_off) == (text, text, made, cut_off)
    assert (reply.usage.input, reply.usage.output) == tokens


async def test_captured_overflow(model, caller):
    model.will(Response(json.loads((CAPTURES / "overflow.json").read_text()), 400))
    with pytest.raises(Overflow) as raised:
        await caller.ask()
    assert (raised.value.window, raised.value.prompt_tokens) == (4096, 5031)


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param([part("clock", TOKYO), part("clock", OSLO)], id="no index or id"),
        pytest.param(
            [part("clock", TOKYO, index=0, id="a"), part("clock", OSLO, index=0, id="b")],
            id="every index 0",
        ),
        pytest.param(
            [part("clock", TOKYO, index=0, id="a"), part("clock", OSLO, index=1, id="a")],
            id="one id",
        ),
        pytest.param(
            [part("clock", "", id=""), part(None, TOKYO), part("clock", "", id=""), part("", OSLO)],
            id="empty ids, in pieces",
        ),
        pytest.param(
            [
                part("clock", TOKYO[:5], index=0, id="a"),
                part("clock", OSLO[:5], index=1, id="b"),
                part(None, TOKYO[5:], index=0),
                part(None, OSLO[5:], index=1),
            ],
            id="interleaved",
        ),
        pytest.param(
            [
                part("clock", TOKYO[:5], index=1, id="a"),
                part("clock", TOKYO[5:], index=1, id="a"),
                part("clock", OSLO[:5], index=2, id="b"),
                part(None, OSLO[5:], index=2, id="c"),
            ],
            id="name repeated, id changing",
        ),
        pytest.param(
            [part("clock", {"zone": "Tokyo"}, index=0), part("clock", {"zone": "Oslo"}, index=1)],
            id="objects",
        ),
        pytest.param(
            [
                part("clock", "{}", index=0, id="a"),
                part(None, TOKYO, index=0),
                part(index=1, id="b"),
                part("clock", OSLO, index=1),
            ],
            id="placeholder, late name",
        ),
    ],
)
async def test_two_calls_however_they_are_labelled(model, caller, parts):
    model.will(stream("Looking.", *parts, finish="stop"))
    reply = await caller.ask()
    assert calls(reply) == [("clock", TOKYO), ("clock", OSLO)]
    assert len({call.id for call in reply.calls} - {""}) == 2
    assert caller.text == "Looking."


async def test_equal_calls_without_arguments_stay_apart(model, caller):
    model.will(stream(*[part("dog", "", index=0, id=key) for key in "abc"]))
    assert calls(await caller.ask()) == [("dog", "{}")] * 3


async def test_arguments_are_passed_on_before_the_reply_ends(model, caller):
    model.will(Say(calls=[("clock", '{"zone": "To')], stall=True))
    asking = asyncio.create_task(caller.ask())
    async with asyncio.timeout(10):
        while CallDelta("clock", '{"zone": "To') not in caller.deltas:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    asking.cancel()
    await asyncio.wait([asking])
    assert asking.cancelled()
    assert await asyncio.to_thread(model.hung_up.wait, 5)


@pytest.mark.parametrize(
    ("chunks", "cut_off"),
    [
        ([chunk({"content": "It is noon."})], False),
        ([chunk({"content": "Noon"}), DONE], False),
        ([chunk({"content": "It is"})], True),
        ([chunk(part("clock", TOKYO))], False),
        ([chunk(part("clock", TOKYO[:7]))], True),
        ([chunk({"content": "It is"}, "content_filter")], True),
    ],
)
async def test_endings(model, caller, chunks, cut_off):
    model.will(raw(*chunks))
    reply = await caller.ask()
    assert reply.cut_off is cut_off
    assert reply.usage.input > 0 and reply.usage.output > 0  # estimated


async def test_an_empty_stream_is_asked_for_again(model, caller):
    model.will(raw(chunk({"role": "assistant"})), "Noon.")
    assert (await caller.ask()).text == "Noon."


async def test_a_server_that_does_not_stream(model, caller):
    message = {"content": "Looking.", **part("clock", TOKYO, id="a")}
    model.will(Response({"choices": [{"message": message, "finish_reason": "tool_calls"}]}))
    assert calls(await caller.ask()) == [("clock", TOKYO)]
    assert caller.text == "Looking."


async def test_a_whole_body_needs_no_finish_reason(model, caller):
    model.will(Response({"choices": [{"message": {"content": "Paris"}}]}))
    reply = await caller.ask()
    assert (reply.text, reply.cut_off) == ("Paris", False)


async def test_odd_but_harmless_chunks(model, caller):
    model.will(
        raw(
            b": keep-alive\r\n\r\n",
            event({"choices": [], "prompt_filter_results": []}),
            event({"choices": [{"delta": None}], "usage": None, "error": None}),
            b'data:{"choices":\r\ndata: [{"delta": {"content": "Hi \\ud83d"}}]}\r\n\r\n',
            chunk({"content": "\ude00", "tool_calls": None}),
            chunk({"refusal": " No."}),
            event({"choices": None, "usage": {"prompt_tokens": None, "completion_tokens": 3}}),
            DONE,
        )
    )
    reply = await caller.ask()
    assert (caller.text, reply.usage.output) == ("Hi 😀 No.", 3)


@pytest.mark.parametrize("ending", [[DONE], []])
async def test_a_finished_reply_does_not_wait_for_the_connection(
    model, caller, ending, monkeypatch
):
    def lingering():
        yield from [chunk({"content": "Noon."}, "stop"), *ending]
        model.closing.wait()

    monkeypatch.setattr("agent.models.hosted.USAGE_SECONDS", 0.05)
    model.will(Response(lingering(), headers=SSE))
    async with asyncio.timeout(20):
        assert (await caller.ask()).text == "Noon."


async def test_an_endless_reply_is_cut_off(model, caller):
    model.will(Response(iter(lambda: chunk({"content": "la " * 5000}), None), headers=SSE))
    reply = await caller.ask()
    assert reply.cut_off and len(reply.text) < 1_000_000


async def test_an_endless_line_is_refused(model, caller):
    model.will(Response(iter(lambda: b"x" * 500_000, None), headers=SSE))
    with pytest.raises(Problem, match="did not answer as a model's server"):
        await caller.ask()


async def test_connections_are_kept_and_replies_do_not_mix(model, caller):
    model.fallback = lambda body: Say(f"You said {body['max_tokens']}.", gap=0.01)
    for _ in range(2):
        replies = await asyncio.gather(*(caller.ask(max_tokens=n) for n in range(1, 31)))
        assert [reply.text for reply in replies] == [f"You said {n}." for n in range(1, 31)]
    assert len({request.connection for request in model.requests}) < 60


@given(
    st.lists(st.dictionaries(st.text(), st.text()), min_size=1),
    st.sampled_from(["\n\n", "\r\n\r\n", "\n", "\n\n: ping\n\n"]),
    st.integers(1, 40),
)
def test_events_survive_any_split(events, gap, size):
    data = gap.join(f"data: {json.dumps(e, ensure_ascii=False)}" for e in events).encode()
    parser = EventParser()
    read = [e for at in range(0, len(data), size) for e in parser.feed(data[at : at + size])]
    assert read + parser.end() == events


async def test_a_long_answer_comes_whole_and_in_batches(model, caller):
    text = "word " * 150 + "end."
    model.will(Say(text, gap=0.005))
    assert (await caller.ask()).text == caller.text == text
    assert 1 < len(caller.deltas) < 150
