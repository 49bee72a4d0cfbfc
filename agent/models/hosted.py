"""A model behind an HTTP API: deadlines, retries and adapting to the server."""

import asyncio
import hashlib
import logging
import random
import re
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from typing import Any

from agent.errors import Problem
from agent.events import Reply, Status
from agent.models import (
    EVIDENCE_TOKENS,
    Delta,
    Overflow,
    Request,
    ToolsRefused,
    Truncated,
    Unsuitable,
    Unusable,
)
from agent.models.connection import DONE, Connection, Json
from agent.models.draft import Draft
from agent.models.failures import BROKEN, GARBLED, IN_STREAM, Advice, Failure, explain
from agent.models.quirks import Quirks, adapt, refuses_pictures, refuses_tools
from agent.models.truncation import likely_window
from agent.settings import StyleName

logger = logging.getLogger(__name__)

WINDOW = 32_768
RETRY_WAITS = (0.5, 1.0, 2.0)
LONGEST_WAIT = 30  # a server that asks for more is not waited for
KEEP_ALIVE_TIMEOUTS = 3  # how long a server may send keep-alives and nothing else
REPLY_TIMEOUTS = 10  # how long a whole reply may take
USAGE_SECONDS = 2.0  # the wait for usage, once a reply is finished
HANG_UP_SECONDS = 0.1  # the wait for the body's end, which lets the connection be used again
MOST_REPLY_CHARS = 400_000
REASONING_TOKENS = 2_000  # servers count reasoning against the limit on a reply

_NOT_FOR_CHAT = re.compile(r"embed|rerank|whisper|tts|image|moderation|bge-|minilm", re.IGNORECASE)
_MAY_START_THINKING = re.compile(r"\br1\b|qwq|think", re.IGNORECASE)


@dataclass(frozen=True)
class Api:
    path: str
    write: Callable[[Request, Quirks, str], Json]  # the last argument is the origin
    read: Callable[[Json, Draft], None]


class Hosted:
    """With no `name`, the server is asked for one, which then goes before `label`.

    `timeout` is the longest silence, in seconds. `openai_headers` lets the SDK add the headers
    that the environment's OPENAI_* variables ask for.
    """

    evidence_tokens = EVIDENCE_TOKENS
    small = False
    status = ""
    failed = False
    reasons = False  # until a reply shows that it does

    def __init__(
        self,
        *,
        base_url: str,
        api_key: str | None,
        name: str,
        label: str,
        style: StyleName = "native",
        window: int = WINDOW,
        timeout: float = 60,
        extra_body: Json | None = None,
        advice: Advice | None = None,
        openai_headers: bool = False,
    ) -> None:
        self.name, self.label, self.style, self.window = name, label, style, window
        self.base_url = base_url
        self._key = api_key or ""
        self._timeout = timeout
        self._extra_body = extra_body or {}
        self._advice = advice or Advice()
        self._connection = Connection(base_url, self._key, openai_headers)
        self._quirks = Quirks()
        self._naming = asyncio.Lock()
        self._early_naming: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._connection.start()
        if not self.name and not self._early_naming:
            with suppress(RuntimeError):  # with no loop yet, the first question does it
                self._early_naming = asyncio.get_running_loop().create_task(self._name_early())

    async def close(self) -> None:
        if self._early_naming:
            self._early_naming.cancel()
        await self._connection.close()

    async def ask(self, request: Request, listen: Callable[[Delta], None]) -> Reply:
        await self._connection.ready()
        if request.max_tokens and self.reasons:
            request = replace(request, max_tokens=request.max_tokens + REASONING_TOKENS)
        quirks, waits = self._quirks, iter(RETRY_WAITS)
        while True:
            draft, body = None, {}
            try:
                await self._find_name()
                api = self._api(quirks)
                body = self._body(api, request, quirks)
                draft = Draft(request, listen, bool(_MAY_START_THINKING.search(self.name)))
                await self._stream(api, body, draft)
                break
            except Failure as failure:
                logger.info("model request failed", extra={"status": failure.status})
                if draft and draft.spoke:
                    raise self._problem(failure) from None
                if mended := self._mend(failure, request, quirks, body):
                    request, quirks = mended
                else:
                    await self._wait(failure, next(waits, None), listen)
        self._quirks = quirks
        return self._finish(request, draft, self._origin(api), listen)

    def _api(self, quirks: Quirks) -> Api:
        raise NotImplementedError

    def _origin(self, api: Api) -> str:
        """Opaque, since it is stored and exported. Labels tell a visitor's key from the host's."""
        server = f"{self.base_url}{api.path} {self.label}"
        return f"{self.name}@{hashlib.sha256(server.encode()).hexdigest()[:12]}"

    def _body(self, api: Api, request: Request, quirks: Quirks) -> Json:
        body = {"model": self.name, "stream": True, **api.write(request, quirks, self._origin(api))}
        body |= self._extra_body
        return {field: value for field, value in body.items() if field not in quirks.refused}

    async def _stream(self, api: Api, body: Json, draft: Draft) -> None:
        clock = asyncio.get_running_loop().time
        progressed = clock()
        deadline = progressed + self._timeout * REPLY_TIMEOUTS
        size, done = 0, False
        try:
            async with (
                asyncio.timeout(self._timeout) as timer,
                aclosing(self._connection.stream(api.path, body, draft.is_answering)) as reads,
            ):
                async for events in reads:
                    done = done or DONE in events
                    _read(api, events, draft)
                    if draft.size > MOST_REPLY_CHARS:
                        draft.finished = draft.cut_off = True
                        return
                    now = clock()
                    if draft.size > size:
                        size, progressed = draft.size, now
                    if done:
                        due = min(now + HANG_UP_SECONDS, timer.when() or now)
                    elif draft.finished:
                        due = progressed + USAGE_SECONDS
                    else:
                        patience = progressed + self._timeout * KEEP_ALIVE_TIMEOUTS
                        due = min(now + self._timeout, patience)
                    timer.reschedule(min(due, deadline))
        except TimeoutError:
            if not draft.finished:
                raise self._timed_out(clock() >= deadline) from None
        except Failure as failure:
            if not (draft.finished and failure.status == BROKEN):
                raise
        if not draft.size and not draft.finished:
            raise Failure(BROKEN)

    def _mend(
        self, failure: Failure, request: Request, quirks: Quirks, body: Json
    ) -> tuple[Request, Quirks] | None:
        """A request that the server might take instead. Raises what only the caller can mend."""
        if overflow := failure.overflow():
            raise overflow from None
        # A gateway can pass on OpenAI's advice without serving the API that it names.
        if failure.no_such_path and quirks.wants_responses and not quirks.wants_no_effort:
            return request, replace(quirks, wants_no_effort=True)
        if not body or not failure.about_request:
            return None
        pictured = [message for message in request.messages if message.pictures]
        if pictured and refuses_pictures(failure):
            question = next(m for m in reversed(request.messages) if m.role == "user")
            if pictured[0] is question:
                raise Unsuitable(
                    f"{self.name} cannot see this picture{failure.quote(self._key)}: "
                    "ask without it, or choose a model that can see."
                ) from None
            # A picture from an earlier turn must not spoil the rest of the conversation.
            messages = [m if m is question else replace(m, pictures=[]) for m in request.messages]
            return replace(request, messages=messages), quirks
        if changed := adapt(quirks, failure, request, body):
            return request, changed
        if request.tools and refuses_tools(failure):
            raise ToolsRefused(f"{self.name} does not take tools.") from None
        return None

    async def _wait(
        self, failure: Failure, wait: float | None, listen: Callable[[Delta], None]
    ) -> None:
        if wait is None or not failure.passing or (failure.retry_after or 0) > LONGEST_WAIT:
            raise self._problem(failure) from None
        wait = failure.retry_after or wait * random.uniform(0.75, 1)
        state = "is busy" if failure.status in (429, 503, 529) else "did not answer"
        listen(Status(text=f"The model {state}. Trying again in {max(1, round(wait))} s…"))
        await asyncio.sleep(wait)

    def _finish(
        self, request: Request, draft: Draft, origin: str, listen: Callable[[Delta], None]
    ) -> Reply:
        reply = draft.reply(origin)
        self.reasons |= bool(reply.reasoning)
        window = likely_window(request, draft.usage.input, draft.cached_tokens)
        if window and not draft.spoke:
            raise Overflow(window, guessed=True)
        draft.flush()
        if window:
            text = (
                f"The model's server read only about {draft.usage.input:,} tokens of the "
                "conversation, so this answer may have missed something. Ask again for one from "
                "a shorter prompt, or raise the server's context length."
            )
            listen(Truncated(text=text, window=window))
        return reply

    async def _find_name(self) -> None:
        if self.name:
            return
        async with self._naming:
            if not self.name:
                self.name = await self._first_model()
                self.label = f"{self.name} ({self.label})"

    async def _name_early(self) -> None:
        """So that the page can show the name. The first question reports any failure."""
        with suppress(Failure, Problem):
            await self._find_name()

    async def _first_model(self) -> str:
        listing: Any = None
        try:
            async with asyncio.timeout(self._timeout):
                listing = await self._connection.get("/models")
        except TimeoutError:
            raise self._timed_out(False) from None
        except Failure as failure:
            if not failure.no_such_path:
                raise
        models = listing
        if isinstance(listing, dict) and "data" in listing:
            models = listing["data"] or []
        if not isinstance(models, list):
            return "default"  # a server with no list has one model, and takes any name
        names = [str(model["id"]) for model in models if isinstance(model, dict) and "id" in model]
        for name in names:
            if not _NOT_FOR_CHAT.search(name):
                return name
        raise Unusable(f"The server at {self.label} has no chat model: load one there.")

    def _problem(self, failure: Failure) -> Problem:
        kind = Unusable if failure.turned_away else Problem
        return kind(explain(failure, self.label, self._key, self._advice))

    def _timed_out(self, overall: bool) -> Problem:
        what = "its reply went on too long" if overall else "it stopped sending its reply"
        return Problem(
            f"{self.label} timed out, as {what}: try again, or raise DOGEARED_MODEL_TIMEOUT "
            f"(now {self._timeout:g} s)."
        )


def _read(api: Api, events: list[Json], draft: Draft) -> None:
    try:
        for event in events:
            if event is DONE:
                draft.finished = True
            elif event.get("error") or "error" in (event.get("object"), event.get("type")):
                raise Failure(IN_STREAM, event.get("error") or event)
            else:
                api.read(event, draft)
    except (AttributeError, KeyError, TypeError):  # JSON, but not of this API
        raise Failure(GARBLED) from None
    finally:
        draft.flush()
