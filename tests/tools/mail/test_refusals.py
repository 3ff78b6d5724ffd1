"""What a server's refusal is taken to mean."""

import pytest

from deskhand_tools.errors import ToolError
from deskhand_tools.mail import account
from tests.support.mail_servers import letter


def failure(desk, call):
    with pytest.raises(ToolError) as caught:
        desk.approve(call("send_email", to="noor@example.com", body="Signed."))
    return caught.value.for_model()


@pytest.mark.parametrize(
    ("reply", "full"),
    [
        ("552 5.7.0 Blocked, as its content is a potential security issue", False),
        ("550 5.7.1 Links to cloud storage are not allowed", False),
        ("554 5.7.0 Refused by filter 5.2.2", False),
        ("552 5.2.2 No room", True),
        ("452 4.2.2 No room", True),
    ],
)
def test_only_the_code_for_a_full_mailbox_leads_to_deleting(desk, mail, call, reply, full):
    mail.smtp.faults.append(reply)
    assert ("delete_mail" in failure(desk, call)) == full
    assert desk.read(account.get, 1).full == full


@pytest.mark.parametrize(
    ("reply", "blamed"),
    [
        ("553 5.7.1 Not owned by this user", "the sender"),
        ("550 5.1.8 Bad system address", "the sender"),
        ("550 5.1.0 <robin@example.org>: Sender address rejected", "the sender"),
        ("550 5.4.5 Over the daily limit", "limit for sending"),
        ("550 5.1.1 Nobody of that name", "the recipient"),
        ("552 5.2.2 Their mailbox is full", "the recipient"),
    ],
)
def test_a_refusal_at_rcpt_names_whose_it_is(desk, mail, call, reply, blamed):
    mail.smtp.refuse["noor@example.com"] = reply
    assert blamed in failure(desk, call)
    assert len(desk.drafts()) == 1


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        (b" LOGIN ", b"NO [ALERT] Too many simultaneous connections. (Failure)"),
        (b" LOGIN ", b"NO [LIMIT] Not now"),
        (b" LOGIN ", b"NO [UNAVAILABLE] Maximum number of connections from user+IP exceeded"),
        (b" LOGIN ", b"NO [OVERQUOTA] Account exceeded command or bandwidth limits"),
        (b" FETCH ", b"NO [OVERQUOTA] Slow down"),
        (b" EXAMINE ", b"BAD Request is throttled"),
    ],
)
def test_a_busy_server_is_neither_a_wrong_password_nor_a_full_mailbox(desk, mail, command, answer):
    mail.imap.add(letter("Agenda"))
    mail.imap_relay.refuse = lambda data: command in data and answer
    assert desk.sync().problem.endswith("Try again later.")
    assert not desk.read(account.get, 1).full
    mail.imap_relay.refuse = lambda data: None
    assert desk.sync().card.headline == "1 new message"
