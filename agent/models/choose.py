"""Which model answers: the environment's, the one chosen on the page, or a visitor's own."""

import json
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import SecretStr, ValidationError

from agent.data import Data
from agent.errors import Problem
from agent.events import Reply
from agent.models import EVIDENCE_TOKENS, Delta, Model, Request, Unusable
from agent.models.completions import Completions
from agent.models.failures import Advice
from agent.models.hosted import WINDOW, Hosted
from agent.models.responses import Responses
from agent.settings import Provider, Settings, StyleName, ToolSettings


@dataclass(frozen=True)
class Service:
    label: str
    address: str
    model: str  # the default
    responses: bool = False


OPENAI = Service("OpenAI", "https://api.openai.com/v1", "gpt-6-luna", responses=True)
HUGGING_FACE = Service("Hugging Face", "https://router.huggingface.co/v1", "openai/gpt-oss-120b")

# Fixed, so that a visitor can never make the host call an address of their choosing.
VISITOR_PROVIDERS = {
    "openai": OPENAI,
    "huggingface": HUGGING_FACE,
    "openrouter": Service("OpenRouter", "https://openrouter.ai/api/v1", "openai/gpt-oss-120b"),
    "groq": Service("Groq", "https://api.groq.com/openai/v1", "openai/gpt-oss-120b"),
    "gemini": Service(
        "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-flash-latest"
    ),
    "mistral": Service("Mistral", "https://api.mistral.ai/v1", "mistral-small-latest"),
}

_ON_THE_PAGE = Advice(
    key="check the key that you entered",
    model="enter the name of one that it serves",
    address="check that it is running and that the address you entered is right",
    credit="add credit, or choose another provider or the free built-in model",
)
_FOR_A_VISITOR = replace(
    _ON_THE_PAGE,
    address="try again later",
    credit="add credit, use another key, or remove yours to use this site's model",
)


class ServerSettings(ToolSettings):
    openai_api: Literal["completions", "responses"] | None = None
    hf_router_url: str = HUGGING_FACE.address


class Choice(Data):
    provider: Provider
    model: str = ""
    base_url: str = ""  # of a compatible server, with the provider "openai"
    key: SecretStr | None = None


@dataclass(frozen=True)
class Access:
    """Where a choice's requests go, and with which key."""

    service: Service
    key: str = field(repr=False)
    as_configured: bool  # this is the server that the OPENAI_* variables are meant for


@dataclass
class Unavailable:
    """Stands in for a model that is not set up, so that the page can open and say why."""

    status: str
    label: str = "No model"
    style: StyleName = "native"
    window: int = WINDOW
    evidence_tokens: int = EVIDENCE_TOKENS
    small: bool = False
    failed: bool = True

    def start(self) -> None:
        pass

    async def ask(self, request: Request, listen: Callable[[Delta], None]) -> Reply:
        raise Unusable(self.status)

    async def close(self) -> None:
        pass


def choose_model(settings: Settings) -> Model:
    """The model chosen on the page, or else the environment's."""
    try:
        saved = read_choice(settings)
    except Problem as problem:  # falling back could send chats where the owner did not choose
        return Unavailable(str(problem))
    if saved:
        return build(settings, saved)
    choice = environment_choice(settings)
    key_name = "HF_TOKEN" if choice.provider == "huggingface" else "OPENAI_API_KEY"
    advice = Advice(key=f"check {key_name}")
    if choice.provider == "huggingface" or not choice.base_url:
        advice = replace(advice, address="check this machine's connection")
    return _build(settings, choice, advice, f"set {key_name}")


def environment_choice(settings: Settings, provider: Provider | None = None) -> Choice:
    return Choice(
        provider=provider or settings.provider or _implied_provider(settings),
        model=settings.model or "",
        base_url=settings.openai_base_url or "",
    )


def access(settings: Settings, choice: Choice, advice: Advice = _ON_THE_PAGE) -> Access:
    """The environment's key and headers go only to the server that the environment names."""
    if choice.provider == "huggingface":
        service = replace(HUGGING_FACE, address=ServerSettings().hf_router_url)
        own_key, as_configured = settings.hf_token, False
    else:
        service = _service_at(choice.base_url)
        as_configured = tidy_address(choice.base_url) == tidy_address(settings.openai_base_url)
        own_key = settings.openai_api_key if as_configured else None
    key = _clean_key(_secret(choice.key) or _secret(own_key), advice)
    return Access(service, key, as_configured)


def build(settings: Settings, choice: Choice) -> Model:
    """The model for a choice made on the page. If it cannot work, its `status` says why."""
    return _build(settings, choice, _ON_THE_PAGE, "enter one")


def visitor_model(settings: Settings, provider: str, key: str, model: str = "") -> Model:
    """A model on a visitor's own key, which lives only in the object returned."""
    if provider not in VISITOR_PROVIDERS:
        raise Problem(f"Choose one of these providers: {', '.join(VISITOR_PROVIDERS)}.")
    service = VISITOR_PROVIDERS[provider]
    if not key.strip():
        raise Problem(f"Enter your key for {service.label}.")
    name = model.strip()[:200] or service.model
    return (Responses if service.responses else Completions)(
        base_url=service.address,
        api_key=_clean_key(key, _FOR_A_VISITOR),
        name=name,
        label=f"{name} ({service.label}, your key)",
        timeout=settings.model_timeout,
        advice=_FOR_A_VISITOR,
    )


def public_label(model: Model) -> str:
    """For visitors, who are not told the address of the owner's own server."""
    known = (service.address for service in VISITOR_PROVIDERS.values())
    if isinstance(model, Hosted) and model.base_url not in known:
        return model.name or "This site's model"
    return model.label


def saved_choice(settings: Settings) -> Choice | None:
    try:
        return read_choice(settings)
    except Problem:  # choose_model reports it
        return None


def save_choice(settings: Settings, choice: Choice | None) -> None:
    """Remember a choice, or with None go back to the environment's."""
    path = _choice_file(settings)
    try:
        if choice is None:
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(choice.model_dump() | {"key": _secret(choice.key) or None})
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            new = Path(folder, path.name)
            new.touch(0o600)
            with new.open("w") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            new.replace(path)
    except OSError as error:
        raise Problem(f"The choice of model could not be saved: {error.strerror}.") from None


def _choice_file(settings: Settings) -> Path:
    return settings.data_dir / "model.json"


def read_choice(settings: Settings) -> Choice | None:
    path = _choice_file(settings)
    try:
        return Choice.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValidationError):
        raise Problem(
            f"The saved choice of model cannot be read: choose again, or delete {path.name} "
            "from the data folder."
        ) from None


def _implied_provider(settings: Settings) -> Provider:
    if settings.openai_api_key or settings.openai_base_url:
        return "openai"
    # Elsewhere the token may be there for downloads, and must not send chats out.
    return "huggingface" if settings.hf_token and settings.space_id else "embedded"


def _build(settings: Settings, choice: Choice, advice: Advice, to_add_key: str) -> Model:
    if choice.provider == "embedded":
        from agent.models.embedded import Embedded

        return Embedded(settings.model_copy(update={"model": choice.model.strip() or None}))
    try:
        return _hosted(settings, choice, advice, to_add_key)
    except Problem as problem:
        return Unavailable(str(problem))


def _hosted(settings: Settings, choice: Choice, advice: Advice, to_add_key: str) -> Model:
    way = access(settings, choice, advice)
    service, key = way.service, way.key
    if not key and service.model:
        raise Problem(f"{service.label} needs a key: {to_add_key}.")

    api = ServerSettings().openai_api if way.as_configured else None
    responses = api == "responses" if api else service.responses
    name = choice.model.strip() or service.model
    return (Responses if responses else Completions)(
        base_url=service.address,
        api_key=key,
        name=name,
        label=f"{name} ({service.label})" if name else service.label,
        style=settings.style or "native",
        window=settings.context_tokens or WINDOW,
        timeout=settings.model_timeout,
        advice=advice,
        openai_headers=way.as_configured,
    )


def _service_at(base_url: str) -> Service:
    address = tidy_address(base_url)
    try:
        parts = urlsplit(address)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https") or not address.isprintable():
        raise Problem(
            "The model's address (OPENAI_BASE_URL) must look like http://localhost:11434/v1."
        )
    for service in VISITOR_PROVIDERS.values():
        if service.address == address:
            return service
    return Service(f"{host}:{port}" if port else host, address, "")


def tidy_address(base_url: str | None) -> str:
    """People paste the whole address of the endpoint, too."""
    return (base_url or "").strip().rstrip("/").removesuffix("/chat/completions") or OPENAI.address


def _secret(value: SecretStr | None) -> str:
    return value.get_secret_value().strip() if value else ""


def _clean_key(key: str, advice: Advice) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise Problem(f"The key holds characters that no key has: {advice.key}.")
    return key
