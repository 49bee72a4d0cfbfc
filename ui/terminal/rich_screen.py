"""A turn as a person sees it in a terminal."""

from rich.console import Console
from rich.live import Live
from rich.markdown import Markdown
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from agent import views
from agent.events import (
    Done,
    Event,
    Notice,
    Plan,
    Reply,
    Status,
    TextDelta,
    ToolFinished,
    ToolStarted,
)
from ui import labels
from ui.terminal.output import plain


class RichScreen:
    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False)
        self._steps: dict[str, ToolStarted] = {}
        self._text = ""
        self._spinner = Spinner("dots", style="dim")
        # Drawn afresh ten times a second, however fast the words arrive.
        self._live = Live(
            console=self._console, get_renderable=self._now, refresh_per_second=10, transient=True
        )

    def show(self, event: Event) -> None:
        self._live.start()
        self._spinner.text = Text("")
        match event:
            case TextDelta(text=text):
                self._text += plain(text)
            case Status(text=text):
                self._spinner.text = Text(plain(text), style="dim")
            case Reply() if self._text:
                text, self._text = self._text, ""
                self._console.print(Markdown(text, hyperlinks=False))
            case Plan(steps=steps):
                self._print("\n".join(f"○ {step}" for step in steps.values()), "dim")
            case ToolStarted():
                self._steps[event.id] = event
                self._spinner.text = Text(plain(labels.step(event, None)), style="dim")
            case ToolFinished():
                self._step(event)
            case Notice(text=text):
                self._print(text, "yellow")
            case Done():
                self._live.stop()
                for line in labels.footnotes(event):
                    self._print(line, "yellow" if line.startswith("!") else "cyan")
                self._print(labels.cost(event), "dim")

    def pause(self) -> None:
        self._live.stop()

    def _now(self) -> Markdown | Spinner:
        return Markdown(self._text, hyperlinks=False) if self._text else self._spinner

    def _step(self, finished: ToolFinished) -> None:
        started = self._steps[finished.id]
        mark = "  " * bool(started.parent) + ("✓" if finished.ok else "✗")
        self._print(f"{mark} {labels.step(started, finished)}, {finished.seconds:.1f} s", "dim")
        for view in finished.views:
            if isinstance(view, views.Table):
                table = Table(*map(plain, view.columns), caption=plain(view.caption) or None)
                for row in view.rows:
                    table.add_row(*map(plain, row))
                self._console.print(table)
            elif isinstance(view, views.Code):
                self._print(f"{view.code}\n→ {view.output}", "dim")

    def _print(self, text: str, style: str) -> None:
        self._console.print(plain(text), style=style)
