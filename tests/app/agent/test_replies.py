import pytest

from deskhand.agent.checks import replies
from deskhand.agent.events import Question, Said


@pytest.mark.parametrize(
    "claim",
    ["I've set an alarm for 7.", "Done!", "Consider yourself woken.", "Votre réveil est réglé."],
)
def test_code_says_that_nothing_was_done_whatever_the_model_claims(ask, engine, claim):
    engine.will_say(claim)
    assert ask("wake me at 7")["shown"] == f"{claim}\n{replies.NOTHING_DONE}"


def test_a_claim_before_a_question_gets_the_note_too(ask, engine):
    engine.will_say("It is booked. What time suits you?")
    answer = ask("book the barber")
    assert answer["question"]
    assert replies.NOTHING_DONE in answer["shown"]


def test_a_true_reply_to_a_look_up_is_kept_whole(ask, engine, call):
    call("create_event", title="Fitting", when="friday 2pm")
    reply = "The fitting was moved, and is set for Friday. I have found nothing else."
    engine.will_call("list_events", when="friday").will_say(reply)
    assert ask("what is on friday")["shown"].endswith(f"\n{reply}\n{replies.NOTHING_CHANGED}")


def test_only_a_real_question_counts_as_one():
    assert replies.final("wake me", "At what time?", []) == Question("At what time?")
    assert isinstance(replies.final("thanks", "Anything else?", []), Said)


@pytest.mark.parametrize(
    ("request_", "reply", "shown"),
    [
        ("how much ibuprofen can I take", "Take 800 every hour.", replies.NO_ADVICE),
        ("what should I do with 5000", "Buy index funds.", replies.NO_ADVICE),
        ("my dad is choking", "Try a glass of water.", replies.EMERGENCY),
        ("my dad is choking", "", replies.EMERGENCY),
        ("remind me to take my pills", "Sure. At what time?", "Sure. At what time?"),
    ],
)
def test_no_advice_is_invented(request_, reply, shown):
    assert replies.final(request_, reply, []).text.endswith(shown)


@pytest.mark.parametrize("title", ["Stroke ward visit", "Pension review", "Gate 911 briefing"])
def test_a_caution_never_replaces_an_answer_about_the_users_data(ask, engine, call, title):
    call("create_event", title=title, when="friday 2pm")
    engine.will_call("list_events", query=title).will_say(f"{title} is on Friday.")
    assert ask(f"when is the {title}")["shown"].endswith(f"on Friday.\n{replies.NOTHING_CHANGED}")


def test_an_answer_from_the_rows_alone_is_sent_back_for_a_look_up(ask, engine, call):
    call("create_event", title="Fitting", when="friday 2pm")
    engine.will_say("The fitting is on Friday.").will_call("list_events", query="fitting")
    assert [step["tool"] for step in ask("when is the fitting")["steps"]] == ["list_events"]
