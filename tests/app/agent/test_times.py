"""The model's times against the user's words. Today is Monday 19 October 2026."""

import pytest


@pytest.fixture
def audit(call):
    call("create_event", title="Audit", when="thursday 2pm to 3:30pm", location="Annex")


@pytest.mark.parametrize(
    ("said", "value", "expected"),
    [
        ("add tea right after the audit", "2026-10-22 15:30", "15:30 to 16:30"),
        ("add tea right after the audit", "2026-10-22 17:00", "15:30 to 16:30"),
        ("add tea after the audit", "", "15:30 to 16:30"),
        ("add tea when the audit ends", "tomorrow", "15:30 to 16:30"),
        ("add tea for 20 minutes right before the audit", "thursday 2pm", "13:40 to 14:00"),
        ("keep the 45 minutes before the audit for tea", "", "13:15 to 14:00"),
    ],
)
def test_a_time_by_another_event_is_worked_out(ask, engine, audit, said, value, expected):
    engine.will_call("create_event", title="Tea", when=value)
    assert f"Tea, Thu 22 Oct, {expected}" in ask(said)["shown"]


def test_a_new_event_is_not_named_after_the_one_that_times_it(ask, engine, audit, events):
    engine.will_call("create_event", title="Audit", when="right after the audit")
    engine.will_call("create_event", title="Filing", when="right after the audit")
    ask("pencil in filing right after the audit")
    assert events() == ["Audit Thu 22 14:00", "Filing Thu 22 15:30"]


def test_a_row_that_only_shares_a_word_lends_no_time(ask, engine, audit, events):
    engine.will_call("create_event", title="Audit prep", when="wednesday 2pm")
    assert "all day" in ask("add audit prep on wednesday")["shown"]


def test_an_earlier_request_lends_no_time_to_an_unrelated_one(ask, engine):
    engine.will_call("set_alarm", when="6pm")
    ask("alarm at 6pm")
    engine.will_call("create_event", title="hen party", when="6pm")
    assert ask("put the hen party in my calendar")["question"]


def test_a_slot_must_be_free_and_as_long_as_asked(ask, engine, call):
    call("create_event", title="Audit", when="thursday 9am to 11am")
    engine.will_call("find_free_time", when="thursday", length="45 minutes")
    engine.will_call("create_event", title="Filing", when="thursday 10am")
    engine.will_call("create_event", title="Filing", when="thursday 11am to 5pm")
    shown = ask("find 45 minutes on thursday and book filing")["shown"]
    assert "Filing, Thu 22 Oct, 11:00 to 11:45" in shown


def test_a_repeat_keeps_the_end_that_the_model_left_out(ask, engine, events):
    engine.will_call("create_event", title="Choir", when="every tuesday 7pm")
    ask("choir every tuesday 7pm for 2 weeks")
    assert events() == ["Choir Tue 20 19:00", "Choir Tue 27 19:00"]


def test_two_hours_in_one_clause_are_a_start_and_an_end(ask, engine):
    engine.will_call("create_event", title="Ferry", when="friday 8:20am")
    assert "08:20 to 10:05" in ask("ferry friday leaves 8:20am lands 10:05am")["shown"]


def test_a_day_after_a_bare_hour_serves_both(ask, engine):
    engine.will_call("set_alarm", when="5:10am").will_call("set_alarm", when="5:40am on saturday")
    shown = ask("alarms at 5:10am and 5:40am on saturday")["shown"]
    assert shown.count("Sat 24 Oct") == 2


@pytest.mark.parametrize(
    ("said", "value", "expected"),
    [
        ("shift the audit to 4", "2026-10-22 16:00", "Thu 22 Oct, 16:00 to 17:30"),
        ("shift the audit to 4", "2026-10-19 16:00", "Thu 22 Oct, 16:00 to 17:30"),
        ("shift the audit to friday", "2026-10-23 09:00", "Fri 23 Oct, 14:00 to 15:30"),
        ("trim the audit by 30 minutes", "30 minutes", "Thu 22 Oct, 14:00 to 15:00"),
        ("shift the audit to 4", "thursday 2pm", "Thu 22 Oct, 16:00 to 17:30"),
    ],
)
def test_a_move_changes_only_what_the_user_said(ask, engine, audit, said, value, expected):
    engine.will_call("change_event", event="e1", when=value, title="Audit", location="Online")
    assert f"Audit, {expected}, Annex" in ask(said)["shown"]


def test_two_things_can_trade_times(ask, engine, audit, call, events):
    call("create_event", title="Squash", when="thursday 5pm")
    engine.will_call("change_event", event="e1", when="5pm")
    engine.will_call("change_event", event="e2", when="2pm")
    ask("let audit and squash trade places")
    assert events() == ["Squash Thu 22 14:00", "Audit Thu 22 17:00"]


def test_a_look_up_goes_on_from_the_last_day(ask, engine, audit):
    engine.will_call("list_events", when="wednesday").will_say("")
    ask("what is on wednesday")
    engine.will_call("list_events", when="the day after")
    assert "Audit" in ask("how about the day after")["shown"]


def test_a_filter_that_nobody_gave_is_left_out(ask, engine, audit):
    engine.will_call("list_events", when="today", query="yearly audit")
    assert ask("when is the audit")["steps"][0]["arguments"] == {"query": "audit"}


def test_an_event_of_weeks_with_hours_is_asked_about(ask, engine, events):
    phrase = "2026-10-20 09:00 to 2026-11-10 17:00"
    engine.will_call("create_event", title="Course", when=phrase)
    assert ask(f"add course {phrase}")["question"]
    assert events() == []


@pytest.mark.parametrize(
    ("said", "value", "expected"),
    [
        ("supper friday at 7, no wait 8", "friday 8pm", "Fri 23 Oct, 20:00"),
        ("supper friday at 7pm, sorry, saturday", "friday at 7pm", "Sat 24 Oct, 19:00"),
        ("supper friday at 8pm, not 7", "friday 7pm", "Fri 23 Oct, 20:00"),
        ("supper 2 to 6 november", "2026-11-04", "Fri 6 Nov"),
    ],
)
def test_the_whole_of_what_was_said_counts(ask, engine, said, value, expected):
    engine.will_call("create_event", title="Supper", when=value)
    assert expected in ask(said)["shown"]


def test_one_phrase_can_hold_two_days(ask, engine, events):
    for day in ("tuesday", "thursday"):
        engine.will_call("create_event", title="Gym", when=f"{day} 7am")
    ask("gym tuesday and thursday at 7am")
    assert events() == ["Gym Tue 20 07:00", "Gym Thu 22 07:00"]


def test_one_unit_can_serve_two_numbers(ask, engine):
    engine.will_call("set_timer", length="5 minutes").will_call("set_timer", length="10 minutes")
    lengths = [step["arguments"]["length"] for step in ask("timers for 5 and 10 minutes")["steps"]]
    assert lengths == ["5 minutes", "10 minutes"]


def test_after_several_days_is_after_the_last(ask, engine, call):
    call("create_event", title="Retreat", when="28 to 30 October")
    engine.will_call("create_event", title="Laundry", when="2026-10-31")
    assert "Sat 31 Oct" in ask("add laundry the day after the retreat")["shown"]


@pytest.mark.parametrize("value", ["thursday 2pm to 4pm", "at 4"])
def test_a_new_end_is_no_new_start(ask, engine, audit, value):
    engine.will_call("change_event", event="audit", when=value)
    assert "14:00 to 16:00" in ask("the audit should end at 4")["shown"]


def test_a_lead_is_no_length(ask, engine):
    engine.will_call("create_event", title="Barber", when="friday 3pm", remind="30 min")
    answer = ask("barber friday 3pm with a 30 min reminder")
    assert "15:00 to 16:00" in answer["shown"]
    assert answer["steps"][0]["arguments"]["remind"] == "30 min"


def test_a_search_for_free_time_does_not_lift_a_stated_hour(ask, engine):
    engine.will_call("find_free_time", when="friday")
    engine.will_call("create_event", title="Barber", when="friday 9am")
    assert "Barber, Fri 23 Oct, 16:00" in ask("am I free friday? if so add barber at 4pm")["shown"]


def test_waking_at_a_bare_hour_is_in_the_morning(ask, engine):
    engine.will_call("set_alarm", when="2026-10-20T19:00")
    assert "Tue 20 Oct, 07:00" in ask("wake me at 7 tomorrow")["shown"]
