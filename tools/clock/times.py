"""From a typed time to the one moment that it means in a zone."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta, tzinfo

from agent import Problem
from tools.clock.zones import read_offset, write_offset

MAX_CHARS = 100
DAWN = 5  # earlier hours belong to the night before

_CLOCK = re.compile(
    r"(?<![\d:./-])(?P<hour>\d{1,2})"
    r"(?:(?::|h|\.(?=\d\d(?![\d.])))(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"|(?= ?[ap]\.?m\b)|h\b| o.?clock)"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r"(?: ?(?P<offset>(?:utc|gmt)?[-−+]\d{1,2}(?::?\d\d)?)"
    r"| ?(?P<zone>z|utc|[a-z]{1,3}t|msk|wib|wita|mes?z|aoe)\b)?"
)
_NOT_ZONES = ("at", "sat", "oct", "sept", "next", "last")
_RELATIVE_DAYS = {"yesterday": -1, "": 0, "today": 0, "this": 0, "tomorrow": 1}
_PART_OF_DAY = re.compile(r"\b(?:in +)?(morning|afternoon|evening|night)\b")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)(?:s|rs?|(?:s|nes|rs|ur)?day)?\b\.?")
_WEEKDAYS = {
    name[:3].lower(): name
    for name in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
}
_ADVICE = "Give the local time alone, and its zone as the source."


def moment(
    typed: str,
    zone: tzinfo,
    place: str,
    now: datetime,
    source: str = "",
    zones_called: Callable[[str], Sequence[tzinfo]] = lambda abbreviation: (),
) -> datetime:
    """`now` is the visitor's, and decides what day is meant when none is given.

    `source` is the zone as it was typed. "EDT" there settles an hour that happens twice.
    `zones_called` knows abbreviations such as SGT, for which the zones' rules have only a number.
    """
    if len(typed) > MAX_CHARS:
        raise Problem(f"A time can have at most {MAX_CHARS} characters.")
    if typed.strip().lower() == "now":
        return now.astimezone(zone)
    try:
        wall, offset, abbreviation = _read(typed, now)
    except (ValueError, OverflowError):
        raise Problem(
            f'"{typed}" is not a valid date and time of day. Write it like 2027-03-16T09:00.'
        ) from None
    if not 1 < wall.year < 9999:  # its neighbours in other zones must be dates too
        raise Problem("The year must be between 2 and 9998.")

    first, second = (wall.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    skipped = _offset(second) - _offset(first)
    if skipped > timedelta():
        raise Problem(
            f"{write(wall)} does not exist in {place}: the clocks go forward then, as when "
            f"daylight saving starts. Try {(wall + skipped).isoformat(timespec='minutes')}."
        )
    readings = [first, second] if skipped else [first]
    if offset is not None:
        readings = [reading for reading in readings if _offset(reading) == offset]
    elif abbreviation:
        called = zones_called(abbreviation)
        if (first.tzname() or "").isalpha() and zone not in called:
            called = called[:1]  # IST in London is India's, though Ireland's would fit
        readings = _called(readings, abbreviation, called)
        if not readings:
            offsets = (write_offset(_offset(first.astimezone(other))) for other in called)
            meaning = f"at {' or '.join(dict.fromkeys(offsets))}" if called else "not a known zone"
            raise Problem(
                f"{place} is at {write_offset(_offset(first))} then, "
                f"and {abbreviation} is {meaning}. {_ADVICE}"
            )
    if not readings:
        raise Problem(
            f"{place} is at {write_offset(_offset(first))} then, "
            f"which is not what {typed} says. {_ADVICE}"
        )
    words = re.findall("[A-Z]+", source.upper())
    named = {*words, "".join(word[0] for word in words if len(words) > 2)}  # or spelt out
    readings = [reading for reading in readings if reading.tzname() in named] or readings
    if len(readings) > 1:
        raise Problem(
            f"{write(wall)} is ambiguous in {place}: it happens twice, because the clocks go back, "
            f"as when daylight saving ends. Give {first.isoformat(timespec='minutes')} for the "
            f"first or {second.isoformat(timespec='minutes')} for the second."
        )
    return readings[0]


def write(at: datetime) -> str:
    return f"{at:%H:%M} on {at:%A} {at.day} {at:%B} {at.year}"


def _offset(at: datetime) -> timedelta:
    return at.utcoffset() or timedelta()


def _called(readings: list[datetime], name: str, zones: Sequence[tzinfo]) -> list[datetime]:
    """The readings that an abbreviation fits. People write EST and ET all year round."""
    return (
        [at for at in readings if at.tzname() == name]
        or [at for at in readings if _seasonless(at.tzname()) == _seasonless(name)]
        or [at for at in readings if any(_offset(at.astimezone(z)) == _offset(at) for z in zones)]
    )


def _seasonless(abbreviation: str | None) -> str:
    return re.sub("[SD]T$", "T", abbreviation or "")


def _read(typed: str, now: datetime) -> tuple[datetime, timedelta | None, str]:
    """The time on the wall, and any offset or abbreviation that came with it."""
    text = " ".join(re.sub("[()]", " ", typed.lower()).split())
    text = text.replace("tonight", "this night").replace("last night", "yesterday night")
    text = re.sub(r"^(\d{4}-?\d\d-?\d\d)t(\d\d):?(\d\d)?:?(\d\d)?", _spell_out_iso, text)
    text = re.sub(r"\b(12 )?(noon|midday)\b", "12:00", text)
    text = re.sub(r"\b(12 )?midnight\b", "00:00", text)
    clock = _CLOCK.search(text)
    if not clock:
        raise ValueError("no time of day")
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    zone = "" if clock["zone"] in _NOT_ZONES else clock["zone"] or ""
    end = clock.start("zone") if clock["zone"] and not zone else clock.end()
    rest = re.sub(r"\b(at|on|the)\b|,", " ", f"{text[: clock.start()]} {text[end:]}").strip()
    part = found[1] if (found := _PART_OF_DAY.search(rest)) else ""
    rest = " ".join(_PART_OF_DAY.sub(" ", rest).split())
    hour = _hour(hour, clock["half"], part)
    day = _read_day(rest, now.date())
    if (hour, minute, second) == (24, 0, 0):
        day, hour = day + timedelta(days=1), 0
    elif part in ("evening", "night") and hour < 12 and rest:
        # Someone who is up at 00:30 means the night that they are in.
        is_ahead = rest == "this" and now.time() < time(hour, minute) and now.hour < DAWN
        day += timedelta(days=0 if is_ahead else 1)
    offset = read_offset("+0" if zone in ("z", "utc", "gmt") else clock["offset"] or "")
    return datetime.combine(day, time(hour, minute, second)), offset, zone.upper()


def _hour(hour: int, half: str | None, part_of_day: str) -> int:
    """The hour out of 24."""
    if half == "a" and hour > 12:
        raise ValueError("13 am")
    if part_of_day in ("evening", "night") and hour == 12:
        return 0
    if half and hour <= 12:
        return hour % 12 + (12 if half == "p" else 0)
    first_pm = {"afternoon": 1, "evening": 1, "night": DAWN}.get(part_of_day, 12)
    return hour + 12 if first_pm <= hour < 12 else hour


def _spell_out_iso(found: re.Match[str]) -> str:
    return f"{found[1]} {found[2]}:{found[3] or '00'}:{found[4] or '00'}"


def _read_day(text: str, today: date) -> date:
    if text in _RELATIVE_DAYS:
        return today + timedelta(days=_RELATIVE_DAYS[text])
    if re.fullmatch(r"\d{4}-\d\d-\d\d|\d{8}", text):
        return date.fromisoformat(text)
    from dateutil.parser import parse  # only loose spellings pay for the import

    if text.startswith("next "):
        today += timedelta(days=1)
    text = _WEEKDAY.sub(r"\1", re.sub("^(next|this) ", "", text))
    weekday = _WEEKDAY.search(text)
    if weekday and re.search(r"\d", text):  # dateutil would ignore it
        text = _WEEKDAY.sub("", text, count=1).strip()
    start = datetime.combine(today, time())

    def read(default: datetime, dayfirst: bool = False) -> datetime:
        return parse(text, default=default, dayfirst=dayfirst, ignoretz=True)

    day = read(start)
    # dateutil fills in what is missing, which suits a year or a weekday but not "March 2027".
    other_start = start.replace(day=2 if start.day == 1 else 1)
    if day.time() != time() or (re.search(r"\d", text) and read(other_start) != day):
        raise ValueError("no single day")
    other = day if re.match(r"\d{4}", text) else read(start, dayfirst=True)
    if weekday:
        fitting = [each for each in (day, other) if f"{each:%a}".lower() == weekday[1]]
        if not fitting:
            raise Problem(
                f"{day.day} {day:%B} {day.year} is a {day:%A}, not a {_WEEKDAYS[weekday[1]]}. "
                "Say which day is meant, with its year."
            )
        day, other = fitting[0], fitting[-1]
    if other != day:
        raise Problem(
            f"{text} could be {day.day} {day:%B} or {other.day} {other:%B}. "
            f"Write the date like {day.date()}."
        )
    return day.date()
