from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events
from dateutil.rrule import rrulestr
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sqlalchemy import text

from deskhand_tools.calendar.changes import deleting, editing
from deskhand_tools.calendar.fields import EventFields, Scope
from deskhand_tools.calendar.ical import incoming, to_index
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.recurrence import rule
from deskhand_tools.calendar.rows import Attendee
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.importer import Report
from deskhand_tools.errors import ToolError
from deskhand_tools.transfer.importing import import_files
from tests.tools.calendar.helpers import BERLIN, OFFICE, at, exported_ics, fresh_toolbox, texts

USER = Origin("window")
YEARS = (at("2026-09-01 00:00"), at("2028-01-01 00:00"))


def some(name, values, most=3):
    lists = st.lists(st.sampled_from(list(values)), min_size=1, max_size=most, unique=True)
    return lists.map(lambda chosen: f";{name}={','.join(map(str, chosen))}")


def joined(*parts):
    return st.tuples(*(st.just(part) if isinstance(part, str) else part for part in parts)).map(
        "".join
    )


def maybe(part):
    return st.just("") | part


weekdays = some("BYDAY", rule.DAY_NAMES, 5)
nth_days = some("BYDAY", [f"{n}{day}" for n in (1, 2, 4, -1, -2) for day in rule.DAY_NAMES], 2)
month_days = some("BYMONTHDAY", [1, 2, 13, 28, 29, -1, -3])
months = some("BYMONTH", range(1, 13))
interval = maybe(some("INTERVAL", [2, 3, 5], 1))
common_rules = st.one_of(
    joined("FREQ=DAILY", interval),
    joined("FREQ=WEEKLY", interval, maybe(weekdays), maybe(some("WKST", ["SU", "TH"], 1))),
    joined("FREQ=MONTHLY", interval, maybe(nth_days | month_days)),
    joined("FREQ=MONTHLY", interval, weekdays, some("BYSETPOS", [1, 2, -1], 2)),
    joined("FREQ=YEARLY", maybe(joined(months, maybe(nth_days)))),
)
all_rules = common_rules | st.one_of(
    joined("FREQ=DAILY", interval, maybe(months), maybe(weekdays), some("BYHOUR", range(24))),
    joined("FREQ=HOURLY", interval, maybe(weekdays), maybe(some("BYMINUTE", [0, 20, 45]))),
    joined("FREQ=MINUTELY", some("INTERVAL", [15, 50, 90], 1), maybe(weekdays)),
    joined("FREQ=YEARLY", interval, some("BYYEARDAY", [1, 60, 365, -1, -200]) | nth_days),
    joined("FREQ=YEARLY", weekdays, some("BYSETPOS", [1, 30, -1])),
    joined("FREQ=YEARLY", some("BYWEEKNO", [1, 2, 20, -3]), weekdays),
)
days = st.dates(date(2026, 10, 1), date(2027, 4, 30))
hours = st.integers(5, 20)
prose = st.text(
    st.characters(exclude_categories=("Cs", "Cc")) | st.sampled_from(',;:"\\\n'), max_size=90
)


@st.composite
def events(draw):
    day = draw(days)
    zone = draw(st.sampled_from([BERLIN, ZoneInfo("America/Denver"), UTC, None, "all day"]))
    start = day if zone == "all day" else datetime(*day.timetuple()[:3], draw(hours), tzinfo=zone)
    length = timedelta(days=draw(st.integers(1, 3))) if zone == "all day" else timedelta(minutes=45)
    ending = maybe(some("COUNT", [2, 7, 20], 1) | st.just(";UNTIL=20271115"))
    return EventFields(
        "T" + draw(prose),
        start,
        start + length,
        notes=draw(prose),
        attendees=draw(st.sampled_from([(), (Attendee("Ō, Ken", "ken@example.org"),)])),
        reminders=draw(st.sampled_from([(), (timedelta(minutes=10),)])),
        rrule=draw(joined(common_rules, ending) | st.just("")),
    )


steps = st.tuples(
    st.sampled_from(["move", "rename", "delete", "repeat"]),
    st.integers(0, 12),
    st.sampled_from(Scope),
    st.sampled_from([timedelta(hours=2), timedelta(days=1), timedelta(days=-3, hours=1)]),
)
histories = st.tuples(st.lists(events(), min_size=1, max_size=2), st.lists(steps, max_size=5))


def occurrences(toolbox):
    with toolbox.workspace.reading() as ctx:
        return agenda.between(ctx, *YEARS)


def take_step(ctx, one, action, scope, shift):
    fields = editing.fields_of(ctx, one.ref)
    if action == "move":
        return editing.move(ctx, one.ref, one.start + shift, one.end + shift, scope)
    if action == "delete":
        return deleting.delete(ctx, one.ref, scope)
    changes = {"title": fields.title + "+"} if action == "rename" else {"rrule": "FREQ=WEEKLY"}
    return editing.change(ctx, one.ref, replace(fields, **changes), scope)


def play(toolbox, history):
    """Make the changes, and yield after each that left a line in the log."""
    created, changes = history
    for fields in created:
        with suppress(ToolError):  # Such as a rule whose first day is after its last.
            yield toolbox.perform("add", lambda ctx, new=fields: editing.create(ctx, new), USER)
    for action, place, scope, shift in changes:
        if found := occurrences(toolbox):
            step = (found[place % len(found)], action, scope, shift)
            with suppress(ToolError):
                result = toolbox.perform("edit", lambda ctx, step=step: take_step(ctx, *step), USER)
                if result.change_id:
                    yield result


def rows(toolbox):
    with toolbox.workspace.reading() as ctx:
        tables = ("calendars", "events")
        return [ctx.db.execute(text(f"SELECT * FROM {name} ORDER BY id")).all() for name in tables]


@settings(max_examples=300)
@given(all_rules, days, hours, st.integers(0, 20))
def test_any_window_of_a_rule_equals_dateutils(pattern, day, hour, skip):
    # dateutil would search for a 30 February until the year 9999.
    start = datetime(day.year, day.month, min(day.day, 28), hour)
    expected = list(islice(rrulestr(pattern, dtstart=start), skip, skip + 15))
    assert list(rule.parse(pattern).times(start, expected[0], expected[-1])) == expected


@settings(max_examples=30)
@given(histories)
def test_the_agenda_equals_another_programs_reading_of_the_export(history):
    def local(moment):
        if not isinstance(moment, datetime):
            return moment
        return (moment if moment.tzinfo else moment.replace(tzinfo=BERLIN)).astimezone(UTC)

    with fresh_toolbox() as toolbox:
        list(play(toolbox, history))
        with toolbox.workspace.reading() as ctx:
            calendar = icalendar.Calendar.from_ical(exported_ics(ctx))
        theirs = recurring_ical_events.of(calendar).between(*YEARS)
        assert Counter(
            (one.title, local(one.start), local(one.end)) for one in occurrences(toolbox)
        ) == Counter((str(one["SUMMARY"]), local(one.start), local(one.end)) for one in theirs)


@settings(max_examples=25)
@given(histories)
def test_export_then_import_is_the_identity(history):
    with fresh_toolbox() as first, fresh_toolbox() as second:
        list(play(first, history))
        path = first.workspace.database.path.with_name("all.ics")
        with first.workspace.reading() as ctx:
            path.write_bytes(exported_ics(ctx))
            before = texts(ctx)
        assert import_files(first, [path], USER)[1][path].unchanged == len(before)
        import_files(second, [path], USER)
        with second.workspace.reading() as ctx:
            assert texts(ctx) == before
            assert not before or exported_ics(ctx) == path.read_bytes()


@settings(max_examples=25)
@given(histories)
def test_undo_and_redo_restore_the_exact_rows(history):
    with fresh_toolbox() as toolbox:
        states = [rows(toolbox), *(rows(toolbox) for _ in play(toolbox, history))]
        for state in reversed(states[:-1]):
            toolbox.undo(USER)
            assert rows(toolbox) == state
        for state in states[1:]:
            toolbox.redo()
            assert rows(toolbox) == state


@settings(max_examples=30)
@given(histories, st.integers(0, 12), st.sampled_from(Scope))
def test_renaming_part_of_a_series_moves_nothing(history, place, scope):
    with fresh_toolbox() as toolbox:
        list(play(toolbox, history))
        before = occurrences(toolbox)
        assume(before)
        one = before[place % len(before)]
        toolbox.perform("edit", lambda ctx: take_step(ctx, one, "rename", scope, None), USER)
        after = occurrences(toolbox)
        assert [(one.begins, one.ends) for one in after] == [(o.begins, o.ends) for o in before]
        assert (one.title + "+", one.begins) in [(other.title, other.begins) for other in after]


@settings(max_examples=400)
@given(st.integers(0, len(OFFICE)), st.integers(0, 12), st.text('09:;=,"-\nTZPé', max_size=4))
def test_damage_is_refused_or_read_but_never_crashes(place, cut, junk):
    data = OFFICE[:place] + junk.encode() + OFFICE[place + cut :]
    with suppress(ToolError):
        for item in incoming.read_items(incoming.read_sources(data, []), Report("event")):
            with suppress(ToolError):
                parsed = to_index.read(item.calendar())
                columns = to_index.columns(parsed)
                for one in islice(parsed.plan.instances(BERLIN), 5):
                    assert columns["first"] <= one.begins.timestamp() <= columns["last"]
