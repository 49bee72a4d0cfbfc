"""A scripted server that speaks Chat Completions."""

import json
import re
import select
import threading
import time
from dataclasses import dataclass, field
from itertools import count

from tests.fakes.http import Response, Server

_ids = count(1)


@dataclass
class Say:
    """One reply. `calls` are (name, arguments); `gap` is the time between chunks."""

    text: str = ""
    calls: list = field(default_factory=list)
    reasoning: str = ""
    wait: float = 0
    gap: float = 0
    stall: bool = False  # never finish


def call(name, /, **arguments):
    return Say(calls=[(name, arguments)])


class ScriptedModel(Server):
    """Replies come from `script`, in order, and then from `fallback`.

    Each is a text, a Say, a Response, or a function from the request's JSON to one of those.
    """

    def __init__(self):
        super().__init__()
        self.script = []
        self.fallback = "Hello from the model."
        self.hung_up = threading.Event()

    def will(self, *replies):
        self.script.extend(replies)

    @property
    def bodies(self):
        return [request.json for request in self.requests if request.method == "POST"]

    def prompt(self, index=-1):
        """The text of every message in one request."""
        return "\n".join(str(m.get("content") or "") for m in self.bodies[index]["messages"])

    def offered(self, index=-1):
        tools = self.bodies[index].get("tools", [])
        return {tool["function"]["name"]: tool["function"] for tool in tools}

    def handle(self, request):
        if request.method == "GET":
            return {"object": "list", "data": [{"id": "scripted", "object": "model"}]}
        reply = self.script.pop(0) if self.script else self.fallback
        if callable(reply):
            reply = reply(request.json)
        if isinstance(reply, Response):
            return reply
        stream = self._stream(Say(reply) if isinstance(reply, str) else reply, request)
        return Response(stream, headers={"Content-Type": "text/event-stream"})

    def _stream(self, say, request):
        deltas = [{"reasoning_content": say.reasoning}] if say.reasoning else []
        deltas += [{"content": word} for word in re.findall(r"\s*\S+|\s+", say.text)]
        for index, (name, arguments) in enumerate(say.calls):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            first = {"index": index, "id": f"call_{next(_ids)}", "type": "function"}
            deltas.append({"tool_calls": [first | {"function": {"name": name, "arguments": ""}}]})
            deltas += [
                {"tool_calls": [{"index": index, "function": {"arguments": text[at : at + 4]}}]}
                for at in range(0, len(text), 4)
            ]
        due = time.monotonic() + say.wait
        for delta in deltas:
            self._wait(request, due - time.monotonic())
            due += say.gap
            yield chunk(delta)
        if say.stall:
            self._wait(request, 60)
        yield chunk({}, "tool_calls" if say.calls else "stop")
        usage = {"prompt_tokens": len(request.body) // 4, "completion_tokens": len(deltas)}
        yield event({"choices": [], "usage": usage}) + b"data: [DONE]\n\n"

    def _wait(self, request, seconds):
        if select.select([request.connection], [], [], max(0, seconds))[0]:
            self.hung_up.set()
            raise ConnectionResetError


def event(data):
    return f"data: {json.dumps(data)}\n\n".encode()


def chunk(delta, finish=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return event({"id": "c", "object": "chat.completion.chunk", "choices": [choice]})
