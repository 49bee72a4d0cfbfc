"""What a tool may know and do. docs/tools.md shows each part in use."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel

from agent import addresses
from agent.errors import Problem
from agent.events import Call, Event, Notice, SourceCard, SourceFound, SourceStatus, Status
from agent.evidence.sources import Source
from agent.files import File, read_path
from agent.ids import new_id
from agent.models import EVIDENCE_TOKENS
from agent.tool import Result, Tool
from agent.turn import APPROVAL_SECONDS, Turn
from agent.visitor import Preferences, Visitor

if TYPE_CHECKING:
    from agent.store.records import Records

T = TypeVar("T")
R = TypeVar("R", bound=BaseModel)


@dataclass
class Change:
    """The writes of one call, which are undone together."""

    id: str = field(default_factory=new_id)
    made: bool = False
    open: bool = True  # a thread that outlives its call must not write behind the user's back


class Context:
    """Methods marked as blocking read the database: async tools call them in a thread."""

    def __init__(self, turn: Turn, tool: Tool, step: str = "") -> None:
        self._turn = turn
        self._tool = tool
        self.step = step
        self._loop = asyncio.get_running_loop()
        self.change = Change(open=tool.changes and bool(step))
        self.deadlines: list[asyncio.Timeout] = []  # this call's, and its callers'

    @property
    def visitor(self) -> Visitor:
        return self._turn.visitor

    @property
    def now(self) -> datetime:
        """The time in the visitor's zone."""
        return self.visitor.now()

    @property
    def question(self) -> str:
        """The user's latest message; empty when a person runs the tool directly."""
        return self._turn.question.text

    @property
    def by_person(self) -> bool:
        """A person chose these arguments, in a form or the terminal, and no model will read on."""
        return self._turn.model is None

    @property
    def preferences(self) -> Preferences:
        if self._turn.preferences is None:
            self._turn.preferences = self._turn.runtime.store.visitors.preferences(self.visitor.id)
        return self._turn.preferences

    @property
    def evidence_tokens(self) -> int:
        """How much quoted text suits the model that will read the result."""
        model = self._turn.model
        return model.evidence_tokens if model else EVIDENCE_TOKENS

    # State, from the longest-lived to the shortest.

    def shared(self, make: Callable[[], T]) -> T:
        """One `make()` for all visitors: a client, a cache, settings. Any close() runs at exit."""
        return self._turn.runtime.shared.get(make)

    def records(self, kind: str, model: type[R]) -> "Records[R]":
        """The visitor's stored records of one kind. Its methods block."""
        return self._turn.runtime.store.records(self.visitor.id, kind, model, self.change)

    def undo(self) -> str:
        """Undo the visitor's latest change to any record, and say what it was. Blocks."""
        return self._turn.runtime.store.changes.undo(self.visitor.id, None)

    @property
    def memory(self) -> dict[str, Any]:
        """A little JSON that lasts as long as the conversation."""
        return self._turn.memory

    def per_turn(self, make: Callable[[], T]) -> T:
        """One `make()` for this turn. Any close() runs when the turn ends."""
        return self._turn.scoped.get(make)

    # Sources

    def cite(
        self,
        url: str,
        title: str,
        text: str,
        *,
        status: SourceStatus = "read",
        date: str | None = None,
        note: str = "",
    ) -> Source:
        """Give a text its number, and show its card at once. A file's `url` is empty."""
        source = self._turn.sources.add(url, title, text, status, date, note)
        self._emit(SourceFound(source=source.card()))
        return source

    @property
    def sources(self) -> list[SourceCard]:
        """The conversation's sources so far."""
        return list(self._turn.sources.cards.values())

    def source(self, url_or_file_name: str) -> Source | None:
        """An earlier source of this conversation, with its whole text. Blocks."""
        return self._turn.sources.find(url_or_file_name)

    # Files

    def file(self, name: str) -> File:
        """An attachment. Only the owner's own call in the terminal may name a path. Blocks."""
        turn = self._turn
        if turn.reads_paths:
            return read_path(name, turn.runtime.settings.upload_mb)
        file = turn.files.get(name)
        if file is None and turn.conversation:
            file = turn.runtime.store.files.named(self.visitor.id, turn.conversation, name)
        if file is None:
            raise Problem(f"No file called {name} is attached. Ask the user to attach it.")
        for other in turn.runtime.toolbox.tools.values():
            if other.private and other is not self._tool and other.wants(file):
                raise Problem(f"{name} holds private data, so only {other.name} may open it.")
        return file

    def save_file(self, name: str, data: bytes) -> str:
        """Keep a file for the visitor, and return its id for an Image or Download view. Blocks."""
        turn = self._turn
        return turn.runtime.caps.keep_file(self.visitor, turn.conversation, File(name, data))

    # The user

    def progress(self, text: str) -> None:
        """Say what is taking the time."""
        self._emit(Status(text=text))

    def notice(self, text: str) -> None:
        """Tell the user something directly, whatever the model goes on to say."""
        self._emit(Notice(text=text))

    async def approve(self, question: str) -> None:
        """Ask the user, and raise Problem unless they agree. Waiting costs the call no time."""
        if self.by_person:
            return
        asked = self._loop.time()
        self._move_deadlines(APPROVAL_SECONDS)
        await self._turn.approve(question)
        self._move_deadlines(self._loop.time() - asked - APPROVAL_SECONDS)

    async def approve_address(self, url: str) -> None:
        """Call before fetching an address that a model chose, since it could carry secrets out."""
        if not self.by_person and await asyncio.to_thread(addresses.could_leak, self._turn, url):
            await self.approve(f"Open {url}? Neither you nor a source gave this address.")

    def spend_picture(self) -> Callable[[], None]:
        """Count a picture against the caps, or raise Problem. Returns its refund. Both block."""
        caps = self._turn.runtime.caps
        return partial(caps.refund, self.visitor, caps.spend(self.visitor, "pictures"), "pictures")

    # Other tools

    @property
    def tools(self) -> list[Tool]:
        """The other tools that this call may use."""
        return [tool for tool in self._turn.tools.values() if tool.for_model and not tool.runs_code]

    async def call(self, name: str, arguments: str) -> Result:
        """Run another tool with JSON arguments, under the same checks as a model's call."""
        from agent import dispatch  # it makes Contexts

        call = Call(id=new_id(9), name=name, arguments=arguments)
        return await dispatch.run(self._turn, call, self.step, self.deadlines)

    def finish(self, answer: str) -> None:
        """End the turn with this answer, with no further model call."""
        self._turn.final_answer = answer

    def _emit(self, event: Event) -> None:
        try:
            asyncio.get_running_loop()
        except RuntimeError:  # a synchronous tool's thread
            self._loop.call_soon_threadsafe(self._turn.emit, event)
        else:
            self._turn.emit(event)

    def _move_deadlines(self, seconds: float) -> None:
        for deadline in self.deadlines:
            if (when := deadline.when()) is not None:
                deadline.reschedule(when + seconds)
