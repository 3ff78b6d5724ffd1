"""Which stored thing a change may act on."""

import pytest


@pytest.fixture
def choir(call):
    call("create_event", title="Choir", when="every tuesday 7pm for 3 weeks")


def test_the_rows_that_a_request_names_follow_it_with_their_ids(ask, engine, call):
    call("create_event", title="Boiler service", when="friday 8am")
    call("create_event", title="Squash", when="friday 4pm")
    ask("put the boiler off till monday")
    (request,) = engine.requests
    notes = request.messages[-1].text
    assert "Stored:\n[e1] Boiler service, Fri 23 Oct" in notes
    assert "Squash" not in notes.partition("Examples:")[0]
    assert '"till monday" is on' in notes
    change = next(tool for tool in request.constraint.tools if tool.name == "change_event")
    assert change.parameters["properties"]["event"]["ids"] == ["e1"]


def test_the_model_may_not_pick_between_rows_that_fit_alike(ask, engine, call, events):
    call("create_event", title="Review with Ivo", when="tuesday 10am")
    call("create_event", title="Review with Noor", when="thursday 11am")
    engine.will_call("delete_events", event="e1")
    assert ask("cancel the review")["question"]
    assert len(events()) == 2


def test_the_thing_in_focus_does_not_stand_in_for_an_unknown_one(ask, engine, events):
    engine.will_call("create_event", title="Squash", when="friday 4pm")
    ask("squash friday 4pm")
    engine.will_call("change_event", event="e1", when="5pm")
    assert ask("move the haircut to 5pm")["question"]
    assert events() == ["Squash Fri 23 16:00"]


@pytest.mark.parametrize("target", ["e1", "squash"])
def test_what_is_to_be_kept_is_not_deleted(ask, engine, call, events, target):
    call("create_event", title="Squash", when="friday 4pm")
    call("create_event", title="Audit", when="friday 2pm")
    engine.will_call("delete_events", event=target).will_call("delete_events", event="audit")
    ask("drop the audit but keep squash")
    assert events() == ["Squash Fri 23 16:00"]


def test_a_named_day_picks_the_occurrence_whatever_id_the_model_gave(ask, engine, choir, events):
    engine.will_call("delete_events", event="e1-20261020")
    ask("cancel choir on the 27th")
    assert events() == ["Choir Tue 20 19:00", "Choir Tue 03 19:00"]


@pytest.mark.parametrize(
    ("said", "scope", "left"),
    [
        ("cancel choir on the 27th, I'm away all week", "all", 2),
        ("cancel the whole choir series", "all", 0),
        ("cancel choir, just this once", "all", 2),
    ],
)
def test_a_series_goes_only_if_the_user_says_so(ask, engine, choir, events, said, scope, left):
    engine.will_call("delete_events", event="choir", scope=scope)
    ask(said)
    assert len(events()) == left


@pytest.mark.parametrize(("said", "scope"), [("scrap choir", "all"), ("scrap every choir", "")])
def test_a_doubt_about_the_series_is_asked(ask, engine, choir, events, said, scope):
    engine.will_call("delete_events", event="choir", scope=scope)
    assert ask(said)["question"]
    assert len(events()) == 3
    ask("All")
    assert events() == []


def test_all_of_one_kind_is_not_all(ask, engine, call):
    call("set_alarm", when="7am")
    call("set_timer", length="5 minutes")
    engine.will_call("cancel_alarm", alarm="all")
    ask("get rid of all the timers")
    assert call("list_alarms").card.items[0].title == "Alarm"


def test_the_model_may_correct_its_own_change(ask, engine, events):
    engine.will_call("create_event", title="Squash", when="friday 4pm")
    engine.will_call("change_event", event="e1", location="the club")
    shown = ask("squash friday 4pm at the club")["shown"]
    assert "Event changed: Squash, Fri 23 Oct, 16:00 to 17:00, the club" in shown


def test_what_is_set_right_now_is_everything_that_is_set(call):
    call("set_alarm", when="saturday 7am")
    assert len(call("list_alarms", when="right now").card.items) == 1


def test_from_now_on_is_a_reach_and_no_time(ask, engine, choir, events):
    engine.will_call("change_event", event="choir", when="6pm from now on", scope="following")
    ask("choir is at 6pm from now on")
    assert {event[-5:] for event in events()} == {"18:00"}


@pytest.fixture
def thursday(call):
    call("create_event", title="Audit", when="thursday 10am")
    call("create_event", title="Fitting", when="thursday 2pm")


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("cancel the fitting", ["Audit"]),
        ("clear thursday afternoon", ["Audit"]),
        ("clear thursday except the fitting", ["Audit", "Fitting"]),
    ],
)
def test_a_day_takes_no_more_than_was_asked(ask, engine, thursday, events, said, left):
    engine.will_call("delete_events", when="2026-10-22")
    ask(said)
    assert [event.split()[0] for event in events()] == left


@pytest.mark.parametrize(
    ("said", "refs", "left"),
    [
        ("first, cancel the 2pm", ["e2"], ["Audit"]),
        ("wait a second, cancel the 10am", ["e1"], ["Fitting"]),
        ("cancel the first and the second", ["e1", "e2"], []),
        ("cancel the fitting, the audit is running long", ["e1"], ["Audit", "Fitting"]),
        ("I'm not able to make the fitting, delete it", ["e2"], ["Audit"]),
    ],
)
def test_words_in_passing_pick_nothing(ask, engine, thursday, events, said, refs, left):
    engine.will_call("list_events", when="thursday").will_say("")
    ask("what is on thursday")
    for ref in refs:
        engine.will_call("delete_events", event=ref)
    ask(said)
    assert [event.split()[0] for event in events()] == left


def test_one_day_and_a_word_for_all_are_asked_about(ask, engine, choir, events):
    engine.will_call("delete_events", event="choir", scope="all")
    assert ask("cancel tomorrow's choir, that's all")["question"]
    assert len(events()) == 3


def test_a_left_out_target_is_the_one_thing_that_the_user_named(ask, engine, thursday, events):
    engine.will_call("change_event", event="", when="an hour later")
    ask("fitting has to be an hour later")
    assert events() == ["Audit Thu 22 10:00", "Fitting Thu 22 15:00"]
