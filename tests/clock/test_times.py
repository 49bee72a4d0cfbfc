from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent import Problem
from tools.clock.times import moment
from tools.clock.zones import Zones

ZONES = Zones()
NOW = datetime(2027, 3, 15, 12, tzinfo=UTC)  # a Monday


def read(typed, zone="America/New_York"):
    return moment(typed, ZONES.rules(zone), "there", NOW).isoformat()


@pytest.mark.parametrize(
    ("typed", "expected"),
    {
        "2027-03-16T09:00": "2027-03-16T09:00:00-04:00",
        "2027-03-16 9:00:05.250": "2027-03-16T09:00:05-04:00",
        "20270316T0900": "2027-03-16T09:00:00-04:00",
        "2027-03-16T09": "2027-03-16T09:00:00-04:00",
        "2027-03-16T24:00": "2027-03-17T00:00:00-04:00",
        "09:00": "2027-03-15T09:00:00-04:00",
        "12 a.m.": "2027-03-15T00:00:00-04:00",
        "3pm EST": "2027-03-15T15:00:00-04:00",
        "9.30 PM tomorrow": "2027-03-16T21:30:00-04:00",
        "8:00 tonight": "2027-03-15T20:00:00-04:00",
        "midnight tonight": "2027-03-16T00:00:00-04:00",
        "tonight at 1am": "2027-03-16T01:00:00-04:00",
        "12:30 tonight": "2027-03-16T00:30:00-04:00",
        "Friday night at 2am": "2027-03-20T02:00:00-04:00",
        "last night at 11:00": "2027-03-14T23:00:00-04:00",
        "3:00 in the afternoon": "2027-03-15T15:00:00-04:00",
        "Tues 16 March 3pm": "2027-03-16T15:00:00-04:00",
        "Sat 03/04/2027 09:00": "2027-04-03T09:00:00-04:00",
        "14h30 Sat": "2027-03-20T14:30:00-04:00",
        "next Monday at noon": "2027-03-22T12:00:00-04:00",
        "9am on the 1st of December": "2027-12-01T09:00:00-05:00",
        "March 16, 2027, 9:00 AM": "2027-03-16T09:00:00-04:00",
        "16.03.2027 09:00": "2027-03-16T09:00:00-04:00",
        "2027/04/03 09:00": "2027-04-03T09:00:00-04:00",
        "now": "2027-03-15T08:00:00-04:00",
        "1975-03-01T09:00": "1975-03-01T09:00:00-04:00",
        "2090-07-01T09:00": "2090-07-01T09:00:00-04:00",
        "2027-11-07T01:30-04:00": "2027-11-07T01:30:00-04:00",
        "2027-11-07T01:30:00-0500": "2027-11-07T01:30:00-05:00",
        "2027-11-07 01:30 EDT": "2027-11-07T01:30:00-04:00",
    }.items(),
)
def test_spellings(typed, expected):
    assert read(typed) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    {
        "2027-03-14T02:30": "does not exist.*Try 2027-03-14T03:30",
        "2050-03-13T02:30": "does not exist",
        "2027-11-07T01:30": "twice.*01:30-04:00 for the first.*01:30-05:00 for the second",
        "2027-11-07 01:30 ET": "twice",
        "2027-03-16T09:00Z": "is at UTC-04:00 then",
        "2027-03-16T09:00-05:00": "is at UTC-04:00 then",
        "9am PST": "is at UTC-04:00 then",
        "03/04/2027 09:00": "4 March or 3 April",
        "Fri 5 Jan 3pm": "5 January 2027 is a Tuesday, not a Friday",
        "Monday 2027-03-16 09:00": "is a Tuesday, not a Monday",
        "2027-02-30T09:00": "not a valid",
        "2027-13-01T09:00": "not a valid",
        "2027-03-16": "not a valid",
        "March 2027 09:00": "not a valid",
        "25:00": "not a valid",
        "9:00 to 10:00": "not a valid",
        "teatime": "not a valid",
        "9999-12-31T23:00": "year must be",
    }.items(),
)
def test_refusals(typed, expected):
    with pytest.raises(Problem, match=expected):
        read(typed)


def test_in_the_small_hours_tonight_is_the_night_under_way():
    now = NOW.replace(hour=0, minute=30)
    days = [moment(f"{at} tonight", UTC, "there", now).day for at in ("1am", "11pm", "midnight")]
    assert days == [15, 15, 16]


def test_a_skipped_day_and_a_half_hour_gap():
    for typed, zone in {
        "2011-12-30 12:00": "Pacific/Apia",
        "2027-10-03 02:15": "Australia/Lord_Howe",
    }.items():
        with pytest.raises(Problem, match="does not exist"):
            read(typed, zone)


@given(
    st.integers(0, 2**33),
    st.sampled_from(["Europe/Dublin", "Africa/Casablanca", "America/St_Johns", "Pacific/Chatham"]),
)
def test_any_written_moment_reads_back(seconds, zone):
    written = datetime.fromtimestamp(seconds, ZONES.rules(zone)).isoformat()
    assert read(written, zone) == written


@given(
    st.lists(st.text(max_size=4) | st.sampled_from(["9:30", " pm ", "2027-", "May ", "+1", "0"]))
)
def test_any_text_gives_a_moment_or_a_sentence(pieces):
    with suppress(Problem):
        assert datetime.fromisoformat(read("".join(pieces))).tzinfo
