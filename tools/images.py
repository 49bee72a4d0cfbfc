"""Drawing pictures, when the owner has set up a service. See docs/dogs-and-pictures.md."""

import logging
import re

from agent import Context, File, Problem, Result, in_thread, tool, views
from agent.models import Unsuitable, Unusable
from agent.models.pictures import MAX_SECONDS, NO_PICTURE, PictureSettings, choose_painter, draw

logger = logging.getLogger(__name__)

MAX_PROMPT_CHARS = 4_000
FAILED = "This site could not draw the picture. Try again later."


def _unavailable(context: Context) -> str | None:
    try:
        choose_painter(context.shared(PictureSettings))
    except Problem as problem:
        return str(problem)
    return None


@tool(seconds=MAX_SECONDS + 10, once=True, unavailable=_unavailable)
async def generate_image(context: Context, prompt: str) -> Result:
    """Draw a picture and show it to the user.

    Args:
        prompt: What the picture shows, in a sentence or two.
    """
    if not 0 < len(prompt.strip()) <= MAX_PROMPT_CHARS:
        raise Problem(f"Say what to draw, in at most {MAX_PROMPT_CHARS:,} characters.")
    data = await _draw(context, prompt)
    media_type = File("", data).picture_type
    if not media_type:
        raise Problem(NO_PICTURE)
    stem = "-".join(re.findall(r"[^\W_]+", prompt.lower())[:6])[:50] or "picture"
    name = f"{stem}.{media_type.removeprefix('image/')}"
    file = await in_thread(context.save_file, name, data)
    return Result(
        "The picture is drawn, and the user can see it. Write no link to it.",
        {"name": name, "type": media_type, "bytes": len(data)},
        views.Image(file=file, name=name, alt=prompt),
        summary="Drew a picture",
    )


async def _draw(context: Context, prompt: str) -> bytes:
    refund = await in_thread(context.spend_picture)
    context.progress("Drawing the picture")
    try:
        return await in_thread(draw, context.shared(PictureSettings), prompt)
    except Problem as problem:
        if isinstance(problem, Unusable):
            await in_thread(refund)
        if context.visitor.is_owner or isinstance(problem, Unsuitable):
            raise
        # The cause may name the owner's account, or the address of their endpoint.
        logger.warning("a picture failed", extra={"cause": str(problem)})
        raise Problem(FAILED) from None
