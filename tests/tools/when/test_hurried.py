"""Requests typed in a hurry: no "at", no unit, no article, and words run together."""

from datetime import datetime, timedelta

import pytest

from deskhand_tools.when import (
    Lean,
    as_minutes,
    find,
    move,
    read,
    read_length,
    read_relative,
    try_read,
    with_direction,
)


def marked(sentence, setting):
    """The sentence with its phrases in brackets."""
    for span in reversed(find(sentence, setting)):
        sentence = f"{sentence[: span.start]}[{span.text}]{sentence[span.end :]}"
    return sentence


@pytest.mark.parametrize(
    "wanted",
    [
        # Clocks
        "alarm [6.35 thursday]",
        "optician [tue 10.15] yikes",
        "one [at 8] and [4.45] to fetch the dog",
        "[0615] ferry",
        "alarm [645]",
        "squash [sat 5] court booked",
        "kiln [fri 2-4] bring apron",
        "block [1 to 3 tomorrow]",
        "karaoke [9 tonite] upstairs",
        "supper [sun 6ish]",
        # Hours in a change
        "choir is [8] now",
        "choir is now [friday]",
        "remind me [11] to stretch",
        "[6] from now on",
        "it has to be [3]",
        "studio [til 4] probably",
        "[9] not [8]",
        "rowing → [7]",
        "how about [5]",
        "wake me [b4 9]",
        "wake me up [10]",
        # Days
        "[tomoro] barber",
        "[2mrw arvo]",
        "[thurs eve] bowling",
        "remind me [mon] to water the ferns",
        "scrap [sat] alarm",
        "audit [17th at 2]",
        "keep [the 21st] clear",
        "move it [to sunday] same time",
        "cancel [the friday] one",
        # Minutes, distances and shifts
        "ping me [in 25] about the rice",
        "the eggs need [another 5]",
        "remind me [hour before] the ferry",
        "nudge me [day before] the exam",
        "remind me about the bins [night before]",
        "the tutor is [running 10 mins late]",
        "push choir [back 15]",
        "put the barber off [a week]",
        # Halves of the day
        "[pm] sorry",
        "no [am]",
        "[am not pm]",
        "shift it [to the evening]",
        # Numbers beside a time that are none
        "one [for 5:50]",
        "room 6 [tomorrow]",
        "[friday] 3 interviews",
        "pay 8.40 [tomorrow]",
        "remind me [tmrw] 2 ring Ida",
        "alarm 4 [tmrw 6am]",
        "move choir 2 [friday]",
        "[thursday] 5 a side",
        "[monday] 1 on 1 with Ida",
        "sports day [after lunch]",
    ],
)
def test_finds(wanted, setting):
    assert marked(wanted.replace("[", "").replace("]", ""), setting) == wanted


@pytest.mark.parametrize(
    "sentence",
    [
        "2nd one",
        "open the 3rd one",
        "answer the one about rent",
        "the 9th floor",
        "we came 2nd",
        "yes I am",
        "ask the PM",
        "the dog sat on my hat",
        "get some sun",
        "bread 2.50",
        "version 4.10 is out",
        "my niece is 6",
        "open message 2 instead",
        "invite 5 more",
        "another 10 guests",
        "pick up 5",
        "ring 0808 157 0990",
        "the 1:1",
        "happy hour before dinner",
        "no choir from now on",
    ],
)
def test_leaves_alone(sentence, setting):
    assert find(sentence, setting) == []


@pytest.mark.parametrize(
    ("phrase", "hour", "minutes", "wanted"),
    [
        ("pushed back an hr", 9, 30, "05-22 10:10 / 05-22 10:40"),
        ("running 20 late", 9, 30, "05-22 09:30 / 05-22 10:00"),
        ("put off a week", 9, 30, "05-29 09:10 / 05-29 09:40"),
        ("needs another 30 mins", 9, 30, "05-22 09:10 / 05-22 10:10"),
        ("push it another hour", 9, 30, "05-22 10:10 / 05-22 10:40"),
        ("pm not am", 9, 30, "05-22 21:10 / 05-22 21:40"),
        ("am", 18, 30, "05-22 06:10 / 05-22 06:40"),
        ("in the evening", 7, 30, "05-22 19:10 / 05-22 19:40"),
        ("in the morning", 17, 30, "05-22 08:00 / 05-22 08:30"),
        ("in the morning", 17, 0, "05-22 05:10 / 05-22 05:10"),
        ("sunday same time", 9, 30, "05-21 09:10 / 05-21 09:40"),
        ("8 from now on", 9, 30, "05-22 08:00 / 05-22 08:30"),
        ("tue", 18, 30, "05-23 18:10 / 05-23 18:40"),
    ],
)
def test_moves(phrase, hour, minutes, wanted, setting, brief):
    start = datetime(2028, 5, 22, hour, 10, tzinfo=setting.now.tzinfo)
    assert brief(*move(phrase, start, start + timedelta(minutes=minutes), setting)) == wanted


def test_todays_weekday_is_today_for_an_item_that_is_near(setting, brief):
    start = datetime(2028, 5, 18, 18, tzinfo=setting.now.tzinfo)
    assert brief(move("tue", start, start, setting)[0]) == "05-16 18:00"


@pytest.mark.parametrize(
    ("phrase", "lean", "wanted"),
    [
        ("in 45", Lean.ALARM, "05-16 15:05"),
        ("fri at 5", Lean.REMINDER, "05-19 17:00"),
        ("fri at 7", Lean.REMINDER, "05-19 07:00"),
        ("fri at 5", Lean.ALARM, "05-19 05:00"),
        ("sunday same time", Lean.EVENT, "05-21"),
        ("this time sunday", Lean.EVENT, "05-21 14:20"),
    ],
)
def test_reads(phrase, lean, wanted, setting, brief):
    assert brief(read(phrase, setting, lean).start) == wanted


@pytest.mark.parametrize("phrase", ["in 500", "am not am", "7pm am"])
def test_refuses(phrase, setting):
    assert try_read(phrase, setting) is None


def test_a_unit_or_an_article_may_be_left_out():
    assert read_length("in 20") == read_length("another 20") == timedelta(minutes=20)
    assert read_relative("hour before the ferry") == read_relative("an hour before the ferry")
    assert read_relative("night before") == read_relative("the night before")


@pytest.mark.parametrize(
    ("phrase", "clause", "wanted"),
    [
        ("a week", "put the barber off a week", "a week later"),
        ("another 10", "the talk needs another 10", "10 minutes longer"),
        ("10 more minutes", "push it 10 more minutes", "10 more minutes later"),
        ("forward 30 mins", "bring choir forward 30 mins", "30 mins earlier"),
        ("by 10 min", "the talk will run over by 10 min", "10 min longer"),
        ("an hour", "take an hour off the talk", "an hour shorter"),
    ],
)
def test_the_verb_gives_the_direction(phrase, clause, wanted):
    assert with_direction(phrase, clause) == wanted


@pytest.mark.parametrize(
    ("sentence", "minutes"),
    [
        ("snooze 5", "5 minutes"),
        ("snooze it for 15 please", "15 minutes"),
        ("egg timer 7", "7 minutes"),
        ("snooze until 7", "until 7"),
        ("timer 5 hours", "5 hours"),
        ("cancel timer 2", ""),
        ("snooze for", ""),
    ],
)
def test_a_bare_number_after_a_countdown_is_minutes(sentence, minutes, setting):
    assert " ".join(as_minutes(span.text) for span in find(sentence, setting)) == minutes
