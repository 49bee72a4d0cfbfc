"""The state of one turn: who asked what, and all that has happened since."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from agent import events
from agent.errors import Problem
from agent.events import (
    ApprovalAnswered,
    ApprovalAsked,
    Event,
    Listener,
    Notice,
    Question,
    ReasoningDelta,
    Reply,
    TextDelta,
    Usage,
)
from agent.evidence.sources import Sources
from agent.files import File
from agent.ids import new_id
from agent.models import CallDelta, Delta, Model, Request, Truncated, Unsuitable, Unusable
from agent.runtime import Instances, Runtime
from agent.tool import Tool
from agent.visitor import Preferences, Visitor

logger = logging.getLogger(__name__)

APPROVAL_SECONDS = 300
WINDOW_GUESS = "window of "  # starts a key in a conversation's memory
UNAVAILABLE = "This site's model is unavailable. Try again later, or use your own key in Settings."
FAILED = "This site's model failed to answer. Try again, or use your own key in Settings."


@dataclass
class Turn:
    """A person's direct call of a tool is a turn too, with no conversation and no model."""

    runtime: Runtime
    visitor: Visitor
    tools: dict[str, Tool]  # those that this turn may call
    question: Question = field(default_factory=lambda: Question(text="", assistant=""))
    conversation: str | None = None
    model: Model | None = None
    parent: "Turn | None" = None  # a sub-agent's
    preferences: Preferences | None = None  # None: not loaded yet

    earlier: list[list[Event]] = field(default_factory=list)  # the turns since the summary
    summary: str = ""
    memory: dict[str, Any] = field(default_factory=dict)  # JSON, saved with the conversation
    sources: Sources = field(default_factory=Sources)
    files: dict[str, File] = field(default_factory=dict)  # already in hand, by id or name

    log: list[Event] = field(default_factory=list)
    listeners: list[Listener] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    narrowed_window: int | None = None  # after an overflow; other people's prompts may still fit
    token_budget: float = math.inf  # past this usage, the model must answer
    scoped: Instances = field(default_factory=Instances)
    call_ids: set[str] = field(default_factory=set)
    calls_made: set[str] = field(default_factory=set)  # names and arguments, to notice repeats
    final_answer: str | None = None  # set by a tool, it ends the turn

    can_ask: bool = False  # someone is there to approve things
    reads_paths: bool = False  # only for the owner's own calls in the terminal
    pays_own_way: bool = False  # the visitor brought a key
    approvals: dict[str, asyncio.Future[bool]] = field(default_factory=dict)
    save: Callable[[], Awaitable[None]] | None = None
    refund: Callable[[], None] | None = None  # gives back what the question cost; blocks

    @property
    def is_guest(self) -> bool:
        """The model is someone else's, so its set-up is not theirs to see or mend."""
        return not (self.visitor.is_owner or self.pays_own_way)

    @property
    def window(self) -> int:
        assert self.model is not None
        guessed = self.memory.get(self._window_key)
        return min(size for size in (self.model.window, self.narrowed_window, guessed) if size)

    def guess_window(self, window: int) -> None:
        """A guess rests on this conversation's text, so it binds no other conversation."""
        self.memory[self._window_key] = window

    @property
    def _window_key(self) -> str:
        assert self.model is not None
        return WINDOW_GUESS + self.model.label

    def emit(self, event: Event) -> None:
        events.append(self.log, event)
        for listener in self.listeners:
            listener(event)

    async def ask(self, request: Request, listen: Callable[[Delta], None] | None = None) -> Reply:
        """Every model call goes through here, so that each is allowed and counted."""
        assert self.model is not None
        usage, written = Usage(input=request.tokens), 0

        def count(delta: Delta) -> None:
            nonlocal written
            if isinstance(delta, CallDelta):  # each holds all of its call so far
                written += 4
            elif isinstance(delta, TextDelta | ReasoningDelta):
                written += len(delta.text.encode())
            elif isinstance(delta, Truncated):
                self.guess_window(delta.window)
                delta = Notice(text=delta.text)
            usage.output = written // 4
            if listen:
                listen(delta)

        # The estimate stands for a call that is stopped or fails part-way.
        async with self.runtime.caps.meter(self.visitor, usage, self.pays_own_way):
            try:
                reply = await self.model.ask(request, count)
                usage.input, usage.output = reply.usage.input, reply.usage.output
            except Problem as problem:
                usage.input *= bool(written)  # a refusal costs nothing
                if self.is_guest and isinstance(problem, Unusable):
                    logger.warning("the model is unavailable", extra={"cause": str(problem)})
                    raise Unusable(UNAVAILABLE) from None
                if self.is_guest and not isinstance(problem, Unsuitable):
                    raise Problem(FAILED) from None
                raise
            finally:
                self.usage.input += usage.input
                self.usage.output += usage.output
        return reply

    async def approve(self, question: str) -> None:
        if not self.can_ask:
            raise Problem(
                f"This needs the user's approval, and nobody can give it here. {question}"
            )
        key, approved = new_id(), False
        self.approvals[key] = asyncio.get_running_loop().create_future()
        self.emit(ApprovalAsked(id=key, question=question))
        try:
            done, _ = await asyncio.wait([self.approvals[key]], timeout=APPROVAL_SECONDS)
            approved = bool(done) and self.approvals[key].result()
        finally:
            del self.approvals[key]
            self.emit(ApprovalAnswered(id=key, approved=approved))
        if not approved:
            raise Problem("The user did not approve this. Do not try it again.")
