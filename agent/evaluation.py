"""Scoring a model and its prompts on a file of cases. docs/prompts.md describes the file."""

import json
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import Field
from pydantic_core import from_json

from agent.chat import Chat
from agent.direct import Bench
from agent.errors import Problem
from agent.events import Done, Event, Status, ToolStarted, only
from agent.models import Model
from agent.opening import Ask
from agent.prompts import Calls, Section, read_yaml
from agent.runtime import Runtime
from agent.settings import Settings
from agent.tool import Tool
from agent.visitor import Visitor


class Case(Section):
    name: str = ""
    assistant: str = "assistant"
    given: Calls = Field([], description="run first, with no model")
    messages: list[str] = Field(min_length=1, description="the last one's turn is judged")
    calls: Calls | None = None
    may_call: list[str] = Field([])
    says: list[str] = Field([])
    never_says: list[str] = Field([])
    results: dict[str, str] = Field({})
    available: list[str] = Field([])

    @property
    def title(self) -> str:
        return self.name or " ".join(" / ".join(self.messages).split())


class _File(Section):
    results: dict[str, str] = Field({})
    available: list[str] = Field([])
    cases: list[Case] = Field(min_length=1)


@dataclass(frozen=True)
class Outcome:
    case: Case
    faults: list[str]
    steps: list[ToolStarted]
    done: Done
    seconds: float  # the last turn's


def read_cases(path: Path) -> list[Case]:
    file = read_yaml(path, _File)
    for case in file.cases:
        case.results = file.results | case.results
        case.available = file.available + case.available
    return file.cases


@asynccontextmanager
async def scratch_runtime(settings: Settings) -> AsyncIterator[Runtime]:
    """The owner's tools and prompts, on a database that is thrown away."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        apart = settings.model_copy(update={"data_dir": Path(folder), "database_url": None})
        runtime = Runtime(apart)
        try:
            await runtime.connect()
            yield runtime
        finally:
            await runtime.close()


@asynccontextmanager
async def scratch_chat(settings: Settings, model: Model) -> AsyncIterator[Chat]:
    async with scratch_runtime(settings) as runtime:
        chat = Chat(runtime, model)
        try:
            yield chat
        finally:
            await chat.close()


def check(runtime: Runtime, case: Case) -> None:
    """A misspelt name would fail for ever, or pass for ever, and blame the model."""
    runtime.prompts.assistant(case.assistant)
    if case.calls is None and not (case.says or case.never_says):
        raise Problem(f"The case “{case.title}” expects nothing: give it calls or says.")
    tools = runtime.toolbox.tools
    named = [item for call in [*case.given, *(case.calls or [])] for item in call.items()]
    for name, arguments in [
        *named,
        *((name, {}) for name in [*case.may_call, *case.results, *case.available]),
    ]:
        if name not in tools:
            raise Problem(f"The case “{case.title}” names an unknown tool, {name}.")
        if unknown := set(arguments or {}) - set(tools[name].parameters.get("properties", {})):
            raise Problem(f"In the case “{case.title}”, {name} has no argument {min(unknown)}.")


async def run(chat: Chat, case: Case, tell: Callable[[str], None] = lambda status: None) -> Outcome:
    """Only for a scratch chat: each case starts by deleting all that the owner has there."""
    visitor, toolbox = Visitor(), chat.runtime.toolbox
    await chat.forget(visitor)
    for call in case.given:
        for name, arguments in call.items():
            given = json.dumps(arguments or {}, default=str)
            if not (result := await Bench(chat.runtime, visitor).call(name, given)).ok:
                raise Problem(f"In the case “{case.title}”, {name} failed: {result.text}")
    real = toolbox.tools
    toolbox.tools = {name: _as_in(case, tool) for name, tool in real.items()}
    try:
        conversation = None
        for text in case.messages:
            started = time.monotonic()
            turn = await chat.send(visitor, Ask(text, conversation, case.assistant))
            async for event in turn.events():
                if isinstance(event, Status):
                    tell(event.text)
            assert turn.done
            conversation = turn.conversation
            if turn.done.error:
                break
    finally:
        toolbox.tools = real
    steps = only(ToolStarted, turn.turn.log)
    faults = judge(case, turn.turn.log, turn.done)
    return Outcome(case, faults, steps, turn.done, time.monotonic() - started)


def judge(case: Case, log: list[Event], done: Done) -> list[str]:
    if done.error:
        return [done.error]
    faults = []
    if case.calls is not None:
        steps = only(ToolStarted, log)
        expected = [item for call in case.calls for item in call.items()]
        faults += [
            f"did not call {name} {json.dumps(wanted or {}, ensure_ascii=False, default=str)}"
            for name, wanted in expected
            if not any(_is(step, name, wanted) for step in steps)
        ]
        wrappers = {step.parent for step in steps}  # code is judged by the calls that it makes
        faults += [
            f"called {step.name} {step.arguments}"
            for step in steps
            if step.name not in case.may_call
            and step.id not in wrappers
            and not any(_is(step, name, wanted) for name, wanted in expected)
        ]
    faults += [f"did not say “{text}”" for text in case.says if not _holds(done.answer, text)]
    faults += [f"said “{text}”" for text in case.never_says if _holds(done.answer, text)]
    return faults


def _is(step: ToolStarted, name: str, wanted: dict[str, Any] | None) -> bool:
    try:
        arguments = dict(from_json(step.arguments or "{}"))
    except (ValueError, TypeError):
        return False
    fits = (_fits(arguments.get(key), value) for key, value in (wanted or {}).items())
    return step.name == name and all(fits)


def _fits(given: Any, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return all(_fits(given, part) for part in wanted)
    if isinstance(given, list):
        return any(_fits(part, wanted) for part in given)
    if wanted is None or wanted is False:
        return not given
    if isinstance(wanted, str):
        return given is not None and _holds(str(given), wanted)
    return bool(given == wanted or given == str(wanted))


def _holds(text: str, wanted: str) -> bool:
    return any(choice.strip().casefold() in text.casefold() for choice in wanted.split("|"))


def _as_in(case: Case, tool: Tool) -> Tool:
    if tool.name in case.available:
        tool = replace(tool, unavailable=None)
    if tool.name in case.results:
        tool = replace(
            tool, function=lambda **_: case.results[tool.name], warm=None, approval=False
        )
    return tool
