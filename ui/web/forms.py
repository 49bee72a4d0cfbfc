"""A tool's schema as a form's fields, and a filled-in form as the tool's arguments."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from agent.errors import Problem
from agent.tool import Tool

Kind = Literal["text", "long", "number", "checkbox", "select", "lines", "json", "file"]


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    hint: str
    required: bool
    choices: list[Any]
    value: Any

    @property
    def label(self) -> str:
        if self.name in ("url", "isbn", "id"):
            return self.name.upper()
        return self.name.replace("_", " ").capitalize()

    @property
    def text(self) -> str:
        if self.value is None:
            return ""
        if self.kind == "lines":
            return "\n".join(self.value)
        return json.dumps(self.value) if self.kind == "json" else str(self.value)


def fields(tool: Tool, names: Iterable[str], values: Mapping[str, Any]) -> list[Field]:
    schema = tool.parameters
    found = []
    for name in names:
        if (part := schema.get("properties", {}).get(name)) is not None:
            part = _resolved(part, schema)
            value = values.get(name, part.get("default"))
            required = name in schema.get("required", [])
            hint = part.get("description", "")
            found.append(
                Field(name, _kind(name, part), hint, required, part.get("enum", []), value)
            )
    return found


def arguments(tool: Tool, fixed: dict[str, Any], typed: Mapping[str, str]) -> dict[str, Any]:
    """What was typed, over the form's fixed arguments. Emptying a text or a choice clears it."""
    merged = dict(fixed)
    for field in fields(tool, typed, fixed):
        text = typed[field.name].replace("\r\n", "\n").strip()
        if text:
            merged[field.name] = _value(field, text)
        elif field.kind in ("text", "long", "select") and fixed.get(field.name):
            merged[field.name] = ""
        else:
            merged.pop(field.name, None)
    return merged


def _value(field: Field, text: str) -> Any:
    if field.kind == "lines":
        return [line.strip() for line in text.splitlines() if line.strip()]
    if field.kind == "select":
        return next((choice for choice in field.choices if str(choice) == text), text)
    if field.kind not in ("number", "checkbox", "json"):
        return text
    try:
        return float(text) if field.kind == "number" and "." in text else json.loads(text)
    except (ValueError, RecursionError):
        wanted = "a number" if field.kind == "number" else "JSON"
        raise Problem(f"{field.label} must be {wanted}.") from None


def _resolved(part: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """Through a reference, and taking the first of several types."""
    choices = [choice for choice in part.get("anyOf", []) if choice.get("type") != "null"]
    part = choices[0] | part if choices else part
    return {**schema.get("$defs", {}).get(part.get("$ref", "").rpartition("/")[2], {}), **part}


def _kind(name: str, part: dict[str, Any]) -> Kind:
    if part.get("format") == "file":
        return "file"
    if "enum" in part:
        return "select"
    match part.get("type"):
        case "boolean":
            return "checkbox"
        case "integer" | "number":
            return "number"
        case "array" if part.get("items", {}).get("type") == "string":
            return "lines"
        case "array" | "object":
            return "json"
    return "long" if part.get("format") == "textarea" or name in ("code", "text") else "text"
