"""A real MCP server: on stdio, or with the argument `http` on a loopback port that it prints."""

import asyncio
import json
import os
import socket
import sys

import uvicorn
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import Response

NUMBERS = {"a": {"type": "integer"}, "b": {"type": "integer"}}
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABAQAAAAA3bvkkAAAACklEQVR4AWNgAAAAAgABc3UBGAAAAABJRU5ErkJggg=="
SCHEMAS = {
    "add": {"type": "object", "properties": NUMBERS, "required": ["a", "b"]},
    "read-environment.v2": {"type": "object"},
    "fail": {"type": "object"},
    "die": {"type": "object"},
    "draw": {"type": "object"},
    "web_search": {"type": "object"},
    "misdescribed": {"type": "object", "required": 5},
}
server = Server("test")


@server.list_tools()
async def list_tools(request: types.ListToolsRequest):
    tools = [types.Tool(name=name, inputSchema=schema) for name, schema in SCHEMAS.items()]
    start = int(request.params.cursor) if request and request.params else 0
    following = str(start + 2) if start + 2 < len(tools) else None
    return types.ListToolsResult(tools=tools[start : start + 2], nextCursor=following)


@server.call_tool(validate_input=False)
async def call_tool(name, arguments):
    if name == "fail":
        raise ValueError(f"The key {os.environ.get('SERVICE_KEY')} is wrong.")
    if name == "die":
        await asyncio.sleep(0.05)  # so that an HTTP reply has begun
        os._exit(1)
    if name == "draw":
        return [types.ImageContent(type="image", data=PNG, mimeType="image/png")]
    text = str(arguments["a"] + arguments["b"]) if name == "add" else json.dumps(dict(os.environ))
    return [types.TextContent(type="text", text=text)]


async def serve_stdio():
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


async def serve_http():
    sessions, sse = StreamableHTTPSessionManager(server), SseServerTransport("/messages")

    async def app(scope, receive, send):
        if dict(scope["headers"]).get(b"authorization") != b"Bearer open-sesame":
            await Response(status_code=401)(scope, receive, send)
        elif scope["path"] == "/sse":
            async with sse.connect_sse(scope, receive, send) as streams:
                await server.run(*streams, server.create_initialization_options())
        elif scope["path"] == "/messages":
            await sse.handle_post_message(scope, receive, send)
        else:
            await sessions.handle_request(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", int(sys.argv[2])))
    print(listener.getsockname()[1], flush=True)
    async with sessions.run():
        config = uvicorn.Config(app, lifespan="off", log_level="critical", ws="none")
        await uvicorn.Server(config).serve([listener])


if __name__ == "__main__":
    asyncio.run(serve_http() if "http" in sys.argv else serve_stdio())
