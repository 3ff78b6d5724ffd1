"""Cc, Reply all, the signature, and changing a draft."""

import pytest

from deskhand_tools.errors import QuestionError
from deskhand_tools.mail.signature import MailPreferences
from tests.support.desk import ORIGIN
from tests.support.mail_servers import ADDRESS, letter

SIGNED = "\n\n-- \nRobin\nHarbour Co."


@pytest.fixture
def signing(workspace):
    workspace.preferences = lambda: MailPreferences(signature="Robin\nHarbour Co.")


def people(desk):
    draft = desk.drafts()[0]
    return [[party.address[0] for party in listed] for listed in (draft.to, draft.cc)]


@pytest.mark.parametrize(
    ("to", "cc", "expected"),
    [
        ("a@x.org", "b@x.org and c@x.org", [["a"], ["b", "c"]]),
        ("a@x.org, b@x.org", "b@x.org", [["a"], ["b"]]),
        ("a@x.org", "A@x.org", [["a"], []]),
    ],
)
def test_each_person_is_named_once(desk, call, to, cc, expected):
    call("draft_email", to=to, cc=cc, body="Hi")
    assert people(desk) == expected


def test_an_unknown_copy_is_asked_about(desk, call):
    with pytest.raises(QuestionError) as question:
        call("send_email", to="a@x.org", cc="Quentin", body="Hi")
    assert (question.value.about, desk.drafts()) == ("cc", [])


def test_reply_all_reaches_everyone_but_the_user(desk, mail, call, signing):
    mail.imap.add(letter("Rota", To=f"{ADDRESS}, bo@x.org", Cc="cy@x.org, INES@example.net"))
    desk.sync()
    call("reply_email", message="rota", body="Only you")
    assert people(desk) == [["i"], []]
    desk.approve(call("reply_email", message="rota", body="Yes", everyone=True, cc="di@x.org"))
    (sent,) = mail.smtp.received
    assert sent.recipients == ["ines@example.net", "bo@x.org", "cy@x.org", "di@x.org"]
    assert sent.message["Cc"] == "bo@x.org, cy@x.org, di@x.org"
    assert sent.message.get_content().replace("\r\n", "\n") == f"Yes{SIGNED}\n"


def test_changing_a_draft_keeps_the_rest_and_can_be_undone(desk, call, signing):
    call("draft_email", to="a@x.org", body="Lunch on Monday?")
    call("change_draft", body="Lunch on Friday?")
    call("change_draft", body="I pay.", add=True)
    call("change_draft", to="b@x.org", add=True)
    call("change_draft", draft="lunch", cc="c@x.org")
    (draft,) = desk.drafts()
    assert (draft.subject, draft.body) == (
        "Lunch on Friday?",
        f"Lunch on Friday?\n\nI pay.{SIGNED}",
    )
    assert people(desk) == [["a", "b"], ["c"]]
    call("change_draft", to="d@x.org", cc="none")
    assert people(desk) == [["d"], []]
    desk.toolbox.undo(ORIGIN)
    assert desk.drafts() == [draft]
    with pytest.raises(QuestionError):
        call("change_draft", draft="d1")


def test_a_forwards_note_is_changed_above_the_signature_and_the_mail(desk, call, signing):
    desk.load(letter("Rota", "Sunday is free.\n\n-- \nInes"))
    card = call("forward_email", message="rota", to="a@x.org").card
    assert card.items[0].untrusted
    call("change_draft", body="Can you?")
    (draft,) = desk.drafts()
    assert draft.body.startswith(f"Can you?{SIGNED}\n\n---------- Forwarded message")
    assert draft.body.endswith("Sunday is free.\n\n-- \nInes")
    assert draft.subject == "Fwd: Rota"
