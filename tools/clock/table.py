"""The table of places, which scripts/make_places.py writes. Only the lines needed are parsed.

places.txt has a place on each line, the best known first. Its columns are the kind, the name, the
line of the place that it lies in, and its zones, left out when they are that place's first.

names.txt is sorted. Its columns are a key, the lines of the places that the name likely means,
best first, and those of the unlikely ones. A key in capitals is a code such as NO or LAX, which
in small letters could be an ordinary word.
"""

from bisect import bisect_left
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from tools.clock.spelling import key

DATA = Path(__file__).parent / "data"
WELL_KNOWN = 3_000  # the lines that hold countries, regions and large cities


class Kind(StrEnum):
    COUNTRY = "c"
    STATE = "s"  # a division whose towns are known
    AREA = "a"  # an island or a stretch of country
    TOWN = "t"
    ZONE = "z"  # an id, an offset, or a name such as Eastern Time


@dataclass(frozen=True)
class Place:
    kind: Kind
    name: str
    zones: tuple[str, ...]  # the main one first
    parent: "Place | None" = None

    @property
    def zone(self) -> str:
        return self.zones[0]

    @property
    def is_wide(self) -> bool:
        """A second zone is usually that of a few islands; more mean that the mainland is split."""
        return len(self.zones) > 2

    @property
    def within(self) -> list["Place"]:
        return [self.parent, *self.parent.within] if self.parent else []

    @property
    def country(self) -> "Place | None":
        return next((p for p in (self, *self.within) if p.kind is Kind.COUNTRY), None)

    @property
    def short_name(self) -> str:
        """An id such as America/New_York has nowhere to wrap, so its city stands for it."""
        is_city_id = self.kind is Kind.ZONE and not self.name.startswith("Etc/")
        return self.name.rpartition("/")[2].replace("_", " ") if is_city_id else self.name

    @property
    def label(self) -> str:
        """Such as "Portland, Maine, United States". A state is named where it decides the time."""
        country = self.country
        if not country or self.kind is Kind.ZONE:
            return self.name
        states = [p.name for p in self.within if p.kind is Kind.STATE and country.is_wide]
        return ", ".join(dict.fromkeys([self.name, *states, country.name]))


class Table:
    def __init__(self) -> None:
        self._places = (DATA / "places.txt").read_bytes().splitlines()
        self._names = (DATA / "names.txt").read_bytes()

    def likely(self, name: str) -> list[Place]:
        """What a name means when it stands alone, best first."""
        likely, _ = self._entry(key(name))
        if not likely and name.isupper():
            likely, _ = self._entry(key(name).upper())
        return [self._place(line) for line in likely]

    def every(self, name: str) -> list[Place]:
        """All that a name or a code can mean, best first."""
        keys = dict.fromkeys([key(name), key(name).upper()])
        return [self._place(line) for each in keys for part in self._entry(each) for line in part]

    def is_well_known(self, name: str) -> bool:
        return any(line <= WELL_KNOWN for line in self._entry(key(name))[0])

    def nearest(self, name: str) -> Place | None:
        """The well-known place that this could be a misspelling of."""
        wanted = key(name)
        known = self._by_initial.get(wanted[:1], {})
        close = get_close_matches(wanted, known, n=1, cutoff=0.78)
        return self._place(known[close[0]]) if close else None

    @cached_property
    def _by_initial(self) -> dict[str, dict[str, int]]:
        groups: dict[str, dict[str, int]] = {}
        for line, row in enumerate(self._places[:WELL_KNOWN], 1):
            name = key(row.decode().split("\t")[1])
            groups.setdefault(name[0], {}).setdefault(name, line)
        return groups

    def _entry(self, name_key: str) -> tuple[list[int], list[int]]:
        names, start = self._names, name_key.encode() + b"\t"

        def line_at(offset: int) -> bytes:
            return names[names.rfind(b"\n", 0, offset) + 1 : names.find(b"\n", offset)]

        line = line_at(bisect_left(range(len(names)), start, key=line_at))
        if not line.startswith(start):
            return [], []
        likely, _, unlikely = line.removeprefix(start).partition(b"\t")
        return [int(n) for n in likely.split()], [int(n) for n in unlikely.split()]

    def _place(self, line: int) -> Place:
        kind, name, parent_line, *zones = self._places[line - 1].decode().split("\t")
        parent = self._place(int(parent_line)) if parent_line else None
        inherited = (parent.zone,) if parent else ()
        return Place(Kind(kind), name, tuple(zones) or inherited, parent)
