"""The queue for a model that writes one reply at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager


class Line:
    def __init__(self) -> None:
        self._tickets: list[asyncio.Event] = []  # the first is being served
        self.crowded = asyncio.Event()  # someone is waiting

    @property
    def empty(self) -> bool:
        return not self._tickets

    @asynccontextmanager
    async def turn(self, tell_place: Callable[[int], None]) -> AsyncIterator[bool]:
        """Waits for the model, and gives whether there was any wait."""
        self._tickets.append(ticket := asyncio.Event())
        if waited := len(self._tickets) > 1:
            self.crowded.set()
        try:
            while place := self._tickets.index(ticket):
                tell_place(place)
                ticket.clear()
                await ticket.wait()
            yield waited
        finally:
            self._tickets.remove(ticket)
            self.remind()
            if len(self._tickets) < 2:
                self.crowded.clear()

    def remind(self) -> None:
        """Have everyone told their place again."""
        for ticket in self._tickets:
            ticket.set()
