"""Which addresses name the same page, and which sites are preferred or blocked."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from agent import Context
from tools.web.settings import WebSettings

_TRACKING = re.compile(r"(utm_\w+|gclid|fbclid|msclkid|srsltid)=")


def identity(url: str) -> str:
    """An address without what varies between links to one page."""
    address, _, query = url.partition("#")[0].partition("?")
    host, _, path = re.sub(r"(?i)^https?://(www\.)?", "", address).partition("/")
    fields = [field for field in query.split("&") if not _TRACKING.match(field)]
    return f"{host.lower()}/{unquote(path).rstrip('/')}?{'&'.join(fields)}"


def host_of(address: str) -> str:
    """The host of an address, or of a site as people type it. Empty if there is none."""
    with suppress(ValueError):
        host = urlsplit(address if "://" in address else f"//{address}").hostname or ""
        return host.strip("*. ").encode("idna").decode().removeprefix("www.")
    return ""


class Sites:
    """The owner's lists joined with the visitor's. A site includes its subdomains. May block."""

    def __init__(self, context: Context) -> None:
        owner, visitor = context.shared(WebSettings), context.preferences
        self._preferred = _endings([*owner.preferred_sites, *visitor.preferred_sites])
        self._blocked = _endings([*owner.blocked_sites, *visitor.blocked_sites])

    def prefers(self, url: str) -> bool:
        return f".{host_of(url)}".endswith(self._preferred)

    def blocks(self, url: str) -> bool:
        return f".{host_of(url)}".endswith(self._blocked)


def _endings(sites: Iterable[str]) -> tuple[str, ...]:
    return tuple(f".{host}" for host in map(host_of, sites) if host)
