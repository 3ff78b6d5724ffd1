"""Phrases in which a word could belong to either of two neighbours."""

from dataclasses import replace

import pytest

from deskhand_tools.when import Lean, PhraseError, describe_repeat, find, read

ALARMS = {
    "five to eight tomorrow morning": "05-17 07:55",
    "twenty to nine on Saturday evening": "05-20 20:40",
    "twenty-five to seven tomorrow morning": "05-17 06:35",
    "five to seven in the morning": "05-17 06:55",
    "five till eight tomorrow morning": "05-17 07:55",
    "5 to 8 tomorrow morning": "05-17 07:55",
    "ten to twelve am": "05-16 23:50",
    "5 to 12 pm": "05-17 11:55",
    "12:20 in the morning": "05-17 00:20",
    "the 23rd five to eight": "05-23 07:55",
    "five to eight 6 June": "06-06 07:55",
    "at 7 3 weeks from today": "06-06 07:00",
    "a week from Saturday at 9": "05-27 09:00",
}
EVENTS = {
    "ten to two tomorrow afternoon": "05-17 13:50",
    "from ten to two tomorrow afternoon": "05-17 10:00 / 05-17 14:00",
    "for 4 days from June 7": "06-07 / 06-11",
    "4 days from June 7": "06-11",
    "for 2 nights from Saturday": "05-20 / 05-22",
    "for 3 weeks from July": "07-01 / 07-22",
    "for 4 days from now": "05-20",
    "for two weeks from tomorrow at 4": "05-31 16:00",
    "3 weeks on Saturday at 4": "06-10 16:00",
    "6 June 10am to 8 June 4pm": "06-06 10:00 / 06-08 16:00",
    "from 9 to 4 June 6": "06-06 09:00 / 06-06 16:00",
}
SERIES = {
    "every Friday 6am until 9 June": "05-19 06:00, every Friday until 9 Jun 2028",
    "every Friday at 6 until 9 June": "05-19 06:00, every Friday until 9 Jun 2028",
    "daily 9pm through 22 of May": "05-16 21:00, every day until 22 May 2028",
    "every day at 6 until twenty two May": "05-17 06:00, every day until 22 May 2028",
    "Fridays until 9 June 5-6pm": "05-19 17:00, every Friday until 9 Jun 2028",
    "every day at 6 for 4 days from June 7": "06-07 06:00, every day, 4 times",
    "every day at 6 for a week from Saturday": "05-20 06:00, every day, 7 times",
    "every day at 6 for 2 days before June 7": "06-05 06:00, every day, 2 times",
    "every day at 6 for 2 days after June 7": "06-08 06:00, every day, 2 times",
    "for 3 weeks on Monday and Friday at 6": "05-19 06:00, every Monday and Friday, 6 times",
    "every day at 6 next week": "05-22 06:00, every day until 28 May 2028",
    "Mondays at 6 from July": "07-03 06:00, every Monday",
    "every Sunday at midnight": "05-22 00:00, every Monday",
    "every Friday night at 2 until 9 June": "05-20 02:00, every Saturday until 10 Jun 2028",
}


@pytest.mark.parametrize(("phrase", "wanted"), ALARMS.items())
def test_alarms(phrase, wanted, setting, brief):
    when = read(phrase, setting, Lean.ALARM)
    assert brief(when.start, when.end) == wanted


@pytest.mark.parametrize(("phrase", "wanted"), EVENTS.items())
def test_events(phrase, wanted, setting, brief):
    when = read(phrase, setting)
    assert brief(when.start, when.end) == wanted


@pytest.mark.parametrize(("phrase", "wanted"), SERIES.items())
def test_series(phrase, wanted, setting, brief):
    when = read(phrase, setting, Lean.ALARM)
    assert f"{brief(when.start)}, {describe_repeat(when.repeat, setting.now.tzinfo)}" == wanted


@pytest.mark.parametrize("phrase", [*ALARMS, *EVENTS, *SERIES, "12 in the morning", "6/23 at 8"])
def test_a_sentence_gives_up_the_whole_phrase(phrase, setting):
    phrase = f"at {phrase}" if phrase.startswith(("12", "5 to")) else phrase
    assert [span.text for span in find(f"choir {phrase} with Ines", setting)] == [phrase]


@pytest.mark.parametrize(
    ("phrase", "cause"),
    [
        ("for a week from Saturday", "one day or a run"),
        ("3 weeks on Saturday", "one day or a run"),
        ("12 in the morning", "noon or midnight"),
        ("9 to 5 tomorrow morning", "am or pm"),
        ("every Friday 6 until 9 June", "only once"),
        ("every hour ten to four", "a time or a range"),
        ("last Friday of the month at midnight", "next day"),
        ("June 29 to 3", "not understood"),
        ("2 June - 4", "not understood"),
        ("on 6.11", "a date or a time"),
    ],
)
def test_two_likely_meanings_are_refused(phrase, cause, setting):
    with pytest.raises(PhraseError, match=cause):
        read(phrase, setting)


def test_figures_with_the_day_first(setting, brief):
    european = replace(setting, day_first=True)
    when = read("6-9/7", european)
    assert brief(when.start, when.end) == "07-06 / 07-10"
    with pytest.raises(PhraseError, match="a date or a time"):
        read("Fridays at 6 until 3.11", european)
