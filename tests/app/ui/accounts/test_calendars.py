from dataclasses import replace

import pytest
from PySide6.QtWidgets import QLabel
from sqlalchemy import select

from deskhand.ui.accounts import background
from deskhand_tools.accounts import store
from deskhand_tools.calendar.changes import editing
from deskhand_tools.calendar.fields import Scope
from deskhand_tools.dav import collections, conflicts
from deskhand_tools.storage.tables.calendar import EventRow
from tests.support.dav_server import PASSWORD, USER, DavServer, event, first_event

AGREE = "Let Deskhand fetch from this account in the background"


@pytest.fixture
def server(tmp_path):
    with DavServer(tmp_path) as server:
        server.add_calendar("Work")
        server.put(event("a", "Audit"))
        server.put(event("b", "Briefing", "20261021T100000Z"))
        yield server


@pytest.fixture
def dav(server, workspace):
    server.connect(workspace)
    return server


@pytest.fixture
def titles(read):
    texts = select(EventRow.text)
    return lambda: read(
        lambda ctx: sorted(first_event(text).text("SUMMARY") for text in ctx.db.scalars(texts))
    )


@pytest.fixture
def comparing(user, shell, dav, monkeypatch):
    """The audit is renamed on another device, and then here."""
    monkeypatch.setattr(background, "AFTER_A_CHANGE_MS", 10)
    sync = background.BackgroundSync(shell)
    user.wait(lambda: not sync.running)
    dav.put(event("a", "Audit by phone"))

    def rename(ctx):
        ref = f"e{ctx.db.scalar(select(EventRow.id).filter_by(uid='a'))}"
        fields = replace(editing.fields_of(ctx, ref), title="<b>Audit</b> here")
        return editing.change(ctx, ref, fields, Scope.ALL)

    shell.perform("change_event", rename)
    user.approve()
    user.wait(lambda: user.find_all("Compare"))
    user.click("Compare")
    return user.dialog()


def test_a_calendar_is_connected_after_a_wrong_password(user, server, titles, read):
    user.visit("settings", "accounts")
    user.click("Add calendar")
    user.find("Provider").setCurrentText("Another CalDAV server")
    user.fill("Server", server.url)
    user.fill("User name", USER)
    user.fill("Password", "wrong")
    user.find(AGREE).click()
    user.click("Connect")
    assert "password" in user.dialog().error.label.text()
    assert read(store.list_all) == []

    user.fill("Password", PASSWORD)
    user.click("Connect")
    assert (titles(), server.writes) == (["Audit", "Briefing"], [])
    assert "Calendar · synced" in user.reads()


def test_a_feed_is_subscribed_to_and_its_address_is_not_shown(user, server, titles):
    feed = event("h", "Harvest fair").encode()
    server.before = lambda request: (200, {"Content-Type": "text/calendar"}, feed)
    user.visit("settings", "accounts")
    user.click("Add subscription")
    user.fill("Address", f"{server.url}private-4711.ics")
    user.fill("Name", "Village")
    user.find(AGREE).click()
    user.click("Connect")
    assert titles() == ["Harvest fair"]
    assert "Village" in user.reads()
    assert "private-4711" not in user.reads()


def test_a_conflict_marks_what_differs_and_can_wait(user, comparing, dav, read):
    labels = comparing.findChildren(QLabel)
    differing = [label.text() for label in labels if label.accessibleDescription()]
    assert differing == ["<b>Audit</b> here", "Audit by phone"]
    assert user.unnamed() == []
    user.click("Decide later")
    assert (dav.titles()[0], len(read(conflicts.conflicts))) == ("Audit by phone", 1)
    user.visit("settings", "accounts")
    user.settle()
    assert "differs here and on the server" in user.reads(user.window.page("settings"))
    assert "differs here and on the server" in user.window.status.sync.toolTip()


def test_keeping_mine_needs_approval(user, comparing, dav, read):
    user.click("Keep mine")
    user.approval()
    assert "Audit by phone" in dav.titles()
    user.approve()
    assert (dav.titles(), read(conflicts.conflicts)) == (["<b>Audit</b> here", "Briefing"], [])


def test_keeping_the_servers_writes_nothing_there(user, comparing, dav, titles):
    writes = len(dav.writes)
    user.click("Keep the server's")
    assert titles() == dav.titles() == ["Audit by phone", "Briefing"]
    assert len(dav.writes) == writes


@pytest.mark.parametrize(
    ("way_on", "left"), [("Keep a copy here", ["Audit", "Briefing"]), ("Delete them here", [])]
)
def test_a_suddenly_empty_server_waits_for_the_user(user, dav, syncer, titles, read, way_on, left):
    for uid in "ab":
        dav.delete(uid)
    syncer.run()
    assert titles() == ["Audit", "Briefing"]

    user.click("Decide")
    user.click(way_on)
    syncer.rest()
    assert (titles(), read(collections.stopped), dav.writes) == (left, [], [])
    assert read(store.list_all)[0].problem == ""


def test_contacts_are_connected_by_hand(user, server, read):
    server.add_calendar("People", holds="VCARD")
    user.visit("settings", "accounts")
    user.click("Add contacts")
    user.find("Provider").setCurrentText("Another CardDAV server")
    user.fill("Server", server.url)
    user.fill("User name", USER)
    user.fill("Password", PASSWORD)
    user.find(AGREE).click()
    user.click("Connect")
    assert [account.kind for account in read(store.list_all)] == ["carddav"]
