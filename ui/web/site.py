"""One running site: its mode, and who each request is from."""

import asyncio
import hmac
import ipaddress
import secrets
from collections.abc import Awaitable, Callable
from hashlib import sha256
from urllib.parse import unquote

from starlette.requests import HTTPConnection

from agent.chat import Chat
from agent.errors import Problem
from agent.models import Model
from agent.models.choose import choose_model, visitor_model
from agent.runtime import Runtime
from agent.settings import Settings
from agent.visitor import OWNER, Visitor, known_zone

FetchPicture = Callable[[str, Visitor], Awaitable[bytes]]

SHORTEST_TOKEN = 16


class NotAdmitted(Problem):
    """The request lacks a token, or the passcode."""


class Site:
    chat: Chat  # this and the secrets are set by open(), and requests wait for that

    def __init__(self, settings: Settings, public: bool, fetch_picture: FetchPicture) -> None:
        if settings.owner_secret and len(settings.owner_secret) < SHORTEST_TOKEN:
            raise Problem(f"DOGEARED_OWNER_SECRET needs at least {SHORTEST_TOKEN} characters.")
        self.settings = settings
        self.public = public
        self.fetch_picture = fetch_picture
        self.picture_slots = asyncio.Semaphore(16)
        self.runtime = Runtime(settings)
        self.ready = asyncio.Event()
        self.followers = 0

    async def open(self) -> None:
        await self.runtime.connect()
        self.chat = Chat(self.runtime, choose_model(self.settings))
        given = self.settings.owner_secret
        self.owner_token = given.get_secret_value() if given else self._secret("owner token")
        self._signing_key = self._secret("signing key").encode()
        self.ready.set()

    def visitor(self, request: HTTPConnection, fallback_token: str = "") -> Visitor:
        """Who this is. No address makes anyone the owner: tunnels come from loopback."""
        zone = known_zone(request.headers.get("x-dogeared-zone"))
        if not self.public:
            return Visitor(OWNER, zone=zone)
        token = request.headers.get("x-dogeared-token") or fallback_token
        if len(token) < SHORTEST_TOKEN:
            raise NotAdmitted(f"Send X-Dogeared-Token: {SHORTEST_TOKEN} or more random characters.")
        if _same(token, self.owner_token):
            return Visitor(OWNER, zone=zone)
        # Only a hash is stored, so a copy of the database lets nobody pose as a visitor.
        return Visitor(sha256(token.encode()).hexdigest()[:32], _address(request), zone)

    async def admit(self, request: HTTPConnection, fallback_token: str = "") -> Visitor:
        """The visitor, once they have given any passcode that is needed."""
        visitor = self.visitor(request, fallback_token)
        if self.settings.passcode and not visitor.is_owner:
            given = request.headers.get("x-dogeared-passcode", "")
            if not given:
                raise NotAdmitted("This site needs a passcode.")
            right = _same(given, self.settings.passcode.get_secret_value())
            await asyncio.to_thread(self.runtime.caps.guess, visitor, right)
            if not right:
                raise NotAdmitted("That passcode is not right.")
        return visitor

    def own_model(self, request: HTTPConnection) -> Model | None:
        """A model on the visitor's own key, which comes with each request and is not kept."""
        headers = request.headers
        if key := headers.get("x-dogeared-key"):
            provider, name = headers.get("x-dogeared-provider"), headers.get("x-dogeared-model")
            return visitor_model(self.settings, provider or "", key, name or "")
        token = signed_in_token(request)
        return visitor_model(self.settings, "huggingface", token) if token else None

    def sign(self, text: str) -> str:
        return hmac.new(self._signing_key, text.encode(), sha256).hexdigest()[:32]

    def _secret(self, name: str) -> str:
        """Kept in the database, so that it outlives a restart and all replicas agree."""
        counters = self.runtime.store.counters
        if not counters.flag(name):
            counters.set_flag(name, secrets.token_urlsafe(24), replace=False)
        return counters.flag(name) or ""


def signed_in_token(request: HTTPConnection) -> str | None:
    """The token of a visitor who signed in with Hugging Face, which only a Space offers."""
    from gradio.oauth import _get_valid_oauth_info_from_session

    signed_in = _get_valid_oauth_info_from_session(request.scope.get("session", {}))
    return signed_in["access_token"] if signed_in else None


def _same(given: str, secret: str) -> bool:
    """A browser must percent-encode what a header cannot hold. Other clients need not."""
    return any(
        hmac.compare_digest(text.encode(), secret.encode()) for text in (given, unquote(given))
    )


def _address(request: HTTPConnection) -> str:
    """The last public address on the way here. Those before it are the client's to invent."""
    peer = request.client.host if request.client else ""
    forwarded = ",".join(request.headers.getlist("x-forwarded-for")).split(",")
    for hop in [peer, *reversed(forwarded)]:
        try:
            address = ipaddress.ip_address(hop.strip())
        except ValueError:
            continue
        if address.is_global:  # one IPv6 customer has a whole /64
            return str(ipaddress.ip_network((address, 64 if address.version == 6 else 32), False))
    return peer
