"""Drawing a picture, through OpenAI's Images API or Hugging Face's text-to-image."""

import base64
import io
from typing import Literal

from pydantic import Field, SecretStr

from agent.errors import Problem
from agent.models.failures import Failure
from agent.settings import Settings

Service = Literal["openai", "huggingface"]

OPENAI_MODEL = "gpt-image-2.6-flare"
HUGGING_FACE_MODEL = "Qwen/Qwen-Image"
MAX_SECONDS = 300
NO_PICTURE = "The picture service's reply held no picture."

_UNREACHABLE = "The picture service could not be reached."
_REFUSED = "moderation|content[_ ]policy|safety|nsfw"


class PictureSettings(Settings):
    image_provider: Service | Literal["none"] | None = None
    image_model: str | None = None
    image_quality: Literal["low", "medium", "high"] | None = None
    image_timeout: float = Field(120, gt=0, le=MAX_SECONDS)

    @property
    def service(self) -> Service | None:
        """Prompts go only where the owner meant them to. A token may be there for downloads."""
        chosen = self.image_provider
        if chosen == "openai":
            return "openai" if self.openai_api_key or self.openai_base_url else None
        if chosen == "none" or (self.provider == "embedded" and not chosen):
            return None
        if "huggingface" in (chosen, self.provider):
            return "huggingface" if self.hf_token else None
        if self.openai_api_key:  # a server that needs no key is most likely for chat alone
            return "openai"
        return "huggingface" if self.hf_token and self.space_id else None


def draw(settings: PictureSettings, prompt: str) -> bytes:
    """Blocks. A failed request is not repeated, since it may have been paid for."""
    draw_with = _openai if settings.service == "openai" else _hugging_face
    return draw_with(settings, prompt)


def _openai(settings: PictureSettings, prompt: str) -> bytes:
    import openai

    key, model = _reveal(settings.openai_api_key), settings.image_model or OPENAI_MODEL
    client = openai.OpenAI(
        api_key=key or "none",
        base_url=settings.openai_base_url or "https://api.openai.com/v1",
        timeout=settings.image_timeout,
        max_retries=0,
    )
    try:
        with client:
            reply = client.images.generate(
                model=model,
                prompt=prompt,
                size="1024x1024",
                quality=settings.image_quality or openai.omit,
                # OpenAI's own models refuse this field, and other servers send a link without it.
                response_format=openai.omit if model.startswith("gpt-image") else "b64_json",
            )
        return base64.b64decode((reply.data or [])[0].b64_json or "")
    except openai.APITimeoutError:
        raise _too_slow(settings) from None
    except openai.APIConnectionError:
        raise Problem(_UNREACHABLE) from None
    except openai.APIStatusError as error:
        failure = Failure(error.status_code, error.body)
        raise _explain(failure, "OPENAI_API_KEY", key, model) from None
    except (AttributeError, LookupError, TypeError, ValueError):  # the SDK does not check replies
        raise Problem(NO_PICTURE) from None


def _hugging_face(settings: PictureSettings, prompt: str) -> bytes:
    import httpx2
    from huggingface_hub import InferenceClient, errors

    key, model = _reveal(settings.hf_token), settings.image_model or HUGGING_FACE_MODEL
    png = io.BytesIO()
    try:
        with InferenceClient(api_key=key, timeout=settings.image_timeout) as client:
            client.text_to_image(prompt, model=model).save(png, "PNG")
    except errors.InferenceTimeoutError:
        raise _too_slow(settings) from None
    except errors.HfHubHTTPError as error:
        failure = Failure(error.response.status_code, {"message": error.server_message})
        raise _explain(failure, "HF_TOKEN", key, model) from None
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled):
        raise Problem(_UNREACHABLE) from None
    except (OSError, LookupError):
        raise Problem(NO_PICTURE) from None
    except ValueError as error:  # such as a model that no provider serves
        raise _explain(Failure(400, {"message": str(error)}), "HF_TOKEN", key, model) from None
    return png.getvalue()


def _reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


def _too_slow(settings: PictureSettings) -> Problem:
    return Problem(f"The picture service took longer than {settings.image_timeout:g} seconds.")


def _explain(failure: Failure, key_name: str, key: str, model: str) -> Problem:
    status = failure.status
    if status == 401:  # its own words may quote part of the key
        return Problem(f"The picture service did not accept the key in {key_name}.")
    if failure.unpaid:
        return Problem("The picture service's credit is used up.")
    if status < 500 and failure.says(_REFUSED):
        return Problem("The picture service declined to draw this, under its content rules.")
    if status == 403:
        return Problem(f"The key in {key_name} is not allowed to draw with {model}.")
    if status in (404, 405, 501):
        return Problem(
            f"The service does not draw with {model}: "
            "check DOGEARED_IMAGE_MODEL and DOGEARED_IMAGE_PROVIDER."
        )
    if status == 429 or status >= 500:
        return Problem(f"The picture service is busy or down (HTTP {status}), so try again later.")
    return Problem(f"The picture service refused the request{failure.quote(key)}.")
