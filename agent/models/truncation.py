"""Notices a server that drops part of a long prompt without saying so.

The only sign is a reported prompt size under what any tokenizer could make of the text. Other
servers report constants, or leave out cached tokens, so a report must also look like what a
truncated prompt would give. Each request is judged alone, and in doubt there is no alarm.
"""

import re

from agent.models import Message, Request

USUAL_WINDOW = 4_096
SMALL_REPORT = 2_000  # too small to be a prompt that was cut at a window
_PIECE = re.compile(r"[\u3040-\ud7a3]|[^\W_]{1,8}")  # a Chinese character, or a short word


def likely_window(request: Request, reported: int, cached: int) -> int | None:
    """The server's window, if it seems to have just dropped part of this request."""
    nearest = 1 << (reported - 1).bit_length()
    full = reported >= SMALL_REPORT and nearest - reported <= 8
    window = nearest if full else max(nearest, USUAL_WINDOW)
    if request.tokens < window or not _plausible(request, reported, window):
        return None
    # Some servers count cached tokens beside the prompt's, not within them.
    missing = reported + cached < _fewest_tokens(request.messages) * (1 if full else 0.8)
    return window if missing else None


def _plausible(request: Request, reported: int, window: int) -> bool:
    if window > USUAL_WINDOW:
        return reported >= window * 0.75
    if reported >= SMALL_REPORT:
        return True
    if reported < 200 or reported % 10 == 0 or reported.bit_count() == 1:  # made-up figures
        return False
    # Whole messages went, but never the instructions, nor a last one that fits.
    *earlier, last = request.messages
    kept = [message for message in earlier if message.role == "system"]
    return reported >= _fewest_tokens([*kept, last] if last.tokens < window else kept)


def _fewest_tokens(messages: list[Message]) -> int:
    """Rules, indentation, pictures and tools count for nothing, since they may take very few."""
    return sum(min(len(_PIECE.findall(m.text)), len(m.text) // 4) for m in messages)
