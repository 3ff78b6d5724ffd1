from threading import Event

import pytest

from deskhand.agent import events as e
from deskhand.agent import loop
from deskhand.agent.checks import replies
from deskhand_models.errors import ModelError
from deskhand_models.messages import Call, Message
from deskhand_tools.core.activity import Origin
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.network.system import NETWORK


def approve(needed):
    return e.Approved(needed.pending.id)


@pytest.fixture
def network(workspace):
    SimulatedNetwork().install(workspace)
    return NETWORK.of(workspace)


def test_a_request_that_its_calls_cover_needs_no_closing_step(ask, engine):
    engine.will_call("create_event", title="Lunch", when="thursday 12:30")
    assert ask("lunch thursday 12:30")["shown"] == "Event added: Lunch, Thu 22 Oct, 12:30 to 13:30"
    assert len(engine.requests) == 1


def test_a_result_is_shown_and_goes_back_to_the_model(ask, engine, events):
    engine.will_call("create_event", title="Lunch", when="thursday 12:30").will_say("Enjoy.")
    answer = ask("lunch thursday 12:30, a picnic perhaps")
    assert events() == ["Lunch Thu 22 12:30"]
    assert answer["shown"] == "Event added: Lunch, Thu 22 Oct, 12:30 to 13:30\nEnjoy."
    assert "[e1] Lunch" in engine.requests[-1].messages[-1].text


def test_the_clock_stays_out_of_the_prefix(ask, engine, clock):
    ask("hello there")
    clock.frozen = clock.frozen.replace(day=20)
    ask("hello again")
    first, second = engine.requests
    assert first.prefix == second.prefix
    assert second.messages[-1].text.startswith("hello again\n\nNow: Tue 20 Oct 2026, 09:00")
    assert second.messages[0].text == "hello there", "The notes are not kept"


def test_several_calls_in_one_reply_all_run(ask, engine, events):
    calls = (
        Call("create_event", {"title": "Swim", "when": "tuesday 7am"}),
        Call("create_event", {"title": "Run", "when": "friday 6pm"}),
    )
    engine.will_reply(Message("assistant", calls=calls))
    ask("add swim tuesday 7am and run friday 6pm")
    assert events() == ["Swim Tue 20 07:00", "Run Fri 23 18:00"]


def test_a_follow_up_changes_what_was_just_made(ask, engine, events):
    engine.will_call("create_event", title="Lunch", when="thursday 12:30")
    ask("lunch thursday 12:30")
    engine.will_call("change_event", event="it", when="1")
    ask("make it 1")
    assert events() == ["Lunch Thu 22 13:00"]


def test_an_error_teaches_and_a_good_retry_hides_it(ask, engine, events):
    engine.will_call("create_event", name="Swim", when="tuesday 7am")
    engine.will_call("create_event", title="Swim", when="tuesday 7am")
    answer = ask("swim tuesday 7am")
    assert "It takes title, when" in engine.requests[1].messages[-1].text
    assert [step["ok"] for step in answer["steps"]] == [False, True]
    assert "parameter" not in answer["shown"]


def test_a_repeated_call_ends_the_turn(ask, engine):
    for _ in range(5):
        engine.will_call("set_timer", length="5 minutes")
    assert len(ask("count down 5 minutes")["steps"]) == 1


def test_steps_are_bounded(ask, engine):
    for day in range(1, 28):
        engine.will_call("list_events", when=f"2026-11-{day:02}")
    answer = ask("what is coming up")
    assert len(answer["steps"]) == loop.MAX_STEPS
    assert answer["shown"].endswith(loop.UNFINISHED)


def test_a_missing_time_is_asked_for_and_the_answer_completes_the_call(ask, engine, events):
    engine.will_call("create_event", title="Haircut", when="2026-10-20T10:00")
    assert ask("put a haircut in my diary")["question"]
    assert events() == []
    assert not ask("wednesday at 4")["question"]
    assert events() == ["Haircut Wed 21 16:00"]


@pytest.mark.parametrize("answer", ["2", "the second one", "Noor", "the one on thursday"])
def test_a_choice_can_be_made_in_many_ways(ask, engine, call, events, answer):
    call("create_event", title="Review with Ivo", when="tuesday 10am")
    call("create_event", title="Review with Noor", when="thursday 11am")
    engine.will_call("delete_events", event="review")
    assert "2. Review with Noor" in ask("cancel the review")["shown"]
    ask(answer)
    assert events() == ["Review with Ivo Tue 20 10:00"]


def test_a_question_can_be_waved_away(ask, engine, conversation):
    engine.will_call("set_timer")
    assert ask("start a timer")["question"]
    assert ask("never mind")["shown"] == loop.WITHDRAWN
    assert conversation.memory.question is None


def test_no_call_and_no_words_is_a_refusal(ask, engine):
    answer = ask("order me a pizza")
    assert (answer["shown"], answer["steps"], answer["question"]) == (replies.CANNOT, [], False)


def test_approval_runs_the_action(ask, engine, network):
    engine.will_call("set_wifi", on=False)
    assert ask("wifi off", approve)["steps"][0]["ok"]
    assert network.switches == [False]


@pytest.mark.parametrize("answer", [None, e.Approved(999)])
def test_silence_or_a_stale_yes_is_a_no(ask, engine, network, toolbox, answer):
    engine.will_call("set_wifi", on=False).will_say("I turned Wi-Fi off.")
    assert ask("wifi off", lambda needed: answer)["shown"].startswith("Not done")
    assert (network.switches, toolbox.pending()) == ([], [])


def test_a_pending_action_lets_the_rest_go_ahead(ask, engine, network, events):
    engine.will_call("set_wifi", on=False)
    engine.will_call("create_event", title="Focus", when="today 2pm").will_say("Wi-Fi is now off.")
    answer = ask("turn wifi off and block focus today 2pm")
    assert [action["tool"] for action in answer["pending"]] == ["set_wifi"]
    assert "now off" not in answer["shown"]
    assert (network.switches, events()) == ([], ["Focus Mon 19 14:00"])


def test_stop_comes_before_the_next_tool(ask, engine, events):
    stop = Event()
    stop.set()
    engine.will_call("create_event", title="Swim", when="tuesday 7am")
    assert ask("swim tuesday 7am", stop=stop)["shown"] == "Stopped."
    assert events() == []


def test_a_failing_model_ends_the_turn_with_its_message(ask, engine):
    engine.will_reply(ModelError("The file is cut short."))
    assert ask("what is on today")["shown"] == "The file is cut short."


def test_old_turns_are_dropped_to_fit_the_context(ask, engine):
    engine.room = 1000
    for number in range(40):
        engine.will_say("Hello.")
        ask(f"hello for time number {number}")
    messages = engine.requests[-1].messages
    assert sum(len(message.text) for message in messages) <= 1000
    assert messages[0].role == "user"
    assert "number 0" not in messages[0].text
    assert "number 39" in messages[-1].text


def test_an_overlong_request_never_reaches_the_model(ask, engine):
    assert "the limit is 4,000" in ask("remind me " * 500)["shown"]
    assert engine.requests == []


@pytest.mark.parametrize(
    "text", ["Termin Zahnarzt morgen um drei", "明天下午三点看牙医", "Запиши зубного завтра в три"]
)
def test_values_in_another_language_are_shown_for_confirmation(ask, engine, events, toolbox, text):
    engine.will_call("create_event", title="Dentist", when="tomorrow 3pm")
    (pending,) = ask(text)["pending"]
    assert "Dentist, Tue 20 Oct, 15:00" in pending["preview"]
    assert events() == []
    toolbox.approve(int(pending["id"]), Origin("test"))
    assert events() == ["Dentist Tue 20 15:00"]


def test_a_foreign_title_needs_no_confirmation(ask, engine, events):
    engine.will_call("create_event", title="Встреча с Иваном", when="tomorrow at 3")
    ask("add Встреча с Иваном tomorrow at 3")
    assert events() == ["Встреча с Иваном Tue 20 15:00"]


def test_an_unused_time_goes_to_the_model_once_and_then_to_the_user(ask, engine):
    engine.will_call("create_event", title="Swim", when="tuesday 7am")
    answer = ask("add swim tuesday 7am and run friday 6pm")
    assert "“friday 6pm”" in engine.requests[-1].messages[-1].text
    assert answer["shown"].endswith("I did nothing with “friday 6pm”.")


def test_a_person_who_was_left_out_is_named(ask, engine, call):
    call("add_contact", name="Ines Roque", email="ines@example.org")
    call("add_contact", name="Tove Lund", email="tove@example.org")
    engine.will_call("draft_email", to="Ines", body="The van is free.")
    assert (
        "nothing with “Tove”" in ask("write to Ines as well as Tove that the van is free")["shown"]
    )


def test_an_open_question_does_not_swallow_a_new_request(ask, engine, events):
    engine.will_call("create_event", title="Haircut", when="")
    assert ask("put a haircut in my diary")["question"]
    engine.will_call("set_reminder", text="water the ferns", when="at 5pm")
    assert ask("remind me at 5pm to water the ferns")["shown"].count("\n") == 0
    assert events() == []


def test_a_saved_conversation_goes_on_where_it_was(ask, engine, services, conversation, network):
    engine.will_call("set_wifi", on=False).will_call("set_timer")
    ask("wifi off, and start a timer")
    services.conversations.save(conversation)
    assert services.conversations.load(conversation.id) == conversation
    services.conversations.clear()
    assert services.conversations.headings() == []
