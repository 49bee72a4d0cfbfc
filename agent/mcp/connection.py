"""Talking to one server, and connecting again when it has gone."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, TextIO

import anyio
import httpx
from mcp import ClientSession, McpError, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from agent.errors import Problem
from agent.mcp.config import Entry

PING_SECONDS = 1
CLOSE_SECONDS = 6
_SESSION_FORGOTTEN = 32600  # the client library's code for a 404


class Server:
    def __init__(self, name: str, entry: Entry) -> None:
        self.name = name
        self.entry = entry
        self._connection: _Connection | None = None
        self._connecting = asyncio.Lock()
        self._keepers: set[asyncio.Task[str]] = set()

    async def connect(self) -> "_Connection":
        """Raises Problem with the end of a sentence: why the server cannot be used."""
        async with self._connecting:
            if self._connection is None or self._connection.over:
                self._connection = _Connection(self.entry.filled_in())
                self._keepers.add(self._connection.keeper)
                self._connection.keeper.add_done_callback(self._keepers.discard)
            await self._connection.opened()
            return self._connection

    async def call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        try:
            with suppress(_NotDelivered):  # so a second try cannot do the thing twice
                return await (await self.connect()).call(tool, arguments)
            return await (await self.connect()).call(tool, arguments)
        except Problem as problem:
            raise Problem(f"The MCP server {self.name} failed: {problem}.") from None

    async def close(self) -> None:
        if self._connection:
            self._connection.end()
        if self._keepers:
            _, stuck = await asyncio.wait(self._keepers, timeout=CLOSE_SECONDS)
            for keeper in stuck:
                keeper.cancel()


class _NotDelivered(Problem):
    """The connection had ended before the call."""


class _Connection:
    """The library's contexts must be entered and left by one task, so a keeper holds them."""

    def __init__(self, entry: Entry) -> None:
        self.tools: list[types.Tool] = []
        self._entry = entry
        self._session: asyncio.Future[ClientSession] = asyncio.get_running_loop().create_future()
        self._ending = False
        self.keeper = asyncio.create_task(self._keep())

    @property
    def over(self) -> bool:
        return self._ending or self.keeper.done()

    def end(self) -> None:
        if not self.over:
            self._ending = True
            self.keeper.cancel()

    async def opened(self) -> None:
        seconds = self._entry.connect_seconds
        either: list[asyncio.Future[Any]] = [self._session, self.keeper]
        await asyncio.wait(either, timeout=seconds, return_when="FIRST_COMPLETED")
        if self.keeper.done():
            raise Problem(self._why_over())
        if not self._session.done():
            self.end()
            raise Problem(f"it did not answer within {seconds:g} seconds")

    async def call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        session = self._session.result()
        calling = asyncio.create_task(session.call_tool(tool, arguments))
        pinging = asyncio.create_task(self._ping(session))
        either: list[asyncio.Future[Any]] = [calling, self.keeper]
        try:
            await asyncio.wait(either, return_when="FIRST_COMPLETED")
            if not calling.done():
                raise Problem(self._why_over())
            return calling.result()
        except (anyio.ClosedResourceError, anyio.BrokenResourceError):
            self.end()
            raise _NotDelivered("it has stopped") from None
        except McpError as error:
            if error.error.code == _SESSION_FORGOTTEN:
                self.end()
                raise _NotDelivered("it has ended the session") from None
            raise Problem(self._entry.hide_keys(_reason(error))) from None
        finally:
            calling.cancel()
            pinging.cancel()

    async def _ping(self, session: ClientSession) -> None:
        """When an HTTP server dies in a call, the library notices only at its next request."""
        with suppress(McpError, anyio.ClosedResourceError, anyio.BrokenResourceError):
            while self._entry.url:
                await asyncio.sleep(PING_SECONDS)
                await session.send_ping()

    async def _keep(self) -> str:
        """Returns why the connection ended."""
        with tempfile.TemporaryFile("w+", errors="replace") as stderr:
            try:
                async with (
                    _transport(self._entry, stderr) as (reader, writer),
                    ClientSession(reader, writer) as session,
                ):
                    if (await session.initialize()).capabilities.tools:
                        self.tools = await _list_tools(session)
                    self._session.set_result(session)
                    await asyncio.Future()  # until cancelled
            except Exception as error:
                said = _last_line(stderr)
                return self._entry.hide_keys(_reason(error) + (f" ({said})" if said else ""))
        return "it has stopped"

    def _why_over(self) -> str:
        return "it has stopped" if self.keeper.cancelled() else self.keeper.result()


@asynccontextmanager
async def _transport(entry: Entry, stderr: TextIO) -> AsyncIterator[tuple[Any, Any]]:
    if entry.command:
        # To `env` the library adds only PATH, HOME and the like, so our keys stay here.
        program = StdioServerParameters(
            command=entry.command,
            args=entry.args,
            env=entry.env,
            cwd=entry.cwd,
            encoding_error_handler="replace",
        )
        async with stdio_client(program, stderr) as streams:
            yield streams
    elif entry.type == "sse" or (not entry.type and entry.url.rstrip("/").endswith("/sse")):
        async with sse_client(entry.url, entry.headers) as streams:
            yield streams
    else:
        async with (
            httpx.AsyncClient(headers=entry.headers, timeout=None) as client,  # ours apply
            streamable_http_client(entry.url, http_client=client) as (reader, writer, _),
        ):
            yield reader, writer


async def _list_tools(session: ClientSession) -> list[types.Tool]:
    page = await session.list_tools()
    tools = page.tools
    while page.nextCursor:
        page = await session.list_tools(params=types.PaginatedRequestParams(cursor=page.nextCursor))
        tools += page.tools
    return tools


def _reason(error: BaseException) -> str:
    """httpx's own messages hold the address, which may hold a key."""
    match error:
        case BaseExceptionGroup():
            return _reason(error.exceptions[0])
        case httpx.HTTPStatusError():
            return f"it answered with status {error.response.status_code}"
        case httpx.HTTPError() | httpx.InvalidURL():
            return f"its address cannot be reached ({type(error).__name__})"
        case OSError():
            return f"{error.filename or 'it'} cannot be started ({error.strerror})"
        case McpError() if error.error.code == _SESSION_FORGOTTEN:
            return "it answered with status 404"
        case McpError() if error.error.message != "Connection closed":
            return error.error.message.rstrip(".")
        case McpError() | anyio.ClosedResourceError() | anyio.BrokenResourceError():
            return "it has stopped"
    return f"its reply was not understood ({type(error).__name__})"


def _last_line(file: TextIO) -> str:
    file.seek(max(0, os.fstat(file.fileno()).st_size - 1_000))
    return file.read().strip().rpartition("\n")[2]
