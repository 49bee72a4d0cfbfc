"""What one running Dogeared shares between all its turns."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakValueDictionary

from agent.settings import Settings
from agent.toolbox import Toolbox, discover

if TYPE_CHECKING:
    from agent.caps import Caps
    from agent.prompts import Prompts
    from agent.store import Store

T = TypeVar("T")


class Instances:
    """One of each thing, made when first asked for, and closed with the rest."""

    def __init__(self) -> None:
        self._made: dict[object, Any] = {}
        self._lock = threading.RLock()

    def get(self, make: Callable[[], T]) -> T:
        if make not in self._made:
            with self._lock:
                if make not in self._made:
                    self._made[make] = make()
        return cast(T, self._made[make])

    async def close(self) -> None:
        while self._made:
            _, thing = self._made.popitem()
            if hasattr(thing, "close") and inspect.isawaitable(closing := thing.close()):
                await closing


class Runtime:
    """The prompts and the store load on first use, so that `tool NAME` starts quickly."""

    def __init__(self, settings: Settings, toolbox: Toolbox | None = None) -> None:
        self.settings = settings
        self.toolbox = toolbox or discover(settings.tools_dir)
        self.shared = Instances()
        # One change at a time for each visitor, across their conversations.
        self.change_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @cached_property
    def prompts(self) -> "Prompts":
        from agent.prompts import Prompts

        return Prompts(self.settings.prompts, self.toolbox)

    @property
    def store(self) -> "Store":
        return self.shared.get(self._open_store)

    @cached_property
    def caps(self) -> "Caps":
        from agent.caps import Caps

        return Caps(self.settings, self.store)

    async def connect(self) -> None:
        """Add the tools of the owner's MCP servers. Call this before the prompts are used."""
        if self.settings.mcp_config:
            from agent.mcp import Servers

            await self.shared.get(Servers).connect(self.settings.mcp_config, self.toolbox)

    def _open_store(self) -> "Store":
        from agent.store import Store

        return Store(self.settings)

    async def close(self) -> None:
        await self.shared.close()
