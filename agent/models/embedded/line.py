"""The queue for a model that writes one reply at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from agent.models import Message, Request

# A choice of tool is followed at once by a request that extends it. Serving someone else in
# between would mean reading its prompt again.
HOLD_SECONDS = 0.3


class Line:
    def __init__(self) -> None:
        self._waiting: list[asyncio.Event] = []  # the first is being served
        self._held: tuple[list[Message], asyncio.Event] | None = None
        self.crowded = asyncio.Event()  # someone is waiting

    @property
    def empty(self) -> bool:
        return not self._waiting

    @asynccontextmanager
    async def turn(
        self, request: Request, tell_place: Callable[[int], None]
    ) -> AsyncIterator[None]:
        ticket = self._join(request)
        hold = False
        try:
            while place := self._waiting.index(ticket):
                tell_place(place)
                ticket.clear()
                await ticket.wait()
            yield
            hold = request.schema is not None
        finally:
            if hold:
                self._held = held = (request.messages, ticket)
                asyncio.get_running_loop().call_later(HOLD_SECONDS, self._give_up, held)
            else:
                self._leave(ticket)

    def remind(self) -> None:
        """Have everyone told their place again."""
        for ticket in self._waiting:
            ticket.set()

    def _join(self, request: Request) -> asyncio.Event:
        if self._held:
            messages, ticket = self._held
            if (
                len(request.messages) > len(messages)
                and request.messages[: len(messages)] == messages
            ):
                self._held = None
                return ticket
        self._waiting.append(ticket := asyncio.Event())
        if len(self._waiting) > 1:
            self.crowded.set()
        return ticket

    def _give_up(self, held: tuple[list[Message], asyncio.Event]) -> None:
        if self._held is held:
            self._held = None
            self._leave(held[1])

    def _leave(self, ticket: asyncio.Event) -> None:
        self._waiting.remove(ticket)
        self.remind()
        if len(self._waiting) < 2:
            self.crowded.clear()
