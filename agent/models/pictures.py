"""Drawing a picture, through OpenAI's Images API or Hugging Face's text-to-image."""

import base64
from typing import Literal

from agent.settings import Settings

DEFAULT_MODELS = {"openai": "gpt-image-2.6-flare", "huggingface": "Qwen/Qwen-Image"}


class PictureSettings(Settings):
    image_provider: Literal["openai", "huggingface", "none"] | None = None
    image_model: str | None = None


async def draw(settings: PictureSettings, prompt: str) -> bytes:
    import openai

    assert settings.openai_api_key
    async with openai.AsyncOpenAI(api_key=settings.openai_api_key.get_secret_value()) as client:
        reply = await client.images.generate(
            model=settings.image_model or DEFAULT_MODELS["openai"], prompt=prompt
        )
    return base64.b64decode(reply.data[0].b64_json)
