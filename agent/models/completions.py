"""Chat Completions, as any compatible server speaks it."""

from typing import Any

from agent.events import Usage
from agent.models import Message, Request, responses
from agent.models.connection import Json
from agent.models.draft import Draft, OpenCall, count, is_object
from agent.models.failures import IN_STREAM, Failure
from agent.models.hosted import Api, Hosted
from agent.models.quirks import Quirks, arguments, arrange
from agent.models.written_calls import as_text

_CUT_OFF = ("length", "max_tokens", "model_length", "content_filter")


class Completions(Hosted):
    def _api(self, quirks: Quirks) -> Api:
        return responses.API if quirks.wants_responses and not quirks.wants_no_effort else API


def write(request: Request, quirks: Quirks, origin: str) -> Json:
    body: Json = {
        "messages": [_message(message, quirks, origin) for message in arrange(request, quirks)],
        "stream_options": {"include_usage": True},
    }
    if request.tools:
        body["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        if quirks.wants_no_effort:
            body["reasoning_effort"] = "none"
    if request.schema and "json_schema" not in quirks.refused:
        schema = {"name": "reply", "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    elif request.schema and "json_object" not in quirks.refused:
        body["response_format"] = {"type": "json_object"}
    if request.max_tokens:
        # The old name comes first: servers that do not know the new one may ignore it silently.
        limit = "max_completion_tokens" if "max_tokens" in quirks.refused else "max_tokens"
        body[limit] = request.max_tokens
    return body


def _message(message: Message, quirks: Quirks, origin: str) -> Json:
    wire: Json = {"role": message.role, "content": message.text}
    if message.pictures:
        pictures = [{"type": "image_url", "image_url": {"url": url}} for url in message.pictures]
        wire["content"] = [{"type": "text", "text": message.text}, *pictures]
    if message.call:
        wire["tool_call_id"] = quirks.call_id(message.call)
    own = message.reply if message.reply and message.reply.origin == origin else None
    if message.calls:
        wire["content"] = message.text or ("" if quirks.wants_content else None)
        wire["tool_calls"] = [
            {
                **_allowed(call.extra if own else {}, quirks),
                "id": quirks.call_id(call),
                "type": "function",
                "function": {"name": call.name, "arguments": arguments(call)},
            }
            for call in message.calls
        ]
        if own:  # the reasoning that led to a call goes back in the field that it came in
            extra = dict(own.extra)
            if field := extra.pop("reasoning_field", None):
                extra[field] = own.reasoning
            wire |= _allowed(extra, quirks)
    if quirks.wants_reasoning and message.role == "assistant":
        wire["reasoning_content"] = own.reasoning if own else ""
    return wire


def _allowed(fields: Json, quirks: Quirks) -> Json:
    return {name: value for name, value in fields.items() if name not in quirks.refused}


def read(chunk: Json, draft: Draft) -> None:
    for choice in (chunk.get("choices") or ())[:1]:
        _read_delta(choice.get("delta") or choice.get("message") or {}, draft)
        if reason := choice.get("finish_reason"):
            if reason == "error":
                raise Failure(IN_STREAM, choice.get("error"))
            draft.finished = True
            draft.cut_off |= reason in _CUT_OFF
    if usage := chunk.get("usage"):
        draft.usage = Usage(
            input=count(usage, "prompt_tokens"), output=count(usage, "completion_tokens")
        )
        draft.cached_tokens = max(
            count(usage, "prompt_tokens_details", "cached_tokens"),
            count(usage, "cache_read_input_tokens"),
        )


def _read_delta(delta: Json, draft: Draft) -> None:
    for field in ("reasoning_content", "reasoning"):
        if (text := delta.get(field)) and isinstance(text, str):
            draft.extra["reasoning_field"] = field
            draft.add_reasoning(text)
            break  # the other field may hold the same text
    for detail in delta.get("reasoning_details") or ():
        _add_detail(draft.extra.setdefault("reasoning_details", []), detail)
        if "reasoning_field" not in draft.extra:
            draft.add_reasoning(detail.get("text") or detail.get("summary") or "")
    if extra := delta.get("extra_content"):
        holder = draft.calls[-1].extra if draft.calls else draft.extra
        holder.setdefault("extra_content", extra)

    content = delta.get("content") or delta.get("refusal")
    if isinstance(content, str):
        draft.add_content(content)
    elif content:
        for block in content:
            if block.get("type") == "thinking":
                draft.add_reasoning(_text_of(block.get("thinking")))
            else:
                draft.add_content(block.get("text") or "")
    for part in delta.get("tool_calls") or ():
        _read_call(part, draft)


def _text_of(blocks: Any) -> str:
    return blocks if isinstance(blocks, str) else "".join(b.get("text", "") for b in blocks or ())


def _add_detail(details: list[Json], detail: Json) -> None:
    """Signed reasoning arrives in pieces, and must go back whole."""
    last = details[-1] if details else {}
    if "data" in detail or any(last.get(key) != detail.get(key) for key in ("type", "index")):
        details.append(dict(detail))
        return
    for key, value in detail.items():
        if value and key in ("text", "summary"):
            last[key] = (last.get(key) or "") + value
        elif value:
            last[key] = value


def _read_call(part: Json, draft: Draft) -> None:
    """Indexes may be missing or all zero, and ids missing or repeated, so neither is relied on."""
    function = part.get("function") or {}
    index, key, name = part.get("index"), str(part.get("id") or ""), function.get("name") or ""
    given = "" if function.get("arguments") is None else as_text(function["arguments"])

    only_extra = not (key or name or given)
    known = [call for call in draft.calls if only_extra or index in (None, call.index)]
    call = max(reversed(known), key=lambda c: (c.id == key != "", c.index == index), default=None)
    if call and call.arguments == "{}" and given and not (key or name):
        call.arguments = ""  # that was a placeholder
    if call is None or _starts_another(call, key, name, given):
        call = OpenCall(index, name=call.name if call and not name else "")
        draft.calls.append(call)
    call.id, call.name = call.id or key, name or call.name
    call.extra |= {
        field: value
        for field, value in part.items()
        if value is not None and field not in ("index", "id", "type", "function")
    }
    draft.add_arguments(call, given)


def _starts_another(call: OpenCall, key: str, name: str, given: str) -> bool:
    if key and call.id and key != call.id and (name or not given):
        return True
    if name and call.name and name != call.name:
        return True
    return given.lstrip().startswith("{") and is_object(call.arguments)


API = Api("/chat/completions", write, read)
