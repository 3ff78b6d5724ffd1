"""The same few actions for events, tasks and contacts, so that one test covers each kind."""

from dataclasses import replace

import pytest
from sqlalchemy import select

from deskhand_tools.contacts import books
from deskhand_tools.contacts import store as contacts
from deskhand_tools.contacts.carddav.connecting import connect_carddav
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.storage.tables.contacts import ContactRow
from deskhand_tools.storage.tables.tasks import TaskRow
from tests.support.dav_server import PASSWORD, USER, DavServer, card, event, title_of, todo
from tests.tools.calendar.caldav.conftest import BUTTON, Desk, deskhand, scripted

__all__ = ["deskhand", "scripted"]


class EventDesk(Desk):
    kind, holds = "event", "VEVENT"

    @staticmethod
    def text(uid, title, *lines):
        return event(uid, title, "20261020T100000Z", *lines)

    def connect(self, server):
        return server.connect(self.workspace)

    def call(self, tool, **arguments):
        return self.toolbox.call(tool, arguments, BUTTON)

    def items(self):
        return self.events()

    def titles(self):
        return sorted(map(title_of, self.items().values()))

    def column(self, column, **where):
        return self.read(lambda ctx: ctx.db.scalar(select(column).filter_by(**where)))


class TaskDesk(EventDesk):
    kind, holds, text = "task", "VTODO", staticmethod(todo)

    def add(self, title):
        return self.call("add_task", title=title, list="Work")

    def change(self, uid, title):
        return self.call("change_task", task=self.ref(uid), title=title)

    def delete(self, uid):
        return self.call("delete_task", task=self.ref(uid))

    def ref(self, uid):
        return f"t{self.column(TaskRow.id, uid=uid)}"

    def items(self):
        return self.read(lambda ctx: dict(ctx.db.execute(select(TaskRow.uid, TaskRow.text)).all()))


class ContactDesk(EventDesk):
    kind, holds, text = "contact", "VCARD", staticmethod(card)

    def connect(self, server):
        return connect_carddav(self.workspace, server.url, USER, PASSWORD)

    def add(self, title):
        return self.do(contacts.save, Contact(title, book_id=self.read(books.usual).id))

    def change(self, uid, title=None, **values):
        old = self.read(contacts.get, self.ref(uid))
        return self.do(contacts.save, replace(old, name=title or old.name, **values))

    def delete(self, uid):
        return self.do(contacts.delete, self.ref(uid))

    def ref(self, uid):
        return f"c{self.column(ContactRow.id, uid=uid)}"

    def items(self):
        query = select(ContactRow.uid, ContactRow.vcard)
        return self.read(lambda ctx: dict(ctx.db.execute(query).all()))


@pytest.fixture
def desk(kind, services):
    """Of the kind that the test's `kind` parameter names."""
    desks = {one.kind: one for one in (EventDesk, TaskDesk, ContactDesk)}
    return desks[kind](services)


@pytest.fixture
def server(tmp_path, desk):
    """Has the collection Work, with the items "a" and "b", and is not connected."""
    with DavServer(tmp_path) as server:
        server.add_calendar("Work", desk.holds)
        server.put(desk.text("a", "Audit"))
        server.put(desk.text("b", "Briefing"))
        yield server


@pytest.fixture
def dav(server, desk):
    desk.connect(server)
    return server
