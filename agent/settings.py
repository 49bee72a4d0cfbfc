"""Settings, read from the environment. docs/settings.md describes each."""

from pathlib import Path
from typing import Any, Literal

import platformdirs
from dotenv import load_dotenv
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from agent.errors import Problem, explain

ROOT = Path(__file__).resolve().parent.parent

Provider = Literal["openai", "huggingface", "embedded"]
StyleName = Literal["native", "json", "code"]


class ToolSettings(BaseSettings):
    """A base for settings: the field `dog_api_url` is read from DOGEARED_DOG_API_URL."""

    model_config = SettingsConfigDict(env_prefix="DOGEARED_", env_ignore_empty=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise Problem(f"A setting is wrong. {explain(error, 'DOGEARED_')}.") from None


class Settings(ToolSettings):
    """The core's settings. Each capability in tools/ keeps its own."""

    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    hf_token: SecretStr | None = Field(None, validation_alias="HF_TOKEN")
    space_id: str | None = Field(None, validation_alias="SPACE_ID")

    provider: Provider | None = None
    model: str | None = None
    style: StyleName | None = None
    context_tokens: PositiveInt | None = None
    model_timeout: PositiveFloat = 60
    max_steps: PositiveInt = 6
    research_tokens: PositiveInt = 120_000

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("dogeared"))
    cache_dir: Path = Field(default_factory=lambda: platformdirs.user_cache_path("dogeared"))
    database_url: SecretStr | None = None
    prompts: Path = ROOT / "prompts.yaml"
    tools_dir: Path | None = None
    mcp_config: Path | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "warning"

    message_chars: PositiveInt = 100_000
    upload_mb: PositiveInt = 50

    # Public mode. These bind visitors, never the owner.
    owner_secret: SecretStr | None = None
    passcode: SecretStr | None = None
    turns_per_visitor: NonNegativeInt = 30
    turns_per_address: NonNegativeInt | None = None
    turns_per_day: NonNegativeInt = 500
    tokens_per_day: NonNegativeInt = 3_000_000
    pictures_per_visitor: NonNegativeInt = 3
    pictures_per_day: NonNegativeInt = 30
    research_per_visitor: NonNegativeInt = 2
    research_per_day: NonNegativeInt = 20
    actions_per_address: NonNegativeInt = 2_000
    running_per_visitor: PositiveInt = 2
    running_turns: PositiveInt = 150
    visitor_message_chars: PositiveInt = 8_000
    visitor_upload_mb: PositiveInt = 15
    storage_mb_per_visitor: PositiveInt = 100
    storage_mb: PositiveInt = 5_000
    visitor_days: PositiveInt = 30


def load_settings() -> Settings:
    """A .env file goes into the environment, where tools and libraries look too."""
    try:
        load_dotenv(".env", encoding="utf-8-sig")
    except (OSError, ValueError):
        raise Problem("The file .env cannot be read. Save it as UTF-8 text.") from None
    return Settings()
