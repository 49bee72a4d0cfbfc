"""What the json style offers a model: the tools, examples of their use, and a schema."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from agent.events import Question, only
from agent.models import ToolSpec
from agent.prompts import Example
from agent.styles import Step
from agent.styles.json_choice import REPLY, UNAVAILABLE
from agent.turn import Turn

MOST_CALLS = 3  # in one choice of a small model; also the longest list that it may pass


@dataclass(frozen=True)
class Shown:
    """An example, as the prompt shows it."""

    earlier: str
    user: str
    choice: str


class Menu:
    def __init__(self, turn: Turn, step: Step) -> None:
        assert turn.model
        self._turn, self._step, self._small = turn, step, turn.model.small
        self._prompts = turn.runtime.prompts
        logs = [*turn.earlier, turn.log]
        files = turn.summary or any(q.attachments for log in logs for q in only(Question, log))
        self.tools = {
            tool.name: self._simplified(tool) if self._small else tool
            for tool in step.tools
            if files or not _needs_file(tool)
        }
        offered = {tool.name for tool in step.tools}
        self.unavailable = [
            name for name, tool in turn.tools.items() if tool.unavailable and name not in offered
        ]

    def system(self) -> str:
        """Tools that come and go are last, so that the rest stays in the server's cache."""
        if not self.tools:
            return self._step.instructions
        varying = [
            name
            for name, tool in self.tools.items()
            if self._turn.tools[name].unavailable or _needs_file(tool)
        ]
        steady = [name for name in self.tools if name not in varying]
        groups = [
            {
                "tools": [_signature(self.tools[name]) for name in names if name in self.tools],
                "examples": list(self._shown(names)),
            }
            for names in ([*steady, REPLY], [*varying, *self.unavailable])
        ]
        instructions = self._step.instructions
        return self._prompts.render("json_system", instructions=instructions, groups=groups)

    def schema(self) -> dict[str, Any]:
        shapes = {name: tool.parameters for name, tool in self.tools.items()}
        if self.unavailable:
            shapes[UNAVAILABLE] = {"enum": self.unavailable}
        calls = [_object(name, _inline(shape, shape)) for name, shape in shapes.items()]
        some = {"type": "array", "items": {"anyOf": calls}, "minItems": 1}
        none = {"type": "array", "items": _object(REPLY, _object()), "minItems": 1, "maxItems": 1}
        return {"anyOf": [some | {"maxItems": MOST_CALLS} if self._small else some, none]}

    def _examples(self, name: str) -> list[Example]:
        given = self._prompts.tools.get(name)
        return given.examples if given else []

    def _shown(self, names: list[str]) -> Iterator[Shown]:
        """One of each tool's in turn, since a small model favours whatever it saw last."""
        known = {*self.tools, *self.unavailable}
        lists = [[(name, example) for example in self._examples(name)] for name in names]
        for row in (
            zip_longest(*lists) if self._small else [[*map(next, map(iter, filter(None, lists)))]]
        ):
            for name, example in filter(None, row):
                if set(example.also) <= known:
                    calls = [
                        {UNAVAILABLE: tool} if tool in self.unavailable else {tool: arguments}
                        for tool, arguments in [*example.also.items(), (name, example.arguments)]
                    ]
                    yield Shown(
                        example.earlier, example.user, json.dumps(calls, ensure_ascii=False)
                    )

    def _simplified(self, tool: ToolSpec) -> ToolSpec:
        """One sentence, and only the arguments that its examples show."""
        examples = self._examples(tool.name)
        shown = {key for example in examples for key in example.arguments}
        properties = {}
        for key, shape in tool.parameters.get("properties", {}).items():
            if not examples or key in shown or key in tool.parameters.get("required", []):
                limit = (
                    {"maxItems": MOST_CALLS} if examples and shape.get("type") == "array" else {}
                )
                properties[key] = limit | shape
                if examples:
                    properties[key].pop("description", None)
        description = tool.description.partition(". ")[0].rstrip(".") + "."
        parameters = tool.parameters | {"properties": properties, "additionalProperties": False}
        return replace(
            tool, description=description if examples else tool.description, parameters=parameters
        )


def _needs_file(tool: ToolSpec) -> bool:
    properties = tool.parameters.get("properties", {})
    return any(
        properties.get(key, {}).get("format") == "file"
        for key in tool.parameters.get("required", [])
    )


def _signature(tool: ToolSpec) -> str:
    arguments, remarks = [], []
    for key, shape in tool.parameters.get("properties", {}).items():
        optional = "" if key in tool.parameters.get("required", []) else "?"
        kind = "|".join(map(str, shape.get("enum", []))) or shape.get("type", "string")
        arguments.append(f"{key}{optional}" + ("" if kind == "string" else f": {kind}"))
        if "description" in shape:
            remarks.append(f"{key}: {shape['description']}")
    return " ".join([f"{tool.name}({', '.join(arguments)}): {tool.description}", *remarks])


def _object(key: str | None = None, shape: object = None) -> dict[str, Any]:
    properties = {key: shape} if key else {}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _inline(part: Any, root: dict[str, Any], depth: int = 0) -> Any:
    """A tool's references point at its own root, which is not the root of our schema."""
    if isinstance(part, list):
        return [_inline(item, root, depth) for item in part]
    if not isinstance(part, dict):
        return part
    if isinstance(reference := part.get("$ref"), str):
        target = root.get("$defs", {}).get(reference.rpartition("/")[2], {})
        return _inline(target, root, depth + 1) if depth < 3 else {}
    return {key: _inline(value, root, depth) for key, value in part.items() if key != "$defs"}
