"""What the owner may set about searching."""

from pydantic import Field, SecretStr

from agent import ToolSettings
from tools._http import CommaSeparated


class WebSettings(ToolSettings):
    searxng_url: str | None = None
    brave_api_key: SecretStr | None = Field(None, validation_alias="BRAVE_API_KEY")
    brave_url: str = "https://api.search.brave.com/res/v1"
    preferred_sites: CommaSeparated = ()
    blocked_sites: CommaSeparated = ()
