"""Time zone rules, and offsets from UTC."""

import re
from datetime import timedelta, timezone
from importlib.resources import files
from zoneinfo import ZoneInfo

from agent import Problem

# The pinned package, not the system's copy, which on many machines is years old.
TZDATA = files("tzdata")

_OFFSET = re.compile(
    r"(?:utc|gmt)? ?(?P<sign>[-−–+]|plus|minus) ?(?P<hours>\d{1,2}?)"
    r"(?:[:.h]?(?P<minutes>[0-5]\d)|[.,](?P<fraction>0|5|75))? ?(?:h|hrs?|hours?)? ?(?:utc|gmt)?",
    re.IGNORECASE,
)


class Zones:
    def __init__(self) -> None:
        self._ids = {name.lower(): name for name in (TZDATA / "zones").read_text().split()}
        del self._ids["factory"]  # a placeholder, not a zone
        self._loaded: dict[str, ZoneInfo] = {}

    def named(self, typed: str) -> str | None:
        """The IANA id that this is, in any case and with spaces for underscores."""
        return self._ids.get(re.sub(" ?/ ?", "/", typed).replace(" ", "_").lower())

    def rules(self, zone: str) -> ZoneInfo | timezone:
        """`zone` is an IANA id, or comes from `offset_zone`."""
        if zone.lower() not in self._ids and (offset := read_offset(zone)):
            return timezone(offset)
        if zone not in self._loaded:
            with (TZDATA / "zoneinfo" / zone).open("rb") as file:
                self._loaded[zone] = ZoneInfo.from_file(file, zone)
        return self._loaded[zone]


def read_offset(typed: str) -> timedelta | None:
    """Read "UTC+5:30", "GMT-3" or "+0545" as people mean it: plus is ahead of UTC."""
    found = _OFFSET.fullmatch(typed)
    if not found:
        return None
    hours = float(f"{found['hours']}.{found['fraction'] or 0}")
    offset = timedelta(hours=hours, minutes=int(found["minutes"] or 0))
    if found["sign"].lower() not in ("+", "plus"):
        offset = -offset
    if not timedelta(hours=-12) <= offset <= timedelta(hours=14):
        raise Problem(f"{typed} is not an offset in use: they run from UTC-12 to UTC+14.")
    return offset


def write_offset(offset: timedelta | None) -> str:
    return timezone(offset or timedelta()).tzname(None)


def offset_zone(offset: timedelta) -> str:
    """IANA has ids for whole hours only, and writes them with the opposite sign."""
    hours, rest = divmod(offset, timedelta(hours=1))
    return write_offset(offset) if rest or not hours else f"Etc/GMT{-hours:+d}"
