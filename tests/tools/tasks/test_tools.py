from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.tasks import queries

USER = Origin("command line")


def titles(result):
    return [item.title for item in result.card.items]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("", None),
        ("someday", None),
        ("today", "2026-10-19"),
        ("tonight", "2026-10-19"),
        ("friday", "2026-10-23"),
        ("by friday", "2026-10-23"),
        ("due friday at 5pm", "2026-10-23T17:00"),
        ("by 5pm friday", "2026-10-23T17:00"),
        ("tomorrow morning", "2026-10-20"),
        ("this week", "2026-10-25"),
        ("next week", "2026-10-26"),
        ("by the end of the month", "2026-10-31"),
        ("in 3 days", "2026-10-22"),
        ("in 2 hours", "2026-10-19T11:00"),
        ("yesterday", "2026-10-18"),
        ("every thursday", "2026-10-22"),
        ("friday 9am New York time", "2026-10-23T15:00"),
    ],
)
def test_a_due_date_is_a_day_a_time_or_none(call, due, phrase, expected):
    call("add_task", title="Pay", when=phrase)
    assert due() == {"Pay": expected}


@pytest.mark.parametrize(
    ("old", "phrase", "expected"),
    [
        ("friday 5pm", "thursday", "2026-10-22T17:00"),
        ("friday 5pm", "3pm", "2026-10-23T15:00"),
        ("friday 5pm", "tomorrow 3pm", "2026-10-20T15:00"),
        ("friday 5pm", "an hour later", "2026-10-23T18:00"),
        ("friday 5pm", "every week", "2026-10-23T17:00"),
        ("friday", "at 3pm", "2026-10-23T15:00"),
        ("friday", "two days later", "2026-10-25"),
        ("friday", "a week", "2026-10-30"),
        ("friday", "in 2 hours", "2026-10-19T11:00"),
        ("friday", "no date", None),
        ("yesterday", "today", "2026-10-19"),
        ("", "at 3pm", "2026-10-19T15:00"),
    ],
)
def test_moving_keeps_what_the_phrase_leaves_out(call, due, old, phrase, expected):
    call("add_task", title="Pay", when=old)
    call("change_task", task="pay", when=phrase)
    assert due() == {"Pay": expected}


def test_each_change_is_undone_in_turn(call, toolbox, exported):
    states = [exported()]
    for tool, arguments in (
        ("add_task", {"title": "Oat milk", "list": "shopping", "when": "friday 5pm"}),
        ("change_task", {"task": "milk", "title": "Soy milk", "list": "Co-op", "remind": "1 hour"}),
        ("complete_task", {"task": "soy"}),
        ("change_task", {"task": "soy", "reopen": True}),
        ("delete_task", {"task": "soy milk"}),
    ):
        call(tool, **arguments)
        assert exported() != states[-1]
        states.append(exported())
    for state in reversed(states[:-1]):
        toolbox.undo(USER)
        assert exported() == state


def test_a_list_is_made_once_and_the_to_do_list_is_the_inbox(call, exported):
    for title, name in (("A", "the shopping list"), ("B", "Shopping"), ("C", "my to-do list")):
        call("add_task", title=title, list=name)
    assert [one["list"] for one in exported()["tasks"]] == ["Shopping", "Shopping", "Inbox"]
    assert titles(call("list_tasks", query="shopping list")) == ["A", "B"]


def test_the_same_task_is_not_added_twice(call, due):
    call("add_task", title="Eggs")
    assert call("add_task", title="Eggs").change_id is None


def test_a_repeat_moves_on_with_its_reminder_until_it_runs_out(call, due, rings):
    call("add_task", title="Bins", when="every friday at 7pm for 2 weeks", remind="1 hour before")
    call("complete_task", task="bins")
    assert (due(), rings()) == ({"Bins": "2026-10-30T19:00"}, [("Bins", "2026-10-30T18:00")])
    call("complete_task", task="bins")
    assert (due(), rings()) == ({}, [])


def test_an_overdue_repeat_moves_past_today(call, due, clock):
    call("add_task", title="Water", when="every day")
    clock.frozen = datetime(2026, 11, 3, 8)
    call("complete_task", task="water")
    assert due() == {"Water": "2026-11-04"}


def test_a_repeat_on_the_31st_takes_short_months_last_day(call, due):
    call("add_task", title="Rent", when="on the 31st of every month")
    seen = [call("complete_task", task="rent") and due()["Rent"] for _ in range(2)]
    assert seen == ["2026-11-30", "2026-12-31"]


def test_a_reminder_moves_with_its_task(call, rings):
    call("add_task", title="Bid", when="friday", remind="a day before")
    assert rings() == [("Bid", "2026-10-22T09:00")]
    call("change_task", task="bid", when="27 October")
    assert rings() == [("Bid", "2026-10-26T09:00")]
    call("change_task", task="bid", remind="none")
    assert rings() == []


def test_lists_by_day_and_state(call):
    for title, when in (("Late", "yesterday"), ("Now", "today"), ("Soon", "friday"), ("Any", "")):
        call("add_task", title=title, when=when, notes=f"About {title}")
    assert call("list_tasks").card.headline == "4 tasks, 1 overdue"
    assert titles(call("list_tasks", when="today")) == ["Late", "Now"]
    assert titles(call("list_tasks", when="by friday")) == ["Late", "Now", "Soon"]
    assert titles(call("list_tasks", when="friday")) == ["Soon"]
    assert titles(call("list_tasks", status="overdue")) == ["Late"]
    call("complete_task", task="soon")
    assert titles(call("list_tasks", status="done", when="today")) == ["Soon"]
    assert (
        call("list_tasks", query="soon").card.items[0].line() == "Soon, done Mon 19 Oct\nAbout Soon"
    )


def test_a_day_keeps_its_date_in_another_zone_and_a_time_its_moment(call, workspace, clock):
    call("add_task", title="Day", when="tomorrow")
    call("add_task", title="Time", when="tomorrow 1am")
    clock.fixed_zone = ZoneInfo("America/New_York")
    with workspace.reading() as ctx:
        assert [one.title for one in queries.due_by(ctx, ctx.now.date())] == ["Time"]
        assert [one.title for one in queries.upcoming(ctx, 5)] == ["Day"]
        assert queries.counts(ctx) == queries.Counts(1, 1, {None: 2})


def test_a_task_is_named_loosely_and_a_tie_is_asked(call, due):
    for title in ("Call the bank", "Call the plumber", "Renew passport", "100%_"):
        call("add_task", title=title)
    with pytest.raises(QuestionError) as asked:
        call("complete_task", task="call")
    assert [ref for _, ref in asked.value.choices] == ["t1", "t2"]
    for words in ("dentist", "?", "t99"):
        with pytest.raises(NotFoundError):
            call("delete_task", task=words)
    call("complete_task", task="the pasport task")
    call("complete_task", task="it", recent=("t2",))
    assert list(due()) == ["Call the bank", "100%_"]


def test_clearing_a_long_list_asks_first(call, toolbox, due):
    for title in "ABCD":
        call("add_task", title=f"Item {title}{title}", list="Shopping")
    call("add_task", title="Go shopping")
    pending = call("delete_task", task="shopping list")
    assert isinstance(pending, Pending)
    assert len(due()) == 5
    toolbox.approve(pending.id, USER)
    assert list(due()) == ["Go shopping"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"title": " "},
        {"title": "x" * 1001},
        {"title": "A", "when": "blorpday"},
        {"title": "A", "remind": "soonish", "when": "friday"},
        {"title": "A", "list": "x" * 101},
    ],
)
def test_bad_input_is_refused_and_adds_nothing(call, due, arguments):
    with pytest.raises(ToolError):
        call("add_task", **arguments)
    assert due() == {}


def test_a_reminder_with_no_time_is_a_task_that_rings_once_it_has_one(call, due, rings):
    call("set_reminder", text="call the bank")
    assert (due(), rings()) == ({"call the bank": None}, [])
    call("change_task", task="bank", when="at 5pm")
    assert rings() == [("call the bank", "2026-10-19T17:00")]
    call("change_alarm", alarm="bank reminder", when="at 6pm")
    assert rings() == [("call the bank", due()["call the bank"])] != []
    call("cancel_alarm", alarm="bank reminder")
    assert (due(), rings()) == ({"call the bank": "2026-10-19T18:00"}, [])


def test_the_same_reminder_with_a_time_replaces_its_task_but_no_other(call, due, rings):
    call("set_reminder", text="post the parcel")
    call("add_task", title="call the bank")
    for text in ("Post the parcel", "call the bank"):
        call("set_reminder", text=text, when="at 4pm")
    assert (due(), len(rings())) == ({"call the bank": None}, 2)


def test_cancelling_a_reminder_with_no_time_deletes_its_task(call, due):
    call("set_reminder", text="call the bank")
    call("cancel_alarm", alarm="the bank reminder")
    assert due() == {}


def test_a_missed_reminder_is_overdue_until_it_is_done(call, clock, toolbox):
    call("set_reminder", text="post the parcel", when="at 5pm")
    assert titles(call("list_tasks")) == []
    clock.frozen = datetime(2026, 11, 20, 9)
    assert titles(call("list_tasks", status="overdue")) == ["post the parcel"]
    call("complete_task", task="parcel")
    assert titles(call("list_alarms")) == []
    toolbox.undo(USER)
    assert "overdue since Mon 19 Oct" in call("list_alarms").card.text()
