"""Reasoning and calls that arrive inside a reply's text."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.events import Call, Reply, TextDelta
from agent.models import Request
from agent.models.draft import Draft
from tests.fakes.model import Say
from tests.fakes.streams import CLOCK, QUESTION, after, part, stream

CALL = '{"name": "clock", "arguments": {"zone": "1984"}}'


def read(text, size, starts_thinking=False):
    """The reply, and the text heard, when each piece comes in a read of its own."""
    heard = []
    draft = Draft(Request([QUESTION], [CLOCK]), heard.append, starts_thinking)
    for at in range(0, len(text), size):
        draft.add_content(text[at : at + size])
        draft.flush()
    draft.finished = True
    reply = draft.reply("here")
    draft.flush()
    return reply, "".join(delta.text for delta in heard if isinstance(delta, TextDelta))


@pytest.mark.parametrize(
    "deltas",
    [
        [{"reasoning": "Hm."}, "Noon."],
        [{"reasoning_content": "Hm.", "content": ""}, "Noon."],
        [{"reasoning": "Hm.", "reasoning_content": "Hm."}, "Noon."],
        [{"reasoning_details": [{"type": "reasoning.text", "text": "Hm."}]}, "Noon."],
        [
            {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]},
            {"content": [{"type": "text", "text": "Noon."}]},
        ],
        ["\n<th", "ink>H", "m.</", "think", ">\n\nNoon."],
        ["[THINK]Hm.[/THINK]Noon."],
        ["Hm.</think>Noon."],
        [{"reasoning": "Hm."}, "</think>Noon."],
    ],
)
async def test_reasoning_is_never_text(model, caller, deltas):
    model.will(stream(*deltas))
    reply = await caller.ask()
    assert (caller.text, caller.reasoning) == (reply.text, reply.reasoning) == ("Noon.", "Hm.")


async def test_thinking_before_a_call(model, caller):
    model.will(stream("<think>Use the", " clock.</think>\n", part("clock", "{}")))
    reply = await caller.ask()
    assert (caller.text, reply.reasoning, len(reply.calls)) == ("", "Use the clock.", 1)


async def test_a_thought_that_is_cut_off_is_no_answer(model, caller):
    model.will(stream("<think>Let me see", finish="length"))
    assert (await caller.ask()).cut_off and caller.text == ""


async def test_a_lone_closing_tag_does_not_change_the_next_reply(model, caller):
    model.will(Say("Let me see\n</think>\n\nNoon.", gap=0.01), Say("Just noon.", gap=0.01))
    assert (await caller.ask()).text == "Noon."
    assert "</think>" not in caller.text
    await caller.ask()
    assert (caller.text, caller.reasoning) == ("Just noon.", "")


@pytest.mark.parametrize("expected", [False, True])
@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize(
    "text",
    [
        "Models end their thoughts with the </think> tag.",
        'It ends at "</think>", or (</think>), e.g. </think>.',
        "Thoughts go between <think> and </think> tags.",
        "模型用</think>结束思考。",
    ],
)
def test_a_tag_in_mid_sentence_is_text(text, size, expected):
    reply, heard = read(text, size, expected)
    assert (heard, reply.reasoning) == (text, "")


async def test_a_reasoning_models_name_is_warning_enough(model, connect):
    caller = connect(DOGEARED_MODEL="DeepSeek-R1-Distill")
    model.will(Say("Let me see. </think> Noon.", gap=0.01))
    await caller.ask()
    assert caller.text == "Noon."


@pytest.mark.parametrize("size", [1, 3, 1000])
@pytest.mark.parametrize(
    "text",
    [
        "Models wrap it in `<think>` and `</think>`.",
        "They write <think>...</think> first.",
        "The <think> tag opens their reasoning.",
        f"Like this:\n```\n<tool_call>{CALL}</tool_call>\n```",
        f"A call looks like {CALL}.",
        '{"name": "Ada", "born": 1815}',
        '```json\n{"name": "clock", "description": "The time."}\n```',
        "List<String> and a < b [1] <",
        "The <tool_call> tag marks a call.",
        "[",
    ],
)
def test_text_that_only_looks_special_is_kept(text, size):
    reply, heard = read(text, size)
    assert (heard, reply.reasoning, reply.calls) == (text, "", [])


@pytest.mark.parametrize(
    ("text", "said", "number"),
    [
        (f"<tool_call>\n{CALL}\n</tool_call>", "", 1),
        (f"One moment.<tool_call>{CALL}</tool_call>\n<tool_call>{CALL}", "One moment.", 2),
        (f"<think>Hm.</think>\n<tool_call>{CALL}</tool_call>Wait.", "Wait.", 1),
        (f"<tool_call>[{CALL}, {CALL}]</tool_call>", "", 2),
        (f"[TOOL_CALLS] [{CALL}]", "", 1),
        ('[TOOL_CALLS]clock[ARGS]{"zone": "1984"}', "", 1),
        (f"[TOOL_REQUEST]{CALL}[END_TOOL_REQUEST]", "", 1),
        ('<|python_tag|>{"name": "clock", "parameters": {"zone": "1984"}}<|eom_id|>', "", 1),
        ('<function=clock>{"zone": "1984"}</function>', "", 1),
        (
            "<tool_call>\n<function=clock>\n<parameter=zone>\n1984\n</parameter>\n"
            "</function>\n</tool_call>",
            "",
            1,
        ),
        (f"{CALL}; {CALL}", "", 2),
        (f"```json\n{CALL}\n```", "", 1),
    ],
)
async def test_written_calls_are_recovered(model, caller, text, said, number):
    model.will(stream(*text))
    for reply, heard in [(await caller.ask(), caller.text), read(text, 1)]:
        found = [(call.name, json.loads(call.arguments)) for call in reply.calls]
        assert (heard, found) == (said, [("clock", {"zone": "1984"})] * number)


def test_a_written_call_with_broken_json_goes_on_as_a_bad_call():
    reply, heard = read('<tool_call>{"name": "clock", "arguments": {"zone": }</tool_call>', 4)
    assert (heard, [call.name for call in reply.calls]) == ("", ["clock"])


async def test_written_calls_are_hidden_from_a_forced_answer_but_not_from_other_styles(
    model, caller
):
    model.fallback = f"Noon.<tool_call>{CALL}</tool_call>"
    await caller.ask(after(Reply(calls=[Call(id="a", name="clock", arguments="{}")])), tools=[])
    assert caller.text == "Noon."
    assert (await caller.ask(tools=[])).text == model.fallback


prose = st.text("ab <>/[]{}\n.think", max_size=30)


@given(prose, prose, st.integers(1, 9), st.booleans(), st.booleans())
def test_thought_and_answer_part_at_any_split(thought, answer, size, opened, expected):
    opener = "<think>" if opened or not expected else ""
    reply, heard = read(f"{opener}{thought}\n</think>A{answer}", size, expected)
    assert (reply.reasoning, heard) == (thought.strip(), f"A{answer}")


PIECES = ["<think>", "</think>", "<tool_call>", "</tool_call>", CALL, "`", "{", "[", "x", " ", "<"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.integers(1, 9), st.booleans())
def test_the_split_never_changes_the_reply(text, size, expected):
    split, whole = read(text, size, expected)[0], read(text, 10_000, expected)[0]
    assert (split.text, split.reasoning) == (whole.text, whole.reasoning)
    assert [call.arguments for call in split.calls] == [call.arguments for call in whole.calls]
