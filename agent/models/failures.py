"""What a server's errors mean, and what to tell people about them.

Errors have no common shape, so each is flattened to its words, and rules look for phrases.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agent.logs import redact
from agent.models import Overflow

# Failures that have no HTTP status of their own.
UNREACHABLE, BROKEN, GARBLED, IN_STREAM = -1, -2, -3, -4

_ECHOES = {"input", "body", "failed_generation"}  # these repeat the request or the reply
_BILLING = (
    r"insufficient[_ ](quota|credit|balance|fund)|credit[_ ]balance|spend[_ ]limit"
    r"|billing_(hard_limit|not_active)"
)
_BAD_KEY = r"api[_ ]key[_ ](is )?(not valid|invalid|expired)|(invalid|incorrect)[_ ]api[_ ]key"
_UNKNOWN_MODEL = (
    r"model_not_(found|supported)|(invalid|unknown|no such|not a valid) model"
    r"|model\b.{0,100}(not found|not exist|decommissioned|deprecated)"
)
_OVERFLOW = (
    r"context_length_exceeded|maximum context length|exceed the configured limit"
    r"|exceed\w* .{0,30}context[_ ](size|window|length|limit)|exceed_context_size"
    r"|exceeds the maximum number of tokens|(prompt|input) is too long|request too large"
    r"|(context|prompt) length.{0,40}exceed|greater than the context length|context overflow"
)
_WINDOW = (
    r"(?:n_ctx[=:]|context (?:length|size|window)(?: is| of)?(?: only)?|limit(?: of)?|allowed)"
    r" ?\(?(\d{3,})|> (\d{3,}) maximum"
)


class Failure(Exception):
    """One request that failed. It holds the server's own words, so it is never shown or logged."""

    def __init__(self, status: int, body: object = None, retry_after: float | None = None) -> None:
        super().__init__(status)
        fields = list(_fields(body))
        self.words = " ".join(f"{name}={value}" for name, value in fields).lower()[:4_000]
        said = (value for name, value in fields if name in ("message", "msg", "detail", "error"))
        self.message = next(said, "")[:4_000]
        self.retry_after = retry_after
        code = re.search(r"\b(?:code|status)=([45]\d\d)\b", self.words)
        self.status = int(code[1]) if code and status == IN_STREAM else status

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.words, re.DOTALL) is not None

    @property
    def unpaid(self) -> bool:
        return self.status == 402 or self.says(_BILLING)

    @property
    def turned_away(self) -> bool:
        """Whether the server would not have begun on any request."""
        if self.status in (400, IN_STREAM):
            return self.unpaid or self.says(_BAD_KEY) or self.says(_UNKNOWN_MODEL)
        return self.status in (401, 402, 403, 404, 405, 429, 503, 529, UNREACHABLE)

    @property
    def no_such_path(self) -> bool:
        return self.status in (404, 405, 501, GARBLED)

    @property
    def about_request(self) -> bool:
        """Whether another request might do better. Chat templates report their errors as 500."""
        if self.status in (500, IN_STREAM):
            return self.says("not support|unsupported|requires|must |invalid|template")
        return self.status in (400, 404, 415, 422, 501) and not self.unpaid

    @property
    def passing(self) -> bool:
        """Whether the same request might do better later."""
        if self.unpaid or self.status == 501:
            return False
        if self.says("tool_use_failed"):  # the model fumbled a call, and may not next time
            return True
        if self.status == IN_STREAM:
            return not self.says("invalid_")
        return self.status in (408, 409, 429, UNREACHABLE, BROKEN) or self.status >= 500

    def overflow(self) -> Overflow | None:
        if self.status != 413 and not self.says(_OVERFLOW):
            return None
        window = re.search(_WINDOW, re.sub(r"(?<=\d),(?=\d{3})", "", self.words))
        sent = re.search(r"n_prompt_tokens=(\d+)", self.words)
        return Overflow(
            int(window[1] or window[2]) if window else None, int(sent[1]) if sent else None
        )

    def quote(self, key: str) -> str:
        """What the server said, as the end of a sentence, with no part of the key."""
        if not self.message or self.message.lstrip().startswith("<"):  # a proxy's error page
            return ""
        words = [
            "[hidden]" if _shows_key(word, key) else word for word in redact(self.message).split()
        ]
        return f' (it said "{" ".join(words)[:300].rstrip(".")}")'


@dataclass(frozen=True)
class Advice:
    """What to do about each kind of failure, which depends on where the model was chosen."""

    key: str = "check OPENAI_API_KEY"
    model: str = "set DOGEARED_MODEL to one that it serves"
    address: str = "check that it is running and that OPENAI_BASE_URL is right"
    credit: str = (
        "add credit, use another key or provider, "
        "or set DOGEARED_PROVIDER=embedded for the free built-in model"
    )


def explain(failure: Failure, label: str, key: str, advice: Advice) -> str:
    """One sentence that names the cause and the cure."""
    server, status, said = f"The server of {label}", failure.status, failure.quote(key)
    if failure.unpaid:
        return f"The credit for {label} is used up: {advice.credit}."
    if status == 401 or failure.says(_BAD_KEY):
        return f"{server} {'refused the key' if key else 'needs a key'}: {advice.key}."
    if status == 403:
        return f"{server} does not allow this request{said}: {advice.key} and its permissions."
    if failure.says(_UNKNOWN_MODEL) and not failure.passing:
        return f"{server} does not know that model: {advice.model}."
    if status == UNREACHABLE:
        return f"{server} could not be reached{said}: {advice.address}."
    if failure.no_such_path or 300 <= status < 400:
        return (
            f"{server} did not answer as a model's server does, at an address that usually "
            f"ends in /v1{said}: {advice.address}."
        )
    if status == BROKEN:
        return f"The connection to {label} broke before the reply was finished: try again."
    when = f"in {_duration(failure.retry_after)}" if failure.retry_after else "in a moment"
    if status == 429:
        return f"{server} is getting too many requests{said}: try again {when}."
    code = f" with error {status}" if status > 0 else ""
    if failure.passing:
        return f"{server} failed{code}{said}: try again {when}."
    return f"{server} refused the request{code}{said}: try a new conversation or another model."


def _fields(value: object, name: str = "error") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner, item in value.items():
            if inner not in _ECHOES:
                yield from _fields(item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, name)
    elif value is not None:
        yield name, str(value)


def _shows_key(word: str, key: str) -> bool:
    """Servers echo a key whole, or its two ends around a mask."""
    if len(key) < 6:
        return False
    masked = re.search(r"\*\*|\.\.|…|xxx", word) and (key[:3] in word or key[-3:] in word)
    pieces = (key[at : at + 6] for at in range(len(key) - 5))
    return bool(masked) or key[-4:] in word or any(piece in word for piece in pieces)


def _duration(seconds: float) -> str:
    return f"{max(2, round(seconds))} seconds" if seconds < 120 else f"{seconds / 60:.0f} minutes"
