from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from itertools import permutations

import pytest

from deskhand_tools.when import (
    Lean,
    PhraseError,
    Relative,
    day_first,
    describe_repeat,
    read,
    read_length,
    read_relative,
)

READINGS = {
    "Thurs.": "05-18",
    "tuesday": "05-16",
    "tuesday at 9": "05-23 09:00",
    "next Thursday's": "05-25",
    "tomorow": "05-17",
    "the 9th": "06-09",
    "the twenty-third of June": "06-23",
    "Feb 29": "2032-02-29",
    "6/7": "06-07",
    "a week from Saturday": "05-27",
    "thursday in three weeks": "06-08",
    "second Wednesday of July": "07-12",
    "the end of next month": "06-30",
    "boxing day": "12-26",
    "easter monday": "2029-04-02",
    "in 4 working days": "05-22",
    "at 4": "05-16 16:00",
    "to 4": "05-16 16:00",
    "to saturday at 10": "05-20 10:00",
    "at 10": "05-17 10:00",
    "today at 8 a.m.": "05-16 08:00",
    "twenty-five to six": "05-16 17:35",
    "quarter to 12 pm": "05-17 11:45",
    "0545": "05-17 05:45",
    "saturday midnight": "05-21 00:00",
    "tonight at 1": "05-17 01:00",
    "in 100 min": "05-16 16:00",
    "at 5 June 12": "06-12 17:00",
    "at 5 June 28": "06-28 17:00",
    "8 June 30 min": "06-08",
    "next fridays": "05-26",
    "after midnight": "05-17 00:00 / 05-17 06:00",
    "10pm to 6 tomorrow morning": "05-16 22:00 / 05-17 06:00",
    "thursday 11 to 1": "05-18 11:00 / 05-18 13:00",
    "sat 11pm-2": "05-20 23:00 / 05-21 02:00",
    "tomorrow 3pm to 4pm saturday": "05-17 15:00 / 05-20 16:00",
    "between 6 and 8 in the evening": "05-16 18:00 / 05-16 20:00",
    "4pm for 1h45": "05-16 16:00 / 05-16 17:45",
    "June 3-6": "06-03 / 06-07",
    "May 14 to May 19": "05-14 / 05-20",
    "dec 28 until jan 4": "12-28 / 2029-01-05",
    "saturday for 2 nights": "05-20 / 05-22",
    "the weekend after next": "06-03 / 06-05",
    "next 5 days": "05-17 / 05-22",
    "in the next 5 days": "05-16 / 05-22",
    "rest of the day": "05-16 14:20 / 05-17 00:00",
    "thursday lunchtime": "05-18 12:00 / 05-18 14:00",
    "2028-06-01T08:00Z/PT90M": "06-01 09:00 / 06-01 10:30",
    "2028-06-01 10:00-11:00": "06-01 10:00 / 06-01 11:00",
    "2028-06-01/2028-06-02": "06-01 / 06-03",
}


@pytest.mark.parametrize(("phrase", "wanted"), READINGS.items())
def test_reads(phrase, wanted, setting, brief):
    when = read(phrase, setting)
    assert brief(when.start, when.end) == wanted


@pytest.mark.parametrize(
    ("lean", "phrase", "wanted"),
    [
        (Lean.ALARM, "8:40", "05-16 20:40"),
        (Lean.ALARM, "8:40 tomorrow", "05-17 08:40"),
        (Lean.ALARM, "tomorrow at 1", "05-17 13:00"),
        (Lean.ALARM, "14:20", "05-17 14:20"),
        (Lean.ALARM, "this afternoon", "05-16 15:00"),
        (Lean.ALARM, "mon-thu at 6", "05-17 06:00"),
        (Lean.WAKE, "8:40", "05-17 08:40"),
        (Lean.PAST, "thursday", "05-11"),
        (Lean.PAST, "the 20th", "04-20"),
        (Lean.PAST, "since sunday", "05-14"),
    ],
)
def test_the_lean_settles_what_is_open(lean, phrase, wanted, setting, brief):
    assert brief(read(phrase, setting, lean).start) == wanted


@pytest.mark.parametrize(
    ("phrase", "cause"),
    [
        ("thursday-ish or so", "not understood"),
        ("saturday after brunch club", '"after brunch club"'),
        ("Monday June 6", "is a Tuesday"),
        ("tomorrow saturday", "is a Wednesday"),
        ("3pm 5pm", "two times"),
        ("June 31", "no such day"),
        ("9.11", "a date or a time"),
        ("25:10", "not understood"),
        ("3-4 hours", "not understood"),
        ("9am in the evening", "not in that part"),
        ("3-4pm for 2 hours", "disagree"),
        ("monday and thursday", "several days"),
        ("every day until yesterday", "ends before"),
        ("", "no time"),
        ("at 5 " * 50, "at most 200"),
    ],
)
def test_refuses_with_the_cause(phrase, cause, setting):
    with pytest.raises(PhraseError, match=cause):
        read(phrase, setting)


def test_an_alarm_cannot_be_in_the_past(setting):
    with pytest.raises(PhraseError, match="passed"):
        read("today at 8am", setting, Lean.ALARM)


@pytest.mark.parametrize(
    ("phrase", "start", "rule", "words"),
    [
        ("daily at 9", "05-17 09:00", "DAILY", "every day"),
        ("every other Monday", "05-22", "WEEKLY;INTERVAL=2;BYDAY=MO", "every other Monday"),
        (
            "weekdays 8:45 until June 2",
            "05-17 08:45",
            "WEEKLY;BYDAY=MO,TU,WE,TH,FR;UNTIL=20280602T225959Z",
            "every weekday until 2 Jun 2028",
        ),
        (
            "last Sunday of the month until August",
            "05-28",
            "MONTHLY;BYDAY=-1SU;UNTIL=20280831",
            "every month on the last Sunday until 31 Aug 2028",
        ),
        (
            "mon/thu at 6pm for 3 weeks",
            "05-18 18:00",
            "WEEKLY;BYDAY=MO,TH;COUNT=6",
            "every Monday and Thursday, 6 times",
        ),
        ("monthly on the 2nd", "06-02", "MONTHLY;BYMONTHDAY=2", "every month on the 2nd"),
        ("every 3 hours", "05-16 17:20", "HOURLY;INTERVAL=3", "every 3 hours"),
    ],
)
def test_repeats(phrase, start, rule, words, setting, brief):
    when = read(phrase, setting)
    assert (brief(when.start), when.repeat) == (start, f"FREQ={rule}")
    assert describe_repeat(when.repeat, setting.now.tzinfo) == words


def test_parts_come_in_any_order(setting, brief):
    for order in permutations(["every thursday", "6-7pm", "for 4 weeks", "starting the 20th"]):
        when = read(" ".join(order), setting)
        assert brief(when.start, when.end) == "05-25 18:00 / 05-25 19:00", order
        assert when.repeat == "FREQ=WEEKLY;BYDAY=TH;COUNT=4", order


def test_a_period_has_daily_hours(setting):
    when = read("half an hour next week before 11", setting)
    assert (when.hours, when.length, when.vague) == ((None, time(11)), timedelta(minutes=30), True)


@pytest.mark.parametrize("zone", ["Tokyo time", "JST", "Asia/Tokyo", "in Tokyo", "UTC+9"])
def test_named_zones(zone, setting):
    assert read(f"June 1 6pm {zone}", setting).start == datetime(2028, 6, 1, 9, tzinfo=UTC)


def test_clock_changes_are_pointed_out(setting, brief):
    skipped, doubled = read("25 March 2029 1:30am", setting), read("Oct 29 1:30am", setting)
    assert brief(skipped.start) == "2029-03-25 02:30"
    assert "skips" in skipped.note
    assert doubled.start.utcoffset() == timedelta(hours=1)
    assert "twice" in doubled.note


def test_day_and_month_order(setting, brief):
    assert brief(read("6/7", replace(setting, day_first=True)).start) == "07-06"
    assert day_first({"LANG": "en_US.UTF-8", "LC_TIME": "de_DE@euro"})
    assert not day_first({"LC_ALL": "en_US", "LC_TIME": "en_GB"})
    assert not day_first({"LANG": "C.UTF-8"})


@pytest.mark.parametrize(
    ("phrase", "seconds"),
    {
        "an hour and a quarter": 4500,
        "45s": 45,
        "2h05": 7500,
        "25-minute": 1500,
        "three quarters of an hour": 2700,
        "for twenty second": 20,
        "1 1/2 days": 129600,
    }.items(),
)
def test_lengths(phrase, seconds):
    assert read_length(phrase) == timedelta(seconds=seconds)


@pytest.mark.parametrize("phrase", ["30", "0 minutes", "-5 minutes", "noon", "999999 years"])
def test_not_lengths(phrase):
    with pytest.raises(PhraseError):
        read_length(phrase)


def test_times_relative_to_an_event():
    assert read_relative("2 hours before the Opera") == Relative(timedelta(hours=-2), "the Opera")
    assert read_relative("the day before") == Relative(timedelta(days=-1))
    assert read_relative("right after yoga") == Relative(timedelta(), "yoga", from_end=True)
    assert read_relative("3 days before Saturday") is None
    assert read_relative("before noon") is None


def test_every_second_is_not_the_second_of_the_month(setting):
    with pytest.raises(PhraseError):
        read("every second", setting)
    assert read("every 2nd of the month", setting).repeat == "FREQ=MONTHLY;BYMONTHDAY=2"
