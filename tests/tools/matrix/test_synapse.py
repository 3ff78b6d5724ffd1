"""The whole way, against Synapse. `me` is the user's other app, and `ines` is a contact."""

import logging
import stat
from contextlib import closing

import keyring
import pytest

from deskhand_tools.accounts import removal, store
from deskhand_tools.accounts.secrets import SECRETS, Secrets
from deskhand_tools.contacts import store as contacts
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix import history, invitations, rooms, sending, verifying
from deskhand_tools.matrix.client import cross_signing, secret_storage
from deskhand_tools.matrix.client.connection import PER_ROOM, MatrixConnection
from deskhand_tools.matrix.connecting import connect_matrix
from deskhand_tools.outbox import queue
from tests.support import commands, recovery, synapse
from tests.support.synapse import DOMAIN, PASSWORD, Person, Proxy

pytestmark = pytest.mark.servers


class MemoryKeyring(keyring.backend.KeyringBackend):
    priority = 0

    def __init__(self):
        self.held = {}

    def get_password(self, service, key):
        return self.held.get(key)

    def set_password(self, service, key, secret):
        self.held[key] = secret

    def delete_password(self, service, key):
        del self.held[key]


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with synapse.running(tmp_path_factory.mktemp("synapse")) as port:
        yield port


@pytest.fixture
def proxy(port):
    with Proxy(port) as proxy:
        yield proxy


@pytest.fixture
def me(port):
    with closing(Person(port, "me")) as person:
        yield person


@pytest.fixture
def ines(port, desk):
    with closing(Person(port, "ines")) as person:
        desk.do(contacts.save, Contact("Ines", matrix_ids=(person.id,)))
        yield person


@pytest.fixture
def ring(desk, proxy, me, monkeypatch):
    """The keyring of a connected account."""
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring := MemoryKeyring())
    connect_matrix(desk.workspace, me.id, PASSWORD, proxy.url)
    return ring


@pytest.fixture
def deskhand(capsys, monkeypatch, clock):
    monkeypatch.setenv("DESKHAND_NOW", clock.now().isoformat())
    return commands.runner(capsys, monkeypatch, PASSWORD)


def texts(person):
    return [text for _, text, _ in person.heard()]


def test_an_encrypted_chat_in_both_directions(desk, ring, proxy, me, ines):
    desk.send("Ines", "Grüße vom Steg ⛵")
    ((room, text, encrypted),) = ines.heard()
    assert (text, encrypted) == ("Grüße vom Steg ⛵", True)

    typo, regret = ines.say(room, "At fife"), ines.say(room, "Never mind")
    assert desk.sync().card.headline == "2 new messages"
    edit = {"m.new_content": {"msgtype": "m.text", "body": "At five"}}
    ines.say(
        room, "* At five", **edit, **{"m.relates_to": {"rel_type": "m.replace", "event_id": typo}}
    )
    ines.run(ines.client.room_redact(room, regret))
    ines.say(room, "sail.jpg", msgtype="m.image", url=f"mxc://{DOMAIN}/sail")
    desk.send("Ines", "Good")
    assert desk.bodies("Ines") == ["[A picture: sail.jpg]", history.DELETED, "At five"]
    assert ines.heard()[1:] == [(room, "Good", True)]
    me.sync()
    assert "Good" in [getattr(event, "body", "") for event in me.timeline[room].values()]
    assert not any(b"Steg" in body or "receipt" in path for _, path, body in proxy.requests)


def test_a_burst_between_syncs_arrives_whole_with_its_deletions(desk, ring, ines):
    desk.send("Ines", "Any news?")
    ((room, _, _),) = ines.heard()
    regret = ines.say(room, "The code is 4417")
    desk.sync()
    ines.run(ines.client.room_redact(room, regret))
    for number in range(PER_ROOM + 5):
        ines.say(room, f"Line {number}")
    assert desk.sync().card.headline == f"{PER_ROOM + 5} new messages"
    bodies = [item.body for item in desk.read(history.latest, None, 100)]
    assert bodies[-2:] == ["Line 0", history.DELETED]


def test_a_contacts_first_message_is_read_once_the_invitation_is_approved(desk, ring, me, ines):
    room = ines.invite(me.id)
    ines.say(room, "Hello there")
    assert "1 invitation" in desk.sync().text()
    assert [item.detail for item in desk.card().items] == ["invites you to a chat"]
    pending = desk.do(invitations.propose_from, "Ines")
    assert me.run(me.client.joined_rooms()).rooms == []
    desk.approve(pending)
    assert desk.bodies() == ["Hello there"]
    desk.send("Ines", "Hello")
    assert ines.heard() == [(room, "Hello", True)]


def test_a_plain_room_is_reused_until_it_changes_behind_the_preview(desk, ring, port, me, ines):
    room = ines.invite(me.id, encrypted=False)
    ines.say(room, "In the open")
    desk.sync()
    pending = desk.propose("Ines", "One")
    assert pending.preview.warnings == (sending.PLAIN, sending.ACCEPTS)
    desk.approve(pending)
    desk.sync()
    assert desk.bodies() == ["In the open"]

    pending = desk.propose("Ines", "Two")
    assert pending.preview.warnings == (sending.PLAIN,)
    ines.run(ines.client.room_put_state(room, "m.room.encryption", synapse.ENCRYPTION["content"]))
    desk.approve(pending)
    assert ines.heard() == [(room, "One", False), (room, "Two", True)]

    pending = desk.propose("Ines", "Three")
    with closing(Person(port, "guest")) as guest, pytest.MonkeyPatch.context() as patch:
        ines.run(ines.client.room_invite(room, guest.id))
        patch.setattr(MatrixConnection, "fetch", lambda self: 0)  # As if just after the fetch.
        desk.approve(pending)
    other, text, encrypted = ines.heard()[-1]
    assert (other != room, text, encrypted) == (True, "Three", True)


@pytest.mark.parametrize("lost", ["/send/", "/createRoom", "/sendToDevice/"])
def test_after_a_lost_answer_it_arrives_once_in_one_room(desk, ring, proxy, ines, lost):
    proxy.lose = lost
    with pytest.raises(ToolError, match=r"Not (sent|confirmed) yet\. The connection to"):
        desk.send("Ines", "Only once")
    assert desk.states() == ["waiting"]
    desk.sync()
    assert (desk.states(), texts(ines), len(ines.client.rooms)) == (["sent"], ["Only once"], 1)
    assert len(proxy.paths("PUT", "/send/")) == 1


def test_the_transaction_id_alone_keeps_a_retry_from_doubling(desk, ring, proxy, ines, monkeypatch):
    proxy.lose = "/send/"
    with pytest.raises(ToolError, match="Not confirmed yet"):
        desk.send("Ines", "Only once")
    monkeypatch.setattr(MatrixConnection, "fetch", lambda self: 0)
    SECRETS.override(desk.workspace, Secrets())
    assert desk.do(queue.retry, 1).card.headline == "Message sent"
    first, second = proxy.paths("PUT", "/send/")
    assert (first, texts(ines)) == (second, ["Only once"])


def test_a_rate_limit_and_a_server_that_is_down_lose_nothing(desk, ring, port, proxy, me, ines):
    proxy.answers["/send/"] = (429, {"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 120_000}, {})
    with pytest.raises(ToolError, match=r"Not sent yet.*a pause of 2 minutes"):
        desk.send("Ines", "One")
    proxy.server_close()
    with pytest.raises(ToolError, match="Nothing answers"):
        desk.send("Ines", "Two")
    assert "Nothing answers" in desk.sync().problem
    before = me.devices()
    connect_matrix(desk.workspace, me.id, PASSWORD, f"http://{synapse.HOST}:{port}")
    assert desk.sync(eager=True).card.headline == "0 new messages, 2 sent"
    assert (texts(ines), me.devices()) == (["One", "Two"], before)


def test_an_id_that_nobody_has_gets_no_room(desk, ring):
    with pytest.raises(ToolError, match=r"Not sent\. .* does not exist"):
        desk.send(f"@nobody:{DOMAIN}", "Hello")
    desk.sync()
    assert (desk.states(), desk.read(rooms.list_all)) == (["not sent"], [])


def test_a_revoked_token_asks_for_the_password_and_loses_nothing(desk, ring, me, ines):
    desk.send("Ines", "One")
    ines.say(ines.heard()[0][0], "Kept")
    desk.sync()
    assert PASSWORD not in str(ring.held)
    me.revoke(*me.devices())
    with pytest.raises(ToolError, match=r"Not sent yet\. Deskhand is signed out"):
        desk.send("Ines", "Two")
    assert "password is needed" in desk.sync().problem
    SECRETS.of(desk.workspace).store(desk.read(store.get, 1).secret_key, PASSWORD)
    desk.sync()
    assert (texts(ines), desk.bodies(), len(me.devices())) == (["One", "Two"], ["Kept"], 1)
    assert (len(ring.held), PASSWORD in str(ring.held)) == (1, False)


def test_a_locked_keyring_costs_no_keys_and_removal_leaves_nothing(desk, ring, me):
    home, held, ring.held = desk.workspace.database.path.parent, ring.held, {}
    assert "Unlock the keyring" in desk.sync().problem
    ring.held = held
    assert not desk.sync().problem
    assert removal.remove(desk.workspace, 1).notes == ("Deskhand's device was signed out.",)
    assert (me.devices(), ring.held, list(home.glob("matrix/*"))) == ([], {}, [])


def test_the_commands_without_a_keyring_keep_one_device(deskhand, desk, proxy, me, ines):
    home, add = desk.workspace.database.path.parent, f"account add matrix {me.id} --password-stdin"
    add += f" --homeserver {proxy.url}"
    assert "refused the Matrix id or password" in deskhand(add, "wrong\n", status=1)
    assert (desk.read(store.list_all), list(home.glob("matrix/*"))) == ([], [])

    room = ines.invite(me.id)
    me.run(me.client.join(room))
    ines.say(room, "From before")
    assert "No system keyring" in deskhand(add, PASSWORD)
    assert "password for" in deskhand("sync", status=1)
    assert "refused the Matrix id" in deskhand("sync --password-stdin", "wrong", status=1)
    logins = proxy.paths("POST", "/login")
    ines.say(room, "From after")
    assert "1 new message" in deskhand("sync --password-stdin", PASSWORD)
    assert desk.bodies() == ["From after", history.SEALED]

    deskhand(f"approve {desk.propose('Ines', 'Ahoy').id}", status=1)
    assert "waiting   Message 'Ahoy', to Ines" in deskhand("outbox")
    assert "Message sent" in deskhand("outbox retry 1 --password-stdin", PASSWORD)
    assert (texts(ines), proxy.paths("POST", "/login")) == (["Ahoy"], logins)
    for path in (home / "matrix", *home.glob("matrix/**/*")):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
        assert path.is_dir() or not any(
            s in path.read_bytes() for s in (PASSWORD.encode(), b"syt_")
        )
    assert "was signed out" in deskhand(f"account remove {me.id} --password-stdin", PASSWORD)
    assert me.devices() == []


def test_a_backup_holds_messages_but_no_keys(deskhand, desk, ring, me, ines, tmp_path, monkeypatch):
    desk.send("Ines", "One")
    ines.say(ines.heard()[0][0], "Kept")
    desk.sync()
    deskhand(f"backup {tmp_path}/all.zip")
    monkeypatch.setenv("DESKHAND_HOME", str(tmp_path / "elsewhere"))
    deskhand(f"restore {tmp_path}/all.zip")
    assert "signed out" in deskhand("sync", status=1)
    assert "0 new messages" in deskhand("sync --password-stdin", PASSWORD)
    assert "Kept" in deskhand("call read_messages")
    assert (len(me.devices()), desk.sync().problem) == (2, "")


def verify(desk, key):
    return verifying.verify_device(desk.workspace, desk.read(store.get, 1), key)


def is_verified(desk):
    return verifying.is_verified(desk.read(store.get, 1))


def test_a_contact_can_trace_a_message_to_the_users_identity(desk, ring, proxy, me, ines, caplog):
    caplog.set_level(logging.DEBUG)
    key = recovery.set_up(me)
    assert (recovery.signed_devices(ines, me), is_verified(desk)) == ([], False)
    assert verify(desk, key).headline == "Device verified"
    desk.send("Ines", "It is me")
    ((room, _, _),) = ines.heard()
    (message,) = (one for one in ines.timeline[room].values() if one.decrypted)
    assert (recovery.signed_devices(ines, me), is_verified(desk)) == ([message.sender_key], True)

    files = (one for one in desk.workspace.database.path.parent.rglob("*") if one.is_file())
    traces = repr((caplog.text, ring.held, proxy.requests, [one.read_bytes() for one in files]))
    assert key not in traces
    assert key.replace(" ", "") not in traces
    assert not proxy.paths("GET", "m.cross_signing.master")


def test_a_key_that_cannot_verify_says_why_and_signs_nothing(desk, ring, proxy, me):
    def refusal(key):
        with pytest.raises(ToolError) as raised:
            verify(desk, key)
        return str(raised.value)

    other = recovery.written(bytes(32))
    assert refusal(other) == secret_storage.NO_RECOVERY
    key = recovery.set_up(me)
    assert refusal(other) == secret_storage.WRONG_KEY
    recovery.new_identity(me)
    assert refusal(key) == cross_signing.OUTDATED
    damaged = {recovery.KEY_ID: recovery.sealed(bytes(32), "", b"x")}
    for content, said in ((damaged, secret_storage.DAMAGED), ({}, secret_storage.MISSING)):
        recovery.put(me, cross_signing.SELF_SIGNING, {"encrypted": content})
        assert refusal(key) == said
    assert (proxy.paths("POST", "/signatures/"), is_verified(desk)) == ([], False)


def test_only_the_devices_own_keys_are_signed_and_a_refusal_is_no_success(desk, ring, proxy, me):
    key, (device,) = recovery.set_up(me), me.devices()
    shown = recovery.call(me, "POST", "keys", "query", body={"device_keys": {me.id: []}})
    shown["device_keys"][me.id][device]["keys"][f"ed25519:{device}"] = "A" * 43
    proxy.answers = {"/keys/query": (200, shown, {})}
    with pytest.raises(ToolError, match="shows other keys for this device"):
        verify(desk, key)
    assert proxy.paths("POST", "/signatures/") == []
    proxy.answers = {"/signatures/": (200, {"failures": {me.id: {device: {}}}}, {})}
    with pytest.raises(ToolError, match="did not take the signature"):
        verify(desk, key)
    assert not is_verified(desk)


def test_a_sync_notices_that_the_identity_was_reset(desk, ring, proxy, me):
    recovery.set_up(me, phrase="slack wäter")
    verify(desk, "slack wäter")
    assert connect_matrix(desk.workspace, me.id, PASSWORD, proxy.url).command_hint == ""
    key = recovery.set_up(me)
    desk.sync()
    assert not is_verified(desk)
    verify(desk, key)
    assert len(recovery.signed_devices(me, me)) == 1


def test_the_command_verifies_the_device(deskhand, proxy, me, ines):
    key, command = recovery.set_up(me), "account verify --password-stdin --key-stdin"
    assert "No Matrix account" in deskhand(command, status=1)
    add = f"account add matrix {me.id} --password-stdin --homeserver {proxy.url}"
    assert "deskhand account verify" in deskhand(add, PASSWORD)
    assert "Use --key-stdin" in deskhand("account verify", status=1)
    assert "not a recovery key" in deskhand(command, f"{PASSWORD}\n{key[:-2]}\n", status=1)
    assert "Device verified" in deskhand(command, f"{PASSWORD}\n{key}\r\n")
    assert len(recovery.signed_devices(ines, me)) == 1
