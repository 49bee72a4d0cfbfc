"""What the model is told before a step: its instructions, its tools, and how things stand."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any

from agent.context import Context
from agent.errors import Problem
from agent.models import ToolSpec
from agent.styles import Step
from agent.tool import Tool
from agent.turn import Turn

logger = logging.getLogger(__name__)


async def prepare(turn: Turn, instructions: str | None = None) -> Step:
    """`instructions` stand in for the assistant's own."""
    contexts = [(tool, Context(turn, tool)) for tool in turn.tools.values() if tool.for_model]
    return await asyncio.to_thread(_prepare, turn, contexts, instructions)


def _prepare(turn: Turn, contexts: list[tuple[Tool, Context]], instructions: str | None) -> Step:
    prompts = turn.runtime.prompts
    specs, notes, unavailable = [], [], {}
    states: dict[object, Mapping[str, Any]] = {}  # tools may share one state function
    for tool, context in contexts:
        try:
            if tool.unavailable and (reason := tool.unavailable(context)):
                unavailable[tool.name] = reason
                continue
            if tool.state not in states:
                states[tool.state] = tool.state(context) if tool.state else {}
            description, note = prompts.describe(tool, states[tool.state])
        except Problem:
            raise
        except Exception:  # one owner's tool must not take every conversation down
            logger.warning("a tool's state failed", extra={"tool": tool.name}, exc_info=True)
            continue
        specs.append(ToolSpec(tool.name, description, tool.parameters))
        notes.append(note)

    system = prompts.render(
        "system",
        instructions=instructions or prompts.instructions(turn.question.assistant),
        guidance=prompts.guidance(tool.name for tool, _ in contexts),
    )
    situation = prompts.render(
        "situation",
        today=f"{turn.visitor.now():%A, %Y-%m-%d}",
        zone=turn.visitor.zone,
        standing=turn.preferences.instructions if turn.preferences else "",
        summary=turn.summary,
        notes=[note for note in dict.fromkeys(notes) if note],
        unavailable=unavailable,
    )
    return Step(system, situation, specs, must_answer=False)
