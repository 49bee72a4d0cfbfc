"""Writing, reading and asking for a choice of calls: [{"add_book": {"title": "Dune"}}]."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from pydantic_core import from_json

from agent.events import Call, TextDelta
from agent.ids import new_id
from agent.models import CallDelta, Delta, ToolSpec
from agent.prompts import REPLY

Named = tuple[str, Any]  # a tool's name, and its arguments

_START = re.compile(r'(\[\s*)?\{\s*"')
_DEEPEST_REFERENCE = 3


def write(calls: Iterable[Named]) -> str:
    listed = [{name: arguments} for name, arguments in calls]
    return json.dumps(listed or [{REPLY: {}}], ensure_ascii=False)


def named(call: Call) -> Named:
    """A call from the history, whose arguments may not be JSON if another style wrote them."""
    return call.name, _parsed(call.arguments) or {}


def as_call(name: str, arguments: Any) -> Call:
    text = json.dumps(arguments or {}, ensure_ascii=False)
    return Call(
        id=new_id(9), name=name, arguments=arguments if isinstance(arguments, str) else text
    )


def read(text: str, known: Collection[str]) -> list[Named] | None:
    """None if the text is no choice. Servers that ignore the schema add fences and remarks."""
    found: list[Named] = []
    at = 0
    while start := _START.search(text, at):
        try:
            value, at = json.JSONDecoder().raw_decode(text, start.start())
            found += _calls(value)
        except (ValueError, RecursionError):
            break
    if not any(name == REPLY or name in known for name, _ in found):
        return None  # an answer may well hold JSON of its own
    return [call for call in found if call[0] != REPLY]


def is_attempt(text: str) -> bool:
    """Whether a text that could not be read was still meant as a choice, not for the reader."""
    return bool(_START.match(re.sub(r"^\s*(```\w*\s*)?", "", text))) or text.strip(" \n[]{}") == ""


def prose_before(text: str) -> str:
    """What a server that ignores the schema said to the reader ahead of any JSON."""
    return re.split(r"```|\[\s*(?:\{|$)|\{", text, maxsplit=1)[0].strip()


def watcher(listen: Callable[[Delta], None]) -> Callable[[Delta], None]:
    """Hides a choice from the reader, and shows each call to its tool as it is written."""
    text = ""

    def watch(delta: Delta) -> None:
        nonlocal text
        if not isinstance(delta, TextDelta):
            listen(delta)
            return
        text += delta.text
        if '"' in delta.text:  # a string may have ended
            for name, arguments in _calls(_parsed(text))[-1:]:
                listen(CallDelta(name, json.dumps(arguments)))

    return watch


def schema(tools: Iterable[ToolSpec], none: Iterable[str], most: int | None) -> dict[str, Any]:
    """Some calls of the tools, or one of the ways to choose none."""
    calls = [_object({tool.name: _inline(tool.parameters, tool.parameters)}) for tool in tools]
    replies = [_object({name: _object({})}) for name in none]
    return {"anyOf": [_list(calls, most), _list(replies, 1)]}


def signature(tool: ToolSpec) -> str:
    """Far fewer tokens than the schema."""
    arguments, remarks = [], []
    for key, shape in _inline(tool.parameters, tool.parameters).get("properties", {}).items():
        optional = "" if key in tool.parameters.get("required", []) else "?"
        arguments.append(f"{key}{optional}: {_kind(shape)}".removesuffix(": string"))
        if "description" in shape:
            remarks.append(f"{key}: {shape['description']}")
    return " ".join([f"{tool.name}({', '.join(arguments)}): {tool.description}", *remarks])


def _kind(shape: Mapping[str, Any]) -> str:
    if "enum" in shape:
        return "|".join(map(str, shape["enum"]))
    if isinstance(shape.get("items"), dict):
        return f"[{_kind(shape['items'])}]"
    if "properties" in shape or "anyOf" in shape:
        return json.dumps(shape)
    return str(shape.get("type", "string"))


def _parsed(text: str) -> Any:
    try:
        return from_json(text, allow_partial=True)
    except ValueError:
        return None


def _calls(value: Any) -> list[Named]:
    if isinstance(value, list):
        return [call for item in value for call in _calls(item)]
    if not isinstance(value, dict):
        return []
    if isinstance(name := value.get("name") or value.get("tool"), str):  # as many were trained to
        return [(name, value.get("arguments") or value.get("parameters"))]
    calls: list[Named] = []
    for key, part in value.items():  # a server that can only write objects wraps the list in one
        wraps = isinstance(part, list) or key == "function"
        calls += _calls(part) if wraps else [(key, part)]
    return calls


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _list(shapes: list[dict[str, Any]], most: int | None) -> dict[str, Any]:
    limit = {"maxItems": most} if most else {}
    return {"type": "array", "items": {"anyOf": shapes}, "minItems": 1, **limit}


def _inline(part: Any, root: dict[str, Any], depth: int = 0) -> Any:
    """A tool's references start from its own root, which is not the root of our schema."""
    if isinstance(part, list):
        return [_inline(item, root, depth) for item in part]
    if not isinstance(part, dict):
        return part
    if isinstance(reference := part.get("$ref"), str):
        target = root.get("$defs", {}).get(reference.rpartition("/")[2], {})
        return _inline(target, root, depth + 1) if depth < _DEEPEST_REFERENCE else {}
    return {key: _inline(value, root, depth) for key, value in part.items() if key != "$defs"}
