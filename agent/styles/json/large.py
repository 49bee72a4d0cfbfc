"""The json style for a model that follows instructions, on a server that takes no tools.

The request for the answer extends the request for the choice, so its prompt is already cached.
"""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from agent import history
from agent.errors import Problem
from agent.events import Reply, TextDelta
from agent.models import Delta, Message, Request
from agent.prompts import REPLY
from agent.styles import Step
from agent.styles.json import choice
from agent.turn import Turn

FRAMING_TOKENS = 150  # for the words around the results and the choice


async def reply(turn: Turn, step: Step, listen: Callable[[Delta], None]) -> Reply:
    prompts = turn.runtime.prompts
    system = Message("system", f"{_instructions(turn, step)}\n\n{step.situation}")
    talk = _as_plain_talk(turn, history.messages(turn, system.tokens + FRAMING_TOKENS))
    messages, calls_shown = [system, *talk], any(isinstance(e, Reply) for e in turn.log)

    if step.tools and not step.must_answer:
        messages = _followed_by(messages, prompts.render("json_choose"))
        schema = choice.schema(step.tools, [REPLY], None)
        written = await _ask_for_choice(turn, Request(messages, schema=schema), listen)
        named = choice.read(written.text, turn.runtime.toolbox.tools)
        if calls := [choice.as_call(*call) for call in named or []] or written.calls:
            said = choice.prose_before(written.text)
            listen(TextDelta(text=said))
            return Reply(text=said, calls=calls, reasoning=written.reasoning, usage=written.usage)
        if named is None and not choice.is_attempt(written.text):
            listen(TextDelta(text=written.text))  # the server ignored the schema, and answered
            return written
        messages = [*messages, Message("assistant", choice.write([]))]

    if step.must_answer:
        messages = _followed_by(messages, prompts.render("must_answer"))
    if step.tools or calls_shown:
        messages = _followed_by(messages, prompts.render("json_answer"))
    answer = await turn.ask(Request(messages), listen)
    return answer.model_copy(update={"calls": []})


async def _ask_for_choice(turn: Turn, request: Request, listen: Callable[[Delta], None]) -> Reply:
    watch, so_far = choice.watcher(listen), ""

    def hold(delta: Delta) -> None:
        nonlocal so_far
        so_far += delta.text if isinstance(delta, TextDelta) else ""
        watch(delta)

    try:
        return await turn.ask(request, hold)
    except (Problem, asyncio.CancelledError):
        listen(TextDelta(text=choice.prose_before(so_far)))  # half an answer is kept
        raise


def _instructions(turn: Turn, step: Step) -> str:
    if not step.tools:
        return step.instructions
    prompts = turn.runtime.prompts
    # Tools that come and go are last, so that the rest stays in the server's cache.
    tools = sorted(step.tools, key=lambda tool: turn.tools[tool.name].unavailable is not None)
    offered = {tool.name for tool in tools}
    listed = []
    for tool in tools:
        examples = (e for e in prompts.of(tool.name).examples if set(e.first) <= offered)
        example = next(examples, None)
        shown = example and (example.user, choice.write(example.calls(tool.name)))
        listed.append({"signature": choice.signature(tool), "example": shown})
    return prompts.render("json_system", instructions=step.instructions, tools=listed)


def _as_plain_talk(turn: Turn, messages: list[Message]) -> list[Message]:
    """Only a user and an assistant, taking turns, which every chat template accepts."""
    plain = []
    for role, group in groupby(messages, key=lambda message: message.role):
        if role == "tool":
            results = [message.text for message in group]
            text = turn.runtime.prompts.render("json_results", results=results)
            plain.append(Message("user", text))
            continue
        for message in group:
            calls = choice.write(map(choice.named, message.calls)) if message.calls else ""
            plain.append(Message(role, f"{message.text}\n{calls}".strip(), message.pictures))
    return plain


def _followed_by(messages: list[Message], text: str) -> list[Message]:
    *before, last = messages
    if last.role == "user":
        return [*before, replace(last, text=f"{last.text}\n\n{text}")]
    return [*messages, Message("user", text)]
