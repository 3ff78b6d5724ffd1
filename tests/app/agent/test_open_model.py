"""A capable model with every tool open: it works out times, uses ids, and asks in its own words."""

import pytest

from deskhand.agent import loop
from deskhand_models.errors import StoppedError
from deskhand_models.messages import Call, Message


def together(*calls):
    return Message("assistant", calls=calls)


def event(title, when):
    return Call("create_event", {"title": title, "when": when})


@pytest.fixture
def friday(call):
    call("create_event", title="Audit", when="friday 2pm")
    call("create_event", title="Squash", when="friday 4pm")


@pytest.mark.parametrize(("first", "answer"), [("on thursday", "4pm"), ("at 4pm", "thursday")])
def test_an_answer_to_the_models_question_adds_to_the_request(ask, engine, events, first, answer):
    engine.will_say("When exactly?")
    ask(f"add a haircut {first}")
    engine.will_reply(together(event("Haircut", "2026-10-22T16:00")))
    ask(answer)
    assert events() == ["Haircut Thu 22 16:00"]


def test_a_day_serves_two_clauses(ask, engine, events):
    calls = event("Swim", "2026-10-21T11:00"), event("Piano", "2026-10-21T17:00")
    engine.will_reply(together(*calls))
    ask("on wednesday add swim at 11am and piano at 5pm")
    assert events() == ["Swim Wed 21 11:00", "Piano Wed 21 17:00"]


@pytest.mark.parametrize(
    ("said", "value", "expected"),
    [
        ("at 6", "2026-10-20T06:00", "Tue 20 Oct, 06:00"),
        ("at 6", "06:00", "Tue 20 Oct, 06:00"),
        ("at 6pm", "2026-10-20T06:00", "Mon 19 Oct, 18:00"),
        ("at 6pm", "2026-10-23T18:00", "Mon 19 Oct, 18:00"),
    ],
)
def test_the_model_settles_only_what_was_left_open(ask, engine, said, value, expected):
    engine.will_call("set_alarm", when=value)
    assert expected in ask(f"set an alarm {said}")["shown"]


def test_yes_to_an_offer_carries_it_out(ask, engine, events, friday):
    engine.will_call("list_events", when="friday").will_say("Shall I delete it?")
    ask("I can't make squash on friday")
    engine.will_call("delete_events", event="e2")
    ask("yes, go ahead")
    assert events() == ["Audit Fri 23 14:00"]


def test_a_day_does_not_justify_the_wrong_event(ask, engine, events, friday):
    engine.will_call("list_events", when="friday").will_call("delete_events", event="e1")
    ask("cancel friday's squash")
    assert len(events()) == 2


def test_a_correction_may_use_the_id(ask, engine, events):
    engine.will_reply(together(event("Dinner", "saturday 7pm")))
    ask("dinner saturday 7pm")
    engine.will_call("change_event", event="e1", when="2026-10-25T19:00")
    ask("no, sunday")
    assert events() == ["Dinner Sun 25 19:00"]


def test_the_same_call_twice_in_a_reply_runs_once(ask, engine, events):
    engine.will_reply(together(*[event("Swim", "tuesday 7am")] * 2))
    assert "repeat" not in ask("swim tuesday 7am")["shown"]
    assert events() == ["Swim Tue 20 07:00"]


def test_an_unrelated_success_hides_no_failure(ask, engine):
    engine.will_call("delete_events", event="piano").will_call("set_timer", length="5 min")
    assert "No event matches" in ask("cancel piano and set a timer for 5 min")["shown"]


def test_a_question_lets_no_unchecked_value_through(ask, engine):
    engine.will_call("create_event", title="Swim", when="2026-10-25T08:00", location="Lido")
    assert ask("swim tuesday 7am or friday 6pm")["question"]
    shown = ask("1")["shown"]
    assert "Event added" in shown
    assert "Lido" not in shown


def test_a_stopped_request_is_closed_in_the_history(ask, engine):
    engine.will_reply(StoppedError())
    ask("clear my week")
    ask("hello there")
    assert engine.requests[-1].messages[1] == Message("assistant", loop.CUT_OFF)
