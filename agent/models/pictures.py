"""Drawing a picture, through OpenAI's Images API or Hugging Face's text-to-image."""

import base64
import io
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from agent.errors import Problem
from agent.models import Unsuitable, Unusable
from agent.models.choose import OPENAI, Access, access, environment_choice, read_choice
from agent.models.connection import set_headers
from agent.models.failures import Advice, Failure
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


@dataclass(frozen=True)
class Painter:
    service: Service
    access: Access
    key_place: str  # for people


def choose_painter(settings: PictureSettings) -> Painter:
    """Prompts go where chats go, unless the owner named a service. Raises Problem if nowhere.

    The choice is read afresh, since the page can change it while the server runs.
    """
    named = settings.image_provider
    if named == "none":
        raise Problem("The owner has turned pictures off.")
    saved = read_choice(settings)
    choices = [saved or environment_choice(settings)]
    if named:
        choices.insert(0, environment_choice(settings, named))
    for choice in choices:
        if choice.provider == "embedded" or (named and choice.provider != named):
            continue
        variable = "HF_TOKEN" if choice.provider == "huggingface" else "OPENAI_API_KEY"
        place = "the page's settings" if choice.key else variable
        way = access(settings, choice, Advice(key=f"check {place}"))
        # A server that needs no key is most likely for chat alone.
        if way.key or (named == "openai" and way.service != OPENAI):
            return Painter(choice.provider, way, place)
    if settings.openai_api_key and not named:
        raise Problem("To draw pictures, set DOGEARED_IMAGE_PROVIDER=openai.")
    raise Problem(
        "To draw pictures, set OPENAI_API_KEY, or HF_TOKEN and DOGEARED_IMAGE_PROVIDER=huggingface."
    )


def draw(settings: PictureSettings, prompt: str) -> bytes:
    """Blocks. A failed request is not repeated, since it may have been paid for."""
    painter = choose_painter(settings)
    draw_with = _openai if painter.service == "openai" else _hugging_face
    return draw_with(settings, painter, prompt)


def _openai(settings: PictureSettings, painter: Painter, prompt: str) -> bytes:
    import httpx2
    import openai

    way, model = painter.access, settings.image_model or OPENAI_MODEL
    hooks = {"request": [lambda request: set_headers(request, way.key, way.as_configured)]}
    client = openai.OpenAI(
        api_key="unused",
        base_url=way.service.address,
        timeout=settings.image_timeout,
        max_retries=0,
        http_client=httpx2.Client(event_hooks=hooks),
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
        raise _explain(failure, painter, model) from None
    except (AttributeError, LookupError, TypeError, ValueError):  # the SDK does not check replies
        raise Problem(NO_PICTURE) from None


def _hugging_face(settings: PictureSettings, painter: Painter, prompt: str) -> bytes:
    import httpx2
    from huggingface_hub import InferenceClient, errors

    key, model = painter.access.key, settings.image_model or HUGGING_FACE_MODEL
    png = io.BytesIO()
    try:
        with InferenceClient(api_key=key, timeout=settings.image_timeout) as client:
            client.text_to_image(prompt, model=model).save(png, "PNG")
    except errors.InferenceTimeoutError:
        raise _too_slow(settings) from None
    except errors.HfHubHTTPError as error:
        failure = Failure(error.response.status_code, {"message": error.server_message})
        raise _explain(failure, painter, model) from None
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled):
        raise Problem(_UNREACHABLE) from None
    except (OSError, LookupError):
        raise Problem(NO_PICTURE) from None
    except ValueError as error:  # such as a model that no provider serves
        raise _explain(Failure(400, {"message": str(error)}), painter, model) from None
    return png.getvalue()


def _too_slow(settings: PictureSettings) -> Problem:
    return Problem(f"The picture service took longer than {settings.image_timeout:g} seconds.")


def _explain(failure: Failure, painter: Painter, model: str) -> Problem:
    is_about_account = failure.status == 401 or failure.unpaid
    if failure.status < 500 and failure.says(_REFUSED) and not is_about_account:
        return Unsuitable("The picture service declined to draw this, under its content rules.")
    return (Unusable if failure.turned_away else Problem)(_cause(failure, painter, model))


def _cause(failure: Failure, painter: Painter, model: str) -> str:
    status, place = failure.status, painter.key_place
    if status == 401:  # its own words may quote part of the key
        return f"The picture service did not accept the key in {place}."
    if failure.unpaid:
        return "The picture service's credit is used up."
    if status == 403:
        return f"The key in {place} is not allowed to draw with {model}."
    if failure.no_such_path:
        return (
            f"The service does not draw with {model}: "
            "check DOGEARED_IMAGE_MODEL and DOGEARED_IMAGE_PROVIDER."
        )
    if status == 429 or status >= 500:
        return f"The picture service is busy or down (HTTP {status}), so try again later."
    return f"The picture service refused the request{failure.quote(painter.access.key)}."
