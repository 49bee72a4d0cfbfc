"""From what people type to a place and its zone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import NoReturn

from agent import Problem
from tools.clock.spelling import key
from tools.clock.table import Kind, Place, Table
from tools.clock.zones import Zones, offset_zone, read_offset, write_offset

MAX_CHARS = 200
MAX_WORDS = 8  # beyond this, a name without commas is not tried as a town and its state

_OWN = re.compile(
    r"(the)?(my|users?|your|current|local)*(own)?(time)?(zone|location)?"
    r"|here|me|mine|home|auto|default|none|null"
)
_TOO_WIDE = re.compile(
    r"((north|south|east|west|central|latin|southeast)(ern)?)?(europe|asia|africa|americas?)"
    r"|middleeast|oceania|caribbean|scandinavia|eu|earth|world"
)
_IANA_AREAS = {
    *("africa", "america", "antarctica", "arctic", "asia", "atlantic", "australia"),
    *("etc", "europe", "indian", "pacific"),
}
# Words around a name. They are shed in this order, and only while the name is unknown.
_FILLERS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"[ .?!]*( (right )?now| today)?[ .?!]*$",
        r"( (standard|daylight|savings?|summer|local))*( time)?( ?zone)?$|时间$|時間$",
        r"^(.*\b(time|i.?m|am|live) )?(in|at) ",
        r"^the ",
        r"^((\w+ )?(republic|states?)|city|province|island|kingdom) of (the )?",
        r" (city|state|province|prefecture|region|county|islands?|area)$|[市都県府省시]$",
        r"( international)? airport$",
        r"^(northern|southern|downtown|greater|upstate|mainland) ",
        r",? \d{4,6}$",  # a postcode
    )
]


@dataclass(frozen=True)
class Match:
    place: Place
    others: Sequence[Place] = ()  # likely readings that lost
    unknown_town: str = ""  # only its state or country was found


class Atlas:
    def __init__(self) -> None:
        self.zones = Zones()
        self._table = Table()

    def find(self, typed: str, own_zone: str) -> Match:
        """Raises Problem rather than guess."""
        if len(typed) > MAX_CHARS:
            raise Problem(f"A place's name can have at most {MAX_CHARS} characters.")
        typed = " ".join(typed.split()).strip("\"'")
        if not typed or (key(typed) and _OWN.fullmatch(key(typed))):
            return Match(Place(Kind.ZONE, "the user's time zone", (own_zone,)))
        for text in _plainer(typed):
            if _TOO_WIDE.fullmatch(key(text)) and not self._table.likely(text):
                raise Problem(f"{text} has many time zones. Name a city or a country.")
            if places := self._named(text) or self._qualified(text):
                return Match(places[0], places[1:])
        return self._by_region(typed) or self._refuse(typed)

    def zones_called(self, abbreviation: str) -> list[tzinfo]:
        places = self._table.every(abbreviation)
        return [self.zones.rules(place.zone) for place in places if place.kind is Kind.ZONE]

    def _named(self, text: str) -> list[Place]:
        if (offset := read_offset(text)) is not None:
            return [Place(Kind.ZONE, write_offset(offset), (offset_zone(offset),))]
        # Names come before old ids such as EST, which never moves to summer time.
        if "/" not in text and (places := self._table.likely(text)):
            return places
        if zone := self.zones.named(text):
            return [Place(Kind.ZONE, zone, (zone,))]
        area, slash, _ = text.lower().partition("/")
        if slash and area in _IANA_AREAS:  # an id that does not exist, such as Asia/Mumbai
            places = self._named(text.rpartition("/")[2])
            return [p for p in places if p.zone.lower().startswith(area)] or places
        return []

    def _qualified(self, text: str) -> list[Place]:
        """Read "Portland, Maine", "Portland ME USA" and "Japan/Tokyo"."""
        parts = _parts(text)
        readings = [parts, parts[::-1]] if len(parts) > 1 else []
        words = re.findall(r"[^\s,/()]+", text)
        if len(words) <= MAX_WORDS:
            readings += _groupings(words)
        if len(parts) == 3 and all(p.kind is not Kind.STATE for p in self._table.every(parts[1])):
            readings.append([parts[0], parts[2]])  # "Lyon, Rhône, France"
        for find in (self._inside, self._probably_inside):
            for name, *qualifiers in readings:
                if places := find(name, qualifiers):
                    return places
        # "Asia/Kolkata (IST)" and "(UTC+01:00) Paris" say the same thing twice.
        remark = re.search(r"\((.*)\)", text)
        if remark and not any(p.kind is not Kind.ZONE for p in self._table.likely(remark[1])):
            return self._named(text.replace(remark[0], "").strip())
        return []

    def _inside(self, name: str, qualifiers: list[str]) -> list[Place]:
        regions = [self._table.every(qualifier) for qualifier in qualifiers]
        return [
            place
            for place in (self._table.every(name) if all(regions) else [])
            if all(any(_lies_in(place, region) for region in each) for each in regions)
        ]

    def _probably_inside(self, name: str, qualifiers: list[str]) -> list[Place]:
        """The table does not know what lies on an island or in a city: "Shibuya, Tokyo"."""
        places = self._table.every(name)
        # Only a place as well known can make London mean anything but its best-known town.
        famous = places[:1] if self._table.is_well_known(name) else []
        for qualifier in qualifiers:
            regions = self._table.every(qualifier)
            towns = [region for region in regions if region.kind is Kind.TOWN]
            regions = [region for region in regions if region not in towns[1:]]
            if famous and not self._table.is_well_known(qualifier):
                places = [place for place in places if place in famous]
            places = [p for p in places if any(_may_lie_in(p, region) for region in regions)]
            # "Paris Central" is not in Texas.
            if places and famous and regions[0].kind is Kind.ZONE:
                places = [place for place in places if place in self._table.likely(name)]
                places += famous if places and famous[0] not in places else []
        return places

    def _by_region(self, typed: str) -> Match | None:
        """A village is not in the table, but the state or country given with it may settle it."""
        town, *rest = _parts(typed) or [""]
        if not rest or "/" in typed:
            return None
        text = ", ".join(rest)
        regions = self._table.every(text) if len(rest) == 1 else self._qualified(text)
        is_a_city = self._table.is_well_known(text) and any(
            place.kind is Kind.TOWN for place in self._table.likely(text)
        )
        if is_a_city and self._table.is_well_known(town):
            return None  # "London, Victoria" is a station, or two places
        regions = [place for place in regions if place.kind not in (Kind.TOWN, Kind.ZONE)]
        if not regions and is_a_city:  # a district: "Pimlico, London"
            regions = [place for place in self._table.likely(text) if place.kind is Kind.TOWN]
        if not regions:
            return None
        region = regions[0]
        # A wide country settles nothing, and "Tokyo, France" is a slip or two places.
        is_doubtful = region.is_wide or self._table.is_well_known(town)
        if region.kind is Kind.COUNTRY and is_doubtful:
            raise Problem(f"No {town} is known in {region.name}. Name a city or a state there.")
        return Match(region, regions[1:], town)

    def _refuse(self, typed: str) -> NoReturn:
        parts = _parts(typed.replace(" and ", ",")) or [typed]
        if len(parts) > 1 and "/" not in typed and all(map(self._table.likely, parts)):
            raise Problem(f'"{typed}" is not one known place. Give one place at a time.')
        near = self._table.nearest(parts[-1] if "/" in typed else parts[0])
        if not near and "/" not in typed:  # a city with its station: "Manchester Piccadilly"
            names = (name for name, *_ in _groupings(typed.split()[:MAX_WORDS]))
            known = (self._table.likely(n)[0] for n in names if self._table.is_well_known(n))
            near = next((place for place in known if place.kind is Kind.TOWN), None)
        advice = "Give a nearby city, a country, or a zone such as Europe/Paris."
        advice = f"Did you mean {near.label}?" if near else advice
        raise Problem(f'No place or time zone called "{typed}" is known. {advice}')


def _plainer(typed: str) -> Iterator[str]:
    """The text, then ever fewer of the words around its name."""
    yield typed
    if inverted := re.fullmatch(
        r"([^,(]+)[,(] ?(north|south|british|[^,]* of|.* of the)\)?", typed, re.I
    ):
        yield (typed := f"{inverted[2]} {inverted[1].strip()}")  # "Korea, Republic of"
    for filler in _FILLERS:
        if (plainer := filler.sub("", typed)) != typed:
            yield (typed := plainer)


def _parts(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[,，、،;/()]| - | in ", text) if part.strip()]


def _groupings(words: list[str]) -> Iterator[list[str]]:
    """Every cut into a name and one or two qualifiers, the longest name first."""
    for first in reversed(range(1, len(words))):
        for second in reversed(range(first + 1, len(words) + 1)):
            groups = words[:first], words[first:second], words[second:]
            yield [" ".join(group) for group in groups if group]


def _lies_in(place: Place, region: Place) -> bool:
    return region == place or region in place.within


def _may_lie_in(place: Place, region: Place) -> bool:
    if region.kind in (Kind.COUNTRY, Kind.STATE):
        return _lies_in(place, region)
    if region.kind is Kind.ZONE:
        return (region.country, region.zone) == (place.country, place.zone)
    return region.zone == place.zone and region.parent in place.within
