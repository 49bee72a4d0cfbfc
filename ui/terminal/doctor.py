"""The `doctor` command: check the set-up, and say how to mend what fails."""

import asyncio
import json
import secrets
from argparse import Namespace
from collections.abc import Awaitable
from contextlib import AsyncExitStack, closing

from agent import evaluation, tool
from agent.chat import Chat
from agent.context import Context
from agent.direct import Bench
from agent.dispatch import why_unavailable
from agent.errors import Problem
from agent.logs import redact
from agent.models.choose import choose_model
from agent.prompts import Assistant
from agent.runtime import Runtime
from agent.settings import Settings
from agent.store import Store
from agent.tool import Tool
from agent.visitor import Visitor
from ui.terminal.evaluate import status_printer
from ui.terminal.output import plain

RESTORE_PROMPTS = "Mend that, or unset DOGEARED_PROMPTS if it names the wrong file."


class Report:
    def __init__(self) -> None:
        self.failures = 0

    def line(self, verdict: str, subject: str, text: str) -> None:
        self.failures += verdict == "FAIL"
        print(plain(redact(f"{verdict:4}  {subject}: {' '.join(text.split())}")), flush=True)

    async def check(self, subject: str, finding: Awaitable[str], cure: str = "") -> bool:
        try:
            self.line("ok", subject, await finding)
        except Problem as problem:
            self.line("FAIL", subject, f"{problem} {cure}")
            return False
        return True


async def main(settings: Settings, options: Namespace) -> int:
    report = Report()
    await report.check("storage", asyncio.to_thread(_storage, settings))
    async with AsyncExitStack() as stack:
        try:
            runtime = await stack.enter_async_context(evaluation.scratch_runtime(settings))
        except Problem as problem:
            report.line("FAIL", "tools", str(problem))
            return 1
        for failure in runtime.toolbox.failures:
            report.line("FAIL", "tools", f"{failure.rstrip('.')}. Mend it, or remove it.")
        report.line("ok", "tools", f"{len(runtime.toolbox.tools)} loaded.")
        prompts_work = await report.check("prompts", _prompts(runtime), RESTORE_PROMPTS)
        await asyncio.gather(*(_try(runtime, it, report) for it in runtime.toolbox.tools.values()))
        if prompts_work:
            await report.check("model", _model(runtime, settings))
        else:
            report.line("skip", "model", "It cannot be tried without the prompts.")
    print(f"\n{report.failures} to mend." if report.failures else "\nAll is well.")
    return int(report.failures > 0)


def _storage(settings: Settings) -> str:
    with closing(Store(settings)) as store:
        store.counters.set_flag("doctor", "wrote this")
        return f"Can write to {settings.data_dir if store.database.is_sqlite else 'PostgreSQL'}."


async def _prompts(runtime: Runtime) -> str:
    if faults := list(runtime.prompts.wrong_examples(runtime.toolbox)):
        raise Problem(faults[0])
    return f"{len(runtime.prompts.assistants)} assistants in {runtime.settings.prompts}."


async def _try(runtime: Runtime, tried: Tool, report: Report) -> None:
    if tried.check is None:
        return
    bench = Bench(runtime, Visitor())
    if reason := await why_unavailable(tried, Context(bench.turn, tried)):
        report.line("skip", tried.name, reason)
        return
    arguments = json.dumps(tried.check)
    result = await bench.call(tried.name, arguments)
    if result.ok:
        report.line("ok", tried.name, f"{result.summary or 'It works'}.")
    else:
        cure = "Check its service, its settings (docs/settings.md) and this computer's connection"
        again = f"then try: dogeared tool {tried.name} '{arguments}'"
        report.line("FAIL", tried.name, f"{result.text[:300]} {cure}, {again}")


async def _model(runtime: Runtime, settings: Settings) -> str:
    """The model cannot guess the number, so saying it shows that the whole round trip works."""
    number = str(1_000 + secrets.randbelow(9_000))

    @tool
    def get_test_number() -> str:
        """Get the test number."""
        return f"The test number is {number}."

    runtime.toolbox.add(get_test_number, "The doctor's tool")
    runtime.prompts.add_assistant(
        "doctor", Assistant(instructions="Use your tool.", tools=[get_test_number.name])
    )
    case = evaluation.Case(assistant="doctor", messages=["Get the test number."], says=[number])
    chat = Chat(runtime, choose_model(settings))
    try:
        outcome = await evaluation.run(chat, case, status_printer())
    finally:
        await chat.close()
    model = chat.model
    if outcome.done.error:
        raise Problem(outcome.done.error)
    if outcome.faults:
        fault = "ignored its tool's result" if outcome.steps else "did not call its tool"
        cure = "DOGEARED_STYLE=json, or " if model.style == "native" else ""
        raise Problem(f"{model.label} answered, but {fault}. Try {cure}a larger model.")
    return f"{model.label} called a tool ({model.style} style) in {outcome.seconds:.1f} s."
