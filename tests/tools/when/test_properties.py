from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand_tools.when import (
    Lean,
    ParseContext,
    PhraseError,
    describe_repeat,
    find,
    move,
    read,
    read_length,
    read_relative,
)

PIECES = (
    "at|on|to|-|from|until|for|in|every|other|next|last|this|the|of|and|before|after|since|starting"
    "|0|1|5|12|31|0630|9999|7:30|24:00|1.5|3/4|2nd|am|pm|noon|midnight|half|quarter|past|now|ago"
    "|today|tomorrow|tonight|friday|mondays|weekdays|weekend|feb|may|easter|morning|night|all day"
    "|minutes|hour|days|week|month|years|daily|monthly|times|except|later|longer|same time|UTC"
    "|Tokyo time|end|rest|mid|0001-01-01|9999-12-31T23:59|2028-03-26T01:30Z|P1D|,|'s"
    "|2029|/|:|~|q|working days|weekends|fridays|early|late|within|prior to|spare|find|ending"
).split("|")
soup = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(" ".join)
zones = st.sampled_from(["Europe/Lisbon", "America/Santiago", "Australia/Lord_Howe"]).map(ZoneInfo)
near_clock_changes = st.builds(
    lambda day, minutes: datetime(2028, *day) + timedelta(minutes=minutes),
    st.sampled_from([(3, 25), (10, 28), (4, 1), (9, 2), (9, 30)]),
    st.integers(0, 2880),
)
moments = st.builds(
    lambda moment, zone: moment.replace(tzinfo=UTC, microsecond=0).astimezone(zone),
    st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)) | near_clock_changes,
    zones,
)


@settings(max_examples=600)
@given(soup | st.text(max_size=30), moments, st.sampled_from(Lean))
def test_any_text_is_read_or_refused(text, now, lean):
    setting = ParseContext(now)
    with suppress(PhraseError):
        when = read(text, setting, lean)
        assert when.start or when.end or when.length
        assert not (when.start and when.end) or type(when.start) is type(when.end)
    with suppress(PhraseError):
        start, end = move(text, now, now + timedelta(hours=3), setting)
        assert type(start) is type(end)
    with suppress(PhraseError):
        assert read_length(text) > timedelta()
    read_relative(text)
    spans = find(text, setting)
    assert all(span.text == text[span.start : span.end] for span in spans)
    assert all(one.end <= other.start for one, other in pairwise(spans))


@given(moments, moments)
def test_iso_8601_comes_back_as_the_same_instant(now, moment):
    assert read(moment.isoformat(), ParseContext(now)).start.timestamp() == moment.timestamp()


@given(moments, moments)
def test_a_written_date_comes_back(now, moment):
    for layout in ("%A %d %B %Y", "%b %d, %Y", "%m/%d/%Y"):
        assert read(moment.strftime(layout), ParseContext(now)).start == moment.date()


@given(moments, st.integers(1, 12), st.integers(0, 59), st.sampled_from(["", "am", "pm"]))
def test_an_alarm_is_a_real_time_within_about_a_day(now, hour, minute, half):
    when = read(f"{hour}:{minute:02}{half}", ParseContext(now), Lean.ALARM)
    assert 0 < when.start.timestamp() - now.timestamp() <= (25 if half else 13) * 3600
    assert when.start.astimezone(UTC).astimezone(now.tzinfo).time() == when.start.time()
    assert (when.start.hour % 12, when.start.minute) == (hour % 12, minute) or "skips" in when.note


@given(moments, st.integers(1, 3000))
def test_minutes_really_elapse(now, minutes):
    start = read(f"in {minutes} minutes", ParseContext(now)).start
    assert start.timestamp() - now.timestamp() == 60 * minutes


@given(moments, st.sampled_from(["sunday", "the 31st", "feb 29", "easter", "tomorrow"]))
def test_days_look_forward(now, phrase):
    assert read(phrase, ParseContext(now)).start >= now.date()


@given(
    moments,
    st.sampled_from(["weekends", "every other friday", "every 31st", "last weekday of the month"]),
    st.sampled_from(["", "at 9"]),
    st.sampled_from(["", "for 6 months", "4 times"]),
)
def test_a_series_starts_with_its_first_occurrence(now, pattern, clock, ending):
    when = read(f"{pattern} {clock} {ending}", ParseContext(now))
    start = when.start if clock else datetime.combine(when.start, time())
    assert rrulestr(when.repeat, dtstart=start)[0] == start
    assert start.date() >= now.date()
    assert describe_repeat(when.repeat).startswith("every")
