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
from agent.models import Delta, Message, Model, Request, Unusable
from agent.models.embedded import sources
from agent.models.embedded.line import Line
from agent.models.embedded.worker import ANSWERING, CHOOSING, News, Orders, Worker
from agent.models.failures import Advice
from agent.settings import Settings, ToolSettings

if TYPE_CHECKING:
    from agent.models.embedded.prefixes import Prefixes

WINDOW = 4_096  # SmolLM2 takes 0.3 MB of memory for each token more
REPLY_TOKENS = 700  # a small model that starts repeating itself never stops
SILENT_SECONDS = 900  # reading a full window takes minutes, with nothing to show
POLL_SECONDS = 0.05
THINKING = "Thinking"
WAYS_ON = (
    "For a hosted model, set OPENAI_API_KEY; for a server of your own, OPENAI_BASE_URL; "
    "or set DOGEARED_MODEL to the path of a GGUF file."
)


class EmbeddedSettings(ToolSettings):
    threads: PositiveInt | None = None


@dataclass(frozen=True)
class _Connection:
    address: str
    choosing: Model
    answering: Model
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
        self._connection: _Connection | None = None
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
    def failed(self) -> bool:
        return bool(self._news.error)

    @property
    def _news(self) -> News:
        return self._worker.news if self._worker else News()

    def start(self) -> None:
        """Also tries again after a failure: the network or the memory may be back."""
        if self._worker is None or self._news.error:
            self._worker = Worker(self._orders)

    async def ask(self, request: Request, listen: Callable[[Delta], None]) -> Reply:
        request = replace(request, max_tokens=request.max_tokens or REPLY_TOKENS)
        was_loading = not self._news.address
        await self._wait_until_serving(listen)
        if request.background:
            return await self._ask_aside(request)

        def tell_place(place: int) -> None:
            listen(Status(text=self._reading or f"Waiting for the model: number {place} in line"))

        async with self._line.turn(tell_place) as waited:
            if waited or was_loading:
                listen(Status(text=THINKING))
            connection = await self._connect()
            if not request.schema:
                return await connection.answering.ask(request, listen)
            await self._load_prefix(connection, _examples(request), listen)
            return await connection.choosing.ask(request, listen)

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
                raise Unusable(self.status)
            if self.status != told:
                listen(Status(text=(told := self.status)))
            await asyncio.sleep(POLL_SECONDS)

    async def _ask_aside(self, request: Request) -> Reply:
        """Gives way as soon as a person wants the model, and leaves their conversation read."""
        if self._line.empty:
            async with self._line.turn(lambda place: None):
                connection = await self._connect()
                connection.prefixes.forget()
                asking = asyncio.create_task(connection.choosing.ask(request, lambda delta: None))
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
        self, connection: _Connection, prefix: list[Message], listen: Callable[[Delta], None]
    ) -> None:
        def progress(share: float) -> None:
            self._reading = f"Learning this assistant's tools (only once): {share:.0%}"
            listen(Status(text=self._reading))
            self._line.remind()

        if not prefix:
            connection.prefixes.forget()
            return
        try:
            await connection.prefixes.load(prefix, progress)
        finally:
            learned, self._reading = self._reading, ""
        if learned:
            listen(Status(text=THINKING))
            self._line.remind()

    async def _connect(self) -> _Connection:
        from agent.models.completions import Completions
        from agent.models.embedded.prefixes import Prefixes

        news, key = self._news, self._orders.key
        if not news.address:
            raise Problem(f"{news.error or 'The model has stopped.'} Ask again to restart it.")
        if self._connection is None or self._connection.address != news.address:
            await self._disconnect()
            choosing, answering = (
                Completions(
                    base_url=f"{news.address}/v1",
                    api_key=key,
                    name="embedded",
                    label="The embedded model",
                    window=self.window,
                    timeout=SILENT_SECONDS,
                    extra_body={"temperature": 0, "id_slot": slot},
                    advice=Advice(address="ask again, to restart it"),
                )
                for slot in (CHOOSING, ANSWERING)
            )
            prefixes = Prefixes(news.address, key, news.identity, self._orders.states)
            self._connection = _Connection(news.address, choosing, answering, prefixes)
        return self._connection

    async def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.choosing.close()
            await connection.answering.close()
            await connection.prefixes.close()


def _examples(request: Request) -> list[Message]:
    """The messages up to the last that Dogeared wrote in the model's name. They never change."""
    ours = [n for n, m in enumerate(request.messages, 1) if m.reply and m.reply.automatic]
    return request.messages[: max(ours, default=0)]


def _expected_label(orders: Orders) -> str:
    if not orders.model:
        source = sources.default(orders.cache)
        return sources.label(source, standing_in=source == sources.STAND_IN)
    with suppress(Problem):  # the status will say what is wrong
        return sources.label(sources.parse(orders.model))
    return "no model"
