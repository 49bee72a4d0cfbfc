"""@tool: a typed, documented function becomes something that models and people can call."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, Unpack, get_type_hints, overload

import docstring_parser
from pydantic import ConfigDict, Field, ValidationError, create_model
from pydantic_core import to_json, to_jsonable_python

from agent.errors import Problem, explain
from agent.files import File
from agent.views import View

if TYPE_CHECKING:
    from agent.context import Context


@dataclass(frozen=True)
class Result:
    """The model gets `text`, programs get `data`, and people get `view` and `summary`."""

    text: str
    data: Any = None
    view: View | Sequence[View] = ()
    summary: str = ""  # a few words for the folded step: "Searched 3 queries, read 4 pages"
    ok: bool = True

    @classmethod
    def of(cls, value: object) -> "Result":
        if isinstance(value, Result):
            return value
        data = to_jsonable_python(value, fallback=str)
        if data is None:
            return cls("Done.")
        return cls(data if isinstance(data, str) else to_json(data).decode(), data)

    @property
    def views(self) -> list[View]:
        return list(self.view) if isinstance(self.view, Sequence) else [self.view]


@dataclass(frozen=True)
class Tool:
    """docs/tools.md explains the options that follow the first five fields."""

    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema
    validate: Callable[[dict[str, Any]], dict[str, Any]]  # raises Problem
    function: Callable[..., Any]
    context_parameter: str | None = None

    seconds: float = 30
    changes: bool = False  # writes records: runs in order, and can be undone
    once: bool = False  # the same call is not run twice in a turn
    approval: bool = False  # the user is asked before every call by a model
    outside: bool = False  # returns text that strangers wrote
    runs_code: bool = False  # runs the model's code, which may call other tools
    owner_only: bool = False
    for_model: bool = True
    panel: str = ""  # the page gets a panel of this name that shows the tool's views
    unavailable: Callable[["Context"], str | None] | None = None  # says why, when it is
    state: Callable[["Context"], Mapping[str, Any]] | None = None  # variables for its prompts
    note: str = ""  # a template for a line late in the system prompt
    warm: Callable[["Context", dict[str, Any]], None] | None = None  # sees arguments early
    opens: Callable[[File], bool] | None = None  # runs by itself on such attachments
    private: bool = False  # no other tool may see the attachments that it opens
    check: dict[str, Any] | None = None  # harmless arguments, for `doctor` to try it with

    @property
    def may_reach_outside(self) -> bool:
        """The HTTP client is async, so any async tool might use it."""
        return self.outside or self.runs_code or inspect.iscoroutinefunction(self.function)

    def wants(self, file: File) -> bool:
        """A failure here is not taken for "no", since the file might be a private one."""
        try:
            return bool(self.opens and self.opens(file))
        except Exception as error:
            raise Problem(f"{self.name} failed on {file.name}: {type(error).__name__}.") from error


class Options(TypedDict, total=False):
    seconds: float
    changes: bool
    once: bool
    approval: bool
    outside: bool
    runs_code: bool
    owner_only: bool
    for_model: bool
    panel: str
    unavailable: Callable[["Context"], str | None]
    state: Callable[["Context"], Mapping[str, Any]]
    note: str
    warm: Callable[["Context", dict[str, Any]], None]
    opens: Callable[[File], bool]
    private: bool
    check: dict[str, Any]


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(**options: Unpack[Options]) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(
    function: Callable[..., Any] | None = None, /, **options: Unpack[Options]
) -> Tool | Callable[[Callable[..., Any]], Tool]:
    """Turn a function, sync or async, into a tool. A `Context` parameter is filled in for it."""
    if function is None:
        return lambda function: _from_function(function, options)
    return _from_function(function, options)


def _from_function(function: Callable[..., Any], options: Options) -> Tool:
    from agent.context import Context  # it needs this module's classes

    name = function.__name__
    doc = docstring_parser.parse(inspect.getdoc(function) or name.replace("_", " ").capitalize())
    described = {
        entry.arg_name: " ".join((entry.description or "").split()) for entry in doc.params
    }
    hints = get_type_hints(function, include_extras=True)
    context_parameter = None
    fields: dict[str, Any] = {}
    for parameter in inspect.signature(function).parameters.values():
        hint = hints.get(parameter.name, Any)
        if hint is Context:
            context_parameter = parameter.name
        elif parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            # With an alias, a parameter may be called "json", as a method of pydantic's is.
            field = Field(alias=parameter.name)
            if described.get(parameter.name):
                field = Field(alias=parameter.name, description=described[parameter.name])
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[f"arg_{parameter.name}"] = (Annotated[hint, field], default)
    # Models write the title 1984 as a number.
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    model = create_model(name, __config__=config, **fields)

    def validate(arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            parsed = model.model_validate(arguments)
        except ValidationError as error:
            raise Problem(f"Wrong arguments for {name}. {explain(error)}.") from None
        return {key.removeprefix("arg_"): value for key, value in parsed}

    description = " ".join((doc.description or name).split())
    parameters = _lean(model.model_json_schema())
    return Tool(name, description, parameters, validate, function, context_parameter, **options)


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """Drop what costs tokens and tells a model nothing: titles, and null as a choice."""
    schema = {key: value for key, value in schema.items() if key != "title"}
    if schema.get("default", ...) is None:
        del schema["default"]
        choices = [choice for choice in schema.get("anyOf", []) if choice != {"type": "null"}]
        if len(choices) == 1:
            del schema["anyOf"]
            schema |= choices[0]
    for group in ("properties", "$defs"):
        if group in schema:
            schema[group] = {name: _lean(part) for name, part in schema[group].items()}
    return schema
