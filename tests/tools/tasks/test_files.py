from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

from deskhand_tools.core.activity import Origin
from deskhand_tools.tasks import exporting
from deskhand_tools.tasks.exporting import ics_files
from deskhand_tools.tasks.todo import Todo
from deskhand_tools.transfer import exporting as transfer
from deskhand_tools.transfer import importing

BERLIN = ZoneInfo("Europe/Berlin")
ALARM = "BEGIN:VALARM ACTION:DISPLAY TRIGGER{} END:VALARM"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("", None),
        ("DUE;VALUE=DATE:20261023", "2026-10-23"),
        ("DUE:20261023T170000", "2026-10-23T17:00"),
        ("DUE:20261023T170000Z", "2026-10-23T19:00"),
        ("DUE;TZID=America/New_York:20261023T170000", "2026-10-23T23:00"),
        ("DTSTART:20261023T170000 DURATION:PT2H", "2026-10-23T19:00"),
        ("DTSTART:20261023T170000", None),
        ("DTSTART:20261020 DUE:20261022 RRULE:FREQ=WEEKLY EXDATE:20261020", "2026-10-29"),
    ],
)
def test_due_dates_are_read_in_every_form_and_only_once(load, due, lines, expected):
    assert load(f"SUMMARY:Pay {lines}")[0].items[-1].detail == "1 task added"
    assert load(f"SUMMARY:Pay {lines}")[0].headline == "Nothing new to import"
    assert due() == {"Pay": expected}


def test_only_an_open_task_rings_and_a_trigger_counts_from_its_end(load, rings):
    times = "DTSTART:20261020T100000 DUE:20261023T170000"
    load(
        f"SUMMARY:End {times} {ALARM.format(';RELATED=END:-PT30M')}",
        f"SUMMARY:Start {times} {ALARM.format(':-PT30M')}",
        f"SUMMARY:Fixed {ALARM.format(';VALUE=DATE-TIME:20261021T080000Z')}",
        f"SUMMARY:Done STATUS:COMPLETED {times} {ALARM.format(':-PT30M')}",
    )
    assert rings() == [
        ("Start", "2026-10-20T09:30"),
        ("Fixed", "2026-10-21T10:00"),
        ("End", "2026-10-23T16:30"),
    ]


def test_a_set_reminder_of_a_repeat_keeps_its_hour_over_a_clock_change(load, call, rings):
    times = "DTSTART;TZID=Europe/Berlin:20261023T170000 DUE;TZID=Europe/Berlin:20261023T170000"
    load(f"SUMMARY:Bins {times} RRULE:FREQ=WEEKLY {ALARM.format(':20261023T150000Z')}")
    call("complete_task", task="bins")
    assert rings() == [("Bins", "2026-10-30T17:00")]


def test_turns_that_were_done_elsewhere_are_passed(load, due):
    load(
        "UID:1 SUMMARY:Water DTSTART:20261019T090000 DUE:20261019T100000 RRULE:FREQ=DAILY",
        "UID:1 SUMMARY:Water RECURRENCE-ID:20261019T090000 STATUS:COMPLETED",
    )
    assert due() == {"Water": "2026-10-20T10:00"}


def test_what_cannot_be_read_is_named_and_the_task_kept(load, due):
    _, problems = load("SUMMARY:A DUE:soon", "SUMMARY:B DUE:20261023 RRULE:FREQ=OFTEN")
    assert due() == {"A": None, "B": "2026-10-23"}
    assert "DUE 'soon'" in problems[-2]
    assert "will not repeat" in problems[-1]


def test_an_old_file_does_not_bring_back_a_finished_task(load, call, due):
    load("UID:1 SUMMARY:Pay DTSTAMP:20260101T000000Z")
    call("complete_task", task="pay")
    assert "newer" in load("UID:1 SUMMARY:Pay DTSTAMP:20260101T000000Z")[1][-1]
    assert due() == {}
    load("UID:1 SUMMARY:Pay-again SEQUENCE:5")
    assert due() == {"Pay-again": None}


def test_unknown_properties_survive_changes_and_export(load, call, workspace):
    load("UID:1 SUMMARY:Pay X-SORT;A=b:7 CATEGORIES:Home RELATED-TO:0", head="X-WR-CALNAME:Bills")
    call("change_task", task="pay", when="every friday at 5pm", notes="A, b;\nc", priority="high")
    call("complete_task", task="pay")
    with workspace.reading() as ctx:
        ((name, data),) = exporting.ics_files(ctx)
    assert name == "tasks/2-Bills.ics"
    assert all(one in data for one in (b"X-SORT;A=b:7", b"CATEGORIES:Home", b"RELATED-TO:0"))
    (todo,) = icalendar.Calendar.from_ical(data).walk("VTODO")
    assert (todo["DESCRIPTION"], todo["PRIORITY"]) == ("A, b;\nc", 1)
    assert todo["DUE"].dt == datetime(2026, 10, 30, 17, tzinfo=BERLIN)


def test_an_export_imports_as_it_was(call, toolbox, workspace, exported, tmp_path):
    call("add_task", title="Bid", when="friday 5pm", remind="2 hours before", list="Work")
    call("add_task", title="Eggs")
    call("complete_task", task="eggs")
    before = exported()
    with workspace.reading() as ctx:
        transfer.to_folder(ctx, tmp_path / "out")
    for _ in range(3):
        toolbox.undo(Origin("window"))
    importing.import_files(toolbox, [tmp_path / "out"], Origin("window"))
    assert exported() == before | {"tasks": before["tasks"][::-1]}


@given(
    st.sampled_from(["DAILY", "WEEKLY", "MONTHLY", "YEARLY"]),
    st.integers(1, 3),
    st.integers(1, 5),
    st.dates(date(2027, 1, 1), date(2029, 1, 1)),
)
def test_ticking_off_visits_the_turns_that_dateutil_gives(frequency, interval, count, start):
    rule, now = (
        f"FREQ={frequency};INTERVAL={interval};COUNT={count}",
        datetime(2026, 1, 1, tzinfo=BERLIN),
    )
    todo, seen = Todo.new(now), []
    todo.set_schedule(start, rule)
    while not todo.done:
        seen.append(todo.due)
        todo.finish(now)
        todo = Todo.parse(todo.calendar.dump())
    assert seen == [turn.date() for turn in rrulestr(rule, dtstart=start)]


@given(st.integers(0, 200), st.integers(-60, 6000), st.booleans())
def test_a_reminder_reads_back_as_it_was_set_around_a_clock_change(hours, lead, is_timed):
    due = datetime(2026, 10, 22, 0, 30, tzinfo=BERLIN) + timedelta(hours=hours)
    at, todo = due - timedelta(minutes=lead), Todo.new(due)
    todo.set_schedule(due if is_timed else due.date(), None)
    todo.set_reminders((at,), BERLIN)
    (ring,) = todo.rings()
    assert (ring if ring.tzinfo else ring.replace(tzinfo=BERLIN)).timestamp() == at.timestamp()


def test_an_export_defines_the_zone_of_a_due_time(load, workspace):
    load("UID:a SUMMARY:Call DUE;TZID=America/New_York:20261028T100000")
    with workspace.reading() as ctx:
        ((_, content),) = ics_files(ctx)
    assert b"BEGIN:VTIMEZONE\r\nTZID:America/New_York" in content
