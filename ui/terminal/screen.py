"""Three ways to show a turn: JSON lines, plain text for a pipe, and Markdown for a person."""

import json
import sys
from typing import Protocol

from agent.events import Done, Event, Notice, Status, TextDelta
from ui import labels
from ui.terminal.output import plain, say, warn


class Screen(Protocol):
    def show(self, event: Event) -> None: ...

    def pause(self) -> None:
        """Make way for a question to the user."""


class JsonScreen:
    def show(self, event: Event) -> None:
        say(json.dumps(event.model_dump(mode="json")))

    def pause(self) -> None:
        pass


class PlainScreen:
    """The answer and its sources go to stdout, and all else to stderr."""

    def __init__(self) -> None:
        self._waiting_for = ""

    def show(self, event: Event) -> None:
        match event:
            case TextDelta(text=text):
                say(plain(text), end="")
            case Notice(text=text):
                warn(text)
            case Status(text=text) if sys.stderr.isatty() and text[:12] != self._waiting_for:
                self._waiting_for = text[:12]  # not again for each percent of a download
                warn(text)
            case Done(answer=answer):
                notes = labels.footnotes(event)
                say(
                    plain("\n".join(["", "", *notes] if notes else [""])),
                    end="\n" if answer else "",
                )

    def pause(self) -> None:
        pass
