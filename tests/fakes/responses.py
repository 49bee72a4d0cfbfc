"""A scripted server that speaks OpenAI's Responses API, with the refusals that it documents."""

import json
import re
from itertools import count

from tests.fakes.http import Response
from tests.fakes.model import ScriptedModel

_ids = count(1)

ONLY_RESPONSES = {
    "error": {
        "message": "Function tools with reasoning_effort are not supported for this model in "
        "/v1/chat/completions. Please use /v1/responses instead.",
        "type": "invalid_request_error",
        "param": "reasoning_effort",
        "code": None,
    }
}


class ResponsesModel(ScriptedModel):
    def handle(self, request):
        if request.path.endswith("/chat/completions"):
            return Response(ONLY_RESPONSES, 400)
        if request.method == "POST" and (fault := _fault(request.json)):
            return Response({"error": {"message": fault, "type": "invalid_request_error"}}, 400)
        return super().handle(request)

    def _stream(self, say, request):
        items = []
        if say.reasoning:
            key = f"rs_{next(_ids)}"
            summary = [{"type": "summary_text", "text": say.reasoning}]
            done = {"summary": summary, "encrypted_content": f"sealed-{key}"}
            first = {"type": "reasoning", "id": key, "summary": []}
            items.append((first, "reasoning_summary_text", say.reasoning, done))
        if say.text:
            first = {"type": "message", "role": "assistant", "content": []}
            done = {
                "content": [{"type": "output_text", "text": say.text}],
                "phase": "commentary" if say.calls else "final_answer",
            }
            items.append((first, "output_text", say.text, done))
        for name, arguments in say.calls:
            key, text = next(_ids), json.dumps(arguments)
            first = {"type": "function_call", "id": f"fc_{key}", "call_id": f"call_{key}"}
            first |= {"name": name, "arguments": ""}
            items.append((first, "function_call_arguments", text, {"arguments": text}))

        yield event("created", response={"status": "in_progress", "error": None})
        for index, (item, kind, text, done) in enumerate(items):
            yield event("output_item.added", output_index=index, item=item)
            for word in re.findall(r"\s*\S+", text):
                self._wait(request, say.gap)
                yield event(f"{kind}.delta", output_index=index, delta=word)
            yield event("output_item.done", output_index=index, item=item | done)
        usage = {"input_tokens": len(request.body) // 4, "output_tokens": 7}
        yield event("completed", response={"status": "completed", "error": None, "usage": usage})


def event(kind, **fields):
    data = json.dumps({"type": f"response.{kind}", **fields})
    return f"event: response.{kind}\ndata: {data}\n\n".encode()


def _fault(body):
    for field in ("messages", "max_tokens", "stream_options", "temperature", "response_format"):
        if field in body:
            return f"Unsupported parameter: '{field}'."
    if any("name" not in tool for tool in body.get("tools", [])):
        return "Missing required parameter: 'tools[0].name'."
    for item in body["input"]:
        if "id" in item and "encrypted_content" not in item and body.get("store") is False:
            return f"Item with id '{item['id']}' not found. Items are not persisted."
    calls, outputs = (
        {item["call_id"] for item in body["input"] if item.get("type") == kind}
        for kind in ("function_call", "function_call_output")
    )
    return "No tool output found for a function call." if calls != outputs else None
