"""The one HTTP client. An address from a model, a page or a visitor reaches only the public web."""

import asyncio
import json
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, SecretStr
from pydantic_settings import NoDecode

from agent import Problem, ToolSettings, Visitor, in_thread

SECONDS = 15
MAX_BYTES = 10_000_000
PICTURE_BYTES = 5_000_000
THREADS = 128  # each holds two file descriptors, of which a process often has 1,024


def _split(value: object) -> object:
    return value.replace(",", " ").lower().split() if isinstance(value, str) else value


CommaSeparated = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class HttpSettings(ToolSettings):
    allow_hosts: CommaSeparated = ()
    allow_hosts_for_visitors: bool = False
    page_proxy: SecretStr | None = None


class HttpProblem(Problem):
    """`status` is set when the server answered with an error."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Refused(HttpProblem):
    """The address is not one that may be contacted."""


@dataclass(frozen=True)
class Page:
    url: str  # after any redirects
    status: int
    headers: Mapping[str, str]  # names are in any letter case
    content: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError):
            raise HttpProblem("The server's reply is not JSON.") from None


@dataclass
class Fetch:
    """One request's terms, and the means to break it off from another thread."""

    url: str
    params: Mapping[str, Any] | None
    headers: Mapping[str, str]
    trusted: bool
    private_hosts: frozenset[str]
    page_proxy: str | None
    seconds: float
    max_bytes: int
    _sockets: list[socket.socket] | None = field(default_factory=list)  # None once ended
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def watch(self, opened: socket.socket) -> None:
        with self._lock:
            if self._sockets is None:
                raise HttpProblem("The request was stopped.")
            self._sockets.append(opened.dup())  # TLS takes the original over

    def end(self) -> None:
        """Wake the thread, whatever it is waiting for on the network."""
        with self._lock:
            sockets, self._sockets = self._sockets or [], None
        for watched in sockets:
            with watched, suppress(OSError):
                watched.shutdown(socket.SHUT_RDWR)

    def run(self) -> Page:
        from tools._transfer import transfer  # requests is slow to import

        return transfer(self)


class Http:
    """Share one, with `context.shared(Http)`."""

    def __init__(self) -> None:
        self._settings = HttpSettings()
        # Services have threads of their own, so that slow pages cannot hold up a search.
        self._threads = {trusted: asyncio.Semaphore(THREADS) for trusted in (True, False)}

    def private_hosts(self, visitor: Visitor | None) -> frozenset[str]:
        """The private hosts that a visitor may read. A cache must keep such readers apart."""
        if visitor and (visitor.is_owner or self._settings.allow_hosts_for_visitors):
            return frozenset(host.strip("[].") for host in self._settings.allow_hosts)
        return frozenset()

    async def get(
        self,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        trusted: bool = False,
        visitor: Visitor | None = None,
        seconds: float = SECONDS,
        max_bytes: int = MAX_BYTES,
    ) -> Page:
        """A successful reply, or HttpProblem. Only an address that the owner set is `trusted`."""
        hosts, secret = self.private_hosts(visitor), self._settings.page_proxy
        proxy = secret.get_secret_value() if secret else None
        fetch = Fetch(url, params, headers or {}, trusted, hosts, proxy, seconds, max_bytes)
        try:
            async with asyncio.timeout(seconds), self._threads[trusted]:
                return await in_thread(fetch.run)
        except TimeoutError:
            raise HttpProblem(f"The server took longer than {seconds:g} seconds.") from None
        finally:
            fetch.end()


async def fetch_picture(url: str, visitor: Visitor) -> bytes:
    """The bytes at an untrusted address. The caller must check that they are a picture."""
    return (await Http().get(url, visitor=visitor, max_bytes=PICTURE_BYTES)).content
