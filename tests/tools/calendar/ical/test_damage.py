"""A bad line costs that line, and answers say when it may matter."""

import pytest

from deskhand_tools.calendar.queries import agenda
from deskhand_tools.errors import ToolError
from tests.tools.calendar.helpers import ics, texts

TALK = "UID:t | DTSTART;TZID=Europe/Berlin:20261020T090000 | SUMMARY:Talk"
HOUR = f"{TALK} | DURATION:PT1H"
DOUBT = "could not be fully read"


@pytest.mark.parametrize(
    "lines",
    [
        "X-ZOOM=3",
        "x-zoom=3",
        "LOCATION Hall 2",
        'ATTENDEE;CN="Half:mailto:a@b.example',
        "CLASS:PUBLIC | ???",
        "CLASS:PUBLIC | END:VALARM",
    ],
)
def test_a_line_that_says_nothing_of_time_is_only_reported(load, shown, call, read, lines):
    assert "cannot be read" in load(f"{TALK} | {lines} | DURATION:PT1H").warnings[0]
    assert shown() == ["10-20 09:00-10:00 Talk"]
    assert DOUBT not in call("list_events", when="tomorrow").card.text()
    assert lines[-3:] in read(texts)[0]


@pytest.mark.parametrize(
    ("lines", "later_too"),
    [
        ("DTEND:20261019T090000", False),
        ("DTEND 20261020T100000", False),
        ("DURATION:P99999999999D", False),
        ("EXDATE:soon", False),
        ("RRULE:FREQ=DAILY;INTERVAL=0", True),
        ("RRULE:RSCALE=HEBREW;FREQ=YEARLY", True),
        ("RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", True),
        ("RRULE=FREQ=DAILY", True),
    ],
)
def test_a_bad_time_or_rule_leaves_the_event_and_is_flagged(load, call, lines, later_too):
    report = load(f"{TALK} | {lines}")
    assert (report.added, len(report.warnings)) == (1, 1)
    assert "Talk" in call("list_events", when="tomorrow").card.text()
    assert DOUBT in call("find_free_time", when="tomorrow").card.text()
    assert (DOUBT in call("list_events", when="3 December").card.text()) == later_too


def test_a_bad_exception_costs_only_itself_and_survives_an_edit(load, shown, call, read):
    bad = "UID:t | RECURRENCE-ID:20261027T080000Z | DTSTART:someday | SUMMARY:Moved"
    load(f"{HOUR} | RRULE:FREQ=WEEKLY;COUNT=9", bad)
    call("change_event", event="e1-20261020", title="Speech", scope="all")
    assert len(shown()) == 9
    assert "DTSTART:someday" in read(texts)[0]
    assert "not fully read" in call("list_events", when="27 October").card.text()
    assert "read" not in call("list_events", when="17 November").card.text()
    call("change_event", event="e1-20261027", when="15:00")
    assert "read" not in call("list_events", when="27 October").card.text()


def test_an_edit_does_not_lose_a_rule_that_cannot_be_read(load, call, shown):
    load(f"{HOUR} | RRULE:RSCALE=CHINESE;FREQ=YEARLY")
    with pytest.raises(ToolError, match="cannot be read"):
        call("change_event", event="talk", when="11:00", scope="all")
    with pytest.raises(ToolError, match="cannot be read"):
        call("delete_events", event="talk")
    call("change_event", event="talk", when="every day, 2 times")
    assert len(shown()) == 2


def test_a_lost_end_costs_nothing_but_replaces_nothing(load, shown, read):
    alarm = "BEGIN:VALARM | ACTION:DISPLAY | TRIGGER:-PT5M"
    data = ics(f"{HOUR} | {alarm} | RRULE:FREQ=DAILY;COUNT=2").encode()
    load(data)
    assert (len(shown()), len(read(agenda.details, "e1").reminders)) == (2, 1)
    cut = ics(f"{TALK} | SEQUENCE:4", "SUMMARY:New | DTSTART:20261101").replace("END:VEVENT", "")
    report = load(cut.encode())
    assert (report.added, len(report.skipped), len(shown())) == (1, 1, 3)
