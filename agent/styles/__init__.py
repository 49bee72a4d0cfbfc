"""How a call is written and read. Each style is a module with one function, `reply`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from agent.events import Reply
from agent.models import Delta, ToolSpec
from agent.turn import Turn


@dataclass(frozen=True)
class Step:
    """What the loop wants the model to know for its next reply."""

    instructions: str  # changes rarely, so it goes first, where prefix caches keep it
    situation: str  # changes often: the date, tools' notes, the summary of old turns
    tools: list[ToolSpec]
    must_answer: bool  # no more calls


class Style(Protocol):
    async def reply(self, turn: Turn, step: Step, listen: Callable[[Delta], None]) -> Reply:
        """Get the model's next reply. Only text meant for the reader goes out as TextDelta."""
