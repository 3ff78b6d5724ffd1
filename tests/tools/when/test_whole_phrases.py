"""Phrases of which a part is easily dropped or taken for something else."""

from datetime import datetime, time, timedelta
from itertools import islice, product

import pytest
from dateutil.rrule import rrulestr

from deskhand_tools.when import (
    Kind,
    Lean,
    PhraseError,
    Relative,
    day_first,
    describe_repeat,
    find,
    move,
    read,
    read_each,
    read_length,
    read_period,
    read_relative,
)

DAY = timedelta(days=1)


@pytest.mark.parametrize(
    ("phrase", "days"),
    {
        "annually on the second Friday in August": "28-08-11 29-08-10 30-08-09",
        "every year starting the last Monday of May 2029": "29-05-28 30-05-27 31-05-26",
        "every October on the first Tuesday": "28-10-03 29-10-02 30-10-01",
        "every Labor Day": "28-09-04 29-09-03 30-09-02",
        "yearly on the last working day of June": "28-06-30 29-06-29 30-06-28",
        "every last business day": "28-05-31 28-06-30 28-07-31",
        "each first weekday": "28-06-01 28-07-03 28-08-01",
        "the 31st of every month": "28-05-31 28-06-30 28-07-31",
        "monthly starting 30 January": "29-01-30 29-02-28 29-03-30",
        "monthly on the 10th and 29th starting February": "29-02-10 29-02-28 29-03-10",
        "annually on February 29th": "29-02-28 30-02-28 31-02-28 32-02-29",
        "every month at the end of the month": "28-05-31 28-06-30 28-07-31",
        "four Thursdays at 6pm": "28-05-18 28-05-25 28-06-01 28-06-08",
    }.items(),
)
def test_a_repeat_falls_on_the_days_meant(setting, phrase, days):
    said = read(phrase, setting)
    rule = rrulestr(said.repeat, dtstart=datetime.fromisoformat(str(said.start)[:10]))
    assert [f"{day:%y-%m-%d}" for day in islice(rule, len(days.split()))] == days.split()


def test_a_day_that_some_months_lack_is_explained(setting):
    said = read("monthly on the 30th", setting)
    assert "last day" in said.note
    assert describe_repeat(said.repeat) == "every month on the 30th (or the month's last day)"
    assert describe_repeat("FREQ=MONTHLY;BYMONTHDAY=30").endswith("where there is one")


@pytest.mark.parametrize(
    "phrase",
    [
        "every year on Good Friday",
        "every first weekend",
        "every first week",
        "every last workday of the quarter",
        "every Friday night to Sunday",
        "fifth Tuesday this June",
        "two Saturdays",
        "for four weekends",
        "three evenings",
        "twice a day",
        "3 times a day at 8am and 8pm",
        "Friday at 9am and 4pm",
    ],
)
def test_half_a_reading_is_refused(setting, phrase):
    with pytest.raises(PhraseError):
        read(phrase, setting)


@pytest.mark.parametrize(
    ("phrase", "minutes"),
    {
        "2,5 h": 150,
        "0,75 hours": 45,
        "1,200 minutes": 1200,
        "3 and a 1/4 hours": 195,
        "an hour and a ½": 90,
        "a 1/2 hour": 30,
        "1 1/3 hours": 80,
    }.items(),
)
def test_fractions_of_a_length(phrase, minutes):
    assert read_length(phrase) == timedelta(minutes=minutes)


@pytest.mark.parametrize(
    ("phrase", "wanted"),
    {
        "June 3,4pm": "06-03 16:00",
        "a 1/4 to 6": "05-16 17:45",
        "Thursday 27": "07-27",
        "Thursday 20": "07-20",
        "Thursday at 20": "05-18 20:00",
        "Thursday 14-16": "05-18 14:00 / 05-18 16:00",
        "Fri, 13th": "10-13",
        "Sunday morning until 3": "05-21 08:00 / 05-21 15:00",
        "tonight through Thursday": "05-16 18:00 / 05-19 00:00",
        "every 2 hours tomorrow evening at 7": "05-17 19:00",
        "later in the week": "05-18 / 05-22",
        "Thursday night to Saturday": "05-18 20:00 / 05-21 00:00",
        "Friday, June 9⋅10:00 – 11:15am": "06-09 10:00 / 06-09 11:15",
        "When: 9 June • 10am (UTC-08:00) Pacific Time (US & Canada)": "06-09 18:00",
        "9 June 10:00 (UTC+01:00) Brussels, Copenhagen, Madrid": "06-09 09:00",
        "Fri, 9 Jun 2028 10:00:00 -0500": "06-09 16:00",
        "9 June 10am GMT+5:30": "06-09 05:30",
        "July 2 10pm Lisbon time to July 3 9am Dubai time": "07-02 22:00 / 07-03 06:00",
        "July 3 1am JST - July 2 6pm PDT": "07-02 17:00 / 07-03 02:00",
    }.items(),
)
def test_reading(setting, brief, phrase, wanted):
    said = read(phrase, setting)
    edges = (said.start, said.end)
    local = (e.astimezone(setting.now.tzinfo) if isinstance(e, datetime) else e for e in edges)
    assert brief(*local) == wanted


def test_several_times_a_day(setting, brief):
    each = read_each("daily at 6:45, 1 and 9pm 7 times", setting, Lean.ALARM)
    assert [(brief(one.start), one.repeat) for one in each] == [
        ("05-16 21:00", "FREQ=DAILY;COUNT=3"),
        ("05-17 06:45", "FREQ=DAILY;COUNT=2"),
        ("05-17 13:00", "FREQ=DAILY;COUNT=2"),
    ]
    one = read("twice a day at 9:30 and 9:30 for 3 days", setting)
    assert describe_repeat(one.repeat) == "every day at 09:30 and 21:30, 6 times"


@pytest.mark.parametrize(
    ("phrase", "wanted"),
    {"by close of business": "05-16 14:20 / 05-16 17:00", "by Thursday": "05-16 / 05-19"}.items(),
)
def test_a_look_up_runs_up_to_a_deadline(setting, brief, phrase, wanted):
    said = read_period(phrase, setting)
    assert brief(said.start, said.end) == wanted


@pytest.mark.parametrize(
    ("phrase", "wanted"),
    {
        "2 days before the recital at 5pm": Relative(-2 * DAY, "the recital", clock=time(17)),
        "at 8am the day after the move": Relative(DAY, "the move", clock=time(8)),
        "the night before at 9": Relative(-DAY, clock=time(21)),
        "the morning of the race": Relative(0 * DAY, "the race", clock=time(8)),
        "the day before my 3pm call": Relative(-DAY, "my 3pm call"),
        "the day before 3pm yoga": Relative(-DAY, "3pm yoga"),
        "the day before the talk in room 14": Relative(-DAY, "the talk in room 14"),
        "an hour before the call at 3pm": Relative(-DAY / 24, "the call at 3pm"),
        "the day after tomorrow at 6pm": None,
    }.items(),
)
def test_a_time_on_a_day_counted_from_an_event(phrase, wanted):
    assert read_relative(phrase) == wanted


def test_a_date_beside_a_time_is_found_whole(setting):
    dates = ["12 may", "may 12", "the 9th", "4 Oct", "Oct 4th", "Friday", "Fri the 13th", "6/23"]
    times = ["8am", "4-4:45", "3-5", "10:15", "at 7", "from 1 to 3", "6-7pm", "5 o'clock"]
    for day, clock in product(dates, times):
        for phrase in (f"{day} {clock}", f"on {day}, {clock}", f"{clock} on {day}"):
            spans = find(f"pottery {phrase} with Ida", setting)
            assert [span.text for span in spans] == [phrase]


@pytest.mark.parametrize(
    ("sentence", "wanted"),
    {
        "the bus at 6 may not run": ["at 6"],
        "send it by 12 may then rest": ["by 12 may"],
        "we lost 4-2 on Sunday": ["on Sunday"],
        "viva 12 May room 4": ["12 May"],
        "on Friday 20 people come": ["on Friday"],
        "feed the cat daily at 7am and 6pm": ["daily at 7am and 6pm"],
        "wake me weekdays at 7 and at 9 on Sundays": ["weekdays at 7", "at 9 on Sundays"],
        "alarms at 6am and 7am": ["at 6am", "7am"],
        "call on June 9 · 3pm (CET) with Ida": ["on June 9 · 3pm (CET)"],
        "remind me at 7pm the day after tomorrow": ["at 7pm the day after tomorrow"],
    }.items(),
)
def test_finding(setting, sentence, wanted):
    assert [span.text for span in find(sentence, setting)] == wanted


@pytest.mark.parametrize("lead", ["the day before at 8pm", "at 8pm the day before"])
def test_a_reminders_time_is_not_found_as_the_events(setting, lead):
    spans = find(f"vet Friday at 10, remind me {lead}", setting)
    assert [(s.text, s.kind) for s in spans] == [
        ("Friday at 10", Kind.MOMENT),
        (lead, Kind.RELATIVE),
    ]


@pytest.mark.parametrize(
    ("name", "wanted"),
    {
        "en_US@rg=frzzzz": True,
        "de_DE@calendar=iso8601;rg=uszzzz": False,
        "en-US-u-rg-gbsct": True,
    }.items(),
)
def test_a_chosen_region_decides_the_order_of_a_date(name, wanted):
    assert day_first({"LANG": name}) is wanted


@pytest.mark.parametrize(
    "phrase",
    [
        "every Tuesday the 4th",
        "each Sunday 21st at 9",
        "Mondays on the first",
        "the 19th every Friday",
        "every month on Saturday the 14th",
        "Monday 1pm to the evening",
        "morning to 2pm on Thursday",
    ],
)
def test_a_day_or_an_end_is_never_dropped(setting, phrase):
    with pytest.raises(PhraseError):
        read(phrase, setting)


@pytest.mark.parametrize(
    "phrase",
    ["every Friday from the 19th", "Fridays starting the 19th", "monthly from Friday the 19th"],
)
def test_a_repeat_can_start_on_a_numbered_day(setting, brief, phrase):
    assert brief(read(phrase, setting).start) == "05-19"


@pytest.mark.parametrize(
    "phrase",
    ["Thursday morning {} 1pm", "this evening {} 11", "weekday mornings {} 10", "Monday {} noon"],
)
def test_to_ends_a_part_of_the_day_as_until_does(setting, phrase):
    said = read(phrase.format("to"), setting)
    assert said.has_end
    assert said == read(phrase.format("until"), setting)


def test_to_leads_to_the_time_of_an_alarm_or_a_move(setting, brief):
    phrase = "Thursday morning to 11"
    assert brief(read(phrase, setting, Lean.ALARM).start) == "05-18 11:00"
    assert brief(*move(phrase, setting.now, setting.now, setting)) == "05-18 11:00 / 05-18 11:00"


@pytest.mark.parametrize(
    ("sentence", "found"),
    {
        "keep Monday morning to 1pm clear": ["Monday morning to 1pm"],
        "push the call Monday morning to 1pm": ["Monday morning", "to 1pm"],
        "at 8 march down to the harbour": ["at 8"],
        "at six march the team home": ["at six"],
        "at 4 June collects the keys": ["at 4"],
        "we march 12 miles tomorrow": ["tomorrow"],
        "vet on 8 march to check his paw": ["on 8 march"],
        "have a look at 8 march please": ["at 8 march"],
    }.items(),
)
def test_the_words_around_a_phrase_decide_where_it_ends(setting, sentence, found):
    assert [span.text for span in find(sentence, setting)] == found
