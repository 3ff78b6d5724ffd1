from datetime import timedelta

import pytest

from deskhand_tools.calendar.queries import agenda, finding
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.storage.tables.accounts import AccountRow
from tests.tools.calendar.helpers import at

USER = Origin("window")


@pytest.fixture
def week(call):
    call("create_event", title="Rowing", when="every Tuesday and Friday 7am-8am")
    call("create_event", title="Coffee with Ines", when="Wednesday 3pm", location="Kiosk")
    call("create_event", title="Tax advisor", when="Wednesday 3:30pm", notes="Bring receipts")
    call("create_event", title="Coffee with Piet", when="Thursday 10am")
    call("create_event", title="Friday quiz", when="Saturday 8pm")


@pytest.mark.parametrize(
    ("when", "line"),
    [
        ("tomorrow 2pm for 90 minutes", "10-20 14:00-15:30 A"),
        ("Saturday", "10-24..10-25 A"),
        ("2 Nov to 4 Nov", "11-02..11-05 A"),
        ("tomorrow afternoon", "10-20 12:00-13:00 A"),
        ("27 Oct 9am Chicago time", "10-27 15:00-16:00 A"),
        ("25 Oct 1:30am for 2 hours", "10-25 01:30-02:30 A"),
    ],
)
def test_an_event_is_added_once(call, shown, when, line):
    assert call("create_event", title="A", when=when).card.headline == "Event added"
    assert call("create_event", title="a", when=when).card.headline == "Already in the calendar"
    assert shown() == [line]


@pytest.mark.parametrize("when", ["", "next week", "45 minutes"])
def test_an_open_time_is_asked_for(call, shown, when):
    with pytest.raises(QuestionError) as raised:
        call("create_event", title="A", when=when)
    assert (raised.value.about, shown()) == ("when", [])


def test_the_card_shows_the_other_zone_and_clashes(call, week):
    [item] = call("create_event", title="Call", when="Thursday 5:30pm Tokyo time").card.items
    assert item.detail == (
        "Thu 22 Oct, 10:30 to 11:30, 17:30 in Tokyo, "
        "clashes with Coffee with Piet, Thu 22 Oct, 10:00"
    )


def test_a_time_can_hang_on_another_event(call, week, shown):
    call("create_event", title="Notes", when="15 minutes after the tax advisor")
    call("change_event", event="coffee with ines", when="before coffee with piet")
    assert {"10-21 16:45-17:45 Notes", "10-22 09:00-10:00 Coffee with Ines"} <= set(shown())


@pytest.mark.parametrize(
    ("remind", "minutes"),
    [
        ("20 min before", [20]),
        ("an hour", [60]),
        ("15", [15]),
        ("at 8am", [120]),
        ("none", []),
        ("1 day before and 5 minutes before", [5, 1440]),
    ],
)
def test_forms_of_a_reminder(call, read, remind, minutes):
    call("create_event", title="A", when="Friday 10am", remind=remind)
    assert list(read(agenda.details, "e1").reminders) == [timedelta(minutes=n) for n in minutes]


@pytest.mark.parametrize(
    ("words", "ref"),
    [
        ("rowing", "e1-20261020"),
        ("friday's rowing", "e1-20261023"),
        ("my 3pm", "e2"),
        ("coffee on thursday", "e4"),
        ("the kiosk one", "e2"),
        ("tax adviser appointment", "e3"),
        ("friday quiz", "e5"),
        ("my next meeting", "e1-20261020"),
        ("e1", "e1-20261020"),
    ],
)
def test_words_find_their_event(week, read, words, ref):
    assert read(finding.find_one, words).ref == ref


@pytest.mark.parametrize(
    "words", ["opera", "rowing on thursday", "e99", "e1-20261021", "e1-99999999"]
)
def test_words_that_fit_nothing_say_so(week, read, words):
    with pytest.raises(NotFoundError):
        read(finding.find_one, words)


@pytest.mark.parametrize(
    ("words", "refs"), [("coffee", ["e2", "e4"]), ("thursday coffee with Ines", ["e4"]), ("it", [])]
)
def test_doubt_deletes_nothing_and_offers_choices(call, week, shown, words, refs):
    before = shown()
    with pytest.raises(QuestionError) as raised:
        call("delete_events", event=words)
    assert (raised.value.about, [ref for _, ref in raised.value.choices]) == ("event", refs)
    assert shown() == before


def test_it_means_the_last_event_shown_and_never_an_earlier_one(call, week, shown):
    call("change_event", recent=("a1", "e4", "e2"), event="it", when="11")
    assert "10-22 11:00-12:00 Coffee with Piet" in shown()
    call("delete_events", recent=("e4", "e2"), event="that")
    with pytest.raises(QuestionError):
        call("delete_events", recent=("e4", "e2"), event="that")


def test_a_series_changes_by_one_occurrence_unless_told_otherwise(call, shown):
    call("create_event", title="Rowing", when="7am every Tuesday until 10 Nov")
    card = call("change_event", event="rowing", when="8am").card
    assert "Only this occurrence" in card.text()
    call("delete_events", recent=(card.items[0].ref,), event="the one on 27 Oct")
    call("change_event", event="rowing on 3 Nov", when="6am", scope="following")
    assert [line[:11] for line in shown()] == ["10-20 08:00", "11-03 06:00", "11-10 06:00"]


def test_a_new_repeat_keeps_the_past_the_hour_and_the_last_day(call, shown, clock):
    call("create_event", title="Rowing", when="7am every Tuesday until 6 Nov")
    clock.frozen = at("2026-10-26 12:00")
    call("change_event", event="rowing", when="every Thursday")
    assert [line[:11] for line in shown()] == ["10-20 07:00", "10-29 07:00", "11-05 07:00"]


def test_a_change_needs_something_to_change(call, week):
    with pytest.raises(QuestionError, match="What should change"):
        call("change_event", event="tax")


def test_a_day_lists_its_events_and_marks_clashes(call, week):
    assert call("list_events", when="Wednesday").card.text().splitlines() == [
        "2 events on Wed 21 Oct, 1 hour 30 minutes booked:",
        "- Coffee with Ines, Wed 21 Oct, 15:00 to 16:00, Kiosk, clashes with Tax advisor",
        "- Tax advisor, Wed 21 Oct, 15:30 to 16:30, clashes with Coffee with Ines",
    ]


def test_one_match_shows_its_notes_as_foreign_text(call, week):
    [item] = call("list_events", query="tax").card.items
    assert (item.body, item.untrusted) == ("Notes: Bring receipts", True)


def test_a_long_list_is_cut_and_tells_the_age_of_the_sync(call, workspace):
    call("create_event", title="Pill", when="every day at 8am")
    with workspace.writing() as ctx:
        synced = at("2026-10-19 06:40")
        account = {"name": "W", "user": "u", "secret_key": "k", "config": {}}
        ctx.db.add(AccountRow(kind="caldav", last_sync=synced, **account))
    card = call("list_events", when="November").card
    assert len(card.items) == 25
    assert card.notes[0].startswith("And 5 more.")
    assert card.notes[1] == "Last synced 2 hours ago."


def test_clearing_an_afternoon_spares_what_only_runs_through_it(call, week, shown):
    call("create_event", title="Fair", when="Wednesday")
    call("delete_events", when="Wednesday afternoon")
    assert shown("2026-10-21", "2026-10-22") == ["10-21..10-22 Fair"]


def test_all_of_a_kind_are_deleted(call, week, shown):
    call("delete_events", event="all my coffees")
    call("delete_events", event="all rowing")
    assert [line[18:] for line in shown()] == ["Tax advisor", "Friday quiz"]


def test_a_series_can_be_skipped_for_a_week(call, week, shown):
    call("delete_events", event="rowing", when="next week")
    assert shown("2026-10-26", "2026-11-04") == ["11-03 07:00-08:00 Rowing"]


@pytest.mark.parametrize("arguments", [{"event": "everything"}, {"when": "this week"}])
def test_deleting_much_waits_for_approval_and_can_be_undone(call, week, shown, toolbox, arguments):
    before = shown()
    pending = call("delete_events", **arguments)
    assert isinstance(pending, Pending)
    assert "Tax advisor" in pending.preview.text()
    assert shown() == before
    toolbox.approve(pending.id, USER)
    assert shown(last="2026-10-26") == []
    toolbox.undo(USER)
    assert shown() == before


def test_clearing_everything_keeps_the_past(call, week, shown, toolbox, clock):
    clock.frozen = at("2026-10-21 08:00")
    toolbox.approve(call("delete_events", event="all").id, USER)
    assert shown() == ["10-20 07:00-08:00 Rowing"]


@pytest.mark.parametrize(
    ("when", "length", "gaps"),
    [
        ("Wednesday", "", ["Wed 21 Oct, 09:00 to 15:00", "Wed 21 Oct, 16:30 to 17:00"]),
        ("Thursday morning", "", ["Thu 22 Oct, 09:00 to 10:00", "Thu 22 Oct, 11:00 to 12:00"]),
        ("Wednesday", "1 hour", ["Wed 21 Oct, 09:00 to 15:00"]),
        ("today", "", ["Mon 19 Oct, 11:05 to 17:00"]),
        (
            "Wednesday to Sunday after 3pm",
            "2 hours",
            [f"{day} Oct, 15:00 to 17:00" for day in ("Thu 22", "Fri 23")],
        ),
    ],
)
def test_free_time_keeps_to_working_hours_and_the_future(call, week, clock, when, length, gaps):
    clock.frozen = at("2026-10-19 11:02")
    assert [
        item.title for item in call("find_free_time", when=when, length=length).card.items
    ] == gaps


def test_a_set_time_is_free_or_names_what_is_in_the_way(call, week):
    busy = call("find_free_time", when="Wednesday at 4pm").card
    assert (busy.headline[:4], [item.title for item in busy.items]) == ("Busy", ["Tax advisor"])
    assert call("find_free_time", when="Thursday 11am").card.headline.startswith("Free on")
    with pytest.raises(ToolError, match="past"):
        call("find_free_time", when="yesterday")


def test_several_days_are_named_as_a_range(call):
    card = call("list_events", when="21 October to 23 October").card
    assert card.headline == "No events from Wed 21 Oct to Fri 23 Oct"
