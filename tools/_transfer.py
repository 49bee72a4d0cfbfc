"""The blocking half of tools/_http.py: connect where allowed, follow redirects, cap the body."""

import os
import socket
import ssl
from contextlib import closing
from functools import cache, partial
from http import HTTPStatus
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.cookies import RequestsCookieJar
from requests.sessions import SessionRedirectMixin
from requests.utils import DEFAULT_CA_BUNDLE_PATH, get_environ_proxies, select_proxy
from urllib3.connection import HTTPConnection, HTTPSConnection

from tools._http import Fetch, HttpProblem, Page, Refused

MAX_REDIRECTS = 8
CONNECT_SECONDS = 3  # for an address that has an alternative
HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Dogeared)",
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Not public, though some versions of Python say so. The last is Azure's internal service address.
_SPECIAL = [*map(ip_network, ["192.0.0.0/24", "192.88.99.0/24", "2002::/16", "168.63.129.16/32"])]


def is_public(text: str) -> bool:
    """Whether an IP address is on the internet. An IPv4 one inside IPv6 is judged as itself."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            address = IPv4Address(address.packed[-4:])
        elif address not in _GLOBAL_UNICAST:
            return False
    special = address.is_multicast or any(address in network for network in _SPECIAL)
    return address.is_global and not special


def same_service(url: str, target: str) -> bool:
    """Whether a redirect keeps its scheme, host and port, or only moves up to https."""
    old, new = urlsplit(url), urlsplit(target)
    usual = {"http": 80, "https": 443}
    ports = (old.port or usual[old.scheme], new.port or usual[new.scheme])
    upgrade = (old.scheme, new.scheme) == ("http", "https")
    if old.hostname != new.hostname or not (upgrade or old.scheme == new.scheme):
        return False
    return ports[0] == ports[1] or (upgrade and ports == (80, 443))


def transfer(fetch: Fetch) -> Page:
    try:
        return _follow(fetch)
    except requests.exceptions.SSLError:
        cause = "A secure connection could not be made: the server's certificate may be invalid."
    except requests.exceptions.ProxyError:
        cause = "The proxy could not be reached, or refused this address."
    except requests.exceptions.ContentDecodingError:
        cause = "The server's compressed reply is damaged."
    except requests.Timeout:
        raise TimeoutError from None
    except (ValueError, urllib3.exceptions.LocationValueError):
        cause = "This is not a valid web address."
    except (OSError, urllib3.exceptions.HTTPError):
        cause = "The connection broke before the reply was complete."
    raise HttpProblem(cause)


def _follow(fetch: Fetch) -> Page:
    """A requests Session would read each redirect's body without limit, so none is used."""
    cookies = RequestsCookieJar()
    url, params, headers = fetch.url.strip(), fetch.params, fetch.headers
    trusted, previous = fetch.trusted, ""
    for _ in range(MAX_REDIRECTS + 1):
        if urlsplit(url).scheme not in ("http", "https"):
            raise Refused("Only addresses that start with http:// or https:// can be read.")
        request = requests.Request("GET", url, {**HEADERS, **headers}, params=params)
        request.cookies = cookies
        prepared = request.prepare()
        url = prepared.url or url
        if previous and not same_service(previous, url):
            trusted = False  # for good, or a stranger could send us back with any path
        adapter = _Adapter(fetch, url, trusted)
        with closing(adapter), adapter.open(prepared) as response:
            target = SessionRedirectMixin().get_redirect_target(response)
            if not target:
                return Page(url, response.status_code, response.headers, _body(response, fetch))
            cookies.update(response.cookies)
        target = urljoin(url, target)
        if urlsplit(target)[:2] != urlsplit(url)[:2]:
            headers = {}  # they may hold a key, which is for one server alone
        previous, url, params = url, target, None
    raise HttpProblem(f"The address redirects more than {MAX_REDIRECTS} times.")


def _body(response: requests.Response, fetch: Fetch) -> bytes:
    status = response.status_code
    if status >= 300:  # the server's own phrase is a stranger's text
        phrase = next((f" ({known.phrase})" for known in HTTPStatus if known == status), "")
        raise HttpProblem(f"The server answered {status}{phrase}.", status)
    too_large = HttpProblem(f"The reply is larger than {fetch.max_bytes / 1e6:g} MB.")
    if (response.raw.length_remaining or 0) > fetch.max_bytes:
        raise too_large
    body = bytearray()
    for chunk in response.iter_content(65_536):
        body += chunk
        if len(body) > fetch.max_bytes:
            raise too_large
    return bytes(body)


class _Adapter(HTTPAdapter):
    """Makes one request, on a connection of its own."""

    def __init__(self, fetch: Fetch, url: str, trusted: bool) -> None:
        super().__init__()
        self._fetch = fetch
        self._host = (urlsplit(url).hostname or "").rstrip(".")
        self._guarded = not trusted and self._host not in fetch.private_hosts
        # A proxy looks names up itself, out of the guard's sight, so pages use one only if told to.
        self._proxy = fetch.page_proxy if self._guarded else None
        if trusted:
            self._proxy = select_proxy(url, get_environ_proxies(url))

    def open(self, request: requests.PreparedRequest) -> requests.Response:
        if self._proxy and self._guarded:
            _require_public(self._host, _look_up(self._host, None))
        proxies = {"all": self._proxy} if self._proxy else {}
        return self.send(request, stream=True, timeout=self._fetch.seconds, proxies=proxies)

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        if pool.scheme == "https":
            bundle = os.environ.get("REQUESTS_CA_BUNDLE") or DEFAULT_CA_BUNDLE_PATH
            pool.ConnectionCls = partial(_Secure, dial=self._dial, ssl_context=_tls(bundle))
        else:
            pool.ConnectionCls = partial(_Plain, dial=self._dial)
        return pool

    def cert_verify(self, *args: Any, **kwargs: Any) -> None:
        """The shared TLS context verifies. This would reload its certificates for every page."""

    def _dial(self, host: str, port: int) -> socket.socket:
        """Look the name up once, and connect to the very addresses that were checked."""
        found = _look_up(host, port)
        if not found:
            raise HttpProblem(
                f"The name {host} was not found. It may be wrong, or you are offline."
            )
        if self._guarded and not self._proxy:
            _require_public(host, found)
        for n, (family, address) in enumerate(found, 1):
            try:
                return self._connect(family, address, last=n == len(found))
            except OSError as error:
                cause = error.strerror or "timed out"
        raise HttpProblem(f"Could not connect to {host} ({cause}).")

    def _connect(self, family: int, address: Any, last: bool) -> socket.socket:
        opened = socket.socket(family)
        try:
            self._fetch.watch(opened)
            opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            opened.settimeout(self._fetch.seconds if last else CONNECT_SECONDS)
            opened.connect(address)
            opened.settimeout(self._fetch.seconds)
        except BaseException:
            opened.close()
            raise
        return opened


class _Plain(HTTPConnection):
    def __init__(self, *, dial: Any, **options: Any) -> None:
        super().__init__(**options)
        self._dial = dial

    def _new_conn(self) -> Any:
        return self._dial(self.host.strip("[]"), self.port)


class _Secure(_Plain, HTTPSConnection):
    pass


def _look_up(host: str, port: int | None) -> list[tuple[int, Any]]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []
    return [(family, address) for family, _, _, _, address in found]


def _require_public(host: str, found: list[tuple[int, Any]]) -> None:
    if not all(is_public(address[0]) for _, address in found):
        raise Refused(
            f"{host} is a private address, which is not read unless the owner allows it with "
            "DOGEARED_ALLOW_HOSTS."
        )


@cache
def _tls(bundle: str) -> ssl.SSLContext:
    if Path(bundle).is_dir():
        return ssl.create_default_context(capath=bundle)
    return ssl.create_default_context(cafile=bundle)
