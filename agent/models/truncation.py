"""Notices a server that drops part of a long prompt without saying so.

The only sign is a reported prompt size well under what was sent. Other servers report constants,
or leave out cached tokens, so a report must also look like what a truncated prompt would give.
"""

import re

from agent.models import Message, Request

USUAL_WINDOW = 4_096
SMALLEST_WINDOW = 2_048
_RUNS = re.compile(r"(\W)\1{2,}")  # rules and indentation take few tokens for their length


class Truncation:
    def __init__(self) -> None:
        self._loose = False
        self._trusted: dict[int, tuple[float, int]] = {}  # by number of tools: sent, reported

    def window(self, request: Request, reported: int, cached: int) -> int | None:
        """The server's likely window, if it has just dropped part of this request."""
        if not reported or self._loose or any(message.pictures for message in request.messages):
            return None
        sent = _size(request.messages)
        if sent < SMALLEST_WINDOW / 2 and not sent / 3 < reported < request.tokens * 4 + 500:
            self._loose = True  # any window holds this prompt, so the figure is not its size
            return None
        window = 1 << (reported - 1).bit_length()
        full = window >= SMALLEST_WINDOW and window - reported <= 8
        if not self._too_few(request, sent, reported, full):
            known = self._trusted.get(len(request.tools))
            if not known or sent < known[0] or sent < SMALLEST_WINDOW:
                self._trusted[len(request.tools)] = (sent, reported)
            return None

        # A server drops whole messages, never the instructions or the last, or cuts at its window.
        *earlier, last = request.messages
        kept = _size([*(message for message in earlier if message.role == "system"), last])
        window = window if full else max(window, USUAL_WINDOW)
        plausible = full or reported >= max(kept * 0.75, 200)
        if not plausible or request.tokens < window * 0.9:
            return None
        squeezed = sum(len(_RUNS.sub(" ", message.text)) for message in request.messages) / 4
        # Some servers count cached tokens beside the prompt's, not within them.
        return window if self._too_few(request, squeezed, reported + cached, full) else None

    def _too_few(self, request: Request, sent: float, reported: int, full: bool) -> bool:
        least = sent * (0.9 if full else 0.55)
        if known := self._trusted.get(len(request.tools)):
            sent_then, reported_then = known
            if reported == reported_then and not full:  # a constant
                return False
            if sent > sent_then:
                rate = min(1.0, reported_then / max(sent_then, 1))
                least = max(least, 0.9 * (reported_then + 0.7 * rate * (sent - sent_then)))
        return reported < least


def _size(messages: list[Message]) -> float:
    """Tokens, by characters and without tools: low in most scripts, which errs on the safe side."""
    return sum(len(message.text) for message in messages) / 4
