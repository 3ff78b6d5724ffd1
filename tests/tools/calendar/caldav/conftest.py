import io
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from sqlalchemy import select

from deskhand.cli.main import run
from deskhand_tools.accounts.syncing import sync_account
from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.changes import deleting, editing
from deskhand_tools.calendar.fields import EventFields, Scope
from deskhand_tools.core import activity
from deskhand_tools.core.activity import Origin
from deskhand_tools.dav import conflicts
from deskhand_tools.storage.tables.calendar import EventRow
from tests.support.dav_server import PASSWORD, DavServer, event, first_event

BUTTON = Origin("window")


class Desk:
    """What the window's buttons do. Each change returns the action that waits for approval."""

    def __init__(self, services):
        self.workspace, self.toolbox = services.workspace, services.toolbox

    def read(self, work, *arguments):
        with self.workspace.reading() as ctx:
            return work(ctx, *arguments)

    def do(self, work, *arguments, **options):
        return self.toolbox.perform("button", lambda ctx: work(ctx, *arguments, **options), BUTTON)

    def add(self, title, **more):
        start = datetime(2026, 10, 22, 12, tzinfo=self.workspace.clock.now().tzinfo)
        return self.do(
            editing.create, EventFields(title, start, start + timedelta(hours=1), **more)
        )

    def change(self, uid, **values):
        fields = replace(self.read(editing.fields_of, self.ref(uid)), **values)
        return self.do(editing.change, self.ref(uid), fields, Scope.ALL)

    def delete(self, uid):
        return self.do(deleting.delete, self.ref(uid), Scope.ALL)

    def approve(self, pending):
        return self.toolbox.approve(pending.id, BUTTON)

    def undo(self, change_id=None):
        return self.toolbox.undo(BUTTON, change_id)

    def sync(self, account_id=1):
        return sync_account(self.workspace, account_id)

    def ref(self, uid):
        return f"e{self.read(lambda ctx: ctx.db.scalar(select(EventRow.id).filter_by(uid=uid)))}"

    def events(self):
        query = select(EventRow.uid, EventRow.text)
        return self.read(lambda ctx: dict(ctx.db.execute(query).all()))

    def titles(self):
        return sorted(first_event(text).text("SUMMARY") for text in self.events().values())

    def calendars(self):
        return {one.name: one for one in self.read(calendars.every)}

    def conflicts(self):
        return self.read(conflicts.conflicts)

    def log(self):
        return [change.summary for change in self.read(activity.changes)]


@pytest.fixture
def desk(services):
    return Desk(services)


@pytest.fixture
def server(tmp_path):
    """Has the calendar Work, with the events "a" and "b", and is not connected."""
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
def scripted(monkeypatch):
    """What a script sets for the command line, which has no keyring here."""
    monkeypatch.setenv("DESKHAND_PASSWORD", PASSWORD)
    monkeypatch.setenv("DESKHAND_NOW", "2026-10-19T09:00")
    monkeypatch.setenv("TZ", "Europe/Berlin")


@pytest.fixture
def deskhand(scripted, capsys, monkeypatch):
    def command(*arguments, stdin="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        got, printed = run(list(map(str, arguments))), "".join(capsys.readouterr())
        assert got == status, printed
        return printed

    return command
