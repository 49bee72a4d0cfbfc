"""Calls as JSON, for models with no tool-calling of their own: first a choice, then an answer."""

from collections.abc import Callable

from agent.events import Reply
from agent.models import Delta
from agent.styles import Step, Style
from agent.styles.json import large, small
from agent.styles.json.small import warm
from agent.turn import Turn

__all__ = ["reply", "warm"]


async def reply(turn: Turn, step: Step, listen: Callable[[Delta], None]) -> Reply:
    assert turn.model
    style: Style = small if turn.model.small else large
    return await style.reply(turn, step, listen)
