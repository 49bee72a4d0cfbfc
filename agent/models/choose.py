"""Which model answers."""

from agent.models import Model
from agent.models.completions import Completions
from agent.settings import Settings


def choose_model(settings: Settings) -> Model:
    key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else None
    if settings.provider == "embedded" or not (key or settings.openai_base_url):
        from agent.models.embedded import Embedded

        return Embedded(settings)
    name = settings.model or "gpt-6-luna"
    return Completions(
        base_url=settings.openai_base_url or "https://api.openai.com/v1",
        api_key=key,
        name=name,
        label=name,
        style=settings.style or "native",
        window=settings.context_tokens or 32_768,
        timeout=settings.model_timeout,
    )
