"""Following a running turn at a pace that the server can keep up."""

import time
from collections.abc import AsyncIterator

from agent.events import ReasoningDelta, TextDelta
from agent.store.turns import StoredTurn
from agent.visitor import Visitor
from ui.web.site import Site

FRAME_SECONDS = 0.1
LONGEST_FRAME = 1.0
DRAWING_SHARE = 0.2  # of the server's time, for all followers together


async def follow(site: Site, visitor: Visitor, conversation: str) -> AsyncIterator[StoredTurn]:
    """The first words come at once. Later ones are gathered into frames, slower under load."""
    site.followers += 1
    try:
        async for turn in site.chat.follow(visitor, conversation):
            started = time.thread_time()
            yield turn
            if isinstance(turn.log[-1], TextDelta | ReasoningDelta):
                fair = (time.thread_time() - started) * site.followers / DRAWING_SHARE
                await site.chat.wait(conversation, min(max(FRAME_SECONDS, fair), LONGEST_FRAME))
    finally:
        site.followers -= 1
