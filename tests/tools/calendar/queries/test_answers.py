"""The answers that a list of events leads with. It is Monday 19 October 2026, 09:00."""

import pytest

from deskhand_tools.calendar.queries import listing
from deskhand_tools.contacts import store as contacts
from deskhand_tools.contacts.contact import Contact


def event(title, start, end, *more):
    return " | ".join((f"SUMMARY:{title}", f"DTSTART:2026{start}00", f"DTEND:2026{end}00", *more))


@pytest.fixture
def ask(load, read):
    load(
        event("Haircut", "0801T1000", "0801T1030"),
        event("Haircut", "0910T1000", "0910T1030"),
        event("Haircut", "1105T1000", "1105T1030"),
        event("Standup", "1005T1115", "1005T1130", "RRULE:FREQ=WEEKLY;BYDAY=MO,TU"),
        event("Review", "1020T1100", "1020T1300"),
        event("Night shift", "1020T2200", "1021T0600"),
        event("Last Supper rehearsal", "1030T1900", "1030T2000"),
        "SUMMARY:Lisbon trip | DTSTART;VALUE=DATE:20261201",
    )
    return lambda when="", query="", last=False: read(listing.answer, when, query, last)


@pytest.mark.parametrize(
    ("asked", "headline"),
    [
        ({"query": "next meeting"}, "Next event in 2 hours 15 minutes"),
        ({"query": "Lisbon trip"}, "Event in 43 days"),
        ({"query": "haircut", "last": True}, "The last time was 39 days ago"),
        ({"query": "my last haircut"}, "The last time was 39 days ago"),
        ({"query": "standup", "last": True}, "The last time was 6 days ago"),
        ({"query": "last meeting"}, "The last time was 6 days ago"),
        ({"query": "last supper rehearsal"}, "Event in 11 days"),
        ({"query": "Lisbon", "last": True}, "None so far. The first is in 43 days"),
        ({"query": "squash", "last": True}, "No earlier event matches 'squash'"),
        ({"when": "tomorrow", "last": True}, "The last one on Tue 20 Oct"),
        ({"when": "25 December"}, "No events on Fri 25 Dec (in 67 days)"),
        ({"when": "this week", "query": "standup"}, "2 matching events, 30 minutes booked"),
    ],
)
def test_the_headline_is_the_answer(ask, asked, headline):
    assert ask(**asked).headline == headline


def test_hours_count_shared_time_once_and_only_inside_the_period(ask):
    assert ask("tomorrow").headline == "3 events on Tue 20 Oct, 4 hours booked"


def test_last_in_the_name_of_a_period_hides_nothing(ask):
    assert len(ask("last week", last=True).items) == 2


def test_a_coming_event_tells_when_the_one_before_was(ask):
    assert ask(query="haircut").notes == ("The last one was 39 days ago, on Thu 10 Sep.",)


def test_rows_carry_their_day_time_colour_and_clash(ask):
    review, _, night = ask("tomorrow").items
    assert (review.day, review.time) == ("Tomorrow, Tue 20 Oct", "11:00 – 13:00")
    assert (review.warning, night.warning) == ("Clashes with Standup", "")
    assert night.time == "22:00 – Wed 21 Oct, 06:00"
    assert review.colour.startswith("#")


def test_birthdays_follow_the_events_and_are_none_of_them(ask, perform):
    perform(contacts.save, Contact("Priya Nair", birthday="1990-10-20"))
    card = ask("tomorrow")
    assert card.headline.endswith("booked, and 1 birthday")
    assert (card.items[-1].title, card.items[-1].ref) == ("Priya Nair's birthday (36)", "")
    assert "birthday" not in ask("Wednesday").text()
    assert "Tue 20 Oct" in ask(query="Priya's birthday").text()
    assert ask(query="Omar's birthday").items == ()
