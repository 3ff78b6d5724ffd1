"""Matrix in the window: connecting, a contact's id, writing, the outbox and invitations."""

from contextlib import closing

import pytest

from deskhand.ui.approval import FieldView
from deskhand.ui.contacts.message import MessageDialog
from deskhand_tools.accounts import store
from deskhand_tools.contacts import store as contacts
from deskhand_tools.matrix import invitations, rooms, sending
from deskhand_tools.matrix.client import link
from deskhand_tools.matrix.connecting import connect_matrix
from deskhand_tools.matrix.rooms import Room
from deskhand_tools.matrix.simulated import SimulatedChat
from deskhand_tools.network.backend import Radio
from deskhand_tools.network.system import NETWORK
from tests.support import recovery, synapse

INES = "@ines:example.org"
AGREE = "Let Deskhand fetch from this account in the background"


@pytest.fixture
def chat(shell, workspace):
    chat = SimulatedChat.connect(workspace)
    chat.add_contact("Ines Carvalho", INES)
    return chat


def write_to_ines(user, text):
    user.visit("contacts", "c1")
    user.click(f"Message {INES}")
    user.find("Message", user.dialog()).setPlainText(text)
    assert user.unnamed(user.dialog()) == []
    user.click("Send…")


def test_connecting_needs_consent_and_removal_signs_out(user, window, read):
    me = "@me:harbour.test"
    signed_in = {"user_id": me, "access_token": "t", "device_id": "D", "next_batch": "1"}
    with synapse.Proxy() as server:
        server.answers["/v3/"] = (200, {"flows": [{"type": "m.login.password"}], **signed_in}, {})
        user.visit("settings", "accounts")
        user.click("Add matrix")
        for name, text in (("Matrix id", me), ("Password", "secret"), ("Homeserver", server.url)):
            user.fill(name, text)
        assert (user.find("Connect").isEnabled(), user.unnamed()) == (False, [])
        user.find(AGREE).click()
        user.click("Connect")
        assert "Matrix · synced" in user.reads()
        user.click(f"Remove {me}")
        user.click("Remove")
        assert window.toast.notice.text.endswith("Deskhand's device was signed out.")
        assert (read(store.list_all), len(server.paths("POST", "/logout"))) == ([], 1)


def test_without_the_extra_the_dialog_says_how_to_get_it(user, monkeypatch):
    monkeypatch.setattr(link, "find_spec", lambda name: None)
    user.visit("settings", "accounts")
    user.click("Add matrix")
    assert link.NOT_INSTALLED in user.reads(user.dialog())


def test_a_contacts_id_is_edited(user, chat, read):
    user.visit("contacts", "c1")
    user.click("Edit")
    user.fill("Matrix id", "ines")
    user.click("Save")
    assert "is not a Matrix id" in user.reads(user.dialog())
    user.fill("Matrix id", "@ines:new.example")
    user.click("Save")
    assert read(contacts.get, 1).matrix_ids == ("@ines:new.example",)


def test_a_declined_message_keeps_its_text_and_an_approved_one_goes(user, chat):
    write_to_ines(user, "Ahoy")
    user.decline()
    assert chat.sent == []
    user.click("Send…")
    user.approve()
    assert (chat.sent, user.dialog(MessageDialog)) == ([(INES, "Ahoy")], None)


def test_changing_the_recipient_shows_how_that_chat_is_encrypted(user, chat, write):
    chat.add_contact("Bo", "@bo:example.org")
    write(rooms.put, Room(chat.account.id, "!plain", joined=2, heroes=["@bo:example.org"]))
    write_to_ines(user, "Ahoy")
    dialog = user.approval()
    for to, encryption in (("Bo", "None"), ("Ines", sending.ENCRYPTED)):
        user.find("To", dialog, FieldView).setPlainText(to)
        user.approve()
        assert user.find("Encryption", dialog, FieldView).toPlainText() == encryption
        assert (sending.PLAIN in user.reads(dialog)) == (to == "Bo")
    assert chat.sent == []
    user.approve()
    assert chat.sent == [(INES, "Ahoy")]


def test_an_offline_message_waits_in_the_outbox_and_is_retried_there(user, window, chat, workspace):
    NETWORK.of(workspace).radio = Radio.OFF
    write_to_ines(user, "Ahoy")
    user.approve()
    assert window.toast.notice.text == "Not sent yet. You are offline: Wi-Fi is off."
    assert user.dialog(MessageDialog) is None
    user.visit("mail", "o1")
    assert "Matrix message" in user.reads()
    user.click("Try again")
    assert "set_wifi" not in window.toast.notice.text
    NETWORK.of(workspace).radio = Radio.ON
    user.click("Try again")
    assert chat.sent == [(INES, "Ahoy")]


def test_a_contacts_invitation_is_offered_and_a_strangers_is_not(user, chat, read, write):
    for who in (INES, "@bo:example.org"):
        write(rooms.put, Room(chat.account.id, f"!{who}", inviter=who, direct_with=who))
    user.visit("settings", "accounts")
    assert "Ines Carvalho invites you" in user.reads()
    user.click("Review")
    user.approve()
    assert [who.matrix_id for _, who in read(invitations.waiting)] == ["@bo:example.org"]
    assert "invites you" not in user.reads()


@pytest.mark.servers
def test_the_recovery_key_verifies_the_device(user, window, workspace, tmp_path):
    with synapse.running(tmp_path) as port, closing(synapse.Person(port, "me")) as me:
        key = recovery.set_up(me)
        connect_matrix(workspace, me.id, synapse.PASSWORD, me.client.homeserver)
        user.visit("settings", "accounts")
        assert "Not verified" in user.reads()
        user.click("Verify…")
        user.fill("Recovery key", recovery.written(bytes(32)))
        user.click("Verify")
        assert "not this account's recovery key" in user.reads(user.dialog())
        assert user.unnamed(user.dialog()) == []
        user.fill("Recovery key", key)
        user.click("Verify")
        assert window.toast.notice.text.startswith("Device verified.")
        assert "Not verified" not in user.reads()
        assert len(recovery.signed_devices(me, me)) == 1
