"""Tool calls that a server left in the reply's text, in the forms that models are trained on."""

import json
import re
from typing import Any

from agent.models import ToolSpec

OPENERS = (
    "<tool_call>",
    "<tool_calls>",
    "<|tool_call|>",
    "<|python_tag|>",
    "<function=",
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
)
_BARE_STARTS = tuple(
    f'{fence}{bracket}{{"{key}"'
    for fence in ("", "```", "```json")
    for bracket in ("", "[")
    for key in ("name", "type", "function", "arguments", "parameters")
)
_WRAPPING = re.compile(
    r"</?tool_calls?>|<\|\w+\|>|</function>|\[(?:TOOL_CALLS|(?:END_)?TOOL_REQUEST)\]|```(?:json)?"
)
_START = re.compile(
    r"<function=(?P<tag>[\w.-]+)>|(?<![\w.-])(?P<bare>[\w.-]+)(?:\[ARGS\]|(?=\{))|(?=\{|\[\s*\{)"
)
_PARAMETER = re.compile(r"\s*<parameter=([\w.-]+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_NAME = re.compile(r"""["']name["']\s*:\s*["']([\w.-]+)""")

Written = tuple[str, str]  # a name and its arguments


def opens_bare(text: str) -> bool | None:
    """Whether a reply that starts so looks like a call with no marker. None: too soon to say."""
    start = "".join(text[:200].split())
    if start.startswith(_BARE_STARTS):
        return True
    return None if any(known.startswith(start) for known in _BARE_STARTS) else False


def recover(text: str, tools: list[ToolSpec]) -> tuple[list[Written], str]:
    """The calls in a text that starts with one, and the text that is left."""
    marked = text.startswith(OPENERS)
    calls: list[Written] = []
    rest, at = "", 0
    while start := _START.search(text, at):
        found, end = _read(text, start, tools)
        between = text[at : start.start()]
        # Prose after a call may hold JSON of its own.
        in_prose = _WRAPPING.sub("", between).strip(" \n,;") and not any(
            opener in between for opener in OPENERS
        )
        if not found or (in_prose and not start["tag"]):
            break
        calls += found
        rest, at = rest + between.strip(",;"), end
    if not marked and not {name for name, _ in calls} <= {tool.name for tool in tools}:
        return [], text  # an answer that happens to be JSON
    if marked and not calls and (name := _NAME.search(text)):
        # Broken JSON. As a call, it earns the model an error that it can correct.
        return [(name[1], _WRAPPING.sub("", text).strip())], ""
    return (calls, _WRAPPING.sub("", rest + text[at:]).strip()) if calls else ([], text)


def _read(text: str, start: re.Match[str], tools: list[ToolSpec]) -> tuple[list[Written], int]:
    name, at = start["tag"] or start["bare"], start.end()
    if start["tag"] and not text[at:].lstrip().startswith("{"):
        arguments = {}
        while parameter := _PARAMETER.match(text, at):
            arguments[parameter[1]] = _typed(parameter[2], name, parameter[1], tools)
            at = parameter.end()
        return [(name, json.dumps(arguments, ensure_ascii=False))], at
    try:
        value, end = json.JSONDecoder().raw_decode(text, len(text) - len(text[at:].lstrip()))
    except (ValueError, RecursionError):
        return [], at
    if name:
        return [(name, as_text(value))], end
    calls = [_from_object(item) for item in (value if isinstance(value, list) else [value])]
    return [call for call in calls if call], end


def _from_object(value: Any) -> Written | None:
    if isinstance(value, dict) and isinstance(value.get("function"), dict):
        value = value["function"]
    if not isinstance(value, dict) or not isinstance(value.get("name"), str):
        return None
    if "description" in value:  # a tool's definition, shown to the reader
        return None
    return value["name"], as_text(value.get("arguments", value.get("parameters", {})))


def _typed(value: str, tool: str, parameter: str, tools: list[ToolSpec]) -> Any:
    """This form writes the text 1984 and the number 1984 alike; the schema tells them apart."""
    schema = next((spec.parameters for spec in tools if spec.name == tool), {})
    wanted = schema.get("properties", {}).get(parameter, {})
    if any(option.get("type") == "string" for option in wanted.get("anyOf", [wanted])):
        return value
    try:
        return json.loads(value)
    except ValueError:
        return value


def as_text(arguments: Any) -> str:
    """Arguments should come as a string of JSON, but may come as the object itself."""
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
