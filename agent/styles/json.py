"""Calls as JSON, for models with no tool-calling of their own: first a choice, then an answer.

The request for the answer extends the request for the choice, so nothing is read twice.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import groupby

from agent import dispatch, history
from agent.context import Context
from agent.events import Reply, TextDelta, ToolFinished, ToolStarted, only
from agent.models import CallDelta, Delta, Message, Request
from agent.styles import Step, json_choice
from agent.styles.json_menu import Menu
from agent.turn import Turn

CHOICE_TOKENS = 400  # for a small model, which can repeat itself for ever
FRAMING_TOKENS = 150  # for the words around the question, the results and the choice


@dataclass
class _Choices:
    """What has been chosen in this turn."""

    offered: set[str] | None = None  # at the last choice
    missed: list[str] = field(default_factory=list)  # wanted, but not available


async def reply(turn: Turn, step: Step, listen: Callable[[Delta], None]) -> Reply:
    assert turn.model
    menu = Menu(turn, step)
    system = Message("system", menu.system())
    messages = [system, *_conversation(turn, step, system, with_calls=bool(menu.tools))]
    choices = turn.scoped.get(_Choices)
    used = bool(only(ToolFinished, turn.log))

    if menu.tools and not step.must_answer and _should_choose(turn, menu, choices):
        if used:
            messages = _followed_by(messages, _render(turn, "json_again"))
        choices.offered = set(menu.tools)
        most = CHOICE_TOKENS if turn.model.small else None
        written = await turn.ask(Request(messages, [], menu.schema(), most), _Watcher(listen))
        choice = json_choice.read(written.text)
        if choice is None and not written.cut_off and written.text.strip():
            listen(TextDelta(text=written.text))  # the server ignored the schema, and answered
            return written
        choice = choice or json_choice.Choice()
        choices.missed += choice.missed
        if calls := choice.calls or written.calls:
            return Reply(calls=calls, reasoning=written.reasoning, usage=written.usage)
        messages = [*messages, Message("assistant", written.text.strip() or json_choice.write([]))]

    if menu.tools or used:
        missed = [turn.tools[name] for name in menu.unavailable if name in choices.missed]
        reasons = [await dispatch.why_unavailable(tool, Context(turn, tool)) for tool in missed]
        request = _render(turn, "json_answer", advice=_advice(turn), unavailable=reasons)
        messages = _followed_by(messages, request)
    return await turn.ask(Request(messages), listen)


def _should_choose(turn: Turn, menu: Menu, choices: _Choices) -> bool:
    """A small model names all its calls at once. Asked for more, it finds needless ones."""
    assert turn.model
    if not turn.model.small:
        return True
    if choices.offered is None:
        return not only(ToolFinished, turn.log)  # an attachment's result is there to answer from
    return bool(set(menu.tools) - choices.offered)


def _conversation(turn: Turn, step: Step, system: Message, with_calls: bool) -> list[Message]:
    assert turn.model
    taken = system.tokens + Message("user", step.situation).tokens + FRAMING_TOKENS
    whole = history.messages(turn, taken)
    now = max(index for index, message in enumerate(whole) if message.role == "user")
    earlier, question, since = whole[:now], whole[now], whole[now + 1 :]
    if turn.model.small:  # old results slow it down, and it answers from them instead of looking
        earlier = history.shortened(earlier)
    if not with_calls:
        earlier = [message for message in earlier if not (message.calls or message.call)]
    # The situation changes often. Here, a change leaves the earlier turns in the server's cache.
    text = turn.runtime.prompts.render(
        "json_question", situation=step.situation, question=question.text
    )
    return _as_plain_talk(turn, [*earlier, replace(question, text=text), *since])


def _as_plain_talk(turn: Turn, messages: list[Message]) -> list[Message]:
    """Only users and assistants, taking turns, which every chat template accepts."""
    plain = []
    for role, group in groupby(messages, key=lambda message: message.role):
        if role == "tool":
            results = [message.text for message in group]
            plain.append(
                Message("user", turn.runtime.prompts.render("json_results", results=results))
            )
            continue
        for message in group:
            text = json_choice.write(message.calls) if message.calls else message.text
            plain.append(Message(role, text, message.pictures))
    return plain


def _followed_by(messages: list[Message], text: str) -> list[Message]:
    *before, last = messages
    if last.role == "user":
        return [*before, replace(last, text=f"{last.text}\n\n{text}")]
    return [*messages, Message("user", text)]


def _advice(turn: Turn) -> list[str]:
    """How to answer from the results of the calls that worked."""
    worked = {result.id for result in only(ToolFinished, turn.log) if result.ok}
    names = [step.name for step in only(ToolStarted, turn.log) if step.id in worked]
    prompts = turn.runtime.prompts.tools
    return list(dict.fromkeys(prompts[n].after for n in names if n in prompts and prompts[n].after))


def _render(turn: Turn, key: str, **variables: object) -> str:
    question = turn.question.text
    return turn.runtime.prompts.render(key, question=question[-400:], **variables)


class _Watcher:
    """Hides a choice from the reader, and shows each call to its tool as it is written."""

    def __init__(self, listen: Callable[[Delta], None]) -> None:
        self._listen = listen
        self._text = ""

    def __call__(self, delta: Delta) -> None:
        if not isinstance(delta, TextDelta):
            self._listen(delta)
            return
        self._text += delta.text
        if '"' in delta.text and (choice := json_choice.read(self._text, partial=True)):
            for call in choice.calls[-1:]:
                self._listen(CallDelta(call.name, call.arguments))
