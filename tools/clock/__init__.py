"""The time anywhere, offline. docs/clock.md says how places and times are read."""

from collections import Counter
from datetime import datetime
from typing import Annotated

from pydantic import Field

from agent import Context, Problem, Result, tool, views
from tools.clock.places import Atlas, Match
from tools.clock.table import Kind, Place
from tools.clock.times import moment, write
from tools.clock.zones import write_offset

MAX_TARGETS = 100
MAX_OTHERS = 3
SHORT_HOURS = {"working hours": "work", "outside working hours": "off", "weekend": "weekend"}
PARTS_OF_DAY = {22: "night", 17: "evening", 12: "afternoon", 5: "morning", 0: "night"}  # from


@tool(check={"timezone": "Kolkata"})
def get_current_time_in_timezone(context: Context, timezone: str | None = None) -> Result:
    """Get the current time and date in a place.

    Args:
        timezone: A city, country or time zone. Leave out for the user's own.
    """
    atlas = context.shared(Atlas)
    match = atlas.find(timezone or "", context.visitor.zone)
    place = match.place
    now = _there(atlas, place.zone, context.now)
    part = next(part for hour, part in PARTS_OF_DAY.items() if now.hour >= hour)
    lead = f"It is {part} in {place.label}: {write(now)}{_zone_note(place, now)}."
    return Result(
        "\n".join([lead, *_doubts(atlas, timezone or "", match, now)]),
        _data(place, now),
        summary=f"{now:%H:%M} in {place.name}",
    )


@tool(check={"time": "09:00", "source": "New York", "targets": ["London"]})
def convert_time(
    context: Context, time: str, source: str, targets: Annotated[list[str], Field(min_length=1)]
) -> Result:
    """Convert a given time in one place to the time in other places.

    Args:
        time: Such as 2027-03-16T09:00, or 09:00 for today.
        source: The place where it is that time.
        targets: The places to convert to.
    """
    if len(targets) > MAX_TARGETS:
        raise Problem(f"At most {MAX_TARGETS} places can be converted at once.")
    atlas = context.shared(Atlas)
    names = [source, *targets]
    matches = [atlas.find(typed, context.visitor.zone) for typed in names]
    origin = matches[0].place
    rules = atlas.zones.rules(origin.zone)
    start = moment(time, rules, origin.label, context.now, source, atlas.zones_called)
    times = [(match.place, _there(atlas, match.place.zone, start)) for match in matches]

    lines = [f"{write(start)} in {origin.label}{_zone_note(origin, start)} is:"]
    for place, at in times[1:]:
        remarks = ", ".join(filter(None, [_day_change(start, at), _hours(at)]))
        lines.append(f"- {write(at)} in {place.label}{_zone_note(place, at)}: {remarks}.")
    for typed, match in dict(zip(names, matches, strict=True)).items():
        lines += _doubts(atlas, typed, match, start)
    return Result(
        "\n".join(lines),
        {"source": _data(origin, start), "times": [_data(*each) for each in times[1:]]},
        _table(start, times),
        summary=f"Converted {start:%H:%M} in {origin.name}",
    )


def _table(start: datetime, times: list[tuple[Place, datetime]]) -> views.Table:
    """Terse enough for a phone. The text has the full names and the offsets."""
    places = {place for place, _ in times}
    namesakes = Counter(place.short_name for place in places)
    rows = []
    for place, at in times:
        name = place.label if namesakes[place.short_name] > 1 else place.short_name
        days = (at.date() - start.date()).days
        day = f"{at:%a} {at.day} {at:%b}" + (f" ({days:+})" if days else "")
        rows.append([name, f"{at:%H:%M}", day, SHORT_HOURS[_hours(at)]])
    return views.Table(
        columns=["Place", "Time", "Day", "Hours"],
        rows=rows,
        caption="Working hours are taken as 09:00 to 17:00, Monday to Friday.",
    )


def _there(atlas: Atlas, zone: str, at: datetime) -> datetime:
    return at.astimezone(atlas.zones.rules(zone))


def _data(place: Place, at: datetime) -> dict[str, str]:
    return {"zone": place.zone, "time": at.isoformat(timespec="seconds"), "place": place.label}


def _zone_note(place: Place, at: datetime) -> str:
    """The id and the offset, unless the place's name already gives them."""
    if place.kind is Kind.ZONE and place.name.startswith("UTC"):
        return ""
    details = dict.fromkeys([place.zone, write_offset(at.utcoffset())])
    return f" ({', '.join(detail for detail in details if detail != place.name)})"


def _doubts(atlas: Atlas, typed: str, match: Match, at: datetime) -> list[str]:
    """What else could have been meant, where that would change the time."""
    place, doubts = match.place, []
    here = _there(atlas, place.zone, at)

    def clock(zone: str) -> str:
        there = _there(atlas, zone, at)
        return f"{there:%H:%M}" if there.date() == here.date() else f"{there:%H:%M on %A}"

    if match.unknown_town:
        doubts.append(f"No {match.unknown_town} is known there, so this is {place.name}'s time.")
    if len(place.zones) > 1:
        zones = ", ".join(f"{zone} {clock(zone)}" for zone in place.zones)
        doubts.append(f"{place.name} has several time zones: {zones}.")
    others: dict[str, Place] = {}
    for other in match.others:
        if clock(other.zone) != clock(place.zone):
            others.setdefault(clock(other.zone), other)
    if others:
        named = [f"{other.label} ({time})" for time, other in others.items()][:MAX_OTHERS]
        doubts.append(f"The name {' '.join(typed.split())} could also mean {' or '.join(named)}.")
    return doubts


def _day_change(start: datetime, at: datetime) -> str:
    days = (at.date() - start.date()).days
    far = f"{abs(days)} days {'later' if days > 0 else 'earlier'}"
    return {0: "", 1: "next day", -1: "previous day"}.get(days, far)


def _hours(at: datetime) -> str:
    if at.weekday() >= 5:
        return "weekend"
    return "working hours" if 9 <= at.hour < 17 else "outside working hours"
