"""Servers that drop part of the prompt without saying so, and those that only seem to."""

import pytest

from agent.events import Notice
from agent.models import Message, Overflow, Truncated
from tests.fakes.streams import QUESTION, part, stream

SENTENCE = "The quick brown fox jumps over a dog now. "


def conversation(tokens, text=SENTENCE):
    system = Message("system", SENTENCE * 40)
    said = text * (tokens * 4 // len(text))
    return [system, Message("user", said), Message("assistant", "Yes."), QUESTION]


def reporting(tokens, delta="Noon.", **more):
    return stream(delta, usage={"prompt_tokens": tokens, "completion_tokens": 2, **more})


@pytest.mark.parametrize(("sent", "reported"), [(9000, 3900), (5000, 4096), (6000, 453)])
async def test_after_text_the_user_is_told(model, caller, sent, reported):
    model.will(reporting(reported))
    assert (await caller.ask(conversation(sent))).text == "Noon."
    [notice] = caller.heard(Truncated)
    assert f"{reported:,} tokens" in notice.text
    assert (notice.window, caller.model.window) == (4096, 32_768)


@pytest.mark.parametrize("reported", [4096, 4000, 2050, 437])
async def test_a_first_question_that_is_cut_or_dropped(model, caller, reported):
    model.will(reporting(reported))
    await caller.ask(conversation(9000)[:2])
    assert caller.heard(Truncated)[0].window == 4096


async def test_before_text_the_prompt_is_sent_again_shorter(model, caller):
    model.will(reporting(3900, part("clock", "{}")))
    with pytest.raises(Overflow) as raised:
        await caller.ask(conversation(9000))
    assert raised.value.window == 4096


async def test_one_request_has_no_bearing_on_the_next(model, caller):
    model.will(reporting(2800), reporting(3878), reporting(460), reporting(4096))
    await caller.ask(conversation(600, "请总结这段文字。"))
    await caller.ask(conversation(4250, "Rivers usually widen before they reach the sea. "))
    assert not caller.heard(Notice)
    await caller.ask(conversation(750, "-"))
    await caller.ask(conversation(9000))
    assert caller.heard(Notice)


@pytest.mark.parametrize(
    "turns",
    [
        pytest.param([(9000, reporting(10))], id="a small constant"),
        pytest.param([(9000, reporting(n)) for n in (500, 1000, 1024)], id="round constants"),
        pytest.param([(500, reporting(900)), (9000, reporting(6900))], id="a thrifty tokenizer"),
        pytest.param([(9000, reporting(0))], id="no count"),
        pytest.param([(3000, reporting(900))], id="a prompt that any window holds"),
        pytest.param([(9000, reporting(9400)), (9100, reporting(110))], id="only the uncached"),
        pytest.param(
            [(9000, reporting(900, prompt_tokens_details={"cached_tokens": 8500}))],
            id="cached tokens counted apart",
        ),
    ],
)
async def test_loose_counts_raise_no_alarm(model, caller, turns):
    for sent, response in turns:
        model.will(response)
        await caller.ask(conversation(sent))
        assert not caller.heard(Notice)
    assert caller.model.window == 32_768


async def test_text_that_takes_few_tokens_raises_no_alarm(model, caller):
    model.will(reporting(2500))
    await caller.ask(conversation(9000, f"|{'-' * 70}|{' ' * 30}a\n"))
    assert not caller.heard(Notice)
