"""The `tool` command: list the tools, or run one with no model."""

import json
import sys
from argparse import Namespace

from pydantic_core import to_jsonable_python

from agent.direct import Bench
from agent.errors import Problem
from agent.runtime import Runtime
from agent.settings import Settings
from agent.threads import in_thread
from agent.toolbox import discover
from ui.terminal.output import claim_stdout, plain, save_file, say
from ui.terminal.owner import owner


async def main(settings: Settings, options: Namespace) -> int:
    claim_stdout()
    runtime = Runtime(settings, discover(settings.tools_dir, options.name))
    try:
        if options.name not in runtime.toolbox.tools:
            await runtime.connect()
        if options.name is None:
            _list(runtime)
            return 0
        if options.name not in runtime.toolbox.tools:
            skipped = "".join(f" {failure}" for failure in runtime.toolbox.failures)
            raise Problem(f"There is no tool called {options.name}; `tool` lists them.{skipped}")
        bench = Bench(runtime, owner(), reads_paths=True)
        if options.arguments == "-":
            await _run_lines(bench, options.name)
            return 0
        result = await bench.call(options.name, options.arguments)
        if not result.ok:
            raise Problem(plain(result.text))
        say(plain(result.text))
        for view in result.views:
            save_file(runtime, view)
        return 0
    finally:
        await runtime.close()


def _list(runtime: Runtime) -> None:
    tools = runtime.toolbox.tools
    width = max(map(len, tools), default=0)
    for name, tool in sorted(tools.items()):
        say(plain(f"{name:{width}}  {tool.description.partition('. ')[0].rstrip('.')}."))
    for failure in runtime.toolbox.failures:
        say(failure)


async def _run_lines(bench: Bench, name: str) -> None:
    while line := await in_thread(sys.stdin.readline):
        if line.strip():
            result = await bench.call(name, line.lstrip("\ufeff"))
            data = to_jsonable_python(result.data, fallback=str, inf_nan_mode="null")
            say(json.dumps({"ok": result.ok, "text": result.text, "data": data}))
