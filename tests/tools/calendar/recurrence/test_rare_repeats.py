"""Several rules, EXRULE, ranges, short months and clock changes: read, and edited."""

from dataclasses import replace
from datetime import date, timedelta
from random import Random

import pytest

from deskhand_tools.calendar import reminders
from deskhand_tools.calendar.changes import deleting, editing
from deskhand_tools.calendar.fields import EventFields, Scope
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.clock import Clock
from deskhand_tools.errors import ToolError
from tests.tools.calendar.helpers import BERLIN, at

GYM = "UID:g | SUMMARY:Gym | DTSTART;TZID=Europe/Berlin:20261020T090000 | DURATION:PT1H"
ONWARD = (
    "UID:g | RECURRENCE-ID;RANGE=THISANDFUTURE:20261023T070000Z | SUMMARY:Pool"
    " | DTSTART:20261023T120000Z | DURATION:PT30M | DESCRIPTION:Towel"
)
TWO_RULES = f"{GYM} | RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=4 | RRULE:FREQ=DAILY;INTERVAL=5;COUNT=6"
EXRULE = f"{GYM} | RRULE:FREQ=DAILY;UNTIL=20261105 | EXRULE:FREQ=DAILY;INTERVAL=3"
RANGE = (f"{GYM} | RRULE:FREQ=DAILY;COUNT=12", ONWARD)


@pytest.mark.parametrize(
    ("start", "lines", "days"),
    [
        ("1020", "RRULE:FREQ=DAILY;COUNT=2 | RRULE:FREQ=WEEKLY;COUNT=2", "10-20 10-21 10-27"),
        ("1023", "RRULE:FREQ=DAILY;COUNT=4 | EXRULE:FREQ=WEEKLY;BYDAY=SA,SU", "10-23 10-26"),
        ("1020", "RRULE:FREQ=DAILY;COUNT=4 | EXRULE:FREQ=DAILY;COUNT=2", "10-22 10-23"),
        ("1020", "RRULE:FREQ=DAILY;COUNT=-1;BYDAY=;UNTIL=20261021", "10-20 10-21"),
        ("1020", "RRULE:FREQ=DAILY;COUNT=0;UNTIL=20261021", "10-20 10-21"),
        ("1031", "RRULE:RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=BACKWARD;COUNT=3", "10-31 11-30 12-31"),
        ("1031", "RRULE:RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=FORWARD;COUNT=3", "10-31 12-01 12-31"),
        ("1031", "RRULE:FREQ=MONTHLY;COUNT=2", "10-31 12-31"),
    ],
)
def test_rules(load, shown, start, lines, days):
    assert load(f"{GYM.replace('1020', start)} | {lines}").warnings == []
    assert " ".join(line[:5] for line in shown()) == days


def test_a_range_changes_every_later_occurrence_across_a_clock_change(load, shown, read):
    load(f"{GYM} | RRULE:FREQ=DAILY | BEGIN:VALARM | TRIGGER:-PT5M | END:VALARM", ONWARD)
    assert shown("2026-10-22", "2026-10-24") == ["10-22 09:00-10:00 Gym", "10-23 14:00-14:30 Pool"]
    assert shown("2031-01-05", "2031-01-06") == ["01-05 14:00-14:30 Pool"]
    assert read(agenda.details, "e1-20270105").notes == "Towel"
    assert read(reminders.ringing_between, at("2026-10-23 00:00"), at("2027-10-01 00:00")) == []


def test_the_card_names_every_rule(load, call):
    load(f"{GYM} | RRULE:FREQ=DAILY | EXRULE:FREQ=WEEKLY;BYDAY=SU")
    assert "every day, except every Sunday" in call("list_events", query="gym").card.text()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("events", [(TWO_RULES,), (EXRULE,), RANGE], ids=["two", "ex", "range"])
def test_an_edit_changes_the_occurrences_in_its_scope_and_no_others(
    load, read, perform, events, seed
):
    def listed():
        return read(agenda.between, at("2026-10-01 00:00"), at("2027-03-01 00:00"))

    load(*events)
    random = Random(seed)
    for step in range(4):
        if not (before := listed()):
            break
        one, action = random.choice(before), random.choice(["delete", "place", "move"])
        # Occurrences that were changed alone keep that, so single changes come last.
        scope = random.choice(list(Scope)) if action == "delete" else random.choice(list(Scope)[1:])
        scope = Scope.ONE if step == 3 else scope
        own = [other for other in before if other.series_ref == one.series_ref]
        covered = {Scope.ONE: [one], Scope.FOLLOWING: own[own.index(one) :], Scope.ALL: own}[scope]
        days = timedelta(days=1 if action == "move" else 0)
        if action == "delete":
            perform(deleting.delete, one.ref, scope)
        elif action == "move":
            perform(editing.move, one.ref, one.start + days, one.end + days, scope)
        else:
            fields = replace(read(editing.fields_of, one.ref), location=f"Hall {step}")
            perform(editing.change, one.ref, fields, scope)
        expected = [(it.start, it.end, it.title) for it in before if it not in covered]
        if action != "delete":
            expected += [(it.start + days, it.end + days, it.title) for it in covered]
        after = listed()
        assert sorted((it.start, it.end, it.title) for it in after) == sorted(expected)
        if action == "place":
            assert sum(it.location == f"Hall {step}" for it in after) == len(covered)


def test_changing_the_first_occurrence_of_a_range_leaves_the_rest(load, call, shown):
    load(*RANGE)
    call("change_event", event="e1-20261023", when="16:00")
    call("delete_events", event="e1-20261024")
    assert shown("2026-10-23", "2026-10-26") == ["10-23 16:00-16:30 Pool", "10-25 14:00-14:30 Pool"]


def test_a_new_repeat_replaces_all_the_rules_from_there_on(load, read, perform, shown):
    load(EXRULE)
    fields = replace(read(editing.fields_of, "e1-20261024"), rrule="FREQ=WEEKLY;COUNT=2")
    perform(editing.change, "e1-20261024", fields, Scope.FOLLOWING)
    assert [line[:5] for line in shown()] == ["10-21", "10-22", "10-24", "10-31"]


def test_rules_that_cannot_move_together_are_not_moved(load, call):
    load(f"{GYM} | RRULE:FREQ=WEEKLY | RRULE:FREQ=MONTHLY;BYMONTHDAY=30")
    with pytest.raises(ToolError, match="cannot simply be shifted"):
        call("change_event", event="e1-20261020", when="Thursday", scope="all")


@pytest.mark.parametrize(
    ("start", "rrule", "days"),
    [
        (date(2027, 1, 31), "FREQ=MONTHLY;COUNT=3", "01-31 02-28 03-31"),
        (date(2027, 1, 30), "FREQ=MONTHLY;COUNT=3", "01-30 02-28 03-30"),
        (date(2028, 2, 29), "FREQ=YEARLY;COUNT=2", "02-29 02-28"),
    ],
)
def test_a_day_that_a_month_lacks_falls_on_its_last(perform, shown, start, rrule, days):
    card = perform(editing.create, EventFields("Dues", start, start, rrule=rrule)).card
    assert " ".join(line[:5] for line in shown(last="2030-01-01")) == days
    assert "last day" in card.text()


def test_a_monthly_series_moves_to_and_from_a_months_end(call, shown):
    call("create_event", title="Dues", when="every month on the 15th, 3 times from 15 January")
    for day, days in (
        (30, "01-30 02-28 03-30"),
        (31, "01-31 02-28 03-31"),
        (26, "01-26 02-26 03-26"),
    ):
        call("change_event", event="dues", when=f"{day} January", scope="all")
        assert " ".join(line[:5] for line in shown()) == days


@pytest.mark.parametrize(("length", "end"), [("", "03:30"), (" for 20 minutes", "02:50")])
def test_a_repeat_that_starts_in_the_skipped_hour_keeps_its_time(
    call, shown, workspace, length, end
):
    workspace.clock = Clock(at("2027-03-24 09:00"), BERLIN)
    call("create_event", title="Backup", when=f"Sundays 2:30am{length} 3 times")
    assert shown()[1:] == [f"04-{day} 02:30-{end} Backup" for day in ("04", "11")]
    assert shown()[0].startswith("03-28 03:30")
