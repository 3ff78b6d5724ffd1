from datetime import timedelta

import pytest

from deskhand_tools.accounts import removal
from deskhand_tools.connections import UnreachableError
from deskhand_tools.contacts import store as contacts
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.matrix import rooms, sending, tools
from deskhand_tools.matrix.client.link import LaterError, RefusedError
from deskhand_tools.matrix.rooms import Room
from deskhand_tools.network.backend import Radio
from deskhand_tools.outbox import entries, queue

INES = "@ines:example.org"


def fail_once(chat, error, delivered=False):
    def send(entry, commit):
        del chat.send
        if delivered:
            chat.send(entry, commit)
        else:
            commit("!room")
        raise error

    chat.send = send


def test_without_an_account_the_tools_are_not_offered_and_say_why(desk):
    assert not any(desk.read(tool.available) for tool in tools.TOOLS)
    for attempt in (desk.card, lambda: desk.propose(INES, "Hello")):
        with pytest.raises(ToolError, match="No Matrix account") as raised:
            attempt()
        assert "account add matrix" in raised.value.command_hint


def test_nothing_goes_before_approval_and_an_approval_counts_once(desk, chat):
    pending = desk.propose("ines", "The sail is mended")
    assert f"To: Ines Carvalho ({INES})\nMessage: The sail is mended" in pending.preview.text()
    assert (chat.sent, desk.states()) == ([], [])
    assert desk.approve(pending).card.headline == "Message sent"
    with pytest.raises(ToolError, match="no longer waits"):
        desk.approve(pending)
    assert (chat.sent, desk.states()) == ([(INES, "The sail is mended")], ["sent"])
    again = desk.propose("ines", "The sail is mended")
    assert again.preview.warnings == (sending.EARLIER["sent"],)


@pytest.mark.parametrize(
    "typed",
    ["@bo:example.org.", "Ines (@bo:example.org)", "https://matrix.to/#/@bo:example.org?via=a.b"],
)
def test_a_typed_id_works_and_never_borrows_a_contacts_name(desk, chat, typed):
    preview = desk.propose(typed, "Hello").preview
    assert (preview.fields[0].value, preview.warnings) == ("@bo:example.org", (sending.STRANGER,))


@pytest.mark.parametrize(
    ("to", "question"),
    [
        ("Zoltan", "No contact matches"),
        ("Tomas Berg", "has no Matrix id"),
        ("Tomas", "Several contacts"),
        ("Carvalo", "Do you mean Ines"),
        ("Oona", "several Matrix ids"),
        ("bo@example.org", "is not a Matrix id"),
        ("Ines and @bo:example.org", "one person at a time"),
        ("@me:example.org", "your own"),
        ("him", "Who is it for"),
    ],
)
def test_anyone_uncertain_is_a_question(desk, chat, to, question):
    desk.do(contacts.save, Contact("Tomas Berg"))
    desk.do(contacts.save, Contact("Oona", matrix_ids=("@o:a.example", "@o:b.example")))
    chat.add_contact("Tomas Lind", "@lind:example.org")
    with pytest.raises(QuestionError, match=question):
        desk.propose(to, "Hello")
    assert desk.toolbox.pending() == []


@pytest.mark.parametrize(("text", "problem"), [(" ", "What should"), ("ü" * 9000, "too long")])
def test_an_empty_or_huge_text_is_refused(desk, chat, text, problem):
    with pytest.raises(ToolError, match=problem):
        desk.propose("Ines", text)


def test_her_is_the_sender_just_read(desk, chat):
    chat.receive(INES, "Coming?")
    recent = (desk.card().items[0].ref,)
    assert INES in desk.propose("her", "Yes", recent).preview.text()


def test_edits_at_approval_are_what_is_sent(desk, chat):
    edits = {"to": "@bo:example.org", "text": "Later"}
    desk.approve(desk.toolbox.revise(desk.propose("Ines", "Now").id, edits, Origin("window")))
    assert chat.sent == [("@bo:example.org", "Later")]


def test_an_approval_lapses_if_encryption_is_no_longer_what_it_showed(desk, chat):
    pending = desk.propose("Ines", "Private")
    with desk.workspace.writing() as ctx:
        rooms.put(ctx, Room(chat.account.id, "!plain", joined=2, heroes=[INES]))
    with pytest.raises(ToolError, match="lapsed"):
        desk.approve(pending)
    assert desk.propose("Ines", "Private").preview.warnings == (sending.PLAIN,)


def test_offline_messages_wait_and_go_once_in_order(desk, chat):
    desk.network.radio = Radio.OFF
    for text in ("One", "Two"):
        with pytest.raises(ToolError, match="Wi-Fi is off") as error:
            desk.send("Ines", text)
    assert error.value.suggested_tools == ("set_wifi", "send_message")
    assert desk.sync().problem
    desk.network.radio = Radio.ON
    assert desk.propose("Ines", "Two").card.headline == "Message sent"
    desk.sync()
    assert chat.sent == [(INES, "One"), (INES, "Two")]


def test_a_cancelled_message_never_goes(desk, chat):
    desk.network.radio = Radio.OFF
    with pytest.raises(ToolError):
        desk.send("Ines", "Oops")
    assert desk.do(entries.cancel, 1).card.notes == ("It was not sent.",)
    desk.network.radio = Radio.ON
    desk.sync()
    assert (chat.sent, desk.states()) == ([], [])


def test_after_a_long_wait_it_asks_again(desk, chat, clock):
    desk.network.radio = Radio.OFF
    with pytest.raises(ToolError):
        desk.send("Ines", "Five minutes away")
    desk.network.radio, clock.frozen = Radio.ON, clock.frozen + timedelta(hours=3)
    desk.sync()
    (pending,) = desk.toolbox.pending()
    assert (chat.sent, pending.tool) == ([], "send_message")
    desk.approve(pending)
    assert (len(chat.sent), desk.states()) == (1, ["sent"])


@pytest.mark.parametrize("delivered", [True, False])
@pytest.mark.parametrize("error", [UnreachableError("Dropped."), KeyboardInterrupt()])
def test_a_lost_answer_or_a_crash_is_retried_and_arrives_once(desk, chat, error, delivered):
    fail_once(chat, error, delivered)
    with pytest.raises((ToolError, KeyboardInterrupt)):
        desk.send("Ines", "Once")
    desk.sync()
    assert (chat.sent, desk.states()) == ([(INES, "Once")], ["sent"])


def test_cancelling_after_a_lost_answer_admits_that_it_may_have_gone(desk, chat):
    fail_once(chat, UnreachableError("Dropped."), delivered=True)
    with pytest.raises(ToolError, match="Not confirmed yet"):
        desk.send("Ines", "Once")
    assert desk.do(entries.cancel, 1).card.notes == ("It may have been delivered.",)


@pytest.mark.parametrize("change", ["device", "time", "restore"])
def test_where_a_retry_might_double_it_the_user_decides(desk, chat, clock, change):
    fail_once(chat, UnreachableError("Dropped."), delivered=True)
    with pytest.raises(ToolError):
        desk.send("Ines", "Once")
    chat.device += "2" * (change == "device")
    clock.frozen += timedelta(hours=3) * (change == "time")
    if change == "restore":
        with desk.workspace.writing() as ctx:
            entries.distrust_waiting(ctx)
    desk.sync()
    assert desk.states() == ["unknown"]
    pending = desk.do(queue.retry, 1)
    assert pending.preview.warnings == (sending.EARLIER["unknown"],)
    desk.approve(pending)
    assert (len(chat.sent), desk.states()) == (1, ["sent"])


@pytest.mark.parametrize("failure", ["offline", "refused"])
def test_a_doubt_outlasts_a_retry_that_fails(desk, chat, clock, failure):
    fail_once(chat, UnreachableError("Dropped."), delivered=True)
    with pytest.raises(ToolError):
        desk.send("Ines", "Once")
    clock.frozen += timedelta(hours=3)
    if failure == "offline":
        desk.network.radio = Radio.OFF
    else:
        fail_once(chat, RefusedError("Not allowed."))
    with pytest.raises(ToolError, match=r"Wi-Fi is off|It is unknown"):
        desk.send("Ines", "Once")
    desk.network.radio, clock.frozen = Radio.ON, clock.frozen + timedelta(hours=3)
    pending = desk.propose("Ines", "Once")
    warnings = pending.preview.warnings
    desk.approve(pending)
    assert (chat.sent, warnings) == ([(INES, "Once")], (sending.EARLIER["unknown"],))


def test_a_rate_limit_is_respected(desk, chat, clock):
    fail_once(chat, LaterError("Too many.", timedelta(minutes=10)))
    with pytest.raises(ToolError, match=r"Not sent yet\. Too many"):
        desk.send("Ines", "Soon")
    for minutes, sent in ((9, 0), (2, 1)):
        clock.frozen += timedelta(minutes=minutes)
        desk.sync()
        assert len(chat.sent) == sent


def test_a_refused_message_keeps_its_text_and_needs_a_new_approval(desk, chat):
    fail_once(chat, RefusedError("Not allowed."))
    with pytest.raises(ToolError, match=r"Not sent\. Not allowed"):
        desk.send("Ines", "Keep me")
    assert "1 message not sent" in desk.sync().text()
    pending = desk.do(queue.retry, 1)
    assert isinstance(pending, Pending)
    desk.approve(pending)
    assert (chat.sent, desk.states()) == ([(INES, "Keep me")], ["sent"])


def test_removing_the_account_forgets_its_rooms_and_outbox(desk, chat):
    chat.receive(INES, "Hello")
    desk.send("Ines", "Hello")
    removal.remove(desk.workspace, chat.account.id)
    assert (desk.read(rooms.list_all), desk.states()) == ([], [])
