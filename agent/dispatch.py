"""The one way that tools are run, whether a model, its code or a person asks."""

import asyncio
import inspect
import json
import logging
import time
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from pydantic_core import from_json

from agent.context import Context
from agent.errors import Problem
from agent.events import STOPPED, Call, ToolFinished, ToolStarted
from agent.logs import redact
from agent.threads import in_thread
from agent.tool import Result, Tool
from agent.turn import Turn

logger = logging.getLogger(__name__)

MAX_CALLS_PER_STEP = 50
MAX_RESULT_CHARS = 40_000
REPEATED = "This exact call was already made in this turn. Its outcome is above."


async def run_all(turn: Turn, calls: Sequence[Call]) -> list[Result]:
    """Run calls at once, except that a change waits for those before it, and they for it."""
    results: list[Result] = []
    together: list[Call] = []
    for call in calls[:MAX_CALLS_PER_STEP]:
        tool = turn.tools.get(call.name)
        if tool and (tool.changes or tool.runs_code):
            results += await asyncio.gather(*(run(turn, call) for call in together))
            results.append(await run(turn, call))
            together = []
        else:
            together.append(call)
    return results + await asyncio.gather(*(run(turn, call) for call in together))


async def run(
    turn: Turn, call: Call, parent: str | None = None, deadlines: Sequence[asyncio.Timeout] = ()
) -> Result:
    """Run one call. Whatever goes wrong comes back as a result that a model can act on."""
    turn.emit(ToolStarted(id=call.id, name=call.name, arguments=call.arguments, parent=parent))
    started = time.monotonic()
    result, context = Result(STOPPED, ok=False), None
    try:
        tool = _find(turn, call.name)
        context = Context(turn, tool, call.id)
        context.deadlines += deadlines
        arguments = tool.validate(_parse(call.arguments))
        # Code cannot look back at an earlier result, as a model can.
        if tool.once and not parent and not context.by_person and _repeats(turn, tool, arguments):
            result = Result(REPEATED, summary="Skipped a repeated call")
        else:
            async with _change_lock(turn, tool):
                result = await _invoke(tool, context, arguments)
    except Problem as problem:
        result = Result(redact(str(problem)), ok=False)
    except Exception as error:
        logger.info("tool failed", extra={"tool": call.name}, exc_info=True)
        result = Result(
            redact(f"{call.name} failed with {type(error).__name__}: {error}"), ok=False
        )
    finally:
        change = context.change if context else None
        if change:
            change.open = False
        seconds = round(time.monotonic() - started, 3)
        logger.info("tool ran", extra={"tool": call.name, "ok": result.ok, "seconds": seconds})
        turn.emit(
            ToolFinished(
                id=call.id,
                ok=result.ok,
                text=_within_limit(result.text),
                seconds=seconds,
                summary=result.summary,
                views=result.views,
                change=change.id if change and change.made else None,
            )
        )
    if change and change.made and turn.save:
        await turn.save()  # so that even a crash leaves the change shown, and undoable
    return result


async def why_unavailable(tool: Tool, context: Context) -> str | None:
    return await asyncio.to_thread(tool.unavailable, context) if tool.unavailable else None


def warm(turn: Turn, name: str, arguments: str) -> None:
    """Show a tool the arguments that the model has finished writing so far."""
    tool = turn.tools.get(name)
    if tool and tool.warm and not tool.approval:
        try:
            tool.warm(Context(turn, tool), from_json(arguments, allow_partial=True))
        except Exception:  # the real call will report it
            logger.debug("head start failed", extra={"tool": name}, exc_info=True)


def _find(turn: Turn, name: str) -> Tool:
    if name not in turn.tools:
        known = ", ".join(tool.name for tool in turn.tools.values() if tool.for_model)
        raise Problem(f"There is no tool called {name} here. The tools are: {known or 'none'}.")
    return turn.tools[name]


def _parse(arguments: str) -> dict[str, Any]:
    try:
        parsed = from_json(arguments.strip() or "{}", allow_inf_nan=False)
    except ValueError as error:
        raise Problem(f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(parsed, dict | None):
        raise Problem("The arguments must be a JSON object.")
    return parsed or {}


def _repeats(turn: Turn, tool: Tool, arguments: dict[str, Any]) -> bool:
    key = tool.name + json.dumps(arguments, sort_keys=True, default=str)
    repeated = key in turn.calls_made
    turn.calls_made.add(key)
    return repeated


def _change_lock(turn: Turn, tool: Tool) -> AbstractAsyncContextManager[None]:
    if not tool.changes:
        return nullcontext()
    return turn.runtime.change_locks.setdefault(turn.visitor.id, asyncio.Lock())


async def _invoke(tool: Tool, context: Context, arguments: dict[str, Any]) -> Result:
    try:
        async with asyncio.timeout(tool.seconds) as deadline:
            context.deadlines.append(deadline)
            if reason := await why_unavailable(tool, context):
                raise Problem(reason)
            if tool.approval:
                await context.approve(_approval_question(tool, arguments))
            if tool.context_parameter:
                arguments = {**arguments, tool.context_parameter: context}
            if inspect.iscoroutinefunction(tool.function):
                return Result.of(await tool.function(**arguments))
            return Result.of(await in_thread(tool.function, **arguments))
    except TimeoutError:
        if not deadline.expired():
            raise
        raise Problem(f"{tool.name} did not finish within {tool.seconds:g} seconds.") from None


def _approval_question(tool: Tool, arguments: dict[str, Any]) -> str:
    # Indented, so that a value's own lines cannot pass for other arguments.
    shown = [f"{name}: {value}".replace("\n", "\n    ") for name, value in arguments.items()]
    return "\n".join([f"Run {tool.name}?", *shown])


def _within_limit(text: str) -> str:
    if len(text) <= MAX_RESULT_CHARS:
        return text
    return f"{text[:MAX_RESULT_CHARS]}\n(Cut to {MAX_RESULT_CHARS:,} of {len(text):,} characters.)"
