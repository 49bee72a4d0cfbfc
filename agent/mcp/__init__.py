"""The tools of the owner's MCP servers, as tools of ours."""

import asyncio
import base64
import builtins
import keyword
import re
from collections.abc import Collection
from itertools import chain, count
from pathlib import Path
from typing import Any

from jsonschema import SchemaError, exceptions, validators
from mcp import types
from pydantic_core import to_json
from referencing import Registry

from agent import views
from agent.context import Context
from agent.errors import Problem
from agent.files import File
from agent.mcp import config
from agent.mcp.connection import Server
from agent.tool import Result, Tool
from agent.toolbox import Toolbox

NAME_CHARS = 60  # providers allow 64, and a name may need a number
DESCRIPTION_CHARS = 2_000
_PYTHONS_NAMES = frozenset([*dir(builtins), *keyword.kwlist, "final_answer"])


class Servers:
    def __init__(self) -> None:
        self._servers: list[Server] = []

    async def connect(self, path: Path, toolbox: Toolbox) -> None:
        self._servers = [Server(name, entry) for name, entry in config.read(path).items()]
        listings = await asyncio.gather(*(_listing(server, toolbox) for server in self._servers))
        # In the file's order, so that a name does not depend on who answered first.
        for server, listing in zip(self._servers, listings, strict=True):
            for theirs in listing:
                origin = f"The tool {theirs.name} of the MCP server {server.name}"
                name = safe_name(server.name, theirs.name, toolbox.tools)
                try:
                    toolbox.add(_tool(server, theirs, name), origin)
                except SchemaError:
                    toolbox.failures.append(f"{origin} was skipped: its schema is not valid.")

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self._servers))


def safe_name(server: str, tool: str, taken: Collection[str]) -> str:
    """A name that providers and Python both accept: the tool's own, if it is free."""
    own, longer = (
        re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:NAME_CHARS]
        for name in (tool, f"{server}_{tool}")
    )
    longer = longer if longer[:1].isalpha() else f"mcp_{longer}"[:NAME_CHARS]
    names = chain([own, longer], (f"{longer}_{n}" for n in count(2)))
    return next(n for n in names if n[:1].isalpha() and n not in taken and n not in _PYTHONS_NAMES)


async def _listing(server: Server, toolbox: Toolbox) -> list[types.Tool]:
    try:
        return (await server.connect()).tools
    except Problem as problem:
        toolbox.failures.append(f"The MCP server {server.name} was skipped: {problem}.")
        return []


def _tool(server: Server, theirs: types.Tool, name: str) -> Tool:
    schema = {"type": "object", "properties": {}} | theirs.inputSchema
    kind = validators.validator_for(schema)
    kind.check_schema(schema)
    validator = kind(schema, registry=Registry())  # an empty one, or a $ref would be fetched

    def validate(arguments: dict[str, Any]) -> dict[str, Any]:
        if error := exceptions.best_match(validator.iter_errors(arguments)):
            place = "".join(f"{part}: " for part in error.absolute_path)
            raise Problem(f"Wrong arguments for {name}. {place}{error.message[-300:]}.")
        return arguments

    async def call(_dogeared_context: Context, **arguments: Any) -> Result:
        reply = await server.call(theirs.name, arguments)
        if reply.isError:
            raise Problem(server.entry.filled_in().hide_keys(_text(reply)) or f"{name} failed.")
        pictures = await asyncio.to_thread(_pictures, reply, _dogeared_context)
        return Result(_text(reply) or "Done.", reply.structuredContent, pictures)

    return Tool(
        name,
        " ".join((theirs.description or theirs.title or name).split())[:DESCRIPTION_CHARS],
        {key: value for key, value in schema.items() if key != "$schema"},
        validate,
        call,
        "_dogeared_context",
        seconds=server.entry.seconds,
        approval=server.entry.approval,
        owner_only=server.entry.owner_only,
        outside=True,
    )


def _text(reply: types.CallToolResult) -> str:
    parts = []
    for part in reply.content:
        match part:
            case types.TextContent(text=text):
                parts.append(text)
            case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
                parts.append(text)
            case types.ResourceLink():
                parts.append(f"{part.name}: {part.uri}")
            case _:
                parts.append(f"(The result holds {part.type} data, which is not text.)")
    if not parts and reply.structuredContent is not None:
        return to_json(reply.structuredContent).decode()
    return "\n".join(parts)


def _pictures(reply: types.CallToolResult, context: Context) -> list[views.View]:
    pictures: list[views.View] = []
    for part in reply.content:
        if isinstance(part, types.ImageContent):
            data = base64.b64decode(part.data)
            if media_type := File("", data).picture_type:
                name = media_type.replace("/", ".")
                saved = context.save_file(name, data)
                pictures.append(views.Image(file=saved, name=name, alt="A tool's picture"))
    return pictures
