import subprocess
import sys
from zoneinfo import ZoneInfo

import icalendar
import pytest

from deskhand_tools.calendar import calendars, exporting
from deskhand_tools.calendar.ical import incoming
from deskhand_tools.calendar.ical.outgoing import standalone
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import ToolError
from tests.tools.calendar.helpers import OFFICE, exported_ics, ics, texts

OFFICE_AGENDA = [
    "10-20 16:00-16:30 Prévision, région Süd",
    "10-27 15:00-15:30 Prévision, région Süd",
    "10-29..10-31 Stock audit",
    "11-03 16:00-16:30 Prévision, région Süd",
    "11-04 12:00-13:15 Vendor demo",
]
NINE = "SUMMARY:A | DTSTART;TZID=Europe/Berlin:20261020T090000 | DURATION:PT1H"


@pytest.mark.parametrize(
    "data",
    [
        OFFICE,
        OFFICE.replace(b"\n", b"\r\n"),
        OFFICE.replace(b"\n", b"\r"),
        OFFICE.replace(b"\n", b"\r\n\r\n"),
        b"\xef\xbb\xbf" + OFFICE,
        OFFICE.decode().encode("cp1252"),
        OFFICE.decode().encode("utf-16"),
        OFFICE.replace(b"Pr\xc3", b"Pr\xc3\n\t"),
        OFFICE.replace(b"DTSTART", b"dtstart").replace(b"BEGIN:VEVENT", b"begin:vevent "),
        OFFICE + b"\xef\xbb\xbf" + OFFICE,
    ],
    ids=range(10),
)
def test_a_file_reads_the_same_however_it_was_saved_and_only_once(load, shown, data):
    assert load(data).added == 3
    again = load(data)
    assert (again.added, again.updated, again.unchanged, again.skipped) == (0, 0, 3, [])
    assert shown() == OFFICE_AGENDA


def test_name_colour_people_and_notes_arrive(load, read):
    load(OFFICE)
    assert [(one.name, one.colour) for one in read(calendars.every)] == [("Office", "#aa3311")]
    details = read(agenda.details, read(agenda.search, "ngozi")[0].ref)
    assert details.attendees == (("Okafor, Ngozi", "ngozi@office.example"),)
    assert details.notes.endswith(
        ".\nAnd the map of the southern region, with the new depots marked."
    )
    assert details.occurrence.foreign


def test_two_files_may_give_one_zone_name_different_offsets(load, shown, read, toolbox):
    load(OFFICE)
    load(OFFICE.replace(b"-06", b"+09").replace(b"-07", b"+09").replace(b"forecast@", b"other@"))
    both = ["10-20 01:00-01:30 Prévision, région Süd", OFFICE_AGENDA[0]]
    assert shown(last="2026-10-21") == both
    exported = read(exported_ics)
    toolbox.undo(Origin("window"))
    toolbox.undo(Origin("window"))
    assert shown() == []
    load(exported)
    assert shown(last="2026-10-21") == both


@pytest.mark.parametrize(
    ("start", "local"),
    [
        (";TZID=/vendor.example/2005_1/America/Denver:20261020T090000", "17:00"),
        (";TZID=america/denver:20261020T090000", "17:00"),
        (';TZID="(UTC+02:00) Helsinki, Kyiv, Riga":20261020T090000', "08:00"),
        (";TZID=GMT+0530:20261020T090000", "05:30"),
        (";TZID=Asia/Tokyo:20261020T090000Z", "11:00"),
        (":2026-10-20T09:00:00Z", "11:00"),
        (":20261020T0900", "09:00"),
    ],
)
def test_forms_of_a_start(load, shown, start, local):
    load(f"SUMMARY:A | DTSTART{start}")
    assert shown() == [f"10-20 {local}-{local} A"]


@pytest.mark.parametrize(
    ("lines", "days"),
    [
        ("RRULE:FREQ=DAILY;UNTIL=20261022", [20, 21, 22]),
        ("RRULE:FREQ=DAILY;UNTIL=20261022T090000", [20, 21, 22]),
        ("RRULE:FREQ=DAILY;UNTIL=20261022T065959Z", [20, 21]),
        ("RRULE:freq=daily;count=3; | EXDATE;VALUE=DATE:20261021", [20, 22]),
        ("RRULE:FREQ=DAILY;COUNT=3 | EXDATE;TZID=Asia/Tokyo:20261020T160000", [21, 22]),
        ("RRULE:FREQ=WEEKLY;BYDAY=FR;COUNT=2", [20, 23]),
        ("RDATE:20261023T070000Z | RDATE;VALUE=PERIOD:20261024T070000Z/PT1H", [20, 23, 24]),
    ],
)
def test_forms_of_a_series(load, shown, lines, days):
    load(f"{NINE} | {lines}")
    assert shown() == [f"10-{day} 09:00-10:00 A" for day in days]


def test_overrides_move_and_cancel_occurrences(load, shown):
    load(
        "UID:s | RECURRENCE-ID:20261021T070000Z | SUMMARY:Late | DTSTART:20261201T100000Z",
        f"UID:s | {NINE} | RRULE:FREQ=DAILY;COUNT=3",
        f"UID:s | RECURRENCE-ID:20261022T070000Z | {NINE} | STATUS:CANCELLED",
    )
    assert shown() == ["10-20 09:00-10:00 A", "12-01 11:00-12:00 Late"]
    assert shown("2026-12-01") == ["12-01 11:00-12:00 Late"]


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("SUMMARY:B", "no start"),
        ("DTSTART:20260231T090000", "not a date"),
        ("DTSTART;TZID=Somewhere:20261020T090000", "time zone 'Somewhere' is unknown"),
        ("DTSTART:00010101T000000Z", "outside the years"),
        ("DTSTART:20261020T090000 | RRULE:FREQ=SECONDLY", "96 times a day"),
        ("DTSTART:20261020T090000 | RRULE:FREQ=MINUTELY;COUNT=5", "96 times a day"),
        ("DTSTART:20261020T090000 | RRULE:FREQ=DAILY;COUNT=999999999", "limit"),
    ],
)
def test_a_bad_event_is_skipped_with_its_reason(load, shown, lines, reason):
    [skipped] = load(lines, NINE).skipped
    assert reason in skipped
    assert shown() == ["10-20 09:00-10:00 A"]


def test_a_raw_line_break_in_notes_is_mended_with_a_warning(load, read):
    assert "stray line" in load(f"{NINE} | DESCRIPTION:One | and two").warnings[0]
    assert read(agenda.details, "e1").notes == "One\nand two"


def test_a_cut_off_file_keeps_its_whole_events_and_says_so(load):
    report = load(OFFICE[: OFFICE.index(b"DURATION")])
    assert report.added == 2
    assert report.skipped == ["'Vendor demo' of 2026-11-04: It is cut off before END:VEVENT."]
    assert "events may be missing" in report.warnings[0]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"<html></html>", "not an iCalendar file"),
        (b"BEGIN:VCALENDAR\n" + b"BEGIN:X\n" * 50, "nested"),
        (b"BEGIN:VCALENDAR\nVERSION:1.0\nEND:VCALENDAR", "vCalendar 1.0"),
        (b"BEGIN:VEVENT\n" * (incoming.MAX_EVENTS + 1), "200,000 events"),
    ],
    ids=range(4),
)
def test_a_file_that_cannot_be_read_is_refused(load, data, reason):
    with pytest.raises(ToolError, match=reason):
        load(data)


def test_events_with_no_uid_or_a_shared_one_are_all_kept_once(load, shown):
    data = ics(f"UID:x | {NINE}", "UID:x | SUMMARY:B | DTSTART:20261021").encode()
    data += ics("UID: | SUMMARY:C | DTSTART:20261022 | DTSTAMP:20260101T000000Z").encode()
    assert load(data).added == 3
    assert load(data.replace(b"20260101", b"20260202")).unchanged == 3
    assert shown() == ["10-20 09:00-10:00 A", "10-21..10-22 B", "10-22..10-23 C"]


def test_a_newer_file_updates_and_an_older_one_spares_the_users_edit(load, call, shown):
    load(NINE)
    call("change_event", event="e1", when="11:00")
    assert "newer" in load(NINE).warnings[0]
    assert shown() == ["10-20 11:00-12:00 A"]
    assert load(f"{NINE} | SEQUENCE:5").updated == 1
    assert shown() == ["10-20 09:00-10:00 A"]


def test_a_cancellation_of_one_occurrence_joins_its_series(load, shown):
    load(f"{NINE} | RRULE:FREQ=DAILY;COUNT=2")
    load(ics(f"{NINE} | RECURRENCE-ID:20261020T070000Z", header="METHOD:CANCEL").encode())
    assert shown() == ["10-21 09:00-10:00 A"]


def test_unknown_properties_survive_an_edit_and_the_export(load, call, read):
    load(OFFICE)
    call("change_event", event="prevision", when="17:00", scope="all")
    call("create_event", title="Walk", when="tomorrow 7am")
    [(name, exported)] = read(lambda ctx: list(exporting.ics_files(ctx)))
    assert b"X-ROOM-BOOKING;X-FLOOR=3:keep\\;this,as it is\r\n" in exported
    assert b"PARTSTAT=ACCEPTED" in exported
    assert icalendar.Calendar.from_ical(exported).get_missing_tzids() == set()
    assert "TZID:Europe/Berlin" in standalone(read(texts)[-1])
    assert name == "calendars/1-Office.ics"


def test_a_change_of_zone_moves_zoned_events_only(load, shown, clock):
    load(NINE, "SUMMARY:Floating | DTSTART:20261020T233000", "SUMMARY:Day | DTSTART:20261020")
    clock.fixed_zone = ZoneInfo("Pacific/Honolulu")
    assert shown("2026-10-19", "2026-10-20") == ["10-19 21:00-22:00 A"]
    assert shown("2026-10-20", "2026-10-21") == ["10-20..10-21 Day", "10-20 23:30-23:30 Floating"]


def test_reading_does_not_load_icalendar():
    modules = ("tools", "queries.agenda", "queries.finding", "reminders", "exporting")
    code = "".join(f"import deskhand_tools.calendar.{name}; " for name in modules)
    code += "import sys; print(*sys.modules)"
    assert (
        "icalendar" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
