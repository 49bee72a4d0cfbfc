"""Loads prompts.yaml, and checks at start every template that a turn could reach."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_type_hints

import jinja2
import jinja2.meta
import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from agent.errors import Problem, explain
from agent.tool import Tool
from agent.toolbox import Toolbox

REPLY = "reply"  # under `tools`, the json style's choice of no tool

# Each key under `texts`, with the variables that it may use.
TEXTS = {
    "system": {"instructions", "guidance"},
    "situation": {"today", "zone", "standing", "summary", "notes", "unavailable"},
    "must_answer": set(),
    "attached": {"question", "names"},
    "tool_error": {"error"},
    "not_run": set(),
    "interrupted": set(),
    "summarise": {"summary", "messages", "words"},
    "suggest": {"question", "answer"},
    "research_plan": {"question", "earlier", "today", "most"},
    "research_worker": {"question"},
    "research_gaps": {"question", "findings", "most"},
    "research_report": set(),
    "json_system": {"instructions", "tools"},
    "json_choose": set(),
    "json_results": {"results"},
    "json_answer": set(),
    "small_choose": {"earlier", "question"},
    "small_system": {"instructions", "today", "standing", "summary"},
    "small_answer": {"results", "advice", "failed", "unavailable", "question"},
    "code_system": {"instructions", "functions", "sandbox"},
    "code_observation": {"output"},
}


class Section(BaseModel):
    """A part of a file that people write, where a misspelt key must not pass unnoticed."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


S = TypeVar("S", bound=Section)


def read_yaml(path: Path, shape: type[S], all_text: bool = False) -> S:
    """With `all_text`, 14:30 and no stay as typed, where YAML would read 870 and false."""
    try:
        name = "BaseLoader" if all_text else "SafeLoader"
        loader = getattr(yaml, f"C{name}", getattr(yaml, name))
        return shape.model_validate(yaml.load(path.read_bytes(), loader) or {})
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise Problem(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        raise Problem(f"In {path}, {explain(error)}.") from None


class Assistant(Section):
    instructions: str
    about: str = ""
    tools: Literal["all"] | list[str] = Field([])
    examples: list[str] = Field([])
    # A tool, and its list argument that gets the user's first message before the model asks.
    head_start: dict[str, str] = Field({})


class Example(Section):
    user: str
    arguments: dict[str, Any] = Field({})
    earlier: str = ""  # the answer before, for an example of a follow-up
    first: dict[str, dict[str, Any]] = Field({})  # calls that come before this one

    def calls(self, name: str) -> list[tuple[str, dict[str, Any]]]:
        return [*self.first.items(), (name, self.arguments)]


class Alias(Section):
    """Another name for a tool. A small model chooses far better by a telling name."""

    description: str = ""
    arguments: dict[str, Any] = Field({})  # those that the name stands for
    examples: list[Example] = Field(min_length=1)


class ToolPrompts(Section):
    description: str = ""  # instead of the docstring
    guidance: str = ""
    note: str = ""
    examples: list[Example] = Field([])  # for the json style
    name: str = ""  # for small models: what they call it
    after: str = ""  # for small models: how to answer from the result
    say: str = ""  # for small models: the whole answer, as a template of `result`
    aliases: dict[str, Alias] = Field({})


class _File(Section):
    assistants: dict[str, Assistant]
    tools: dict[str, ToolPrompts] = Field({})
    texts: dict[str, str]


class Prompts:
    def __init__(self, path: Path, toolbox: Toolbox) -> None:
        self._path = path
        self._jinja = jinja2.Environment(
            undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        self._sources: dict[str, str] = {}
        self._jinja.loader = jinja2.DictLoader(self._sources)
        self._jinja.auto_reload = False
        file = read_yaml(path, _File)
        self.assistants, self.tools = file.assistants, file.tools

        if "assistant" not in self.assistants:
            raise self._problem("assistants.assistant", "is missing; it is the default")
        for key, variables in TEXTS.items():
            if key not in file.texts:
                raise self._problem(f"texts.{key}", "is missing")
            self._add(f"texts.{key}", file.texts[key], variables)
        for name, assistant in self.assistants.items():
            self.add_assistant(name, assistant)
            named = [*assistant.head_start, *([] if assistant.tools == "all" else assistant.tools)]
            unknown = [tool for tool in named if tool not in toolbox.tools]
            # The tool may belong to a file or a server that has already been named as broken.
            if unknown and not toolbox.failures:
                raise self._problem(f"assistants.{name}", f"names an unknown tool, {unknown[0]}")
        for tool in toolbox.tools.values():
            self._add_tool(tool)

    def add_assistant(self, name: str, assistant: Assistant) -> None:
        self._add(f"assistants.{name}.instructions", assistant.instructions, ())
        self.assistants[name] = assistant

    def wrong_examples(self, toolbox: Toolbox) -> Iterator[str]:
        """An example that its tool would refuse teaches a small model to be refused."""
        for name, given in self.tools.items():
            aliased = [example for alias in given.aliases.values() for example in alias.examples]
            for example in [*given.examples, *aliased]:
                for called, arguments in example.calls(name):
                    try:
                        if called in toolbox.tools:
                            toolbox.tools[called].validate(arguments)
                    except Problem as problem:
                        yield f"In {self._path}, the example “{example.user}” is wrong. {problem}"

    def of(self, tool: str) -> ToolPrompts:
        return self.tools.get(tool) or ToolPrompts()

    def render(self, key: str, **variables: Any) -> str:
        return self._render(f"texts.{key}", variables)

    def assistant(self, name: str) -> Assistant:
        if name not in self.assistants:
            known = ", ".join(self.assistants)
            raise Problem(f"There is no assistant called {name}. Choose from: {known}.")
        return self.assistants[name]

    def instructions(self, assistant: str) -> str:
        return self._render(f"assistants.{assistant}.instructions", {})

    def guidance(self, tools: Iterable[str]) -> list[str]:
        """The tools' standing advice, each piece once."""
        pieces = (self._render(f"tools.{name}.guidance", {}) for name in tools)
        return [piece for piece in dict.fromkeys(pieces) if piece]

    def describe(self, tool: Tool, state: Mapping[str, Any]) -> tuple[str, str]:
        """A tool's description and note, as they stand for one visitor now."""
        description = self._render(f"tools.{tool.name}.description", state) or tool.description
        return description, self._render(f"tools.{tool.name}.note", state)

    def say(self, tool: str, result: str) -> str:
        return self._render(f"tools.{tool}.say", {"result": result})

    def _add_tool(self, tool: Tool) -> None:
        given = self.of(tool.name)
        variables: Collection[str] | None = ()
        if tool.state:  # its variables are known only if it returns a TypedDict
            returned = get_type_hints(tool.state).get("return")
            variables = getattr(returned, "__annotations__", None)
        description = given.description or (tool.description if tool.state else "")
        self._add(f"tools.{tool.name}.description", description, variables)
        self._add(f"tools.{tool.name}.note", given.note or tool.note, variables)
        self._add(f"tools.{tool.name}.guidance", given.guidance, ())
        self._add(f"tools.{tool.name}.say", given.say, {"result"})

    def _add(self, key: str, source: str, variables: Collection[str] | None) -> None:
        if not source:
            return
        try:
            used = jinja2.meta.find_undeclared_variables(self._jinja.parse(source))
        except jinja2.TemplateSyntaxError as error:
            raise self._problem(key, f"is not a valid template: {error.message}") from None
        if variables is not None and (unknown := sorted(used - set(variables))):
            known = ", ".join(sorted(variables)) or "none"
            raise self._problem(
                key, f"uses an unknown variable, {unknown[0]} (it may use: {known})"
            )
        self._sources[key] = source

    def _render(self, key: str, variables: Mapping[str, Any]) -> str:
        if key not in self._sources:
            return ""
        try:
            return self._jinja.get_template(key).render(variables).strip()
        except jinja2.TemplateError as error:
            raise self._problem(key, f"cannot be filled in: {error.message}") from None

    def _problem(self, key: str, what: str) -> Problem:
        return Problem(f"In {self._path}, {key} {what}.")
