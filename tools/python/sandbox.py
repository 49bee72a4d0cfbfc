"""Runs code in pydantic-monty's worker processes, one step between outside calls at a time."""

import asyncio
import reprlib
import time
from collections.abc import AsyncIterator, Awaitable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pydantic_monty as monty
from pydantic import PositiveFloat, PositiveInt

from agent import Context, Problem, ToolSettings
from tools.python import functions
from tools.python.rewrite import LATER, PRELUDE, rewrite

T = TypeVar("T")
Paused = monty.AsyncFunctionSnapshot | monty.AsyncNameLookupSnapshot | monty.AsyncFutureSnapshot

MOST_CODE_CHARS = 50_000
MOST_OUTPUT_CHARS = 16_000
MOST_ERROR_CHARS = 2_000
MOST_CALLS = 50
MOST_KEPT_MB = 16
QUEUE_SECONDS = 30
NOT_KEPT = "Variables from this code were not kept."
_OWN_LINES = frozenset(line.strip() for line in PRELUDE.splitlines())


class PythonSettings(ToolSettings):
    python_seconds: PositiveFloat = 5
    python_memory_mb: PositiveInt = 128
    python_workers: PositiveInt = 16


@dataclass(frozen=True)
class Outcome:
    text: str
    ok: bool


@dataclass
class _Variables:
    """Kept outside the workers, so that a turn holds none while its model thinks."""

    saved: bytes | None = None
    names: set[str] = field(default_factory=set)


class _Workers:
    def __init__(self) -> None:
        self.settings = PythonSettings()
        self._pool: monty.AsyncMonty | None = None
        self._opening = asyncio.Lock()

    @asynccontextmanager
    async def session(self, zone: str) -> AsyncIterator[monty.AsyncMontySession]:
        async with self._opening:
            if self._pool is None:
                self._pool = await monty.AsyncMonty(
                    min_processes=0,
                    max_processes=self.settings.python_workers,
                    checkout_timeout=QUEUE_SECONDS,
                ).__aenter__()
        checkout = self._pool.checkout(
            limits={
                "max_memory": self.settings.python_memory_mb * 2**20,
                # _Run keeps the time. This ends a worker whose host has died.
                "max_feed_duration_secs": self.settings.python_seconds + 1,
            },
            os_policy={"timezone": zone, "sleep": "call_host"},
        )
        async with AsyncExitStack() as stack:
            try:
                session = await stack.enter_async_context(checkout)
            except TimeoutError:
                raise Problem("Too much code is running just now. Try again shortly.") from None
            yield session

    async def close(self) -> None:
        if self._pool:
            await self._pool.__aexit__(None, None, None)


async def execute(code: str, context: Context) -> Outcome:
    if len(code) > MOST_CODE_CHARS:
        raise Problem(f"The code is longer than {MOST_CODE_CHARS:,} characters.")
    workers, variables = context.shared(_Workers), context.per_turn(_Variables)
    run = _Run(context, workers.settings.python_seconds)
    code = await asyncio.to_thread(rewrite, code, run.tools, MOST_OUTPUT_CHARS + 1, variables.names)
    async with workers.session(context.visitor.zone) as session:
        if variables.saved:
            await session.load_session(variables.saved)
        else:
            await session.feed_run(PRELUDE)
        ok, sound = True, True
        try:
            ending = await run.to_end(session, code)
        except _Answered as answered:
            context.finish(str(answered))
            return Outcome(_joined(run.printed, str(answered)), ok=True)
        except _Limit as limit:
            ending, ok, sound = str(limit), False, False
        except monty.MontyError as error:
            ending, ok = _explain(error), False
            sound = not isinstance(error.exception(), MemoryError | TimeoutError)
        if not (sound and await _keep(session, variables)):
            ending = f"{ending}\n{NOT_KEPT}".strip()
    return Outcome(_joined(run.printed, ending), ok)


async def _keep(session: monty.AsyncMontySession, variables: _Variables) -> bool:
    with suppress(monty.MontyError, RuntimeError):  # the worker is gone
        if len(saved := await session.dump()) <= MOST_KEPT_MB * 2**20:
            variables.saved = saved
            return True
    return False


class _Limit(Exception):
    """Raised outside the sandbox, so the code cannot catch it."""


class _Answered(Exception):
    """The code called final_answer, with this text."""


class _Run:
    """One piece of code. Its clock stands still while it waits for a tool."""

    def __init__(self, context: Context, seconds: float) -> None:
        self.tools = {tool.name for tool in context.tools}
        self.printed = ""
        self._context = context
        self._seconds = self._seconds_left = seconds
        self._charged_until = 0.0
        self._calls = 0
        self._pending: dict[int, asyncio.Task[monty.ExternalSettledResult]] = {}

    async def to_end(self, session: monty.AsyncMontySession, code: str) -> str:
        """The last value, as text."""
        try:
            step = await self._timed(session.feed_start(code, print_callback=self._print))
            while not isinstance(step, monty.MontyComplete):
                step = await self._timed(await self._resumption(step))
        finally:
            for task in self._pending.values():
                task.cancel()
            await asyncio.gather(*self._pending.values(), return_exceptions=True)
        value = step.output
        return "" if value is None else value if isinstance(value, str) else reprlib.repr(value)

    async def _resumption(self, step: Paused) -> Awaitable[monty.AsyncSnapshot]:
        """Do what the code is waiting for, and return what lets it go on."""
        if isinstance(step, monty.AsyncNameLookupSnapshot):
            if step.variable_name in self.tools:
                return step.resume(value=_stand_in(step.variable_name))
            return step.resume()
        if isinstance(step, monty.AsyncFutureSnapshot):
            return step.resume(await self._settled(step.pending_call_ids))

        name = step.function_name.removeprefix(LATER)
        later = step.allow_eager_await or name != step.function_name
        if step.is_os_function and name in ("time.sleep", "asyncio.sleep"):
            now = time.monotonic()
            self._charge_sleep(now, now + step.args[0])
            if self._seconds_left <= 0:
                raise self._out_of_time()
            work, later = self._sleep(step.args[0]), name == "asyncio.sleep"
        elif name in self.tools:
            self._calls += 1
            if self._calls > MOST_CALLS:
                raise _Limit(f"The code was stopped: it may call tools {MOST_CALLS} times.")
            work = functions.call(self._context, name, step.args, step.kwargs)
        elif name == "final_answer":
            try:
                raise _Answered(functions.answer(step.args, step.kwargs))
            except Problem as problem:
                return step.resume({"exception": TypeError(str(problem))})
        else:
            return step.resume_auto()  # an unknown name, a file or the environment: an error
        if later:
            self._pending[step.call_id] = asyncio.create_task(_result(work))
            return step.resume({"future": ...})
        return step.resume(await _result(work))

    async def _settled(self, ids: list[int]) -> dict[int, monty.ExternalSettledResult]:
        if ended := set(ids) - set(self._pending):
            error = RuntimeError("This call ended with the code that began it. Make it again.")
            return {key: {"exception": error} for key in ended}
        await asyncio.wait([self._pending[key] for key in ids], return_when="FIRST_COMPLETED")
        return {key: self._pending.pop(key).result() for key in ids if self._pending[key].done()}

    async def _timed(self, running: Awaitable[T]) -> T:
        started = time.monotonic()
        try:
            return await asyncio.wait_for(running, self._seconds_left)  # cancelling kills it
        except TimeoutError:
            raise self._out_of_time() from None
        finally:
            self._seconds_left -= time.monotonic() - started

    async def _sleep(self, seconds: float) -> None:
        due = time.monotonic() + seconds
        await asyncio.sleep(seconds)
        self._charge_sleep(due, time.monotonic())  # many short sleeps overrun by much

    def _charge_sleep(self, start: float, end: float) -> None:
        """Time in which several sleeps overlap counts once."""
        self._seconds_left -= max(0, end - max(start, self._charged_until))
        self._charged_until = max(self._charged_until, end)

    def _out_of_time(self) -> _Limit:
        return _Limit(f"The code was stopped: its time limit is {self._seconds:g} seconds.")

    def _print(self, stream: str, text: str) -> None:
        self.printed += text[: MOST_OUTPUT_CHARS + 1 - len(self.printed)]


async def _result(work: Coroutine[Any, Any, Any]) -> monty.ExternalSettledResult:
    try:
        return {"return_value": await work}
    except Problem as problem:
        return {"exception": RuntimeError(str(problem))}


def _stand_in(name: str) -> object:
    """A tool as a value. The sandbox keeps only its name, and reports calls under that."""

    def function() -> None: ...

    function.__name__ = name
    return function


def _explain(error: monty.MontyError) -> str:
    """The failing line is quoted, since rewriting changed the numbers of the lines."""
    if not isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError):
        return f"The sandbox failed: {error}"
    lines = [(frame.source_line or "").strip() for frame in error.traceback()]
    line = next((line for line in reversed(lines) if line and line not in _OWN_LINES), "")
    if line.startswith("_shown("):
        line = line.removeprefix("_shown(").rpartition(",")[0]
    line = line.replace(LATER, "").replace("_gather(", "asyncio.gather(")
    message = error.display("type-msg")[:MOST_ERROR_CHARS]
    return f"{message}\nIn: {line[:200]}" if line else message


def _joined(printed: str, ending: str) -> str:
    """A flood of printing must not push out the error or the last value."""
    ending = _cut(ending, max(MOST_OUTPUT_CHARS - len(printed), MOST_OUTPUT_CHARS // 4))
    printed = _cut(printed.rstrip("\n"), MOST_OUTPUT_CHARS - len(ending))
    return "\n".join(part for part in (printed, ending) if part)


def _cut(text: str, most: int) -> str:
    note = f"\n(Cut: output is limited to {MOST_OUTPUT_CHARS:,} characters.)"
    return text if len(text) <= most else text[: max(0, most - len(note) - 1)] + note
