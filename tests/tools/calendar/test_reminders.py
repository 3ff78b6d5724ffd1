from datetime import timedelta

import pytest

from deskhand_tools.calendar import reminders
from deskhand_tools.errors import ToolError
from tests.tools.calendar.helpers import at

FLOATING = "SUMMARY:Ferry | DTSTART:20261105T120000 | DTEND:20261105T130000"
IN_LONDON = "SUMMARY:Ferry | DTSTART;TZID=Europe/London:20261105T110000"


@pytest.fixture
def rings(read):
    def listed():
        found = read(reminders.ringing_between, at("2026-10-19"), at("2027-01-01"))
        return [f"{moment:%m-%d %H:%M}" for moment, _ in found]

    return listed


def with_alarm(event, alarm):
    return f"{event} | BEGIN:VALARM | ACTION:DISPLAY | {alarm} | END:VALARM"


@pytest.mark.parametrize(
    ("event", "alarm", "wanted"),
    [
        (FLOATING, "TRIGGER:-PT30M | REPEAT:1 | DURATION:PT25M", ["11-05 11:30", "11-05 11:55"]),
        (FLOATING, "TRIGGER:-PT30M | REPEAT:4", ["11-05 11:30"]),
        (FLOATING, "TRIGGER;VALUE=DATE-TIME:20261105T080000", ["11-05 08:00"]),
        (f"{FLOATING} | RRULE:FREQ=DAILY", "TRIGGER:20261105T080000", ["11-05 08:00"]),
        (IN_LONDON, "TRIGGER;VALUE=DATE-TIME:20261105T080000", ["11-05 09:00"]),
        (FLOATING, "TRIGGER;TZID=Europe/Athens:20261105T080000", ["11-05 07:00"]),
        (FLOATING, "TRIGGER:-PT2D", ["11-03 12:00"]),
        (FLOATING, "TRIGGER:-P1W1D", ["10-28 12:00"]),
        (FLOATING, "TRIGGER:-P2H", ["11-05 10:00"]),
        (FLOATING, "TRIGGER:PT-45M", ["11-05 11:15"]),
    ],
)
def test_a_stored_reminder_rings(load, rings, event, alarm, wanted):
    load(with_alarm(event, alarm))
    assert rings() == wanted


def test_an_unreadable_reminder_is_reported_and_its_event_kept(load, shown):
    report = load(with_alarm(FLOATING, "TRIGGER:soon"))
    assert shown() == ["11-05 12:00-13:00 Ferry"]
    assert "will not ring" in " ".join(report.warnings)


def test_a_repeating_reminder_at_a_set_time_moves_with_its_event(load, call, rings):
    load(with_alarm(FLOATING, "TRIGGER:20261105T080000 | REPEAT:1 | DURATION:PT1H"))
    call("change_event", event="ferry", when="2pm")
    assert rings() == ["11-05 10:00", "11-05 11:00"]
    call("change_event", event="ferry", remind="4 hours")
    assert rings() == ["11-05 10:00"]


@pytest.mark.parametrize(
    ("when", "remind", "wanted"),
    [
        ("Nov 5 at 11", "the evening before at 8", ["11-04 20:00"]),
        (
            "Nov 5 at 11",
            "2 days before, at 6pm and 1,5 hours before",
            ["11-03 18:00", "11-05 09:30"],
        ),
        ("Nov 5 at 11", "1 day, 10 minutes", ["11-04 11:00", "11-05 10:50"]),
        ("Nov 5 at 11", "an hour and a half before", ["11-05 09:30"]),
        ("Oct 25 at 11", "the day before at 6pm", ["10-24 18:00"]),
        ("Nov 5", "2 days", ["11-03 09:00"]),
        ("Nov 5", "yes", ["11-05 09:00"]),
        ("Oct 26", "2 days before at 6pm", ["10-24 18:00"]),
    ],
)
def test_remind(call, rings, when, remind, wanted):
    call("create_event", title="Ferry", when=when, remind=remind)
    assert rings() == wanted


@pytest.mark.parametrize("when", ["Nov 5", "Nov 5 at 11"])
def test_the_card_says_when_it_rings(call, when):
    card = call("create_event", title="Ferry", when=when, remind="the day before at 6pm").card
    assert "reminder on Wed 4 Nov, 18:00" in card.items[0].detail


def test_no_part_of_remind_is_dropped(call, shown):
    with pytest.raises(ToolError):
        call("create_event", title="Ferry", when="Nov 5 at 11", remind="an hour before at 6pm")
    assert shown() == []


def test_a_lead_rings_when_it_was_made_to():
    start = at("2026-10-25 11:00")
    for hours in range(60):
        moment = at("2026-10-25 10:30") - timedelta(hours=hours)
        lead = reminders.lead_before(start, moment)
        assert reminders.ring_before(start, lead).timestamp() == moment.timestamp()
