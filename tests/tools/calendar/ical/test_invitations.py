"""Invitations and their updates (RFC 5546), and the user's own part in them."""

from itertools import permutations

import pytest

from deskhand_tools.accounts import store
from deskhand_tools.calendar import reminders
from deskhand_tools.calendar.ical import component
from deskhand_tools.mail import MAIL
from tests.tools.calendar.helpers import at, ics, texts

HOST = "UID:choir | ORGANIZER:mailto:ilse@choir.example"
CHOIR = "SUMMARY:Choir | DTSTART;TZID=Europe/Berlin:20261020T190000 | DURATION:PT1H"


def message(method, sequence, day, lines):
    stamp = f"SEQUENCE:{sequence} | DTSTAMP:202610{day:02}T080000Z"
    return ics(f"{HOST} | {stamp} | {lines}", header=f"METHOD:{method}").encode()


def moved(slot, start):
    return f"RECURRENCE-ID:2026{slot}Z | SUMMARY:Choir | DTSTART:2026{start}Z | DURATION:PT1H"


SERIES = message("REQUEST", 0, 1, f"{CHOIR} | RRULE:FREQ=DAILY;COUNT=3")
MOVED = message("REQUEST", 1, 2, moved("1021T170000", "1021T100000"))
ADDED = message("ADD", 2, 3, CHOIR.replace("1020T19", "1024T15"))
ENDED = message("CANCEL", 2, 4, "RECURRENCE-ID;RANGE=THISANDFUTURE:20261021T170000Z")
LATER = message("REQUEST", 2, 5, CHOIR.replace("T19", "T20") + " | RRULE:FREQ=DAILY;COUNT=2")
LAST_MOVED = message("REQUEST", 1, 2, moved("1022T170000", "1022T100000"))


@pytest.mark.parametrize(
    ("messages", "starts"),
    [
        ((SERIES, MOVED, ADDED), ["20 19", "21 12", "22 19", "24 15"]),
        ((SERIES, LAST_MOVED, ENDED), ["20 19"]),
        ((SERIES, MOVED, LATER), ["20 20", "21 20"]),
        ((SERIES, MOVED, message("CANCEL", 2, 6, "COMMENT:Off")), []),
        ((SERIES, message("REQUEST", 0, 9, CHOIR)), ["20 19"]),
    ],
    ids=["added", "range cancelled", "series moved", "cancelled", "same sequence"],
)
def test_the_order_of_arrival_does_not_matter(load, shown, workspace, messages, starts):
    for number, order in enumerate(permutations(messages)):
        own = [one.replace(b"UID:choir", b"UID:%d" % number) for one in order]
        own = [one.replace(b"SUMMARY:Choir", b"SUMMARY:#%d" % number) for one in own]
        for data in [b"".join(own)] if number % 2 else [*own, own[0]]:
            assert load(data).skipped == []
        assert [line[3:8] for line in shown() if line.endswith(f"#{number}")] == starts


def test_an_added_occurrence_is_listed_in_the_series_for_other_programs(load, read):
    load(ADDED)
    load(SERIES)
    assert "RDATE;TZID=Europe/Berlin:20261024T150000" in read(texts)[0]


def test_moving_someone_elses_meeting_says_so_and_leaves_their_updates_working(
    load, call, shown, read
):
    load(message("REQUEST", 0, 1, CHOIR))
    assert "for you alone" in call("change_event", event="choir", when="18:00").card.text()
    assert component.parse(read(texts)[0]).named("VEVENT")[0].text("SEQUENCE") == "0"
    load(message("CANCEL", 1, 2, CHOIR))
    assert shown() == []


@pytest.mark.parametrize("known_from", ["account", "calendar", "nowhere"])
def test_a_declined_invitation_is_free_marked_and_silent(load, call, read, workspace, known_from):
    alarm = "BEGIN:VALARM | TRIGGER:-PT5M | END:VALARM"
    answer = "ATTENDEE;PARTSTAT=DECLINED:mailto:Noor@home.example"
    header = "X-WR-CALNAME:noor@home.example" if known_from == "calendar" else ""
    load(ics(f"{HOST} | {CHOIR} | {answer} | {alarm}", header=header).encode())
    if known_from == "account":
        with workspace.writing() as ctx:
            store.add(ctx, MAIL, "noor@home.example", "noor", {}, secret=False)
    mine = known_from != "nowhere"
    assert call("find_free_time", when="tomorrow 19:00").card.headline.startswith("Free") == mine
    assert ("declined" in call("list_events", when="tomorrow").card.text()) == mine
    rings = read(reminders.ringing_between, at("2026-10-20 00:00"), at("2026-10-21 00:00"))
    assert len(rings) == (0 if mine else 1)


@pytest.mark.parametrize(("status", "word"), [("OOF", "Busy"), ("BUSY", "Busy"), ("FREE", "Free")])
def test_outlooks_status_decides_whether_a_day_is_taken(load, call, status, word):
    load(f"SUMMARY:Away | DTSTART:20261020 | X-MICROSOFT-CDO-BUSYSTATUS:{status}")
    assert call("find_free_time", when="tomorrow 11:00").card.headline.startswith(word)
