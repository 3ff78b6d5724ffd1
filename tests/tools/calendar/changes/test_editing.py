from dataclasses import replace
from datetime import date, timedelta

import pytest

from deskhand_tools.calendar import calendars, reminders
from deskhand_tools.calendar.changes import deleting, editing
from deskhand_tools.calendar.fields import EventFields, Scope
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.rows import Attendee
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.calendar import CalendarRow
from tests.tools.calendar.helpers import at, texts

HOUR = timedelta(hours=1)
USER = Origin("window")


@pytest.fixture
def add(perform):
    def run(rrule="", start="2026-10-20 09:00", **more):
        fields = EventFields("A", at(start), at(start) + HOUR, rrule=rrule, **more)
        return perform(editing.create, fields)

    return run


@pytest.fixture
def drag(perform):
    return lambda ref, to, scope: perform(editing.move, ref, at(to), at(to) + HOUR, scope)


@pytest.fixture
def edit(perform, read):
    def run(ref, scope=Scope.ONE, **changes):
        return perform(editing.change, ref, replace(read(editing.fields_of, ref), **changes), scope)

    return run


@pytest.fixture
def starts(shown):
    return lambda: [line[:11] for line in shown()]


def test_a_moved_series_carries_its_days_count_and_exceptions(add, drag, edit, perform, shown):
    add("FREQ=WEEKLY;BYDAY=TU,TH;COUNT=5")
    perform(deleting.delete, "e1-20261022")
    edit("e1-20261027", title="Renamed")
    drag("e1-20261029", "2026-10-31 18:00", Scope.ONE)
    drag("e1-20261103", "2026-11-04 11:00", Scope.ALL)
    assert shown() == [
        "10-21 11:00-12:00 A",
        "10-28 11:00-12:00 Renamed",
        "10-31 18:00-19:00 A",
        "11-04 11:00-12:00 A",
    ]


@pytest.mark.parametrize(
    ("rrule", "to", "days"),
    [
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;COUNT=4", "10-21", "10-21 10-26 11-04 11-09"),
        ("FREQ=WEEKLY;UNTIL=20261103", "10-22", "10-22 10-29 11-05"),
        ("FREQ=DAILY;UNTIL=20261022", "10-19", "10-19 10-20 10-21"),
        ("FREQ=MONTHLY;BYDAY=3TU;COUNT=3", "10-23", "10-23 11-27 12-25"),
        ("FREQ=MONTHLY;BYDAY=TU;BYSETPOS=3;COUNT=3", "10-30", "10-30 11-27 12-25"),
        ("FREQ=MONTHLY;BYMONTHDAY=20;UNTIL=20261220", "11-02", "11-02 12-02 01-02"),
        ("FREQ=YEARLY;BYMONTH=10;BYMONTHDAY=20", "11-02", "11-02"),
    ],
)
def test_a_rule_follows_its_series_to_another_day(add, drag, starts, rrule, to, days):
    add(rrule)
    drag("e1-20261020", f"2026-{to} 09:00", Scope.ALL)
    assert starts() == [f"{day} 09:00" for day in days.split()]


def test_a_rule_that_cannot_be_shifted_is_left_alone(add, drag, read):
    add("FREQ=MONTHLY;BYMONTHDAY=20,31")
    before = read(texts)
    with pytest.raises(ToolError, match="Give the new repeat"):
        drag("e1-20261020", "2026-10-21 09:00", Scope.ALL)
    assert read(texts) == before


@pytest.mark.parametrize("ending", ["COUNT=5", "UNTIL=20261117"])
def test_a_split_shares_out_the_occurrences_and_exceptions(add, drag, perform, starts, ending):
    add(f"FREQ=WEEKLY;{ending}")
    perform(deleting.delete, "e1-20261020")
    perform(deleting.delete, "e1-20261110")
    result = drag("e1-20261103", "2026-11-04 14:00", Scope.FOLLOWING)
    assert starts() == ["10-27 09:00", "11-04 14:00", "11-18 14:00"]
    assert result.card.items[0].ref == "e2-20261104"


def test_deleting_the_last_occurrences_deletes_the_item(add, perform, read, starts):
    add("FREQ=DAILY")
    perform(deleting.delete, "e1-20261021", Scope.FOLLOWING)
    assert starts() == ["10-20 09:00"]
    perform(deleting.delete, "e1-20261020")
    assert read(texts) == []
    with pytest.raises(NotFoundError):
        read(agenda.get, "e1")


def test_renaming_a_series_spares_an_occurrence_with_its_own_name(add, edit, shown):
    add("FREQ=DAILY;COUNT=3")
    edit("e1-20261021", title="Own")
    edit("e1-20261022", location="Yard")
    edit("e1-20261020", Scope.ALL, title="B")
    assert [line[18:] for line in shown()] == ["B", "Own", "B"]


def test_a_series_can_become_all_day_and_then_single(add, perform, edit, shown):
    add("FREQ=DAILY;UNTIL=20261022")
    perform(deleting.delete, "e1-20261021")
    perform(editing.move, "e1-20261020", date(2026, 10, 20), date(2026, 10, 21), Scope.ALL)
    assert shown() == ["10-20..10-21 A", "10-22..10-23 A"]
    edit("e1-20261022", Scope.ALL, rrule="")
    assert shown() == ["10-22..10-23 A"]


def test_dragging_keeps_an_events_own_zone_or_lack_of_one(load, drag, read):
    load("DTSTART;TZID=Asia/Tokyo:20261020T160000", "DTSTART:20261020T090000")
    drag("e1", "2026-10-21 10:00", Scope.ONE)
    drag("e2", "2026-10-21 10:00", Scope.ONE)
    zoned, floating = read(texts)
    assert "DTSTART;TZID=Asia/Tokyo:20261021T170000\r\n" in zoned
    assert "DTSTART:20261021T100000\r\n" in floating


def test_the_second_of_two_doubled_times_stays_the_second(perform, read):
    start = at("2026-10-25 02:30").replace(fold=1)
    perform(editing.create, EventFields("A", start, at("2026-10-25 03:00")))
    one = read(agenda.get, "e1")
    assert (f"{one.begins:%H:%M}", f"{one.ends:%H:%M}") == ("01:30", "02:00")


def test_text_cannot_add_lines(add, read):
    notes = "x\r\nEND:VEVENT\nATTENDEE:mailto:a@b.example; \\n,"
    add(notes=notes, attendees=(Attendee('Al "B"; C:\nD', "al@example.org"),))
    details = read(agenda.details, "e1")
    assert details.notes == notes.replace("\r", "")
    assert details.attendees == (('Al "B"; C: D', "al@example.org"),)
    with pytest.raises(ToolError, match="not an email address"):
        add(attendees=(Attendee("", "a@b.example\nX:1"),))


def test_reminders_move_with_their_event(add, drag, load, read):
    add("FREQ=WEEKLY", reminders=(timedelta(minutes=20),))
    alarm = "BEGIN:VALARM | ACTION:AUDIO | TRIGGER;VALUE=DATE-TIME:20261022T060000Z | END:VALARM"
    load(f"SUMMARY:Set | DTSTART:20261022T070000Z | {alarm}")
    assert [ring for ring, _ in read(reminders.upcoming)][1] == at("2026-10-22 08:00")
    drag("e1-20261020", "2026-10-21 15:00", Scope.ONE)
    drag("e2", "2026-10-23 12:00", Scope.ONE)
    rings = read(reminders.ringing_between, at("2026-10-19 00:00"), at("2026-10-27 08:40"))
    assert [f"{ring:%d %H:%M}" for ring, _ in rings] == ["21 14:40", "23 11:00", "27 08:40"]
    assert read(reminders.upcoming) == rings[:2]
    assert read(reminders.ringing_between, rings[0][0], rings[0][0] + HOUR) == []


def test_a_reminder_weeks_ahead_keeps_its_hour_across_a_clock_change(add, perform, read):
    add(start="2026-11-20 09:00")
    fields = replace(read(editing.fields_of, "e1"), reminders=(timedelta(weeks=4),))
    perform(editing.change, "e1", fields)
    [(ring, _)] = read(reminders.ringing_between, at("2026-10-23 08:59"), at("2026-10-23 09:01"))
    assert ring == at("2026-10-23 09:00")


def test_calendars_are_hidden_renamed_and_deleted(add, edit, perform, read, shown, toolbox):
    add()
    perform(calendars.create, "Club")
    edit("e1", calendar_id=2)
    perform(calendars.change, 2, name="Rowing", colour="#112233")
    assert (read(agenda.get, "e2").calendar, read(agenda.get, "e2").colour) == ("Rowing", "#112233")
    with pytest.raises(ToolError, match="already a calendar"):
        perform(calendars.create, "rowing")
    perform(calendars.show, 2, False)
    assert shown() == []
    perform(calendars.delete, 2)
    assert ([one.name for one in read(calendars.every)], read(texts)) == (["Personal"], [])
    toolbox.undo(USER)
    assert read(agenda.get, "e2").calendar == "Rowing"


def test_deleting_a_full_calendar_asks_and_lapses_if_it_gains_an_event(
    add, perform, toolbox, shown
):
    for _ in range(4):
        add()
    pending = perform(calendars.delete, 1)
    add()
    with pytest.raises(ToolError, match="lapsed"):
        toolbox.approve(pending.id, USER)
    assert len(shown()) == 5


def test_a_calendar_in_an_account_changes_only_after_approval(add, workspace, toolbox, shown):
    with workspace.writing() as ctx:
        config = {"url": "https://127.0.0.1:1/"}  # With no password, nothing is sent.
        ctx.db.add(AccountRow(kind="caldav", name="Work", user="u", secret_key="k", config=config))
        ctx.db.flush()
        ctx.db.add(CalendarRow(name="Team", colour="#000000", account_id=1))
        ctx.db.add(CalendarRow(name="Feed", colour="#000000", account_id=1, read_only=True))
    with pytest.raises(ToolError, match="read-only"):
        add(calendar_id=2)
    pending = add(calendar_id=1)
    assert (pending.preview.account, shown()) == ("Work", [])
    assert toolbox.approve(pending.id, USER).card.items[0].ref == "e1"
    undoing = toolbox.undo(USER)
    assert isinstance(undoing, Pending)
    assert shown() == ["10-20 09:00-10:00 A"]
    toolbox.approve(undoing.id, USER)
    assert shown() == []


@pytest.mark.parametrize("summary", ["", " | SUMMARY:", " | SUMMARY: ", " | SUMMARY:\\n"])
def test_an_untitled_event_can_be_dragged_and_stays_untitled(load, drag, read, shown, summary):
    load(f"DTSTART:20261020T090000 | DURATION:PT1H{summary}")
    drag("e1", "2026-10-21 11:00", Scope.ONE)
    assert shown() == ["10-21 11:00-12:00 (No title)"]
    assert "No title" not in read(texts)[0]


def test_an_occurrence_moved_onto_another_of_its_series_clashes(add, drag):
    add("FREQ=DAILY")
    assert "clashes" not in drag("e1-20261021", "2026-10-21 09:30", Scope.ALL).card.text()
    moved = drag("e1-20261021", "2026-10-22 10:00", Scope.ONE)
    assert "clashes with A, Thu 22 Oct, 09:30" in moved.card.text()
