"""A reply being put together from a stream, whichever API it comes through."""

import codecs
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from agent.events import Call, ReasoningDelta, Reply, TextDelta, Usage
from agent.evidence.words import estimate_tokens
from agent.ids import new_id
from agent.models import CallDelta, Delta, Request, ToolSpec, written_calls
from agent.models.content import Content


@dataclass
class OpenCall:
    index: int | None = None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: dict[str, Any] = field(default_factory=dict)


class Draft:
    """Readers add to it; `flush` passes on what is new, joined, so a busy server does less work."""

    def __init__(
        self, request: Request, listen: Callable[[Delta], None], starts_thinking: bool
    ) -> None:
        self._request, self._listen = request, listen
        # A model that has made calls may write more, even when none is on offer.
        self.tools = request.tools or [
            ToolSpec(message.call.name, "", {}) for message in request.messages if message.call
        ]
        self.content = Content(
            self._say,
            self._think,
            self._unsay,
            starts_thinking=starts_thinking and not request.schema,
            finds_calls=bool(self.tools) and not request.schema,
            is_json=bool(request.schema),
        )
        self.calls: list[OpenCall] = []
        self.extra: dict[str, Any] = {}
        self.usage = Usage()  # as the server reported it
        self.cached_tokens = 0
        self.size = 0  # characters received
        self.finished = False  # the server has said that the reply is over
        self.cut_off = False
        self.spoke = False  # text has reached the listener
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._new: list[tuple[type[TextDelta | ReasoningDelta], str]] = []
        self._new_calls: dict[int, OpenCall] = {}
        self._characters = codecs.getincrementaldecoder("utf-16-le")("replace")

    def add_content(self, text: str) -> None:
        self.content.feed(self._received(text))

    def add_reasoning(self, text: str) -> None:
        self.content.reasoning_is_separate()
        self._think(self._received(text))

    def add_arguments(self, call: OpenCall, text: str) -> None:
        call.arguments += self._received(text)
        self.size += 1  # a call with no arguments is progress too
        self._new_calls[id(call)] = call

    def is_answering(self) -> bool:
        """Whether only a reader is waiting, and has something to read already."""
        return self.spoke and not (self.calls or self.finished or self._request.schema)

    def flush(self) -> None:
        new, self._new = self._new, []
        for kind, pieces in groupby(new, key=lambda piece: piece[0]):
            self.spoke |= kind is TextDelta
            self._listen(kind(text="".join(text for _, text in pieces)))
        while self._new_calls:
            call = self._new_calls.pop(next(iter(self._new_calls)))
            if call.name:
                self._listen(CallDelta(call.name, call.arguments))

    def reply(self, origin: str) -> Reply:
        mistaken, written = self.content.end(self.cut_off)
        if written:
            found, text = written_calls.recover(written, self.tools)
            if not self.calls:  # or the server parsed them too
                self.calls = [OpenCall(name=name, arguments=given) for name, given in found]
            self._say(text)
        text = "".join(self._text)
        reasoning = "".join(self._reasoning).removesuffix(mistaken).strip()
        calls = self._whole_calls()
        wrote = text + reasoning + "".join(call.name + call.arguments for call in calls)
        usage = Usage(
            input=self.usage.input or self._request.tokens,
            output=self.usage.output or estimate_tokens(wrote),
        )
        return Reply(
            text=text,
            reasoning=reasoning,
            calls=calls,
            usage=usage,
            cut_off=self.cut_off or (not self.finished and self._looks_unfinished(text)),
            origin=origin,
            extra=self.extra,
        )

    def _whole_calls(self) -> list[Call]:
        calls: dict[str, Call] = {}
        for call in self.calls:
            if call.name:
                key = call.id if call.id and call.id not in calls else new_id(9)
                arguments = call.arguments if call.arguments.strip() else "{}"
                calls[key] = Call(id=key, name=call.name, arguments=arguments, extra=call.extra)
        return list(calls.values())

    def _looks_unfinished(self, text: str) -> bool:
        """Some servers just close the stream, whether they have finished or not."""
        if self.calls:
            return not is_object(self.calls[-1].arguments)
        last = text.rstrip()[-1:]
        return last.isalnum() or last in ",:;"

    def _received(self, text: str) -> str:
        """JSON can carry half of an emoji in each of two chunks."""
        self.size += len(text)
        return self._characters.decode(text.encode("utf-16-le", "surrogatepass"))

    def _say(self, text: str) -> None:
        if text:
            self._text.append(text)
            self._new.append((TextDelta, text))

    def _think(self, text: str) -> None:
        if text:
            self._reasoning.append(text)
            self._new.append((ReasoningDelta, text))

    def _unsay(self) -> None:
        """What has gone out cannot be taken back, so the answer starts a new paragraph."""
        self._reasoning += self._text
        self._text = []
        self._new = [(ReasoningDelta, text) for _, text in self._new]
        if self.spoke:
            self._new.append((TextDelta, "\n\n"))


def is_object(arguments: str) -> bool:
    try:
        return isinstance(json.loads(arguments), dict)
    except (ValueError, RecursionError):
        return False


def count(usage: dict[str, Any], *path: str) -> int:
    """A figure from a usage report, where any part may be missing or null."""
    value: Any = usage
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return max(0, int(value)) if isinstance(value, int | float) else 0
