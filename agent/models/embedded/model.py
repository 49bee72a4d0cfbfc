"""The embedded model, as the loop sees it."""

import asyncio
import importlib
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pydantic import PositiveInt

from agent.errors import Problem
from agent.events import Reply, Status
from agent.models import Delta, Model, Request
from agent.models.embedded import sources
from agent.models.embedded.line import Line
from agent.models.embedded.worker import News, Orders, Worker
from agent.settings import Settings, ToolSettings

if TYPE_CHECKING:
    from agent.models.embedded.prefixes import Prefixes

WINDOW = 6_144  # SmolLM2 takes 0.2 MB of memory for each token
REPLY_TOKENS = 700  # a small model that starts repeating itself never stops
SILENT_SECONDS = 900  # reading a full window takes minutes, with nothing to show
WORTH_KEEPING_TOKENS = 150
POLL_SECONDS = 0.05
WAYS_ON = (
    "For a hosted model, set OPENAI_API_KEY; for a server of your own, OPENAI_BASE_URL; "
    "or set DOGEARED_MODEL to the path of a GGUF file."
)


class EmbeddedSettings(ToolSettings):
    threads: PositiveInt | None = None


@dataclass(frozen=True)
class _Connection:
    client: Model
    prefixes: "Prefixes"


class Embedded:
    evidence_tokens = 330
    small = True

    def __init__(self, settings: Settings) -> None:
        self.style = settings.style or "json"
        self.window = settings.context_tokens or WINDOW
        self._orders = Orders(
            model=settings.model,
            cache=settings.cache_dir.expanduser().resolve(),
            key=secrets.token_urlsafe(),
            window=self.window,
            threads=EmbeddedSettings().threads,
        )
        self._label = _expected_label(self._orders)
        self._worker: Worker | None = None
        self._connection: tuple[str, _Connection] | None = None
        self._line = Line()
        self._reading = ""

    @property
    def label(self) -> str:
        return self._news.label or self._label

    @label.setter
    def label(self, label: str) -> None:
        self._label = label

    @property
    def status(self) -> str:
        news = self._news
        return f"{news.error} {WAYS_ON}" if news.error else news.status or self._reading

    @property
    def _news(self) -> News:
        return self._worker.news if self._worker else News()

    def start(self) -> None:
        """Also tries again after a failure: the network or the memory may be back."""
        if self._worker is None or self._news.error:
            self._worker = Worker(self._orders)

    async def ask(self, request: Request, listen: Callable[[Delta], None]) -> Reply:
        request = replace(request, max_tokens=request.max_tokens or REPLY_TOKENS)
        await self._wait_until_serving(listen)
        instructed = request.messages[0].role == "system"
        if not (instructed or request.schema):  # a summary: nobody is waiting for it
            return await self._ask_aside(request)

        def tell_place(place: int) -> None:
            listen(Status(text=self._reading or f"Waiting for the model: number {place} in line"))

        async with self._line.turn(request, tell_place):
            connection = await self._connect()
            if request.messages[0].tokens >= WORTH_KEEPING_TOKENS and instructed:
                await self._load_prefix(connection, request, listen)
            else:
                connection.prefixes.forget()
            return await connection.client.ask(request, listen)

    async def close(self) -> None:
        if self._worker:
            await asyncio.to_thread(self._worker.close)
        await self._disconnect()

    async def _wait_until_serving(self, listen: Callable[[Delta], None]) -> None:
        self.start()
        await asyncio.to_thread(importlib.import_module, "openai")  # slow, so done meanwhile
        told = ""
        while not self._news.address:
            if self._news.error:
                raise Problem(self.status)
            if self.status != told:
                listen(Status(text=(told := self.status)))
            await asyncio.sleep(POLL_SECONDS)

    async def _ask_aside(self, request: Request) -> Reply:
        """Gives way as soon as a person wants the model."""
        if self._line.empty:
            async with self._line.turn(request, lambda place: None):
                connection = await self._connect()
                async with connection.prefixes.set_aside():
                    asking = asyncio.create_task(connection.client.ask(request, lambda delta: None))
                    wanted = asyncio.create_task(self._line.crowded.wait())
                    try:
                        await asyncio.wait([asking, wanted], return_when=asyncio.FIRST_COMPLETED)
                    finally:
                        asking.cancel()
                        wanted.cancel()
                    await asyncio.wait([asking])
                    if not asking.cancelled():
                        return asking.result()
        raise Problem("The model is busy with a question.")

    async def _load_prefix(
        self, connection: _Connection, request: Request, listen: Callable[[Delta], None]
    ) -> None:
        def progress(share: float) -> None:
            self._reading = f"Reading the assistant's instructions, once: {share:.0%}"
            listen(Status(text=self._reading))
            self._line.remind()

        try:
            await connection.prefixes.load(request.messages[:1], progress)
        finally:
            if self._reading:
                self._reading = ""
                listen(Status(text="Thinking"))
                self._line.remind()

    async def _connect(self) -> _Connection:
        from agent.models.completions import Completions
        from agent.models.embedded.prefixes import Prefixes

        news, key = self._news, self._orders.key
        if not news.address:
            raise Problem(f"{news.error or 'The model has stopped.'} Ask again to restart it.")
        if self._connection is None or self._connection[0] != news.address:
            await self._disconnect()
            client = Completions(
                base_url=f"{news.address}/v1",
                api_key=key,
                name="embedded",
                label=self.label,
                window=self.window,
                timeout=SILENT_SECONDS,
                extra_body={"temperature": 0},
            )
            prefixes = Prefixes(news.address, key, news.identity, self._orders.states)
            self._connection = news.address, _Connection(client, prefixes)
        return self._connection[1]

    async def _disconnect(self) -> None:
        if self._connection:
            (_, connection), self._connection = self._connection, None
            await connection.client.close()
            await connection.prefixes.close()


def _expected_label(orders: Orders) -> str:
    if not orders.model:
        source = sources.default(orders.cache)
        return sources.label(source, standing_in=source == sources.STAND_IN)
    with suppress(Problem):  # the status will say what is wrong
        return sources.label(sources.parse(orders.model))
    return "no model"
