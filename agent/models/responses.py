"""OpenAI's Responses API, the only one through which its newest models take tools."""

from agent.events import Usage
from agent.models import Message, Request
from agent.models.connection import Json
from agent.models.draft import Draft, OpenCall, count
from agent.models.failures import IN_STREAM, Failure
from agent.models.hosted import Api, Hosted
from agent.models.quirks import Quirks, arguments, arrange


class Responses(Hosted):
    reasons = True  # even when it shows no summary

    def _api(self, quirks: Quirks) -> Api:
        return API


def write(request: Request, quirks: Quirks, origin: str) -> Json:
    messages = arrange(request, quirks)
    body: Json = {
        "input": [item for message in messages for item in _items(message, quirks, origin)],
        # Nothing is kept at OpenAI, so reasoning comes to us encrypted and is sent back.
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "reasoning": {"summary": "auto"},
    }
    if request.tools:
        # Strict, the default here, would make every optional argument required.
        body["tools"] = [{"type": "function", "strict": False, **vars(t)} for t in request.tools]
    if request.schema and "json_schema" not in quirks.refused:
        shape = {"type": "json_schema", "name": "reply", "strict": False, "schema": request.schema}
        body["text"] = {"format": shape}
    if request.max_tokens:
        body["max_output_tokens"] = request.max_tokens
    return body


def _items(message: Message, quirks: Quirks, origin: str) -> list[Json]:
    if message.call:
        key = quirks.call_id(message.call)
        return [{"type": "function_call_output", "call_id": key, "output": message.text}]
    if message.pictures:
        pictures = [
            {"type": "input_image", "image_url": url, "detail": "auto"} for url in message.pictures
        ]
        text = {"type": "input_text", "text": message.text}
        return [{"role": message.role, "content": [text, *pictures]}]
    own = message.reply.extra if message.reply and message.reply.origin == origin else {}
    items = [] if "encrypted_content" in quirks.refused else list(own.get("reasoning", []))
    if message.text or not message.calls:
        phase = {"phase": own["phase"]} if "phase" in own else {}
        items.append({"role": message.role, "content": message.text, **phase})
    for call in message.calls:
        fields = {"call_id": quirks.call_id(call), "name": call.name, "arguments": arguments(call)}
        items.append({"type": "function_call", **fields})
    return items


def read(event: Json, draft: Draft) -> None:
    match event.get("type", "").removeprefix("response."):
        case "output_text.delta" | "refusal.delta":
            draft.add_content(event["delta"])
        case "reasoning_summary_text.delta" | "reasoning_text.delta":
            draft.add_reasoning(event["delta"])
        case "reasoning_summary_part.done":
            draft.add_reasoning("\n\n")
        case "function_call_arguments.delta":
            draft.add_arguments(_call(event, draft), event["delta"])
        case "output_item.added" | "output_item.done":
            _read_item(event, draft)
        case "completed" | "incomplete" as ending:
            usage = event["response"].get("usage") or {}
            draft.usage = Usage(
                input=count(usage, "input_tokens"), output=count(usage, "output_tokens")
            )
            draft.finished, draft.cut_off = True, ending == "incomplete"
        case "failed":
            raise Failure(IN_STREAM, event["response"].get("error"))


def _read_item(event: Json, draft: Draft) -> None:
    item, whole = event["item"], event["type"].endswith(".done")
    draft.size += 1  # a model that reasons without a summary is still making progress
    if item["type"] == "function_call":
        call = _call(event, draft)
        call.id, call.name = item.get("call_id") or "", item["name"]
        if whole:
            call.arguments = ""
        draft.add_arguments(call, item["arguments"] if whole else "")
    elif item["type"] == "reasoning" and whole and item.get("encrypted_content"):
        draft.extra.setdefault("reasoning", []).append(item)
    elif item["type"] == "message" and item.get("phase"):
        draft.extra["phase"] = item["phase"]


def _call(event: Json, draft: Draft) -> OpenCall:
    index = event.get("output_index")
    if not any(call.index == index for call in draft.calls):
        draft.calls.append(OpenCall(index))
    return next(call for call in draft.calls if call.index == index)


API = Api("/responses", write, read)
