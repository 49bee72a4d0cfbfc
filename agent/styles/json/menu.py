"""What a small model chooses from. It learns from examples, and hardly from instructions.

The menu stays the same whatever the visitor's state, since a changed one takes a minute to read.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from agent import addresses
from agent.events import Question, Reply, only
from agent.models import Message, ToolSpec
from agent.prompts import REPLY, Example
from agent.styles.json import choice
from agent.tool import Tool
from agent.turn import Turn

MOST = 3  # calls in a choice, and items in a list: unchecked, it can go on for ever
MOST_ADDRESSES = 20
_BARE_ADDRESS = re.compile(r"(?<!\S)[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b(?:/\S*[\w/])?")
_BLANKS = {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}


class Menu:
    def __init__(self, turn: Turn) -> None:
        self._prompts = prompts = turn.runtime.prompts
        self._instructions = prompts.instructions(turn.question.assistant)
        logs = [*turn.earlier, turn.log]
        files = turn.summary or any(q.attachments for log in logs for q in only(Question, log))
        self._addresses = _addresses(turn)
        offered = [t for t in turn.tools.values() if t.for_model and (files or not _needs_file(t))]
        self._words = {tool.name: set(tool.name.split("_")) for tool in offered}
        # Each name, with its tool and the arguments that the name itself stands for.
        self._meanings: dict[str, tuple[Tool | None, dict[str, Any]]] = {}
        for tool in [None, *sorted(offered, key=_needs_file)]:
            real = tool.name if tool else REPLY
            aliases = {n: a for n, a in prompts.of(real).aliases.items() if self._is_free(n, real)}
            if prompts.of(real).examples or not aliases:
                self._meanings[self._shown(real)] = tool, {}
            self._meanings |= {name: (tool, alias.arguments) for name, alias in aliases.items()}
        self._specs = [self._spec(name, tool) for name, (tool, _) in self._meanings.items() if tool]

    def prefix(self) -> list[Message]:
        """The examples are marked as our own writing, so that the model may save its state."""
        listed = [{"signature": choice.signature(tool), "example": None} for tool in self._specs]
        system = self._prompts.render("json_system", instructions=self._instructions, tools=listed)
        messages = [Message("system", system)]
        for name, example in self._in_turn():
            written = self.write(example.calls(name))
            messages.append(self.question(example.earlier, example.user))
            messages.append(Message("assistant", written, reply=Reply(automatic=True)))
        return messages

    def question(self, earlier: str, text: str) -> Message:
        return Message("user", self._prompts.render("small_choose", earlier=earlier, question=text))

    def write(self, calls: Iterable[choice.Named]) -> str:
        return choice.write((self._shown(name), arguments) for name, arguments in calls)

    def schema(self, among: set[str]) -> dict[str, Any] | None:
        """None if there is nothing to choose among these tools."""
        specs = []
        for spec in self._specs:
            tool, _ = self._meanings[spec.name]
            if not (tool and tool.name in among):
                continue
            if "url" not in _required(tool):
                specs.append(spec)
            elif self._addresses:  # left to itself, it makes addresses up
                properties = spec.parameters["properties"] | {"url": {"enum": self._addresses}}
                specs.append(replace(spec, parameters=spec.parameters | {"properties": properties}))
        none = [name for name, (tool, _) in self._meanings.items() if tool is None]
        return choice.schema(specs, none, MOST) if specs else None

    def read(self, text: str) -> list[choice.Named]:
        """The calls in a choice, by their tools' real names."""
        calls = []
        for name, arguments in choice.read(text, self._meanings) or []:
            tool, fixed = self._meanings.get(name, (None, {}))
            if tool and isinstance(arguments, dict):
                calls.append((tool.name, arguments | fixed))
        return calls

    def _shown(self, name: str) -> str:
        short = self._prompts.of(name).name
        return short if short and self._is_free(short, name) else name

    def _is_free(self, name: str, tool: str) -> bool:
        """The alias `weather` must not draw questions away from an owner's `get_weather`."""
        words = set(name.split("_"))
        return not any(words <= own for other, own in self._words.items() if other != tool)

    def _examples(self, name: str) -> list[Example]:
        tool = self._meanings[name][0]
        given = self._prompts.of(tool.name if tool else REPLY)
        examples = given.aliases[name].examples if name in given.aliases else given.examples
        return [e for e in examples if set(map(self._shown, e.first)) <= set(self._meanings)]

    def _in_turn(self) -> Iterator[tuple[str, Example]]:
        """Mixed, since the model favours what it saw last, but with the tools for files last."""
        steady: list[list[tuple[str, Example]]] = []
        late: list[list[tuple[str, Example]]] = []
        for name, (tool, _) in self._meanings.items():
            examples = self._examples(name) or ([_made_up(tool)] if tool else [])
            listed = [(name, example) for example in examples]
            (late if tool and _needs_file(tool) else steady).append(listed)
        for row in [*reversed(list(zip_longest(*steady))), *late]:
            yield from filter(None, row)

    def _spec(self, name: str, tool: Tool) -> ToolSpec:
        """With examples, a tool needs one sentence, and only the arguments that they show."""
        given = self._prompts.of(tool.name)
        steady = tool.description if tool.state else self._prompts.describe(tool, {})[0]
        description = given.aliases[name].description if name in given.aliases else steady
        if not (examples := self._examples(name)):
            return ToolSpec(name, description, tool.parameters)
        shown = {key for example in examples for key in example.arguments}
        properties = {
            key: ({"maxItems": MOST} if shape.get("type") == "array" else {})
            | {word: value for word, value in shape.items() if word != "description"}
            for key, shape in tool.parameters.get("properties", {}).items()
            if key in shown or key in _required(tool)
        }
        parameters = tool.parameters | {"properties": properties, "additionalProperties": False}
        return ToolSpec(name, description.partition(". ")[0].rstrip(".") + ".", parameters)


def _addresses(turn: Turn) -> list[str]:
    """The latest that the user wrote or a source has."""
    texts = [asked.text for log in [*turn.earlier, turn.log] for asked in only(Question, log)]
    found = [card.url for card in turn.sources.cards.values() if card.url]
    for text in texts:
        found += [*addresses.find(text), *_BARE_ADDRESS.findall(text)]
    return list(dict.fromkeys(reversed(found)))[:MOST_ADDRESSES]


def _required(tool: Tool) -> dict[str, dict[str, Any]]:
    properties = tool.parameters.get("properties", {})
    return {key: properties.get(key, {}) for key in tool.parameters.get("required", [])}


def _needs_file(tool: Tool) -> bool:
    return any(shape.get("format") == "file" for shape in _required(tool).values())


def _made_up(tool: Tool) -> Example:
    """Among so many examples, a tool with none would never be chosen."""
    arguments = {
        key: shape.get("enum", [_BLANKS.get(str(shape.get("type")), f"some {key}")])[0]
        for key, shape in _required(tool).items()
    }
    values = ", ".join(map(str, arguments.values()))
    return Example(user=f"{tool.description.partition('. ')[0]} {values}", arguments=arguments)
