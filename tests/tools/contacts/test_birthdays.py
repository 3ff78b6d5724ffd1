"""Whose birthday is coming. Today is Monday 19 October 2026."""

from datetime import date

import pytest

from deskhand_tools.contacts import birthdays, completion, store
from deskhand_tools.contacts.contact import Contact
from tests.support.desk import ORIGIN, Desk

PEOPLE = {
    "Ada Leap": "2000-02-29",
    "Bo Soon": "1990-10-22",
    "Cy Past": "1604-10-18",
    "Di November": "--11-03",
    "Ed Unknown": "",
}


@pytest.fixture
def desk(toolbox):
    desk = Desk(toolbox)
    for name, birthday in PEOPLE.items():
        desk.do(store.save, Contact(name, birthday=birthday))
    return desk


def test_the_card_leads_with_the_answer(desk, call):
    everyone = ["Bo Soon", "Di November", "Ada Leap", "Cy Past"]
    cases = [
        ({}, "The next birthday is in 3 days", everyone),
        ({"name": "anyone", "when": "soon"}, "The next birthday is in 3 days", everyone),
        ({"name": "Cy"}, "The next birthday is in 364 days", ["Cy Past"]),
        ({"name": "Ed"}, "No birthday is saved", ["Ed Unknown"]),
        ({"when": "this week"}, "1 birthday from Mon 19 Oct to Sun 25 Oct", ["Bo Soon"]),
        ({"when": "in November"}, "1 birthday from Sun 1 Nov to Mon 30 Nov", ["Di November"]),
        ({"when": "yesterday"}, "1 birthday on Sun 18 Oct", ["Cy Past"]),
        ({"when": "today"}, "No birthdays on Mon 19 Oct", []),
    ]
    for given, headline, names in cases:
        card = call("find_contact", birthday=True, **given).card
        assert (card.headline, [item.title for item in card.items]) == (headline, names)
    details = [item.detail for item in call("find_contact", birthday=True).card.items]
    assert details == [
        "Thu 22 Oct, turns 36",
        "Tue 3 Nov",
        "Sun 28 Feb 2027, turns 27",
        "Mon 18 Oct 2027",
    ]


def test_a_leap_day_falls_on_the_last_of_february(desk):
    found = desk.read(birthdays.between, date(2027, 1, 1), date(2028, 3, 1))
    days = [it.day for it in found if it.contact.name == "Ada Leap"]
    assert days == [date(2027, 2, 28), date(2028, 2, 29)]


def test_with_no_birthdays_it_says_so(call):
    assert call("find_contact", birthday=True).card.headline.startswith("None of your contacts")


def test_what_is_kept_between_look_ups_follows_changes_and_undo(desk):
    assert desk.read(completion.complete, "flo") == []
    desk.do(store.save, Contact("Flo New", ("flo@example.org",)))
    assert desk.read(completion.complete, "flo") == [("Flo New", "flo@example.org")]
    desk.toolbox.undo(ORIGIN)
    assert desk.read(completion.complete, "flo") == []
