"""The Calendar page, with shorthand for storing events and for working its grids."""

from datetime import date, datetime, timedelta

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.changes import editing
from deskhand_tools.calendar.fields import EventFields
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.activity import Origin
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.calendar import CalendarRow

LEFT = Qt.MouseButton.LeftButton


class Desk:
    """Times are written as "20 14:30": a day of October 2026, and the time in Berlin."""

    def __init__(self, user, services):
        self.user, self.services = user, services
        self.page = user.visit("calendar")
        self.week, self.month = self.page.week, self.page.month
        self.notices = []
        user.shell.noticed.connect(self.notices.append)

    def time(self, text):
        if not isinstance(text, str):
            return text
        if " " not in text:
            return date(2026, 10, int(text))
        naive = datetime.strptime(f"2026-10-{text}", "%Y-%m-%d %H:%M")
        return naive.replace(tzinfo=self.services.clock.zone())

    def do(self, work):
        result = self.services.toolbox.perform("test", work, Origin("command line"))
        self.user.settle()
        return result

    def read(self, query):
        with self.services.workspace.reading() as ctx:
            return query(ctx)

    def add(self, title, start, end, **more):
        fields = EventFields(title, self.time(start), self.time(end), **more)
        return self.do(lambda ctx: editing.create(ctx, fields)).card.items[0].ref

    def add_calendar(self, name):
        self.do(lambda ctx: calendars.create(ctx, name))
        return self.read(calendars.every)[-1].id

    def put_in_account(self, calendar_id=1, read_only=False):
        with self.services.workspace.writing() as ctx:
            account = AccountRow(kind="caldav", name="Office", user="", secret_key="", config={})
            ctx.db.add(account)
            ctx.db.flush()
            row = ctx.db.get_one(CalendarRow, calendar_id)
            row.account_id, row.read_only = account.id, read_only
        self.user.settle()

    def events(self):
        start = self.time("1 00:00")
        return self.read(lambda ctx: agenda.between(ctx, start, start + timedelta(days=90), True))

    def stored(self):
        def edge(one):
            return f"{one.day} {one:%H:%M}" if isinstance(one, datetime) else str(one.day)

        return [(one.title, edge(one.start), edge(one.end)) for one in self.events()]

    def fields(self):
        return self.read(lambda ctx: editing.fields_of(ctx, self.events()[0].ref))

    def point(self, text):
        moment = self.time(text)
        y = self.week._origin() + self.week._y(moment.hour * 60 + moment.minute)
        return QPoint(self.week.day_area(moment.date()).center().x(), y)

    def areas(self, title, grid=None):
        grid = grid or self.week
        return [grid.area_of(one) for one in grid.spots if one.event and one.event.title == title]

    def click(self, point, grid=None):
        QTest.mouseClick((grid or self.week).viewport(), LEFT, pos=point)
        self.user.settle()

    def drag(self, start, end, grid=None, key=None):
        grid = grid or self.week
        QTest.mousePress(grid.viewport(), LEFT, pos=start)
        QTest.mouseMove(grid.viewport(), (start + end) / 2)
        QTest.mouseMove(grid.viewport(), end)
        grid.grab()
        if key:
            QTest.keyClick(grid, key)
        QTest.mouseRelease(grid.viewport(), LEFT, pos=end)
        self.user.settle()

    def keys(self, *keys, on=None, modifier=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            QTest.keyClick(on or self.page.focusProxy(), Qt.Key[f"Key_{key}"], modifier)
            self.user.settle()

    def type(self, name, text):
        field = self.user.find(name)
        field.setFocus()
        QTest.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClicks(field, text)

    def choose(self, name, label):
        box = self.user.find(name, kind=QComboBox)
        assert box.findText(label) >= 0, label
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(label), 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)

    def tick(self, name):
        """A check box takes clicks only on its mark and its words."""
        box = self.user.find(name)
        point = box.rect().center()
        point.setX(8)
        QTest.mouseClick(box, LEFT, pos=point)
        self.user.settle()

    def open(self, ref):
        self.user.shell.open(ref)
        self.user.settle()
        return self.user.dialog()


@pytest.fixture
def desk(user, services, monkeypatch):
    # The account here has no server. Delivery has its own tests, against a real one.
    monkeypatch.setattr("deskhand_tools.dav.syncing.sync", lambda *_: None)
    return Desk(user, services)
