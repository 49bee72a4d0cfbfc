"""How a server differs from OpenAI's, learned from its refusals.

No rule names a vendor. A refusal that points at part of the request suggests one change; the
changes are kept only if they lead to a reply.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from agent.events import Call
from agent.models import Message, Request
from agent.models.draft import is_object
from agent.models.failures import Failure

_ESSENTIAL = {"model", "messages", "input", "stream", "store", "tools"}
_ESSENTIAL_IN_MESSAGE = {"role", "content", "tool_calls", "tool_call_id", "id", "type", "function"}
_REFUSED = (
    r"not support|unsupported|n't support|not (allowed|permitted|enabled|available|implemented)"
    r"|unknown|unrecogni[sz]ed|unexpected|extra_forbidden|requires|no endpoints"
)


@dataclass(frozen=True)
class Quirks:
    refused: frozenset[str] = frozenset()  # optional fields, of the request or of a message
    wants_responses: bool = False
    wants_no_effort: bool = False  # tools only with reasoning_effort="none"
    wants_reasoning: bool = False  # reasoning_content on every message of the assistant
    wants_content: bool = False  # never null
    short_ids: bool = False
    one_system: bool = False
    no_system: bool = False
    alternating: bool = False
    calls_need_tools: bool = False  # no calls in the history unless tools are on offer

    def without(self, field: str) -> "Quirks":
        return replace(self, refused=self.refused | {field})

    def call_id(self, call: Call) -> str:
        if self.short_ids and not re.fullmatch("[A-Za-z0-9]{9}", call.id):
            return hashlib.sha256(call.id.encode()).hexdigest()[:9]
        return call.id


def adapt(
    quirks: Quirks, failure: Failure, request: Request, body: dict[str, Any]
) -> Quirks | None:
    """The next change worth trying, if the refusal suggests one."""
    changes = _changes(quirks, failure, request, body)
    return next((changed for changed in changes if changed != quirks), None)


def refuses_tools(failure: Failure) -> bool:
    if failure.says("tool_use_failed"):
        return False
    about_tools = r"\btools\b|\btool[ _-](use|choice|calling)|function[ _]call"
    return failure.says(about_tools) and failure.says(_REFUSED)


def refuses_pictures(failure: Failure) -> bool:
    return failure.says(r"image|vision|multi-?modal|content\W.{0,40}string")


def _changes(
    quirks: Quirks, failure: Failure, request: Request, body: dict[str, Any]
) -> Iterator[Quirks]:
    messages = request.messages
    has_calls = any(message.calls for message in messages)
    if failure.says("/v1/responses") and "messages" in body:
        yield replace(quirks, wants_responses=True)
    if failure.says("reasoning_effort") and "messages" in body and request.tools:
        yield replace(quirks, wants_no_effort=True)
    if failure.says("reasoning_content") and failure.says(r"missing|required|(passed|sent) back"):
        yield replace(quirks, wants_reasoning=True)
        return
    if request.schema and failure.says("schema|grammar|json_object|response.format|text.format"):
        yield quirks.without("json_schema")
        yield quirks.without("json_object")
    if failure.says("encrypted|item with id|of type .reasoning") and "input" in body:
        yield quirks.without("encrypted_content")
    optional = _optional_fields(body)
    for field in optional:
        if failure.says(rf"\b{re.escape(field)}\b"):
            yield quirks.without(field)
    if failure.says("include_usage") and "stream_options" in body:
        yield quirks.without("stream_options")
    if (
        has_calls
        and failure.says(r"(call|tool_use).{0,12}id\b")
        and failure.says("length|9|long|pattern")
    ):
        yield replace(quirks, short_ids=True)
    if has_calls and failure.says(r"\bcontent\b") and failure.says("null|none|string|required"):
        yield replace(quirks, wants_content=True)
    if has_calls and not request.tools and failure.says("tool|function|role"):
        yield replace(quirks, calls_need_tools=True)
    if failure.says(
        r"system\W{1,3}(role|message|prompt|instruction)|role\W+system|developer instr"
    ):
        if any(message.role == "system" for message in messages[1:]):
            yield replace(quirks, one_system=True)
        yield replace(quirks, no_system=True)
    if failure.says("alternate|consecutive|successive"):
        yield replace(quirks, alternating=True)
        yield replace(quirks, no_system=True)
    unnamed = r"(unknown|unrecogni[sz]ed|extra|additional) (request )?(field|param|arg|input|prop)"
    if failure.says(unnamed) and not refuses_tools(failure):
        yield from (quirks.without(field) for field in optional)


def _optional_fields(body: dict[str, Any]) -> list[str]:
    parts = [
        part
        for message in body.get("messages", [])
        for part in (message, *message.get("tool_calls", []))
    ]
    in_messages = {field for part in parts for field in part} - _ESSENTIAL_IN_MESSAGE
    return [*sorted(in_messages), *(field for field in body if field not in _ESSENTIAL)]


def arguments(call: Call) -> str:
    """Servers parse the calls in the history, so one bad call would fail every later request."""
    return call.arguments if is_object(call.arguments) else "{}"


def arrange(request: Request, quirks: Quirks) -> list[Message]:
    """The messages, in roles and an order that this server's chat template takes."""
    messages = request.messages
    as_text = quirks.calls_need_tools and not request.tools
    if as_text:
        messages = [_as_text(m) for m in messages if m.text or not m.calls]
    if quirks.one_system or quirks.no_system:
        messages = sorted(messages, key=lambda message: message.role != "system")
    if quirks.no_system:
        messages = [replace(m, role="user") if m.role == "system" else m for m in messages]
    if as_text or quirks.one_system or quirks.no_system or quirks.alternating:
        runs = groupby(messages, key=lambda m: id(m) if m.call or m.calls else m.role)
        messages = [_joined(list(run)) for _, run in runs]
    return messages


def _as_text(message: Message) -> Message:
    if call := message.call:
        return Message("user", f"{call.name}({call.arguments}):\n{message.text}")
    return replace(message, reply=None)


def _joined(run: list[Message]) -> Message:
    text = "\n\n".join(message.text for message in run)
    return replace(run[-1], text=text, pictures=[p for message in run for p in message.pictures])
