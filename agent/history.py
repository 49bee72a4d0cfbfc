"""Events become messages, within the model's window.

When they do not fit, old tool output goes first, then whole old turns, and only then is this
turn's tool output cut. The question, each call with its result, and source numbers survive.
"""

import base64
import re
from dataclasses import replace

from agent.events import Event, Question, Reply, ToolFinished
from agent.models import Message
from agent.turn import Turn

_SOURCE_HEADING = re.compile(r"\[\d+\] ")
_SHORT_RESULT_CHARS = 200


def room(window: int) -> int:
    """Tokens for the prompt. The rest is for the reply, and for errors in our estimates."""
    return window - min(window // 4, 4_000)


def messages(turn: Turn, taken: int) -> list[Message]:
    """The conversation, to follow a system prompt and tools that use `taken` tokens."""
    left = room(turn.window) - taken
    current = _fit_results(of_turn(turn, turn.log), left)
    left -= tokens(current)

    kept: list[tuple[list[Message], list[Message]]] = []  # newest first: (whole, shortened)
    for log in reversed(turn.earlier):
        whole = of_turn(turn, log)
        short = shortened(whole)
        if tokens(short) > left:
            if not kept:  # a follow-up needs at least the gist of the turn before it
                short = [replace(m, text=m.text[:_SHORT_RESULT_CHARS]) for m in short]
                kept = [(short, short)] if tokens(short) <= left else []
            break
        left -= tokens(short)
        kept.append((whole, short))

    result = current
    for whole, short in kept:
        left -= tokens(whole) - tokens(short)
        result = (whole if left >= 0 else short) + result
    return result


def can_shrink(turn: Turn) -> bool:
    """Whether the prompt holds anything that a smaller window would leave out."""
    return bool(turn.earlier) or any(isinstance(event, ToolFinished) for event in turn.log)


def of_turn(turn: Turn, log: list[Event]) -> list[Message]:
    """One turn's messages. Every call is answered, even in a turn that was cut short."""
    prompts = turn.runtime.prompts
    results = {event.id: event for event in log if isinstance(event, ToolFinished)}
    found: list[Message] = []
    for event in log:
        if isinstance(event, Question):
            found.append(_question(turn, event))
        elif isinstance(event, Reply) and (event.text or event.calls):
            found.append(Message("assistant", event.text, reply=event))
            for call in event.calls:
                result = results.get(call.id)
                text = result.text if result else prompts.render("not_run")
                if result and not result.ok:
                    text = prompts.render("tool_error", error=text)
                found.append(Message("tool", text, call=call))
    # Strict chat templates want the assistant to speak between two user messages.
    if log is not turn.log and found and found[-1].role != "assistant":
        found.append(Message("assistant", prompts.render("interrupted")))
    return found


def shortened(whole: list[Message]) -> list[Message]:
    """Without tool output and pictures."""
    return [
        _cut(message, _SHORT_RESULT_CHARS) if message.role == "tool" else _no_pictures(message)
        for message in whole
    ]


def tokens(some: list[Message]) -> int:
    return sum(message.tokens for message in some)


def _question(turn: Turn, question: Question) -> Message:
    if not question.attachments:
        return Message("user", question.text)
    names = [attachment.name for attachment in question.attachments]
    pictures = [
        f"data:{file.picture_type};base64,{base64.b64encode(file.data).decode()}"
        for attachment in question.attachments
        if attachment.picture and (file := turn.files.get(attachment.id))
    ]
    text = turn.runtime.prompts.render("attached", question=question.text, names=names)
    return Message("user", text, pictures)


def _no_pictures(message: Message) -> Message:
    return replace(message, pictures=[]) if message.pictures else message


def _fit_results(current: list[Message], left: int) -> list[Message]:
    """Cut this turn's tool output, oldest first, until the turn fits."""
    current = list(current)
    for index, message in enumerate(current):
        excess = tokens(current) - left
        if excess <= 0:
            break
        if message.role == "tool":
            share = max(0.0, 1 - excess / message.tokens) * 0.9
            current[index] = _cut(message, max(_SHORT_RESULT_CHARS, int(len(message.text) * share)))
    return current


def _cut(result: Message, chars: int) -> Message:
    """The start of a tool's output, and the heading of every source after that."""
    if len(result.text) <= chars:
        return result
    kept = []
    for line in result.text.split("\n"):
        if _SOURCE_HEADING.match(line):
            kept.append(line)
        elif chars > 0:
            kept.append(line[:chars])
            chars -= len(line) + 1
    return replace(result, text="\n".join([*kept, "…"]))
