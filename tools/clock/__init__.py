"""The time anywhere, offline. docs/clock.md says how places and times are read."""

from datetime import datetime

from agent import Context, Problem, Result, tool
from tools.clock.places import find


@tool(check={"timezone": "Kolkata"})
def get_current_time_in_timezone(context: Context, timezone: str | None = None) -> Result:
    """Get the current time and date in a place.

    Args:
        timezone: A city, country or time zone. Leave out for the user's own.
    """
    zone = find(timezone or context.visitor.zone)
    now = context.now.astimezone(zone)
    part = ["night", "morning", "afternoon", "evening"][now.hour // 6]
    text = f"It is {part} in {timezone or zone.key}: {now:%H:%M on %A %d %B %Y} ({zone.key})."
    return Result(text, {"zone": zone.key, "time": now.isoformat(timespec="seconds")})


@tool(check={"time": "09:00", "source": "New York", "targets": ["London"]})
def convert_time(context: Context, time: str, source: str, targets: list[str]) -> Result:
    """Convert a given time in one place to the time in other places.

    Args:
        time: Such as 2027-03-16T09:00, or 09:00 for today.
        source: The place where it is that time.
        targets: The places to convert to.
    """
    try:
        moment = datetime.fromisoformat(time).replace(tzinfo=find(source))
    except ValueError:
        raise Problem("Write the time like 2027-03-16T09:00.") from None
    times = [moment.astimezone(find(target)) for target in targets]
    text = "\n".join(
        f"{place}: {at:%H:%M on %A %d %B %Y}" for place, at in zip(targets, times, strict=True)
    )
    return Result(
        text, {"times": [{"zone": str(at.tzinfo), "time": at.isoformat()} for at in times]}
    )
