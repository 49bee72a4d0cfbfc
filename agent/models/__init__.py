"""What the loop needs of a model, whoever serves it. Importing this does not import openai."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from agent.errors import Problem
from agent.events import Call, Notice, ReasoningDelta, Reply, Status, TextDelta
from agent.evidence.words import estimate_tokens
from agent.settings import StyleName

EVIDENCE_TOKENS = 1_200
PICTURE_TOKENS = 800


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    pictures: list[str] = field(default_factory=list)  # a user's, as data: addresses
    reply: Reply | None = None  # an assistant's, for its calls and what its server wants back
    call: Call | None = None  # the call that a tool message answers

    @property
    def calls(self) -> list[Call]:
        return self.reply.calls if self.reply else []

    @property
    def tokens(self) -> int:
        calls = sum(10 + estimate_tokens(call.arguments) for call in self.calls)
        return 5 + estimate_tokens(self.text) + calls + PICTURE_TOKENS * len(self.pictures)


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]

    @property
    def tokens(self) -> int:
        return 10 + estimate_tokens(self.description + json.dumps(self.parameters))


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    tools: list[ToolSpec] = field(default_factory=list)
    schema: dict[str, Any] | None = None  # the reply should be JSON of this shape
    max_tokens: int | None = None
    background: bool = False  # nobody is waiting for it

    @property
    def tokens(self) -> int:
        """An estimate."""
        return sum(m.tokens for m in self.messages) + sum(tool.tokens for tool in self.tools)


@dataclass(frozen=True)
class CallDelta:
    """A call that is still being written."""

    name: str
    arguments: str  # all of them so far


class Truncated(Notice):
    """The server seems to have dropped part of the prompt, and the answer has already begun."""

    window: int


Delta = TextDelta | ReasoningDelta | CallDelta | Status | Notice


class Model(Protocol):
    label: str  # for people: "gpt-6-luna (OpenAI)"
    style: StyleName  # the loop changes this when a server refuses tools
    window: int  # in tokens; the loop lowers this to what a server says it has
    evidence_tokens: int
    small: bool  # slow and easily confused: spare it optional work

    @property
    def status(self) -> str:
        """Empty when ready; otherwise what is being waited for, or what to set."""

    @property
    def failed(self) -> bool:
        """Whether `status` is about the host's set-up, which is not for visitors to read."""

    def start(self) -> None:
        """Begin getting ready in the background, without blocking."""

    async def ask(self, request: Request, listen: Callable[[Delta], None]) -> Reply:
        """Stream one reply. Cancelling closes the stream. Raises Problem."""

    async def close(self) -> None: ...


class Unusable(Problem):
    """The server turned the request away or was not reached, so the model did no work."""


class Unsuitable(Problem):
    """The request is at fault. The message tells nothing of the host's set-up."""


class Overflow(Unsuitable):
    """The prompt did not fit. Raised before any text has been streamed."""

    def __init__(
        self, window: int | None = None, prompt_tokens: int | None = None, *, guessed: bool = False
    ) -> None:
        super().__init__("The message is too long for this model. Shorten it, or use a larger one.")
        self.window = window
        self.prompt_tokens = prompt_tokens
        self.guessed = guessed  # the server did not state this window


class ToolsRefused(Unsuitable):
    """The server does not take `tools`."""
