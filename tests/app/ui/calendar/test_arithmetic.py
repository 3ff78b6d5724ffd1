from datetime import date, datetime, time, timedelta
from itertools import combinations
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.ui.calendar import periods
from deskhand.ui.calendar.editor.time_fields import read_clock
from deskhand.ui.calendar.grids import arrange
from deskhand.ui.calendar.grids.gestures import Grip, Times, dragged, swept
from deskhand.ui.calendar.periods import DAY, MINUTE, View

BERLIN = ZoneInfo("Europe/Berlin")
WEEK = periods.run_of(date(2026, 10, 19), 7)


def event(start, end):
    all_day = not isinstance(start, datetime)
    return SimpleNamespace(start=start, end=end, begins=start, ends=end, all_day=all_day)


@given(st.lists(st.tuples(st.integers(0, 1439), st.integers(0, 300)), max_size=25))
def test_blocks_never_cover_each_other(spans):
    events = [event(periods.wall(WEEK[0], a), periods.wall(WEEK[0], a + b)) for a, b in spans]
    [blocks] = arrange.blocks(events, WEEK[:1])
    assert len(blocks) == len(events)
    assert all(one.lane + one.reach <= one.lanes and one.bottom <= 1440 for one in blocks)
    for one, other in combinations(blocks, 2):
        if one.top < other.bottom and other.top < one.bottom:
            assert one.lanes == other.lanes
            assert one.lane + one.reach <= other.lane or other.lane + other.reach <= one.lane


@given(st.lists(st.tuples(st.integers(-3, 8), st.integers(1, 9)), max_size=20), st.integers(1, 5))
def test_every_bar_is_shown_or_counted(spans, lanes):
    events = [event(WEEK[0] + DAY * a, WEEK[0] + DAY * (a + b)) for a, b in spans]
    shown, hidden = arrange.fit(arrange.bars(events, WEEK), lanes)
    for column, day in enumerate(WEEK):
        taken = [bar.lane for bar in shown if bar.first <= column <= bar.last]
        assert len(set(taken)) + hidden[column] == sum(e.start <= day < e.end for e in events)
        assert all(lane < lanes - bool(hidden[column]) for lane in taken)


@given(st.dates(date(1990, 1, 1), date(2060, 1, 1)), st.integers(0, 6))
def test_a_month_is_whole_weeks_with_none_to_spare(day, week_start):
    days = periods.days_of(View.MONTH, day, week_start)
    assert (days[0].weekday(), len(days) % 7) == (week_start, 0)
    assert days[6].month == days[-7].month == day.month
    assert day.month not in ((days[0] - DAY).month, (days[-1] + DAY).month)


@pytest.mark.parametrize(
    ("day", "zone", "change"),
    [
        (date(2026, 10, 25), "Europe/Berlin", (120, 180, False)),
        (date(2026, 3, 29), "Europe/Berlin", (120, 180, True)),
        (date(2026, 10, 4), "Australia/Lord_Howe", (120, 150, True)),
        (date(2026, 10, 24), "Europe/Berlin", None),
    ],
)
def test_clock_changes_are_found(day, zone, change):
    assert periods.clock_change(day, ZoneInfo(zone)) == change


def test_a_meeting_dragged_over_a_skipped_hour_keeps_its_length():
    start = datetime(2026, 3, 28, 1, 30, tzinfo=BERLIN)
    moved = dragged(Times(start, start + 60 * MINUTE), Grip.WHOLE, DAY)
    assert (moved.start.time(), moved.end.time()) == (time(1, 30), time(3, 30))


def test_a_sweep_that_ends_in_a_skipped_hour_has_a_length():
    times = swept(datetime(2026, 3, 29, 2, 30), datetime(2026, 3, 29, 2, 50), BERLIN)
    assert periods.elapsed(*times) > timedelta()


@given(st.sampled_from(Grip), st.integers(-3000, 3000))
def test_no_drag_turns_an_event_inside_out(grip, minutes):
    start = datetime(2026, 10, 25, 1, 0, tzinfo=BERLIN)
    times = dragged(Times(start, start + 45 * MINUTE), grip, MINUTE * minutes)
    assert periods.elapsed(*times) >= 15 * MINUTE


@pytest.mark.parametrize(
    ("text", "afternoon", "clock"),
    [
        ("9", False, time(9)),
        ("930", False, time(9, 30)),
        ("21.05", False, time(21, 5)),
        ("12 am", True, time(0)),
        ("4:15PM", False, time(16, 15)),
        ("3", True, time(15)),
        ("03:00", True, time(3)),
        ("13pm", False, None),
        ("9:75", False, None),
        ("25", False, None),
        ("", False, None),
    ],
)
def test_typed_times(text, afternoon, clock):
    assert read_clock(text, afternoon) == clock
