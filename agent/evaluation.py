"""Scoring a model and its prompts on a file of cases. docs/prompts.md describes the file."""

import json
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic_core import from_json

from agent.chat import Chat
from agent.direct import Bench
from agent.errors import Problem
from agent.events import Done, Event, Status, ToolStarted, only
from agent.models import Model
from agent.opening import Ask
from agent.prompts import Section, read_yaml
from agent.runtime import Runtime
from agent.settings import Settings
from agent.tool import Tool
from agent.visitor import Visitor

NOTHING = ("", "null", "false")

# One item may stand without its list, and a tool's name without arguments.
_Listed = BeforeValidator(lambda value: value if isinstance(value, list | None) else [value])
_Call = Annotated[
    dict[str, Annotated[dict[str, Any], BeforeValidator(lambda arguments: arguments or {})]],
    BeforeValidator(lambda call: {call: {}} if isinstance(call, str) else call),
]
Texts = Annotated[list[Annotated[str, Field(min_length=1)]], _Listed]


class Case(Section):
    name: str = ""
    assistant: str = "assistant"
    given: Annotated[list[_Call], _Listed] = Field([])  # run first, with no model
    messages: Texts = Field(min_length=1)  # the last one's turn is judged
    calls: Annotated[list[_Call] | None, _Listed] = None
    may_call: Texts = Field([])
    says: Texts = Field([])
    never_says: Texts = Field([])
    results: dict[str, str] = Field({})
    available: Texts = Field([])

    @property
    def title(self) -> str:
        return self.name or " ".join(" / ".join(self.messages).split())


class _File(Section):
    results: dict[str, str] = Field({})
    available: Texts = Field([])
    cases: list[Case] = Field(min_length=1)


@dataclass(frozen=True)
class Outcome:
    case: Case
    faults: list[str]
    steps: list[ToolStarted]
    done: Done
    seconds: float  # the last turn's


def read_cases(path: Path) -> list[Case]:
    file = read_yaml(path.expanduser(), _File, all_text=True)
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
        if unknown := set(arguments) - set(tools[name].parameters.get("properties", {})):
            raise Problem(f"In the case “{case.title}”, {name} has no argument {min(unknown)}.")


async def run(chat: Chat, case: Case, tell: Callable[[str], None] = lambda status: None) -> Outcome:
    """Only for a scratch chat: each case starts by deleting all that the owner has there."""
    visitor, toolbox = Visitor(), chat.runtime.toolbox
    await chat.forget(visitor)
    for call in case.given:
        for name, arguments in call.items():
            given = json.dumps(arguments)
            if not (result := await Bench(chat.runtime, visitor).call(name, given)).ok:
                raise Problem(f"In the case “{case.title}”, {name} failed: {result.text}")
    real = toolbox.tools
    toolbox.tools = {name: _as_in(case, tool) for name, tool in real.items()}
    try:
        conversation = None
        for text in case.messages:
            started = time.monotonic()
            turn = await chat.send(
                visitor, Ask(text, conversation=conversation, assistant=case.assistant)
            )
            async for event in turn.events():
                if isinstance(event, Status):
                    tell(event.text)
            assert turn.done
            conversation = turn.conversation
            if turn.done.error:
                break
    finally:
        toolbox.tools = real
    assert turn.done
    steps = only(ToolStarted, turn.turn.log)
    faults = judge(case, turn.turn.log, turn.done, real)
    return Outcome(case, faults, steps, turn.done, time.monotonic() - started)


def judge(case: Case, log: list[Event], done: Done, tools: Mapping[str, Tool]) -> list[str]:
    if done.error:
        return [done.error]
    faults = []
    if case.calls is not None:
        steps = only(ToolStarted, log)
        expected = [item for call in case.calls for item in call.items()]
        faults += [
            f"did not call {name} {json.dumps(wanted, ensure_ascii=False)}"
            for name, wanted in expected
            if not any(_is(step, name, wanted, tools) for step in steps)
        ]
        wrappers = {step.parent for step in steps}  # code is judged by the calls that it makes
        if steps and "final_answer(" in steps[-1].arguments:  # or it is only how code answers
            wrappers.add(steps[-1].id)
        faults += [
            f"called {step.name} {step.arguments}"
            for step in steps
            if step.name not in case.may_call
            and step.id not in wrappers
            and not any(_is(step, name, wanted, tools) for name, wanted in expected)
        ]
    faults += [f"did not say “{text}”" for text in case.says if not _holds(done.answer, text)]
    faults += [f"said “{text}”" for text in case.never_says if _holds(done.answer, text)]
    return faults


def _is(step: ToolStarted, name: str, wanted: dict[str, Any], tools: Mapping[str, Tool]) -> bool:
    try:
        arguments = dict(from_json(step.arguments or "{}"))
    except (ValueError, TypeError):
        return False
    shapes = tools[name].parameters.get("properties", {})
    # A choice from a list must be the very one: "read" is also a part of "to-read".
    chosen = [key for key in wanted if "enum" in shapes[key] and wanted[key] not in NOTHING]
    exact = all(
        str(arguments.get(key)).casefold() in wanted[key].casefold().split("|") for key in chosen
    )
    return step.name == name and exact and _fits(arguments, wanted)


def _fits(given: Any, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return all(_fits(given, part) for part in wanted)
    if wanted in NOTHING:
        return not given
    if isinstance(given, list):
        return any(_fits(part, wanted) for part in given)
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(_fits(given.get(k), v) for k, v in wanted.items())
    if type(given) in (int, float):
        return wanted in (str(given), f"{given:g}", str(float(given)))
    return given is not None and _holds(str(given), wanted)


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
