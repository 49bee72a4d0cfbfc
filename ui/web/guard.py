"""What every request passes first: the mode's rules, a list of open routes, and size limits."""

import base64
import re
from hashlib import sha256
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.visitor import Visitor
from ui.web.site import NotAdmitted, Site

LOOPBACK = {"127.0.0.1", "localhost", "::1"}

# Gradio's other routes stay shut: they relay any address, take and serve files with no owner,
# run functions outside the queue, and report on use.
_OPEN = re.compile(
    r"/(|config/?|health|theme\.css|favicon\.ico|robots\.txt|manifest\.json|logout"
    r"|login/(huggingface|callback)|(app|assets|static|svelte)/.+"
    r"|gradio_api/(startup-events|app_id|info/?|openapi\.json|cancel|reset/?"
    r"|queue/(join|data)|(call|heartbeat)/.+))"
)
_FORWARDING = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "cf-connecting-ip")
_TAKES_FILES = ("/app/upload", "/app/tool")
_INLINE_SCRIPT = re.compile(rb"<script[^>]*>(.*?)</script>", re.DOTALL)
_MB = 2**20


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request, path = HTTPConnection(scope), scope["path"]
        if path.startswith(("/app/", "/health", "/gradio_api/queue", "/gradio_api/call")):
            await self._site.ready.wait()
        limit = self._size_limit(request)
        too_large = f"That is larger than the limit of {limit / _MB:.3g} MB."
        refusal = None
        if not self._site.public and _is_foreign(request):
            refusal = 403, "This Dogeared serves only its own machine. To share it, use --public."
        elif not _OPEN.fullmatch(path):
            refusal = 404, "There is nothing at this address."
        elif int(request.headers.get("content-length") or 0) > limit:
            refusal = 413, too_large
        if refusal:
            return await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send)

        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        await self._app(scope, receive_within_limit, self._with_policy(send, is_page=path == "/"))
        return None

    def _size_limit(self, request: HTTPConnection) -> int:
        if not self._site.ready.is_set():
            return _MB
        try:
            visitor = self._site.visitor(request)
        except NotAdmitted:
            visitor = Visitor("unknown")
        caps = self._site.runtime.caps
        if request.scope["path"] in _TAKES_FILES:
            return caps.upload_mb(visitor) * _MB
        return 12 * caps.message_chars(visitor) + _MB // 8  # JSON spends up to 12 bytes on one

    def _with_policy(self, send: Send, is_page: bool) -> Send:
        """Hold a response's head until its body shows which inline scripts are Gradio's own."""
        head: Message | None = None

        async def send_with_policy(message: Message) -> None:
            nonlocal head
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["x-content-type-options"] = "nosniff"
                headers["referrer-policy"] = "no-referrer"
                if is_page:
                    head = message
                    return
            elif head:
                policy = _policy(message.get("body", b""), self._site.public)
                MutableHeaders(scope=head)["content-security-policy"] = policy
                await send(head)
                head = None
            await send(message)

        return send_with_policy


def _is_foreign(request: HTTPConnection) -> bool:
    """Another site's page, a name that was pointed at this machine, or a proxy's request."""
    headers = request.headers
    host = headers.get("host", "")
    try:
        if urlsplit(f"//{host}").hostname not in LOOPBACK:
            return True
    except ValueError:
        return True
    return headers.get("origin", f"http://{host}") != f"http://{host}" or any(
        name in headers for name in _FORWARDING
    )


def _policy(page: bytes, public: bool) -> str:
    inline = filter(None, _INLINE_SCRIPT.findall(page))
    digests = [base64.b64encode(sha256(script).digest()).decode() for script in inline]
    scripts = " ".join(f"'sha256-{digest}'" for digest in digests)
    rules = [
        "default-src 'self'",
        f"script-src 'self' 'unsafe-eval' {scripts}",  # Gradio compiles its HTML components
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data: blob:",
        "font-src 'self' data:",
        "object-src blob:",  # the browser's viewer for an attached PDF inherits this policy
        "frame-src blob:",
        "base-uri 'self'",
        "form-action 'self'",
    ]
    # A Space is shown in a frame. Nobody has a reason to frame the owner's own machine.
    return "; ".join(rules if public else [*rules, "frame-ancestors 'none'"])
