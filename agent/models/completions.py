"""Chat Completions, as any compatible server speaks it."""

import json
from collections.abc import Callable
from typing import Any

from agent.errors import Problem
from agent.events import Call, ReasoningDelta, Reply, TextDelta, Usage
from agent.ids import new_id
from agent.models import EVIDENCE_TOKENS, CallDelta, Delta, Message, Overflow, Request
from agent.settings import StyleName


class Completions:
    evidence_tokens = EVIDENCE_TOKENS
    small = False
    status = ""

    def __init__(
        self,
        *,
        base_url: str,
        api_key: str | None,
        name: str,
        label: str,
        style: StyleName = "native",
        window: int = 32_768,
        timeout: float = 60,
        extra_body: dict[str, Any] | None = None,
    ) -> None:
        self.name, self.label, self.style, self.window = name, label, style, window
        self._options: dict[str, Any] = {
            "base_url": base_url,
            "api_key": api_key or "none",
            "timeout": timeout,
        }
        self._extra_body = extra_body or {}
        self._client: Any = None

    def start(self) -> None:
        pass

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def ask(self, request: Request, listen: Callable[[Delta], None]) -> Reply:
        import openai

        self._client = self._client or openai.AsyncOpenAI(max_retries=0, **self._options)
        body = {"model": self.name, "messages": [_message(m) for m in request.messages]}
        more: dict[str, Any] = {"stream": True, "stream_options": {"include_usage": True}}
        if request.tools:
            more["tools"] = [{"type": "function", "function": vars(t)} for t in request.tools]
        if request.schema:
            schema = {"name": "reply", "schema": request.schema}
            more["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.max_tokens:
            more["max_tokens"] = request.max_tokens
        reply = Reply()
        try:
            async with await self._client.post(
                "/chat/completions",
                body=body | more | self._extra_body,
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[object],
            ) as stream:
                async for chunk in stream:
                    _read(chunk, reply, listen)
        except openai.APIError as error:
            if "context" in json.dumps(error.body):
                raise Overflow() from None
            raise Problem(f"The model's server failed ({type(error).__name__}).") from None
        return reply


def _message(message: Message) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.call:
        wire["tool_call_id"] = message.call.id
    if message.calls:
        wire["tool_calls"] = [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
            for c in message.calls
        ]
    return wire


def _read(chunk: Any, reply: Reply, listen: Callable[[Delta], None]) -> None:
    if usage := chunk.get("usage"):
        reply.usage = Usage(input=usage["prompt_tokens"], output=usage["completion_tokens"])
    for choice in chunk.get("choices") or []:
        delta = choice.get("delta") or {}
        reply.cut_off |= choice.get("finish_reason") == "length"
        if text := delta.get("reasoning_content"):
            reply.reasoning += text
            listen(ReasoningDelta(text=text))
        if text := delta.get("content"):
            reply.text += text
            listen(TextDelta(text=text))
        for part in delta.get("tool_calls") or []:
            if name := part["function"].get("name"):
                reply.calls.append(Call(id=part.get("id") or new_id(9), name=name, arguments=""))
            call = reply.calls[-1]
            call.arguments += part["function"].get("arguments") or ""
            listen(CallDelta(call.name, call.arguments))
