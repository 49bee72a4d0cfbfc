"""Calls as Python: a thought, a block of code, then what it printed. It needs no tool-calling."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agent import dispatch, history
from agent.errors import Problem
from agent.events import Call, Notice, ReasoningDelta, Reply, TextDelta
from agent.evidence.words import estimate_tokens
from agent.ids import new_id
from agent.models import Delta, Message, Request, ToolSpec
from agent.styles import Step
from agent.styles.blocks import Block, fenced, first_block
from agent.turn import Turn

THOUGHT_CHARS = 400
_OPENING = re.compile(r"```|~~~|<code[ >]")
_PERHAPS_OPENING = re.compile(r"(``?|~~?|<(c(o(de?)?)?)?)?\Z")
_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "dict"}


async def reply(turn: Turn, step: Step, listen: Callable[[Delta], None]) -> Reply:
    if not step.tools:  # plain talk, in which a block of code is meant for the reader
        return await turn.ask(_request(turn, step, step.instructions), listen)
    runner = next((spec for spec in step.tools if turn.tools[spec.name].runs_code), None)
    if runner is None:
        raise Problem("The code style needs a tool that runs code, and none is loaded.")
    instructions = turn.runtime.prompts.render(
        "code_system",
        instructions=step.instructions,
        functions=[_signature(spec) for spec in step.tools if spec is not runner],
        sandbox=runner.description,
    )
    thought = _Thought(listen)
    try:
        said = await turn.ask(_request(turn, step, instructions), thought)
    except (Problem, asyncio.CancelledError):
        if thought.heard and first_block(text := "".join(thought.heard)) is None:
            listen(TextDelta(text=text))  # with no code so far, it is a partial answer
        raise
    block = first_block(said.text)
    if block is None:
        listen(TextDelta(text=said.text))
        return said

    parameter = next(iter(runner.parameters["properties"]))
    arguments = json.dumps({parameter: block.code}, ensure_ascii=False)
    call = Call(id=new_id(9), name=runner.name, arguments=arguments)
    said.reasoning = f"{said.reasoning}\n\n{block.thought}".strip()
    said.calls, said.cut_off = [call], said.cut_off and not block.closed
    if step.must_answer and not said.cut_off:
        listen(TextDelta(text=await _last_word(turn, call, block, said.text)))
    return said


async def _last_word(turn: Turn, call: Call, block: Block, text: str) -> str:
    """The answer in a reply that holds code when no more calls are allowed."""
    if "final_answer(" in block.code:
        # It may need the variables, so it runs, with no other tool in reach.
        alone = replace(turn, tools={call.name: turn.tools[call.name]})
        await dispatch.run(alone, call)
        if alone.final_answer is not None:
            return alone.final_answer
    elif not any(f"{name}(" in block.code for name in turn.tools):
        return text  # the code is part of the answer
    turn.emit(Notice(text="The model ran out of steps before its work was done."))
    return block.thought or fenced(block.code)


class _Thought:
    """Shows the text before the code as reasoning. Only its end tells if a reply is an answer."""

    def __init__(self, listen: Callable[[Delta], None]) -> None:
        self._listen = listen
        self._held: str | None = ""  # None once the code has begun
        self.heard: list[str] = []

    def __call__(self, delta: Delta) -> None:
        if not isinstance(delta, TextDelta):
            self._listen(delta)
            return
        self.heard.append(delta.text)
        if self._held is not None:
            text = self._held + delta.text
            opening = _OPENING.search(text)
            end = opening or _PERHAPS_OPENING.search(text)
            assert end
            self._held = None if opening else end[0]
            if end.start():
                self._listen(ReasoningDelta(text=text[: end.start()]))


def _request(turn: Turn, step: Step, instructions: str) -> Request:
    prompts = turn.runtime.prompts
    system = Message("system", f"{instructions}\n\n{step.situation}")
    last_word = prompts.render("must_answer") if step.must_answer else ""
    # Thoughts are shown for this turn only, since history does not count them.
    thoughts = {
        event.calls[0].id: event.reasoning.rpartition("\n\n")[2][-THOUGHT_CHARS:]
        for event in turn.log
        if isinstance(event, Reply) and event.calls
    }
    taken = system.tokens + estimate_tokens(" ".join([last_word, *thoughts.values()]))
    messages = [system]
    for message in history.messages(turn, taken):
        if message.role == "tool":
            _add(messages, Message("user", prompts.render("code_observation", output=message.text)))
        elif not message.calls:
            _add(messages, replace(message, reply=None))
        elif step.tools:  # with no tools, code in the history would only invite more
            thought = message.text or thoughts.get(message.calls[0].id, "")
            code = "\n".join(_as_code(turn, call) for call in message.calls)
            _add(messages, Message("assistant", f"{thought}\n{fenced(code)}".strip()))
    if last_word:
        _add(messages, Message("user", last_word))
    return Request(messages)


def _add(messages: list[Message], message: Message) -> None:
    """Strict chat templates want the roles to alternate."""
    if messages[-1].role == message.role:
        last = messages.pop()
        text = f"{last.text}\n\n{message.text}"
        message = replace(last, text=text, pictures=last.pictures + message.pictures)
    messages.append(message)


def _as_code(turn: Turn, call: Call) -> str:
    try:
        arguments = dict(json.loads(call.arguments))
    except (ValueError, TypeError, RecursionError):  # a faulty call, made in another style
        arguments = {}
    tool = turn.runtime.toolbox.tools.get(call.name)
    if tool and tool.runs_code and arguments:
        return str(next(iter(arguments.values())))
    listed = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
    return f"print({call.name}({listed}))"


def _signature(spec: ToolSpec) -> str:
    parameters, notes = [], []
    for name, schema in spec.parameters.get("properties", {}).items():
        schema = schema if isinstance(schema, dict) else {}
        required = name in spec.parameters.get("required", [])
        default = "" if required else f" = {schema.get('default')!r}"
        parameters.append(f"{name}: {_type(schema, spec.parameters.get('$defs', {}))}{default}")
        if schema.get("description"):
            notes.append(f"\n    {name}: {schema['description']}")
    return f"{spec.name}({', '.join(parameters)})\n    {spec.description}{''.join(notes)}"


def _type(schema: Any, definitions: dict[str, Any]) -> str:
    match schema:
        case {"$ref": str(reference)} if (name := reference.rpartition("/")[2]) in definitions:
            others = {key: value for key, value in definitions.items() if key != name}
            return _type(definitions[name], others)  # a definition may refer to itself
        case {"enum": list(choices)}:
            return " | ".join(map(repr, choices))
        case {"anyOf": list(choices)}:
            return " | ".join(_type(choice, definitions) for choice in choices)
        case {"type": "array"}:
            return f"list[{_type(schema.get('items'), definitions)}]"
        case {"properties": dict(fields)}:
            listed = (f"{key!r}: {_type(field, definitions)}" for key, field in fields.items())
            return "{" + ", ".join(listed) + "}"
        case {"type": str(kind)}:
            return _TYPES.get(kind, "None")
    return "Any"
