"""A bounded, expiring cache in which callers share work that is still under way."""

import asyncio
import time
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Cache(Generic[T]):
    """Failures are not kept, nor are values whose `size` is 0."""

    def __init__(self, seconds: float, capacity: int, size: Callable[[T], int]) -> None:
        self._seconds = seconds
        self._room = capacity
        self._size = size
        self._kept: OrderedDict[Hashable, tuple[float, T]] = OrderedDict()  # oldest first
        self._running: dict[Hashable, asyncio.Future[T]] = {}
        self._waiting: Counter[Hashable] = Counter()

    async def get(self, key: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        self._trim()
        if key in self._kept:
            return self._kept[key][1]
        if key not in self._running:
            self._running[key] = asyncio.ensure_future(self._make(key, make))
        self._waiting[key] += 1
        try:
            return await asyncio.shield(self._running[key])
        finally:  # one visitor's Stop ends the work only if nobody else wants it
            self._waiting[key] -= 1
            if not self._waiting[key]:
                del self._waiting[key]
                self._running.pop(key).cancel()

    async def _make(self, key: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        value = await make()
        if size := self._size(value):
            self._kept[key] = (time.monotonic() + self._seconds, value)
            self._room -= size
            self._trim()
        return value

    def _trim(self) -> None:
        now = time.monotonic()
        while self._kept and (self._room < 0 or next(iter(self._kept.values()))[0] <= now):
            _, (_, value) = self._kept.popitem(last=False)
            self._room += self._size(value)
