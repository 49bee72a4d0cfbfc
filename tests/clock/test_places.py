from contextlib import suppress
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent import Problem
from tools.clock.places import Atlas
from tools.clock.table import DATA
from tools.clock.zones import TZDATA

ATLAS = Atlas()
OWN = "Pacific/Auckland"
TYPED = {
    "Asia/Kolkata": "India; Goa; IST; ist; asia/KOLKATA; Bombay; मुंबई; Tamil Nadu; Asia/Mumbai;"
    "I'm in Kolkata; Kolkata, West Bengal, India; India Standard Time; Asia/Kolkata (IST); IN",
    "Asia/Makassar": "Bali; Ubud, Bali; Bali, Indonesia; WITA",
    "Asia/Tokyo": "東京; 大阪市; Tokyo time; Shibuya, Tokyo; jp; JPN;"
    "Osaka, Osaka Prefecture, Japan",
    "Asia/Seoul": "서울; Korea; Korea, Republic of",
    "Asia/Pyongyang": "Korea (North); Korea, Democratic People's Republic of",
    "Asia/Jerusalem": "IST, Israel; Tel Aviv; ירושלים",
    "Asia/Shanghai": "北京时间; Peking; CST (China); xian",
    "Europe/Berlin": "München; Munchen; MUENCHEN; Мюнхен; Deutschland; Munich, Bavaria; Tuebingen",
    "Europe/London": "UK; U.K.; Scotland; BST; london; Cambridge; London Heathrow;"
    "London, Heathrow; Heathrow, London; Gatwick Airport; Richmond, London; Mudchute, London",
    "Europe/Paris": "CET; Paris France; Lyon, Rhône, France; (UTC+01:00) Paris; st etienne",
    "Europe/Warsaw": "Łódź; lodz",
    "Europe/Istanbul": "İSTANBUL; Türkiye",
    "Atlantic/Canary": "Tenerife; Santa Cruz, Canary Islands",
    "America/New_York": "EST; EDT; Eastern time; NYC; america/new york; Portland, Maine;"
    "portland me usa; Washington, D.C.; Atlanta, Georgia; Georgia, USA; USA; the United States;"
    "Cambridge, Boston; Hollywood, Miami; Portland EST; Portland, New England",
    "America/Chicago": "Paris, TX; Austin, TX 78701; America/Birmingham; Smallville, Kansas, USA;"
    "USA/Chicago; Pensacola",
    "America/Los_Angeles": "California; PST; Portland; LA; LAX; Washington state;"
    "Vancouver, WA; Pacific Time (US & Canada); northern California",
    "America/Toronto": "London, ON; Canada; Québec",
    "America/Puerto_Rico": "San Juan, USA",
    "Australia/Perth": "Perth, WA; Western Australia",
    "Australia/Sydney": "Australia; NSW; AEST",
    "Etc/GMT-3": "GMT+3; utc +03:00; +0300; UTC plus 3",
    "Etc/GMT+3": "GMT-3; UTC−3; Etc/GMT+3",
    "UTC+05:30": "UTC+5:30; GMT+5.5; utc+5.30; +530",
    "UTC": "UTC; gmt; Z; UTC+0",
    OWN: " ; here; my time zone; local time; null",
}


@pytest.mark.parametrize("zone", TYPED)
def test_what_people_type(zone):
    names = TYPED[zone].split(";")
    assert {name: ATLAS.find(name, OWN).place.zone for name in names} == dict.fromkeys(names, zone)


@pytest.mark.parametrize(
    ("typed", "expected"),
    {
        "Kolkta": "Did you mean Kolkata, India?",
        "Asia/Tokoy": "Did you mean Tokyo, Japan?",
        "Narnia": "Give a nearby city",
        "Mars/Olympus": "No place",
        "no": "No place",
        "???": "No place",
        "../../etc/passwd": "No place",
        "Europe": "many time zones",
        "South America": "many time zones",
        "UTC+25": "UTC-12 to UTC",
        "Tokyo, France": "No Tokyo is known in France",
        "Smallville, USA": "Name a city or a state",
        "London Victoria": "Did you mean London, United Kingdom?",
        "London Waterloo": "Did you mean London, United Kingdom?",
        "Glasgow Central": "Did you mean Glasgow, United Kingdom?",
        "London, Victoria": "not one known place",
        "London and Tokyo": "one place at a time",
        "x" * 201: "at most 200",
    }.items(),
)
def test_refusals(typed, expected):
    with pytest.raises(Problem, match=expected):
        ATLAS.find(typed, OWN)


def test_every_iana_id_with_an_area_is_itself():
    for zone in (TZDATA / "zones").read_text().split():
        if "/" in zone:
            assert ATLAS.find(zone.upper(), OWN).place.zone == zone


def test_the_table_is_sorted_and_its_zones_exist():
    names = (DATA / "names.txt").read_bytes().splitlines()
    assert names == sorted(names)
    rows = (DATA / "places.txt").read_text("utf-8").splitlines()
    assert all(map(ATLAS.zones.named, {zone for row in rows for zone in row.split("\t")[3:]}))


@given(st.integers(-48, 56), st.sampled_from(["UTC{}{}:{:02}", "gmt {} {}.{:02}", "{}{:02}{:02}"]))
def test_offsets(quarters, form):
    typed = form.format("-" if quarters < 0 else "+", *divmod(abs(quarters) * 15, 60))
    rules = ATLAS.zones.rules(ATLAS.find(typed, OWN).place.zone)
    assert rules.utcoffset(None) == timedelta(minutes=quarters * 15)


@given(st.lists(st.text(max_size=8) | st.sampled_from([*",/() ", "Asia", "US", "UTC+", "Paris"])))
def test_any_text_gives_a_zone_or_a_sentence(pieces):
    with suppress(Problem):
        assert ATLAS.zones.rules(ATLAS.find("".join(pieces), OWN).place.zone)
