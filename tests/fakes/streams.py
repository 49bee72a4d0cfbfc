"""Replies for ScriptedModel that are written chunk by chunk, and a caller that records deltas."""

from agent.events import ReasoningDelta, TextDelta
from agent.models import Message, Request, ToolSpec
from tests.fakes.http import Response
from tests.fakes.model import chunk, event

SSE = {"Content-Type": "text/event-stream"}
DONE = b"data: [DONE]\n\n"
CLOCK = ToolSpec(
    "clock", "The time.", {"type": "object", "properties": {"zone": {"type": "string"}}}
)
QUESTION = Message("user", "What time is it?")


def raw(*chunks):
    return Response(iter(chunks), headers=SSE)


def stream(*deltas, finish="stop", usage=None):
    """Each delta is a dict, or a text for `content`."""
    chunks = [chunk({"content": delta} if isinstance(delta, str) else delta) for delta in deltas]
    report = [event({"choices": [], "usage": usage})] if usage else []
    return raw(*chunks, chunk({}, finish), *report, DONE)


def part(name=None, arguments=None, **fields):
    """A delta that holds one piece of a call."""
    return {"tool_calls": [{**fields, "function": {"name": name, "arguments": arguments}}]}


def refusal(message, status=400, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def after(reply, result="12:00"):
    """The conversation that follows a reply's calls."""
    results = [Message("tool", result, call=call) for call in reply.calls]
    return [QUESTION, Message("assistant", reply.text, reply=reply), *results]


class Caller:
    def __init__(self, model):
        self.model = model
        self.deltas = []

    async def ask(self, messages=(QUESTION,), tools=(CLOCK,), **options):
        self.deltas = []
        request = Request(list(messages), list(tools), **options)
        return await self.model.ask(request, self.deltas.append)

    def heard(self, kind):
        return [delta for delta in self.deltas if isinstance(delta, kind)]

    @property
    def text(self):
        return "".join(delta.text for delta in self.heard(TextDelta))

    @property
    def reasoning(self):
        return "".join(delta.text for delta in self.heard(ReasoningDelta))
