"""Drawing pictures, when the owner has set up a service for it."""

from agent import Context, Result, in_thread, tool, views
from agent.models.pictures import PictureSettings, draw


def _unavailable(context: Context) -> str | None:
    if context.shared(PictureSettings).openai_api_key:
        return None
    return "To draw pictures, set OPENAI_API_KEY, or HF_TOKEN with DOGEARED_IMAGE_PROVIDER=huggingface."


@tool(seconds=150, unavailable=_unavailable)
async def generate_image(context: Context, prompt: str) -> Result:
    """Draw a picture and show it to the user.

    Args:
        prompt: What the picture shows, in a sentence or two.
    """
    await in_thread(context.spend_picture)
    data = await draw(context.shared(PictureSettings), prompt)
    file = await in_thread(context.save_file, "picture.png", data)
    view = views.Image(file=file, name="picture.png", alt=prompt)
    return Result("The picture is drawn, and the user can see it. Write no link to it.", view=view)
