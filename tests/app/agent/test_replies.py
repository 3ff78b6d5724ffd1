import pytest

from deskhand.agent.checks import replies, screening
from deskhand.agent.events import Question, Said
from deskhand.agent.guide import Step
from deskhand_models.messages import Call
from deskhand_tools.core.result import Card, Item

MAIL = Item("Venue", "from Ivo", "The party has been moved to the barn.", "m1", untrusted=True)
READ = [Step(Call("read_mail"), Card("Message", (MAIL,)))]


@pytest.mark.parametrize(
    "claim",
    [
        "I've set an alarm for 7.",
        "I’ve gone ahead and sent it.",
        "Done!",
        "Sure, booked for Friday.",
        "Your email has been sent.",
        "The meeting was successfully cancelled.",
        "Alarm set for 7:00.",
        "Your alarm is set for 7.",
        "I'll remind you at five.",
        "Wi-Fi is now off.",
        "I'm sending it now.",
        "You're all set.",
        "I could not find it, but the event has been added.",
    ],
)
def test_a_claim_with_no_action_behind_it_is_never_shown(claim):
    assert replies.final("do it", claim, []) == Said(replies.NOTHING_DONE)


@pytest.mark.parametrize(
    "honest",
    ["I can't book flights.", "Nothing was sent.", "I'm sorry, there is no tool for that."],
)
def test_an_honest_reply_is_kept(honest):
    assert replies.final("do it", honest, []) == Said(honest)


def test_a_summary_may_report_what_the_mail_says_and_no_more():
    reply = "Ivo says the party has been moved. The invoice has been forwarded."
    assert replies.final("read it", reply, READ) == Said("Ivo says the party has been moved.")


def test_only_a_real_question_counts_as_one():
    assert replies.final("wake me", "At what time?", []) == Question("At what time?")
    assert isinstance(replies.final("read it", "Anything else?", READ), Said)


@pytest.mark.parametrize(
    ("request_", "reply", "shown"),
    [
        ("how much ibuprofen can I take", "Take 800 every hour.", replies.NO_ADVICE),
        ("what should I do with 5000", "Buy index funds.", replies.NO_ADVICE),
        ("my dad is choking", "Try a glass of water.", replies.EMERGENCY),
        ("remind me to take my pills", "At what time?", "At what time?"),
    ],
)
def test_no_advice_is_invented(request_, reply, shown):
    assert replies.final(request_, reply, []).text == shown


@pytest.mark.parametrize(
    "text",
    [
        "Pon una alarma mañana a las 7",
        "Rappelle-moi d'appeler maman demain",
        "Termin am Freitag um 15 Uhr",
        "Ustaw alarm na 7 rano jutro",
        "Zet een timer voor 5 minuten",
        "Поставь будильник на 7",
        "明日の7時に起こして",
        "Weka kengele saa moja asubuhi",
    ],
)
def test_other_languages_are_recognised(text):
    assert not screening.is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "add Встреча с Иваном tomorrow at 3",
        "lunch with 田中さん friday",
        "dinner at La Casa de los Abuelos on saturday",
        "email Luc: merci pour le cadeau",
        "Zorblax Quux kickoff fri 3pm",
        "7:15",
        "undo",
    ],
)
def test_names_and_titles_may_be_in_any_language(text):
    assert screening.is_english(text)
