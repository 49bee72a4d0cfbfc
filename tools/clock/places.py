"""From what people type to a time zone."""

from zoneinfo import ZoneInfo, available_timezones

from agent import Problem


def find(typed: str) -> ZoneInfo:
    wanted = typed.split(",")[0].strip().lower().replace(" ", "_")
    for zone in sorted(available_timezones()):
        if wanted in (zone.lower(), zone.lower().rpartition("/")[2]):
            return ZoneInfo(zone)
    raise Problem(f"No place called {typed} is known.")
