"""How the json style writes and reads a choice: [{"add_book": {"title": "Dune"}}]."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from agent.events import Call
from agent.ids import new_id

REPLY = "reply"  # the choice of no tool
UNAVAILABLE = "unavailable"  # the choice of a tool that cannot be used now

_START = re.compile(r'(\[\s*)?\{\s*"')


@dataclass
class Choice:
    calls: list[Call] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)


def write(calls: Iterable[Call]) -> str:
    parts = [f"{{{json.dumps(call.name)}: {call.arguments or '{}'}}}" for call in calls]
    return f"[{', '.join(parts)}]" if parts else json.dumps([{REPLY: {}}])


def read(text: str, partial: bool = False) -> Choice | None:
    """None if the text holds no choice. Servers that ignore the schema add fences and remarks."""
    start = _START.search(text)
    if not start:
        return None
    found = None
    with suppress(ValueError, RecursionError):
        if partial:
            found = from_json(text[start.start() :], allow_partial=True)
        else:
            found = json.JSONDecoder().raw_decode(text, start.start())[0]
    if found is None:
        return None
    choice = Choice()
    for item in found if isinstance(found, list) else [found]:
        for name, arguments in _named(item):
            if name == UNAVAILABLE:
                choice.missed.append(str(arguments))
            elif name != REPLY:
                written = json.dumps(arguments or {}, ensure_ascii=False)
                choice.calls.append(Call(id=new_id(9), name=name, arguments=written))
    return choice


def _named(item: Any) -> list[tuple[str, Any]]:
    if not isinstance(item, dict):
        return []
    if isinstance(name := item.get("name") or item.get("tool"), str):  # as many were trained to
        return [(name, item.get("arguments") or item.get("parameters"))]
    return list(item.items())
