from datetime import datetime

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.storage.tables.calendar import CalendarRow

WEEKDAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"


@pytest.mark.parametrize(
    ("when", "label", "expected"),
    [
        ("7", "", ("10-19T19:00",)),
        ("7", "get up", ("10-20T07:00",)),
        ("9am", "", ("10-20T09:00",)),
        ("6:30", "wake me", ("10-20T06:30",)),
        ("21:15", "", ("10-19T21:15",)),
        ("20 minutes", "", ("10-19T09:20",)),
        ("weekdays at 5:45am", "", ("10-20T05:45", WEEKDAYS)),
        ("11am Tokyo time", "", ("10-20T04:00",)),
    ],
)
def test_alarm_is_set(call, ringing, when, label, expected):
    call("set_alarm", when=when, label=label)
    assert ringing() == [(label, *expected)]


@pytest.mark.parametrize("when", ["", "thursday", "tomorrow morning", "every day"])
def test_alarm_without_a_clock_time_asks(call, ringing, when):
    with pytest.raises(QuestionError) as caught:
        call("set_alarm", when=when)
    assert (caught.value.about, ringing()) == ("when", [])


def test_same_alarm_twice_is_set_once(call, ringing):
    call("set_alarm", when="8pm")
    assert call("set_alarm", when="20:00").card.headline == "Alarm already set"
    assert len(ringing()) == 1


@pytest.mark.parametrize(
    ("when", "at"),
    [("thursday", "10-22T09:00"), ("tomorrow evening", "10-20T1"), ("in 2 days", "10-21T09:00")],
)
def test_reminder_without_a_clock_time_says_which_it_took(call, ringing, when, at):
    card = call("set_reminder", text="Water the fern", when=when).card
    ((_, first),) = ringing()
    assert first.startswith(at)
    assert first[-5:] in card.notes[0]


def test_reminder_for_a_day_that_has_begun_asks(call):
    with pytest.raises(QuestionError, match="what time"):
        call("set_reminder", text="Fern", when="today")


@pytest.mark.parametrize("length", ["", "730", "a while"])
def test_timer_without_a_length_asks(call, length):
    with pytest.raises(QuestionError) as caught:
        call("set_timer", length=length)
    assert caught.value.about == "length"


@pytest.mark.parametrize(
    ("when", "end"),
    [
        ("5 more minutes", "09:17"),
        ("add 90 seconds", "09:13:30"),
        ("2 minutes less", "09:10"),
        ("20 minutes", "09:24"),
    ],
)
def test_running_timer_takes_more_time_or_a_new_length(call, clock, ringing, when, end):
    call("set_timer", length="12 minutes", label="Rice")
    clock.frozen = datetime(2026, 10, 19, 9, 4)
    assert "8 minutes left" in call("list_alarms", query="timers").card.text()
    call("change_alarm", alarm="the timer", when=when)
    assert ringing() == [("Rice", f"10-19T{end}")]


class TestWithAlarms:
    @pytest.fixture(autouse=True)
    def alarms(self, call):
        call("set_alarm", when="weekdays at 6:40am", label="Wake up")
        call("set_alarm", when="every friday at 7pm", label="Friday quiz")
        call("set_alarm", when="tomorrow at 7am", label="Ferry")
        call("set_reminder", text="Return the ladder", when="saturday 10am")
        call("set_timer", length="25 minutes")

    @pytest.mark.parametrize(
        ("words", "gone"),
        [
            ("the ladder alarm", "Return the ladder"),
            ("my 7am alarm", "Ferry"),
            ("6:40", "Wake up"),
            ("my 6:40 alarm", "Wake up"),
            ("friday quiz", "Friday quiz"),
            ("the weekday alarm", "Wake up"),
            ("my evening alarm", "Friday quiz"),
            ("saturday's reminder", "Return the ladder"),
            ("the 25 minute timer", ""),
            ("all timers", ""),
            ("the next alarm", "Wake up"),
            ("it", "Ferry"),
            ("a2", "Friday quiz"),
        ],
    )
    def test_cancel_finds_the_one_meant(self, call, ringing, words, gone):
        before = {entry[0] for entry in ringing()}
        call("cancel_alarm", alarm=words, recent=("e1", "a3"))
        assert before - {entry[0] for entry in ringing()} == {gone}

    @pytest.mark.parametrize(("words", "refs"), [("the 7 o'clock alarm", 2), ("the alarm", 3)])
    def test_several_that_fit_are_offered(self, call, words, refs):
        with pytest.raises(QuestionError) as caught:
            call("cancel_alarm", alarm=words)
        assert (caught.value.about, len(caught.value.choices)) == ("alarm", refs)

    @pytest.mark.parametrize("words", ["piano alarm", "my 5am alarm", "sunday's alarm", "a99"])
    def test_none_that_fits_cancels_nothing(self, call, ringing, words):
        with pytest.raises(NotFoundError):
            call("cancel_alarm", alarm=words, recent=("a1",))
        assert len(ringing()) == 5

    def test_cancelling_a_day_of_a_repeat_skips_that_ring(self, call, ringing):
        call("cancel_alarm", alarm="wake up", when="tomorrow")
        assert ("Wake up", "10-21T06:40", WEEKDAYS) in ringing()

    def test_more_than_three_wait_for_approval(self, call, toolbox, clock, ringing):
        pending = call("cancel_alarm", alarm="everything")
        assert isinstance(pending, Pending)
        assert (len(pending.preview.fields), len(ringing())) == (5, 5)
        clock.frozen = datetime(2026, 10, 19, 9, 3)
        toolbox.approve(pending.id, Origin("window"))
        assert ringing() == []
        toolbox.undo(Origin("window"))
        assert len(ringing()) == 5

    def test_approval_lapses_if_an_alarm_changes(self, call, toolbox):
        pending = call("cancel_alarm", alarm="everything")
        call("change_alarm", alarm="ferry", when="8")
        with pytest.raises(ToolError, match="lapsed"):
            toolbox.approve(pending.id, Origin("window"))

    @pytest.mark.parametrize(
        ("words", "when", "expected"),
        [
            ("wake up", "7", [("Wake up", "10-20T07:00", WEEKDAYS)]),
            ("wake up", "10 minutes earlier", [("Wake up", "10-20T06:30", WEEKDAYS)]),
            ("wake up", "every day", [("Wake up", "10-20T06:40", "FREQ=DAILY")]),
            ("wake up", "just once", [("Wake up", "10-20T06:40")]),
            (
                "wake up",
                "tomorrow at 8",
                [("Wake up", "10-20T08:00"), ("Wake up", "10-21T06:40", WEEKDAYS)],
            ),
            ("quiz", "thursday", [("Friday quiz", "10-22T19:00", "FREQ=WEEKLY;BYDAY=TH")]),
            ("ladder", "sunday", [("Return the ladder", "10-25T10:00")]),
        ],
    )
    def test_change_keeps_what_is_not_said(self, call, ringing, words, when, expected):
        call("change_alarm", alarm=words, when=when)
        assert [entry for entry in ringing() if entry[0] == expected[0][0]] == expected

    def test_switching_skipping_and_renaming(self, call, ringing):
        call("change_alarm", alarm="wake up", enabled=False)
        assert "Wake up" not in [entry[0] for entry in ringing()]
        assert "off" in call("list_alarms", query="wake up").card.text()
        call("change_alarm", alarm="wake up", action="on")
        call("change_alarm", alarm="wake up", action="skip", label="Rise")
        assert ("Rise", "10-21T06:40", WEEKDAYS) in ringing()

    def test_switching_on_a_past_alarm_takes_its_next_time(self, call, clock, ringing):
        clock.frozen = datetime(2026, 10, 27, 12, 0)
        call("change_alarm", alarm="ferry", action="on")
        assert ("Ferry", "10-28T07:00") in ringing()

    def test_list_for_a_day_shows_that_days_rings(self, call):
        items = call("list_alarms", when="friday").card.items
        assert [item.detail[:17] for item in items] == ["Fri 23 Oct, 06:40", "Fri 23 Oct, 19:00"]


def test_bare_time_that_has_passed_today_moves_an_alarm_to_tomorrow(call, ringing):
    call("set_alarm", when="today 10pm")
    call("change_alarm", alarm="it", when="6am")
    assert ringing() == [("", "10-20T06:00")]


def test_repeat_that_begins_in_a_skipped_hour_keeps_its_own_time(call, clock, ringing):
    clock.frozen = datetime(2027, 3, 27, 12, 0)
    call("set_alarm", when="every day at 2:30am")
    clock.frozen = datetime(2027, 3, 28, 12, 0)
    assert ringing() == [("", "03-29T02:30", "FREQ=DAILY")]


class TestWithAnEvent:
    @pytest.fixture(autouse=True)
    def event(self, call):
        call("create_event", title="Train to Basel", when="thursday 3pm")

    @pytest.mark.parametrize(
        ("text", "when", "recent"),
        [
            ("train", "40 minutes before my train", ()),
            ("Basel train", "40 minutes before", ()),
            ("", "40 minutes before", ("e1",)),
        ],
    )
    def test_reminder_before_it_moves_with_it(self, call, ringing, text, when, recent):
        call("set_reminder", text=text, when=when, recent=recent)
        call("change_event", event="train", when="5pm")
        assert ringing() == [("Train to Basel", "10-22T16:20")]
        assert "16:20" in call("list_alarms").card.text()

    def test_its_reminder_can_be_changed_and_cancelled(self, call, ringing):
        call("set_reminder", text="train", when="an hour before the train")
        call("change_alarm", alarm="train reminder", when="2 hours before")
        assert ringing() == [("Train to Basel", "10-22T13:00")]
        call("cancel_alarm", alarm="train reminder")
        assert ringing() == []
        assert "Basel" in call("list_events", when="thursday").card.text()

    def test_own_text_or_a_time_after_it_makes_a_plain_reminder(self, call, ringing):
        call("set_reminder", text="Buy sandwiches", when="an hour before the train")
        call("set_reminder", text="train", when="10 minutes after the train")
        assert ringing() == [("Buy sandwiches", "10-22T14:00"), ("train", "10-22T16:10")]

    def test_read_only_calendar_gets_a_plain_reminder(self, call, ringing, workspace):
        with workspace.writing() as ctx:
            ctx.db.get_one(CalendarRow, 1).read_only = True
        card = call("set_reminder", text="train", when="an hour before the train").card
        assert (ringing(), card.items[0].ref) == ([("train", "10-22T14:00")], "a1")

    def test_choice_between_events_can_be_given_back(self, call, ringing):
        call("create_event", title="Train home", when="sunday 6pm")
        with pytest.raises(QuestionError) as caught:
            call("set_alarm", when="90 minutes before the train")
        call("set_alarm", when=caught.value.choices[1][1])
        assert ringing() == [("Train home", "10-25T16:30")]

    def test_unknown_event_asks(self, call):
        with pytest.raises(QuestionError, match="regatta"):
            call("set_reminder", text="Go", when="an hour before the regatta")

    def test_cancelling_for_a_series_covers_its_exceptions(self, call, ringing):
        call("create_event", title="Rowing", when="every day at 5pm")
        call("set_reminder", text="", when="5 minutes before wednesday's rowing")
        call("set_reminder", text="", when="30 minutes before rowing")
        call("cancel_alarm", alarm="rowing reminder")
        assert ringing() == []


def test_an_event_in_a_hidden_calendar_can_be_rung_for(call, workspace, ringing):
    call("create_event", title="Ferry", when="Thursday 2pm")
    with workspace.writing() as ctx:
        ctx.db.get_one(CalendarRow, 1).shown = False
    call("set_alarm", when="an hour before the ferry")
    assert ringing() == [("Ferry", "10-22T13:00")]


def test_a_receipt_for_one_with_no_label_does_not_repeat_its_kind(call):
    assert (
        call("set_timer", length="5 min").card.text() == "Timer started: 5 minutes left, ends 09:05"
    )
    assert call("set_alarm", when="7am").card.text() == "Alarm set: Tue 20 Oct, 07:00"
