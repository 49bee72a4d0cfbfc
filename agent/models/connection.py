"""HTTP to one server, through the openai SDK.

The SDK's typed methods transform every message and build an object for every chunk, which costs
far more than the transfer. Its plain `post` does neither, and imports none of its resources.
"""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from agent.models.failures import BROKEN, GARBLED, UNREACHABLE, Failure

if TYPE_CHECKING:
    import httpx2
    import openai

Json = dict[str, Any]

DONE: Json = {"type": "[DONE]"}
CONNECT_SECONDS = 10
BATCH_AFTER_SECONDS = 0.3
BATCH_SECONDS = 0.07  # the page is redrawn less often than this
MOST_EVENT_BYTES = 8_000_000
_PLAIN_HEADERS = {"host", "accept", "user-agent", "content-type", "content-length"}


class Connection:
    def __init__(self, base_url: str, key: str, openai_headers: bool) -> None:
        self._base_url = base_url
        self._key = key
        self._openai_headers = openai_headers
        self._client: Future[openai.AsyncOpenAI] | None = None

    def start(self) -> "Future[openai.AsyncOpenAI]":
        """Importing the SDK takes most of a second, so a thread does it."""
        if self._client is None:
            pool = ThreadPoolExecutor(1, "model-client")
            self._client = pool.submit(self._build)
            pool.shutdown(wait=False)
        return self._client

    async def ready(self) -> "openai.AsyncOpenAI":
        future = self.start()
        if future.done():
            return future.result()
        return await asyncio.shield(asyncio.wrap_future(future))  # others may be waiting too

    async def close(self) -> None:
        """A later request opens a new client."""
        future, self._client = self._client, None
        if future and future.done():  # otherwise it has no connections yet
            await future.result().close()

    async def get(self, path: str) -> object:
        client = await self.ready()
        with _as_failures():
            return await client.get(path, cast_to=object)

    async def stream(
        self, path: str, body: Json, unhurried: Callable[[], bool]
    ) -> AsyncGenerator[list[Json]]:
        """The events that have arrived since the last time: none, if only a keep-alive has."""
        client = await self.ready()
        import httpx2

        content = json.dumps(body, separators=(",", ":")).encode()
        with _as_failures():
            response = await client.post(
                path, content=content, cast_to=httpx2.Response, stream=True
            )
            inbox: asyncio.Queue[bytes] = asyncio.Queue()
            reading = asyncio.create_task(_read_into(inbox, response, unhurried))
            try:
                parser, ended = EventParser(), False
                while not ended:
                    pieces = [await inbox.get()]
                    pieces += [inbox.get_nowait() for _ in range(inbox.qsize())]
                    ended = not pieces[-1]
                    yield parser.feed(b"".join(pieces))
                await reading
                yield parser.end()
            finally:
                reading.cancel()
                await asyncio.gather(reading, return_exceptions=True)
                await response.aclose()

    def _build(self) -> "openai.AsyncOpenAI":
        import ssl

        import httpx2
        import openai

        address = urlsplit(self._base_url)
        http = httpx2.AsyncClient(
            limits=httpx2.Limits(
                max_connections=None, max_keepalive_connections=200, keepalive_expiry=60
            ),
            # Loading certificates is slow. Plain HTTP needs none, so it gets an empty set.
            verify=address.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=address.hostname not in ("localhost", "127.0.0.1", "::1"),  # no proxy
            event_hooks={"request": [self._set_headers]},
        )
        return openai.AsyncOpenAI(
            base_url=self._base_url,
            api_key="unused",  # or the SDK would look for one in the environment
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            http_client=http,
        )

    async def _set_headers(self, request: "httpx2.Request") -> None:
        set_headers(request, self._key, self._openai_headers)


def set_headers(request: "httpx2.Request", key: str, openai_headers: bool) -> None:
    """The SDK adds headers from OPENAI_* variables, which are not for other servers to see."""
    headers = request.headers
    if not openai_headers:
        for name in set(headers) - _PLAIN_HEADERS:
            del headers[name]
    if key:
        headers["Authorization"] = f"Bearer {key}"
    elif headers.get("Authorization") == "Bearer unused":
        del headers["Authorization"]


class EventParser:
    """Server-sent events that hold JSON. A server that does not stream sends one bare object.

    The SDK's parser hides keep-alives, has no size limit and reads a bare object as nothing.
    """

    def __init__(self) -> None:
        self._line = b""
        self._data = b""  # an event may span lines
        self._bare: bytearray | None = bytearray()  # the whole body, until an event is seen

    def feed(self, data: bytes) -> list[Json]:
        if self._bare is not None:
            self._bare += data
        *lines, self._line = (self._line + data).split(b"\n")
        if len(self._line) + len(self._data) + len(self._bare or b"") > MOST_EVENT_BYTES:
            raise Failure(GARBLED)
        events = []
        for line in lines:
            if line.startswith(b"data:"):
                self._bare = None
                self._data += line[5:]
                if (event := _event(self._data)) is not None:
                    events.append(event)
                    self._data = b""
            elif self._data and not line.strip():
                # Skipping it would leave a hole in the reply.
                return [*events, {"error": "Part of the reply was not valid JSON."}]
        return events

    def end(self) -> list[Json]:
        events = self.feed(b"\n")
        if self._data:
            raise Failure(BROKEN)
        body = bytes(self._bare or b"").strip()
        if not body or body.startswith(b":"):
            return events
        event = _event(body)
        if not event or not event.keys() & {"choices", "error"}:
            raise Failure(GARBLED, event)
        return [event, DONE]  # it parsed, so it is whole


async def _read_into(
    inbox: asyncio.Queue[bytes], response: "httpx2.Response", unhurried: Callable[[], bool]
) -> None:
    """Waking for every token is most of a reply's cost, so a long answer is read in batches."""
    began = asked = time.monotonic()
    try:
        async for data in response.aiter_bytes():
            inbox.put_nowait(data)
            now = time.monotonic()
            had_to_wait = now - asked > 0.002  # otherwise more may be here already
            if had_to_wait and now - began > BATCH_AFTER_SECONDS and unhurried():
                await asyncio.sleep(BATCH_SECONDS)
            asked = time.monotonic()
    finally:
        inbox.put_nowait(b"")


def _event(data: bytes) -> Json | None:
    text = data.decode(errors="replace")
    try:
        value = json.loads(text)
    except ValueError:
        return {"[DONE]": DONE, "": {}}.get(text.strip())
    if isinstance(value, list) and value:  # some servers wrap an error in a list
        value = value[0]
    return value if isinstance(value, dict) else {}


@contextmanager
def _as_failures() -> Iterator[None]:
    import httpx2
    import openai

    try:
        yield
    except openai.APIStatusError as error:
        raise Failure(error.status_code, error.body, _retry_after(error.response)) from None
    except openai.APIConnectionError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error.__cause__):
            raise Failure(UNREACHABLE, "certificate not trusted") from None
        connected = isinstance(error.__cause__, httpx2.ReadError | httpx2.RemoteProtocolError)
        raise Failure(BROKEN if connected else UNREACHABLE) from None
    except httpx2.RequestError:
        raise Failure(BROKEN) from None
    except json.JSONDecodeError:
        raise Failure(GARBLED) from None


def _retry_after(response: "httpx2.Response") -> float | None:
    """Seconds, whether the header gives them or a date."""
    value = response.headers.get("retry-after", "")
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
