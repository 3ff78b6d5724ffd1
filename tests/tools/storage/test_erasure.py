"""What is erased is in no file afterwards, while Deskhand still runs."""

from threading import Event

import pytest

from deskhand.agent import events
from deskhand.agent.conversation import Conversation
from deskhand.settings import Preferences
from deskhand_tools.accounts import removal, store
from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.core.activity import Origin
from deskhand_tools.mail import MAIL, messages
from deskhand_tools.mail.account import FullError
from deskhand_tools.mail.simulated import Client, ServerMessage, SimulatedMail
from deskhand_tools.matrix.simulated import SimulatedChat
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.network.system import NETWORK
from deskhand_tools.storage.tables.mail import MessageRow
from deskhand_tools.transfer import backup
from deskhand_tools.transfer.importing import import_files
from deskhand_tools.wikipedia.simulated import SimulatedSource
from tests.support.dav_server import DavServer, event
from tests.support.homes import prepare
from tests.support.traces import holding

USER = Origin("window")
NOWHERE = {"host": "mail.invalid", "port": 993, "security": "tls"}
WORDS = ("quokka", "zugzwang")


def mail(subject, body):
    head = f"From: uma@example.org\nMessage-ID: <{len(subject)}@example.org>\nSubject: {subject}"
    return f"{head}\n\n{body}\n".encode()


@pytest.fixture(autouse=True)
def home(services):
    prepare(services.paths)
    SimulatedNetwork().install(services.workspace)
    return services.paths.home


@pytest.fixture
def server(workspace):
    server = SimulatedMail(NETWORK.of(workspace)).install(workspace)
    with workspace.writing() as ctx:
        config = {"display_name": "", "imap": NOWHERE, "smtp": NOWHERE}
        store.add(ctx, MAIL, "me@example.org", "", config, secret=False)
    server.add(ServerMessage("INBOX", mail("Quokka", "Say zugzwang."), 100))
    server.add(ServerMessage("INBOX", mail("Rehearsal", "Bring the fork."), 100))
    sync_all(workspace)
    return server


@pytest.fixture
def talk(services, engine):
    def run(request, tool, reply, **arguments):
        conversation = Conversation()
        engine.will_call(tool, **arguments).will_say(reply)
        list(events.driven(services.assistant.ask(conversation, request, Event()), lambda _: None))
        services.conversations.save(conversation)
        return conversation

    return run


def test_mail_deleted_for_good_leaves_no_trace(server, services, call, toolbox, talk, home):
    with services.workspace.reading() as ctx:
        refs = {message.subject: message.ref for message in messages.list_all(ctx)}
    ref = refs["Quokka"]
    still_open = talk(f"read mail {ref}", "read_mail", "It says zugzwang.", message=ref)
    other = talk("read the rehearsal mail", "read_mail", "A fork.", message="rehearsal")
    toolbox.perform("mark", lambda ctx: messages.mark_read(ctx, ref, False), USER)
    toolbox.approve(call("archive_mail", message=ref).id, USER)
    call("delete_mail", message=ref)  # It stays unanswered.
    assert holding(home, *WORDS)

    toolbox.approve(call("delete_mail", message=ref, forever=True).id, USER)
    services.conversations.save(still_open)
    backup.create(services.paths.database, services.paths.settings, home / "later.zip")
    assert holding(home, *WORDS) == []
    assert services.conversations.load(still_open.id).requests() == [f"read mail {ref}"]
    assert services.conversations.load(other.id).entries == other.entries
    assert len(call("search_mail", query="fork").card.items) == 1


def test_mail_that_left_the_server_goes_with_the_sync(server, workspace, home):
    del server.held[1]
    sync_all(workspace)
    assert holding(home, *WORDS) == []


def test_a_copy_that_waits_for_sent_outlasts_other_mail_with_its_subject(
    server, workspace, call, toolbox, monkeypatch
):
    def refuse(*_):
        raise FullError

    with monkeypatch.context() as full:
        full.setattr(Client, "append", refuse)
        sending = call("send_email", to="ben@example.org", subject="Quokka", body="Jacuzzi")
        toolbox.approve(sending.id, USER)
        toolbox.approve(call("delete_mail", message="zugzwang", forever=True).id, USER)
    sync_all(workspace)
    assert [one.mailbox for one in server.held.values() if b"Jacuzzi" in one.content] == ["Sent"]
    assert len(server.sent) == 1


def test_erasure_that_was_cut_short_is_in_no_backup_and_ends_later(server, services, call, home):
    with services.workspace.writing() as ctx:
        messages.discard(ctx, MessageRow.subject == "Quokka")
    backup.create(services.paths.database, services.paths.settings, home / "later.zip")
    assert "later.zip" not in holding(home, *WORDS)
    call("set_timer", length="5 min")
    assert holding(home, *WORDS) == []


def test_removed_mail_account_leaves_no_trace(server, workspace, call, toolbox, home):
    sending = call("send_email", to="ben@example.org", subject="Xylem", body="Jacuzzi")
    toolbox.approve(sending.id, USER)
    call("archive_mail", message="Quokka")
    removal.remove(workspace, 1)
    assert (holding(home, *WORDS, "xylem", "jacuzzi"), toolbox.pending()) == ([], [])


def test_removed_calendar_account_leaves_no_trace(workspace, call, toolbox, home, tmp_path):
    call("create_event", title="Mine", when="tomorrow 9am")
    with DavServer(tmp_path) as dav:
        dav.add_calendar("Work")
        for title in ("Quokka", "Xylem", "Jacuzzi"):
            dav.put(event(title[0], title))
        dav.connect(workspace)
        toolbox.approve(call("change_event", event="Quokka", location="Zugzwang").id, USER)
        toolbox.approve(call("delete_events", event="Xylem").id, USER)
        dav.delete("J")
        sync_all(workspace)
        call("delete_events", event="Quokka")
        removal.remove(workspace, 1)
    assert holding(home, *WORDS, "xylem", "jacuzzi") == []
    assert "Mine" in toolbox.undo(USER).card.text()


def test_removed_matrix_account_leaves_no_trace(workspace, call, toolbox, talk, home):
    chat = SimulatedChat.connect(workspace)
    chat.add_contact("Ines Carvalho", "@ines:example.org")
    chat.receive("@ines:example.org", "Quokka?")
    talk("any messages from Ines?", "read_messages", "", sender="Ines")
    toolbox.approve(call("send_message", to="Ines", text="Zugzwang").id, USER)
    assert holding(home, *WORDS)
    removal.remove(workspace, 1)
    assert holding(home, *WORDS) == []


def test_deletion_that_can_be_undone_keeps_its_line_and_comes_back(call, toolbox, tmp_path):
    (tmp_path / "a.eml").write_bytes(mail("Quokka", "Say zugzwang."))
    import_files(toolbox, [tmp_path / "a.eml"], USER)
    call("delete_mail", message="Quokka")
    assert "Quokka" in toolbox.undo(USER).card.text()
    assert len(call("search_mail", query="zugzwang").card.items) == 1


def test_cleared_history_leaves_no_request_or_query(services, toolbox, talk, home):
    source = SimulatedSource("wikipedia", "https://wikipedia.invalid", texts={"Xylem": "Wood."})
    services.workspace.preferences = lambda: Preferences(facts=source)
    talk("a 5 minute timer, quokka", "set_timer", "", length="5 minute")
    asked = Origin("assistant", "what is that?")
    toolbox.reject(toolbox.call("look_up", {"query": "zugzwang"}, asked).id)
    toolbox.approve(toolbox.call("look_up", {"query": "xylem"}, asked).id, USER)
    assert holding(home, "quokka")
    services.conversations.clear()
    assert holding(home, *WORDS, "xylem") == []
    assert "Timer" in toolbox.undo(USER).card.text()


def test_imported_mail_deleted_for_good_leaves_no_trace(call, toolbox, tmp_path, home):
    (tmp_path / "a.eml").write_bytes(mail("Quokka", "Say zugzwang."))
    import_files(toolbox, [tmp_path / "a.eml"], USER)
    call("archive_mail", message="Quokka")
    toolbox.approve(call("delete_mail", message="Quokka", forever=True).id, USER)
    assert holding(home, *WORDS) == []


def test_imported_copy_of_erased_mail_goes_with_it(server, call, toolbox, tmp_path, home):
    held = server.held.pop(1)
    sync_all(toolbox.workspace)
    (tmp_path / "a.eml").write_bytes(held.content)
    import_files(toolbox, [tmp_path / "a.eml"], USER)
    call("archive_mail", message="Quokka")
    server.add(held)
    sync_all(toolbox.workspace)
    toolbox.approve(call("delete_mail", message="Quokka", forever=True).id, USER)
    assert holding(home, *WORDS) == []


def test_redo_brings_back_an_import_after_its_mail_was_deleted_and_restored(
    call, toolbox, tmp_path
):
    (tmp_path / "a.eml").write_bytes(mail("Quokka", "Say zugzwang."))
    import_files(toolbox, [tmp_path / "a.eml"], USER)
    call("delete_mail", message="Quokka")
    toolbox.undo(USER)
    toolbox.undo(USER)
    toolbox.redo()
    assert len(call("search_mail", query="zugzwang").card.items) == 1
