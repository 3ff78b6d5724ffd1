"""What earlier versions really stored opens whole. See homes/README.md."""

import shutil
import sqlite3
import zipfile
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from deskhand.agent import events
from deskhand.settings import SettingsFile
from deskhand_tools.accounts import store
from deskhand_tools.accounts.syncing import sync_account
from deskhand_tools.contacts import store as contacts
from deskhand_tools.core import activity
from deskhand_tools.core.activity import Origin
from deskhand_tools.dav import uploads
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import messages
from deskhand_tools.mail.simulated import ServerMessage, SimulatedMail
from deskhand_tools.matrix.link import CHAT_LINK
from deskhand_tools.matrix.simulated import SimulatedChat
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.outbox import entries
from deskhand_tools.storage import upgrade
from deskhand_tools.transfer import backup, exporting
from tests.support.traces import holding

HOMES = Path(__file__).parent / "homes"
REVISIONS = {"b453712": "0006", "4afec9f": "0007"}
WITH_MATRIX = "4afec9f"
ERASED_WORDS = ("quokka", "zugzwang")
USER = Origin("window")


@pytest.fixture(params=REVISIONS)
def commit(request, monkeypatch):
    """With no password, the calendar account's server is never contacted."""
    monkeypatch.delenv("DESKHAND_PASSWORD", raising=False)
    return request.param


def unpack(commit, services):
    with zipfile.ZipFile(HOMES / commit / "home.zip") as zipped:
        zipped.extractall(services.paths.home)


def restore(source, services):
    paths, now = services.paths, services.clock.now()
    backup.restore(source, paths.database, paths.settings, now, lambda p: SettingsFile(p).mend())


def read(services, function, *arguments):
    with services.workspace.reading() as ctx:
        return function(ctx, *arguments)


def data(services):
    return read(services, exporting.as_json, date(2026, 10, 19), date(2026, 12, 1))


def places(services):
    return [(event["title"], event["location"]) for event in data(services)["events"]]


def subjects(services):
    return sorted(message["subject"] for message in data(services)["messages"])


def check_data(services):
    choir = ("Choir", "Chapel")
    assert places(services) == [("Audit", ""), choir, ("Briefing", "Room 5"), choir, choir]
    assert subjects(services) == ["Rehearsal", "Sheet music"]
    found = data(services)
    assert [(one["label"], one["next"]) for one in found["alarms"]] == [
        ("Swim", "2026-10-20T06:40")
    ]
    assert sorted(draft["subject"] for draft in found["drafts"]) == ["Fork", "Queued"]
    assert {"name": "Uma Reyes", "emails": ["uma@example.org"]} in found["contacts"]
    assert b"madrigals" in read(services, messages.source, 1)
    (hit,) = services.toolbox.call("search_mail", {"query": "madrigal"}, USER).card.items
    assert (hit.title, services.settings.load().theme) == ("Sheet music", "dark")


def check_conversations(services, commit):
    saved = services.conversations
    latest, *earlier = (saved.load(heading.id) for heading in saved.headings())
    asked, finished, said, _, left = latest.entries
    assert (asked.text, said.text) == ("read the rehearsal mail", "Bring the fork.")
    assert isinstance(finished, events.ToolFinished)
    assert [(item.body, item.untrusted) for item in latest.items()] == [
        ("I have it.", False),
        ("Bring the tuning fork.", True),
    ]
    assert isinstance(left, events.LeftPending)
    assert left.pending.preview.verb == "Send email"
    assert "Bring the tuning fork." in latest.memory.turns[0][2].text
    assert earlier[-1].requests() == ["read my mail with id m4"]
    if commit == WITH_MATRIX:
        assert [(i.body, i.untrusted) for i in earlier[0].items()] == [("Are you coming?", True)]


def check_undo(services):
    toolbox = services.toolbox
    assert "Timer" in toolbox.redo().card.text()
    assert [alarm["kind"] for alarm in data(services)["alarms"]] == ["timer", "alarm"]
    toolbox.undo(USER)
    toolbox.undo(USER)
    assert subjects(services) == ["Old leaflet", "Rehearsal", "Sheet music"]
    assert len(toolbox.call("search_mail", {"query": "bazaar"}, USER).card.items) == 1
    toolbox.undo(USER)
    assert ("Choir", "") in places(services)
    assert read(services, contacts.list_all)[-1].phones == ("555 0100",)
    toolbox.undo(USER)
    assert read(services, contacts.list_all)[-1].phones == ()
    toolbox.undo(USER)
    assert data(services)["alarms"] == []


def test_home_opens_whole(commit, services):
    unpack(commit, services)
    check_data(services)
    check_conversations(services, commit)
    check_undo(services)
    on_server = next(one for one in read(services, activity.changes) if "Room 5" in one.summary)
    services.toolbox.approve(services.toolbox.undo(USER, on_server.id).id, USER)
    assert ("Briefing", "Room 4") in places(services)


def test_backup_restores_whole_and_sends_nothing(commit, services):
    restore(HOMES / commit / "backup.zip", services)
    check_data(services)
    check_conversations(services, commit)
    assert services.toolbox.pending() == []
    assert {entry.state for entry in read(services, entries.list_all)} == {"unknown"}
    check_undo(services)
    assert holding(services.paths.home, *ERASED_WORDS) == []


def test_what_waited_can_be_approved_and_what_was_queued_goes(commit, services):
    unpack(commit, services)
    workspace, toolbox = services.workspace, services.toolbox
    network = SimulatedNetwork().install(workspace)
    server = SimulatedMail(network).install(workspace)
    server.add(ServerMessage("INBOX", read(services, messages.source, 3), 200))
    chat = SimulatedChat(workspace, read(services, store.list_all)[-1])
    CHAT_LINK.override(workspace, chat)
    assert {entry.state for entry in read(services, entries.list_all)} == {"waiting"}
    assert read(services, uploads.unsent, 2) == 1

    waiting = {pending.tool: pending.id for pending in toolbox.pending()}
    switch = waiting.pop("set_wifi")
    for action_id in waiting.values():
        toolbox.approve(action_id, USER)
    assert ("Audit", "Annex") in places(services)
    assert read(services, uploads.unsent, 2) == 2
    assert read(services, messages.get, 3).folder == "archive"
    for account in read(services, store.list_all):
        if account.kind != "caldav":
            sync_account(workspace, account.id, eager=True)
    assert sorted(to for (to,), _ in server.sent) == ["ben@example.org", "uma@example.org"]
    if commit == WITH_MATRIX:
        assert sorted(text for _, text in chat.sent) == ["On my way", "Queued too"]

    toolbox.approve(switch, USER)
    toolbox.approve(toolbox.undo(USER).id, USER)
    assert network.switches == [False, True]
    with pytest.raises(ToolError, match="no longer waits"):
        toolbox.approve(switch, USER)


def test_upgrade_drops_mail_erased_earlier_and_leaves_older_backups(commit, services):
    unpack(commit, services)
    home = services.paths.home
    older = Path(shutil.copy(HOMES / commit / "backup.zip", home / "before-restore-1.zip"))
    assert sorted(holding(home, *ERASED_WORDS)) == [older.name, "deskhand.db"]
    assert subjects(services) == ["Rehearsal", "Sheet music"]
    assert holding(home, *ERASED_WORDS) == [older.name]
    assert older.read_bytes() == (HOMES / commit / "backup.zip").read_bytes()

    copy = home / f"deskhand.before-upgrade-{REVISIONS[commit]}.db"
    with closing(sqlite3.connect(copy)) as connection:
        assert upgrade.revision_of(connection) == REVISIONS[commit]
    restore(copy, services)
    check_data(services)
