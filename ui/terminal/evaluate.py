"""The `eval` command: score the configured model and prompts on a file of cases."""

import re
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from statistics import median

from rich.console import Console
from rich.table import Table
from rich.text import Text

from agent import evaluation
from agent.errors import Problem
from agent.evaluation import Outcome
from agent.models.choose import choose_model
from agent.settings import ROOT, Settings
from ui.terminal.output import plain, warn

HOPELESS = 3  # cases that end in the same error, from the first on


async def main(settings: Settings, options: Namespace) -> int:
    cases = evaluation.read_cases(Path(options.file or ROOT / "evals.yaml"))
    if options.only:
        cases = [case for case in cases if options.only.casefold() in case.title.casefold()]
        if not cases:
            raise Problem(f"No case has “{options.only}” in its name.")
    outcomes: list[Outcome] = []
    async with evaluation.scratch_chat(settings, choose_model(settings)) as chat:
        for failure in chat.runtime.toolbox.failures:
            warn(failure)
        for case in cases:
            evaluation.check(chat.runtime, case)
        tell = status_printer()
        for number, case in enumerate(cases, 1):
            warn(f"{number}/{len(cases)} {case.title[:80]}")
            outcomes.append(await evaluation.run(chat, case, tell))
            errors = {outcome.done.error for outcome in outcomes}
            if number == HOPELESS and len(errors) == 1 and (error := errors.pop()):
                raise Problem(error)
    _show(outcomes, chat.model.label)
    return int(any(outcome.faults for outcome in outcomes))


def status_printer() -> Callable[[str], None]:
    """Prints what is being waited for, with a percentage only at every tenth."""
    last = ""

    def tell(status: str) -> None:
        nonlocal last
        if (rounded := re.sub(r"\d%", "", status)) != last:
            last = rounded
            warn(f"  {status}")

    return tell


def _show(outcomes: list[Outcome], model: str) -> None:
    table = Table("Result", "Case", "Seconds", "Faults", box=None, pad_edge=False)
    for outcome in outcomes:
        table.add_row(
            Text("FAIL", "red") if outcome.faults else Text("pass", "green"),
            Text(plain(outcome.case.title[:80])),
            f"{outcome.seconds:.1f}",
            Text(plain("\n".join(outcome.faults))),
        )
    console = Console()
    if not console.is_terminal:
        console.width = 240  # a log is searched by line, so rows should not wrap
    console.print(table)
    passed = sum(not outcome.faults for outcome in outcomes)
    seconds = median(outcome.seconds for outcome in outcomes)
    print(f"\n{passed} of {len(outcomes)} passed with {model}; median {seconds:.1f} s a turn.")
