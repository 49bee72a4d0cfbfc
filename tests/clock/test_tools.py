import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from agent.direct import Bench
from agent.visitor import Visitor

NOW = "get_current_time_in_timezone"


@pytest.fixture(autouse=True)
def near_midnight_in_auckland(monkeypatch):
    now = datetime(2027, 1, 15, 11, 30, tzinfo=UTC)
    monkeypatch.setattr(Visitor, "now", lambda visitor: now.astimezone(ZoneInfo(visitor.zone)))


async def test_the_text_leads_with_the_part_of_the_day(dogeared):
    result = await dogeared.tool(NOW, timezone="Kolkata")
    assert result.text == (
        "It is evening in Kolkata, India: 17:00 on Friday 15 January 2027 "
        "(Asia/Kolkata, UTC+05:30)."
    )
    assert result.data["zone"] == "Asia/Kolkata"
    assert result.data["time"] == "2027-01-15T17:00:00+05:30"
    assert result.summary == "17:00 in Kolkata"


async def test_the_visitors_zone_decides_here_and_today(dogeared):
    bench = Bench(dogeared.runtime, Visitor(zone="Pacific/Auckland"))
    assert (await bench.call(NOW, "{}")).data["time"] == "2027-01-16T00:30:00+13:00"
    arguments = {"time": "9am", "source": "here", "targets": ["UTC"]}
    result = await bench.call("convert_time", json.dumps(arguments))
    assert result.data["times"][0]["time"] == "2027-01-15T20:00:00+00:00"


@pytest.mark.parametrize(
    ("typed", "expected"),
    {
        "Portland": "could also mean Portland, Maine, United States (06:30).",
        "IST": "Israel Standard Time (13:30) or Irish Standard Time (11:30).",
        "Georgia": "could also mean Georgia, United States (06:30).",
        "Australia": "several time zones: Australia/Sydney 22:30, Australia/Brisbane 21:30,",
        "Russia": "several time zones: Europe/Moscow 14:30,",
        "Texas": "several time zones: America/Chicago 05:30, America/Denver 04:30.",
        "Hallstatt, Austria": "No Hallstatt is known there, so this is Austria's time.",
    }.items(),
)
async def test_doubts_are_stated(dogeared, typed, expected):
    assert expected in (await dogeared.tool(NOW, timezone=typed)).text


@pytest.mark.parametrize("typed", ["India", "Goa", "Germany", "Portland, Maine", "Paris", "EST"])
async def test_a_clear_name_gets_one_line(dogeared, typed):
    result = await dogeared.tool(NOW, timezone=typed)
    assert result.ok and "\n" not in result.text


async def test_a_conversion_shows_day_changes_and_working_hours(dogeared):
    targets = ["London", "Auckland", "UTC-10"]
    result = await dogeared.tool(
        "convert_time", time="2027-03-16T09:00", source="New York", targets=targets
    )
    assert [(each["zone"], each["time"]) for each in result.data["times"]] == [
        ("Europe/London", "2027-03-16T13:00:00+00:00"),
        ("Pacific/Auckland", "2027-03-17T02:00:00+13:00"),
        ("Etc/GMT+10", "2027-03-16T03:00:00-10:00"),
    ]
    assert "13:00 on Tuesday 16 March 2027 in London" in result.text
    assert result.view.rows[1:] == [
        ["London", "13:00", "Tue 16 Mar", "work"],
        ["Auckland", "02:00", "Wed 17 Mar (+1)", "off"],
        ["UTC-10:00", "03:00", "Tue 16 Mar", "off"],
    ]


async def test_a_conversion_tells_namesakes_apart(dogeared):
    targets = ["Portland", "Portland, Maine", "IST"]
    result = await dogeared.tool(
        "convert_time", time="9:00", source="America/Los_Angeles", targets=targets
    )
    assert "The name Portland could also mean Portland, Maine" in result.text
    assert "The name IST could also mean Israel" in result.text
    assert [row[0] for row in result.view.rows[:3]] == [
        "Los Angeles",
        "Portland, Oregon, United States",
        "Portland, Maine, United States",
    ]


@pytest.mark.parametrize(
    ("time", "source", "offset"),
    [
        ("2027-11-07T01:30", "EDT", "-04:00"),
        ("2027-11-07T01:30", "est", "-05:00"),
        ("2027-11-07T01:30", "Pacific Daylight Time", "-07:00"),
        ("2027-10-31T02:30", "CEST", "+02:00"),
        ("2027-07-01T09:00", "EST", "-04:00"),
        ("2027-11-07T01:30", "ET", None),
    ],
)
async def test_the_source_can_settle_an_hour_that_happens_twice(dogeared, time, source, offset):
    result = await dogeared.tool("convert_time", time=time, source=source, targets=["UTC"])
    assert result.data["source"]["time"].endswith(offset) if offset else "twice" in result.text


@pytest.mark.parametrize(
    ("zone", "source", "expected"),
    [
        ("SGT", "Singapore", "01:00 on Thursday"),
        ("BRT", "Sao Paulo", "12:00 on Thursday"),
        ("GST", "Dubai", "05:00 on Thursday"),
        ("PHT", "Manila", "01:00 on Thursday"),
        ("(MSK)", "Moscow", "06:00 on Thursday"),
        ("AST", "Doha", "06:00 on Thursday"),
        ("SGT", "Dubai", "is at UTC+04:00 then, and SGT is at UTC+08:00."),
        ("IST", "London", "and IST is at UTC+05:30."),
        ("XYT", "Dubai", "XYT is not a known zone"),
    ],
)
async def test_a_time_may_name_its_zone(dogeared, zone, source, expected):
    time = f"2027-07-01 09:00 {zone}"
    result = await dogeared.tool("convert_time", time=time, source=source, targets=["UTC"])
    assert expected in result.text


async def test_the_date_line_can_put_two_days_between_places(dogeared):
    result = await dogeared.tool(
        "convert_time", time="2027-03-15T00:30", source="Kiritimati", targets=["Pago Pago"]
    )
    assert "2 days earlier, weekend" in result.text


@pytest.mark.parametrize("targets", [[], ["London", "Narnia"], ["London"] * 101])
async def test_bad_targets_fail_the_conversion(dogeared, targets):
    assert not (await dogeared.tool("convert_time", time="9:00", source="UTC", targets=targets)).ok


def test_lines_in_the_terminal(cli):
    lines = cli("tool", NOW, "-", stdin='{"timezone": "Narnia"}\n{"timezone": "München"}\n').stdout
    unknown, munich = map(json.loads, lines.splitlines())
    assert not unknown["ok"] and munich["data"]["zone"] == "Europe/Berlin"
