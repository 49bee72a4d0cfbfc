"""Who is asking, and how they like things."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

OWNER = "owner"


@dataclass(frozen=True)
class Visitor:
    id: str = OWNER
    address: str = ""
    zone: str = "UTC"

    @property
    def is_owner(self) -> bool:
        return self.id == OWNER

    def now(self) -> datetime:
        return datetime.now(ZoneInfo(self.zone))


def known_zone(name: str | None) -> str:
    """The zone that a browser or the system named, or UTC if there is no such zone."""
    try:
        return ZoneInfo(name or "UTC").key
    except (KeyError, ValueError, OSError, TypeError):
        return "UTC"


class Preferences(BaseModel):
    instructions: str = Field("", max_length=2_000)
    tools_off: list[str] = Field([], max_length=500)
    preferred_sites: list[str] = Field([], max_length=200)
    blocked_sites: list[str] = Field([], max_length=200)
