"""What a narrowed model is offered at each step. The classifier is the real one."""

from contextlib import closing
from threading import Event

import pytest

from deskhand.agent.checks import replies
from deskhand.agent.context import examples
from deskhand.agent.context.classifier import Classifier
from deskhand.agent.conversation import Conversation
from deskhand.cli.main import run
from deskhand_models.catalog import CATALOG, EMBEDDER
from deskhand_models.library import Library
from deskhand_models.local.embedder import Embedder
from deskhand_tools.mcp import connecting
from tests.support.hub import real_model_cache
from tests.support.mcp_server import TEXT, tool
from tests.support.own_tools import OwnServer

pytestmark = pytest.mark.real_model

LETTER = """From: Ines Roque <ines@example.org>
Subject: Regatta
Date: Sun, 18 Oct 2026 10:00:00 +0000

The regatta starts on 31 October at 2pm. The boathouse padlock is 7731.
"""


@pytest.fixture(scope="module")
def classifier():
    cache = real_model_cache()
    with closing(Embedder(Library(cache).path(EMBEDDER))) as embedder:
        yield Classifier(examples.load(), embedder.embed, cache / f"{EMBEDDER.name}.intents.npz")


@pytest.fixture(autouse=True)
def narrowed(services, engine, classifier, call, tmp_path):
    services.models.current = lambda: CATALOG["smollm3-3b"]
    services.models.has_embedder = lambda: True
    services.models.classifier = lambda learn: classifier
    call("add_contact", name="Ines Roque", email="ines@example.org")
    call("create_event", title="Pottery class", when="thursday 6pm")
    call("set_alarm", when="saturday 7am", label="Ferry")
    (tmp_path / "letter.eml").write_text(LETTER)
    assert run(["import", str(tmp_path / "letter.eml")]) == 0


def offers(engine):
    return [[tool.name for tool in request.constraint.tools] for request in engine.requests]


def schema(engine, step=0):
    return engine.requests[step].constraint.tools[0].parameters["properties"]


def test_a_plain_request_has_one_tool_and_only_its_own_times(ask, engine):
    ask("could you ring an alarm at 6:20 on wednesday")
    assert offers(engine) == [["set_alarm"]]
    assert not engine.requests[0].constraint.may_decline
    assert schema(engine)["when"]["enum"] == ["at 6:20 on wednesday"]


def test_no_value_can_be_made_up(ask, engine):
    ask("start a countdown")
    assert {name: it.get("enum") for name, it in schema(engine).items()} == {"length": [""]}


@pytest.mark.parametrize(("name", "tool"), [("ferry", "change_alarm"), ("pottery", "change_event")])
def test_what_is_stored_tells_an_alarm_from_an_event(ask, engine, name, tool):
    ask(f"move the {name} one to 8")
    assert tool in offers(engine)[0]
    assert not {"change_alarm", "change_event"} <= set(offers(engine)[0])


def test_clauses_are_taken_in_turn_and_then_it_stops(ask, engine, events):
    engine.will_call("delete_events", event="pottery").will_call("set_timer", length="4 minutes")
    ask("cancel pottery and start a timer for 4 minutes")
    assert offers(engine) == [["delete_events"], ["set_timer"]]
    assert "start a timer" in engine.requests[1].messages[-1].text


def test_a_denied_verb_is_not_offered(ask, engine):
    ask("don't delete pottery, shift it to 7pm")
    assert "delete_events" not in offers(engine)[0]


def test_a_time_that_only_a_message_has_is_read_first(ask, engine, events):
    engine.will_call("read_mail", message="m1")
    engine.will_call("create_event", title="Regatta", when="on 31 October at 2pm")
    assert "time came from “Regatta”" in ask("stick the regatta in my diary")["shown"]
    assert offers(engine) == [["read_mail"], ["create_event"]]
    assert schema(engine)["message"]["enum"] == ["m1"]
    assert engine.requests[1].messages[1].calls[0].arguments == {"message": "m1"}
    assert schema(engine, 1)["when"]["enum"] == ["starts on 31 October at 2pm"]


def test_what_no_tool_does_is_declined(ask, engine):
    assert ask("play some jazz in the kitchen")["shown"] == replies.CANNOT
    assert engine.requests == []


def test_an_emergency_is_answered_though_no_tool_fits(ask):
    assert ask("order an ambulance, my neighbour is choking")["shown"] == replies.EMERGENCY


def test_another_language_leaves_every_tool_open(ask, engine, toolbox):
    ask("Réveille-moi demain matin vers sept heures")
    assert offers(engine) == [[tool.name for tool in toolbox.offered()]]


def test_with_every_tool_open_a_deletion_that_nobody_asked_for_waits(ask, engine, services, events):
    services.models.current = lambda: CATALOG["botpsy-q8"]
    engine.wanted = ["list_events"]
    engine.will_call("delete_events", event="pottery")
    (pending,) = ask("when is pottery again")["pending"]
    assert "You did not ask for this" in pending["preview"]
    assert len(events()) == 1


def test_a_shift_alone_is_no_time_for_a_new_thing(ask, engine):
    ask("set the ferry alarm 20 minutes later")
    assert offers(engine)[0] == ["change_alarm"]


def test_a_bare_correction_changes_what_was_just_made(ask, engine):
    engine.will_call("set_timer", length="6 minutes", label="Eggs")
    ask("eggs timer 6 mins")
    engine.will_call("change_alarm", alarm="eggs", when="8")
    assert "8 minutes left" in ask("oops sorry 8")["shown"]
    assert offers(engine)[1] == ["change_alarm"]


def test_one_more_of_the_same_keeps_the_day(ask, engine):
    engine.will_call("set_alarm", when="5am friday")
    ask("set an alarm 5am friday")
    engine.will_call("set_alarm", when="at 5:20")
    assert "Fri 23 Oct, 05:20" in ask("and another at 5:20")["shown"]
    assert offers(engine)[1] == ["set_alarm"]


def test_one_more_of_the_same_keeps_the_hour(ask, engine):
    engine.will_call("create_event", title="Fencing", when="friday 7pm")
    ask("add fencing friday 7pm")
    engine.will_call("create_event", title="Fencing", when="on the 30th")
    assert "Fri 30 Oct, 19:00" in ask("and another one on the 30th")["shown"]


def test_one_more_task_goes_on_the_same_list(ask, engine):
    engine.will_call("add_task", title="Flour", list="shopping")
    ask("put flour on the shopping list")
    engine.will_call("add_task", title="Yeast")
    assert ask("and yeast too")["steps"][0]["arguments"]["list"] == "shopping"


def test_a_move_offers_no_title_and_a_renaming_no_time(ask, engine):
    ask("push pottery to 7pm cos the bus is slow")
    assert set(schema(engine)) == {"event", "when"}
    ask("rename pottery to Wheel throwing")
    assert set(schema(engine, 1)) == {"event", "title"}


def test_each_part_has_only_its_own_times(ask, engine):
    engine.will_call("create_event", title="Regatta dinner", when="friday 8pm")
    ask("add a boat club dinner friday 8pm and set an alarm for sunday 9am")
    assert schema(engine)["when"]["enum"] == ["friday 8pm"]


def test_taking_a_request_back_at_its_question_changes_nothing(ask, engine, call, events):
    call("create_event", title="Pottery fair", when="sunday 11am")
    engine.will_call("delete_events", event="pottery")
    assert ask("delete pottery")["question"]
    assert ask("hm no, leave them as they are")["steps"] == []
    assert len(events()) == 2


def test_a_booking_on_condition_stops_if_the_time_is_taken(ask, engine, events):
    engine.will_call("find_free_time", when="thursday at 6pm")
    assert "Pottery" in ask("if I'm free thursday at 6pm put in a sauna")["shown"]
    assert len(engine.requests) == len(events()) == 1


def test_a_contact_gets_only_the_number_that_was_typed(ask, engine):
    ask("save Bruno Vale 091 555 0123")
    assert {name: it.get("enum") for name, it in schema(engine).items()} == {
        "name": None,
        "phone": ["091 555 0123"],
    }


def test_examples_show_no_values(ask, engine, services):
    services.models.current = lambda: CATALOG["botpsy-q8"]
    ask("book a trim for friday at 2")
    shown = engine.requests[0].messages[-1].text.partition("Examples:")[2].splitlines()[1:-1]
    assert len(shown) == 3
    assert all("…" in line and "=" not in line for line in shown)


def test_a_place_in_a_list_leaves_one_id(ask, engine, call):
    call("create_event", title="Choir", when="thursday 8pm")
    engine.will_call("list_events", when="thursday")
    ask("what's on thursday")
    engine.requests.clear()
    ask("cancel the 2nd one")
    assert schema(engine)["event"]["enum"] == ["e2"]


def test_a_figure_in_a_detail_makes_no_second_event(ask, engine):
    engine.will_call("create_event", title="Dinner", when="friday 8pm")
    ask("add dinner at the Boathouse friday 8pm, table for 6")
    assert len(engine.requests) == 1


def test_each_listed_thing_is_a_task(ask, engine):
    for title in ("tea", "leeks", "jam"):
        engine.will_call("add_task", title=title, list="shopping")
    ask("add tea, leeks and jam to the shopping list")
    assert [schema(engine, at)["title"]["enum"] for at in range(3)] == [["tea"], ["leeks"], ["jam"]]


def test_a_bare_hour_before_another_is_a_time(ask, engine):
    engine.will_call("set_alarm", when="6:10 friday").will_call("set_alarm", when="6")
    shown = ask("get me up 6 and 6:10 friday")["shown"]
    assert "Fri 23 Oct, 06:00" in shown
    assert "Fri 23 Oct, 06:10" in shown


def test_a_bare_time_is_for_the_task_just_made(ask, engine):
    engine.will_call("set_reminder", text="Oil the hinge")
    ask("remind me to oil the hinge")
    ask("friday 10am")
    assert offers(engine)[1] == ["change_task"]


@pytest.fixture
def clock_server(workspace, tmp_path):
    now = tool("get_current_time", "Get current time in a specific timezone", timezone=TEXT)
    forecast = tool("forecast", "Get the weather forecast for a city.", city=TEXT)
    return OwnServer(workspace, tmp_path, "time").connect(now, forecast).mark("forecast")


def test_a_server_gets_what_names_it_or_only_it_can_do(clock_server, services, engine, classifier):
    def first(text):
        engine.requests.clear()
        list(services.assistant.ask(Conversation(), text, Event()))
        return engine.requests[0]

    assert [it.name for it in first("weather in Oslo?").constraint.tools] == ["time_forecast"]
    named = first("ask the time server what time it is in Lima").constraint
    assert [it.name for it in named.tools] == ["time_get_current_time", "time_forecast"]
    assert not named.may_decline
    doubtful = first("add a task to check the weather forecast").constraint
    assert "add_task" in [it.name for it in doubtful.tools]
    plain = (
        "what time is it in Lima",
        "put check the weather forecast on my to-do list",
        "what's on today",
    )
    with_server = list(map(first, plain))
    connecting.remove(services.workspace, "time")
    assert with_server == list(map(first, plain))
    assert "time_" not in str(list(classifier._extensions))


def test_a_server_and_a_declared_tool_each_get_their_part(clock_server, ask, engine):
    engine.will_call("time_forecast", city="Oslo").will_call("set_timer", length="5 minutes")
    answer = ask("get the weather forecast for Oslo and set a timer for 5 minutes")
    assert offers(engine) == [["time_forecast"], ["set_timer"]]
    assert [step["ok"] for step in answer["steps"]] == [True, True]
