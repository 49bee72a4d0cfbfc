"""Many visitors at once, from a client light enough to leave the cores to the server."""

import asyncio
import json
import math
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from urllib.parse import urlsplit

from benchmarks.rig.model import FIRST_WORD, LAST_WORD


class Refused(Exception):
    pass


class Visitor:
    """Each way of asking yields the lines that come back."""

    def __init__(self, url):
        self.port, self.token = urlsplit(url).port, secrets.token_hex(16)

    async def through_page(self, text):
        """The requests that ui/web/static makes for a conversation's first turn."""
        listing = None
        async for line in self.lines("/app/send", {"text": text}):
            listing = listing or asyncio.create_task(self.fetch("/app/conversations?search="))
            yield line
        await listing
        await self.fetch("/app/standing")

    async def through_api(self, text):
        started = await self.fetch("/gradio_api/call/ask", {"data": [text]})
        async for line in self.lines(f"/gradio_api/call/ask/{started['event_id']}"):
            yield line

    async def replaying(self, posts):
        """The (path, body) pairs that a browser sent to a Gradio page, in a new session."""
        for path, body in posts:
            await self.fetch(path, body | {"session_hash": self.token})
            if path.endswith("/queue/join"):
                events = self.lines(f"/gradio_api/queue/data?session_hash={self.token}")
                async with aclosing(events):
                    async for line in events:
                        yield line
                        if b'"process_completed"' in line:
                            break

    async def fetch(self, path, body=None):
        return json.loads(b"".join([line async for line in self.lines(path, body)]))

    async def lines(self, path, body=None):
        """HTTP/1.0, so that a response has no chunks to undo and ends with its connection."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port, limit=2**24)
        data = json.dumps(body).encode() if body else b""
        head = (
            f"{'POST' if body else 'GET'} {path} HTTP/1.0\r\nHost: 127.0.0.1:{self.port}\r\n"
            f"X-Dogeared-Token: {self.token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n"
        )
        try:
            writer.write(head.encode() + data)
            status = int((await reader.readuntil(b"\r\n\r\n")).split()[1])
            if status != 200:
                raise Refused(f"{status} {(await reader.read()).decode()}")
            async for line in reader:
                yield line
        finally:
            writer.close()


def rush(url, count, ask, finish=True):
    """`ask(visitor)` for all at once. Returns the p95 of the first token, and how many failed.

    Without `finish`, all leave once the last has had a first token.
    """

    async def visit(first):
        started, whole = time.perf_counter(), False
        try:
            async for line in ask(Visitor(url)):
                if not first.done() and FIRST_WORD.encode() in line:
                    first.set_result(time.perf_counter() - started)
                whole = whole or LAST_WORD.encode() in line
        finally:
            if not first.done():
                first.set_result(math.inf)
        return whole

    async def everyone():
        firsts = [asyncio.Future() for _ in range(count)]
        visits = asyncio.gather(*map(visit, firsts), return_exceptions=True)
        async with asyncio.timeout(180):
            waits = sorted(await asyncio.gather(*firsts))
            failed = (
                sum(end is not True for end in await visits) if finish else waits.count(math.inf)
            )
        return waits[math.ceil(0.95 * count) - 1], failed

    # Playwright keeps an event loop of its own on the main thread.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, everyone()).result()
