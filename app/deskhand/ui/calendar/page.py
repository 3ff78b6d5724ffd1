"""The Calendar page: its header and side bar, and which days the views show."""

from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from deskhand.ui.calendar import periods, view_data
from deskhand.ui.calendar.calendar_list import CalendarList
from deskhand.ui.calendar.changes import Changes
from deskhand.ui.calendar.editor import draft
from deskhand.ui.calendar.grids.month import MonthView
from deskhand.ui.calendar.grids.week import WeekView
from deskhand.ui.calendar.listing import Listing
from deskhand.ui.calendar.mini_month import MiniMonth
from deskhand.ui.calendar.periods import FIRST_DAY, LAST_DAY, View
from deskhand.ui.calendar.requests import Requests
from deskhand.ui.calendar.view_data import ViewData
from deskhand.ui.kit.controls import Button, IconButton, SearchField, Segmented, on_key
from deskhand.ui.kit.layout import column, divider, frame, row
from deskhand.ui.kit.panels import Banner, PageHeader, StateView
from deskhand.ui.kit.text import announce, shorten
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand.ui.tasks.due import DueTasks
from deskhand_tools.calendar import birthdays, calendars
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.core.workspace import Context
from deskhand_tools.text.phrasing import count

if TYPE_CHECKING:
    from deskhand.ui.calendar.meetings.details import EventDetails

SIDEBAR_WIDTH = 208
TYPING_MS = 150
PATIENCE_MS = 400

# The view, its days, and the words searched for.
Question = tuple[View, list[date], str]
# The calendars, whether any contact has a birthday, and the events.
Answer = tuple[list[calendars.Calendar], bool, ViewData]


class CalendarPage(Page):
    """`show_view` and `go` choose what is shown; `changes` opens the dialogs."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.view, self.day = View.WEEK, shell.now().date()
        self._today = self.day
        self._wanted = ""  # The event to select once it has been read.
        self._reading: Question | None = None
        self._outdated = self._had_focus = False
        self._details: EventDetails | None = None
        self.requests = Requests(self)
        self.changes = Changes(shell, self)
        self.week, self.month = WeekView(shell, self.requests), MonthView(shell, self.requests)
        self.listing = Listing("Events", shell, self.requests)
        self._views = QStackedWidget()
        for view in (self.week, self.month, self.listing):
            self._views.addWidget(view)
        self.state = StateView(self._views)
        self.state.show_content()  # So that it can take the focus. Only a slow read shows as busy.
        self._search = SearchField("Search events")
        self.mini_month, self.calendars = MiniMonth(shell), CalendarList(shell)
        self.tasks = DueTasks(shell, most=3)
        self._switch = Segmented("View", {view: view.value for view in View}, self.view)
        self._header = self._make_header()
        self._typing = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._slow = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self.caveat = Banner(role="warning")
        self._caveat_area = frame(column(self.caveat, margins=(12, 8, 12, 8)))
        self._caveat_area.hide()
        content = column(self._caveat_area, (self.state, 1), spacing=0)
        body = row(self._make_sidebar(), divider(vertical=True), (content, 1), spacing=0)
        self.setLayout(column(self._header, divider(), (body, 1), spacing=0))
        self.setFocusProxy(self.week)
        self._connect()
        shell.run(draft.warm_up)

    def show_view(self, view: View, day: date | None = None) -> None:
        self.view = view
        self._switch.set_value(view)
        self.go(day or self.day)

    def go(self, day: date) -> None:
        self._hide_details()
        shown = self._showing()
        self.day = min(max(day, FIRST_DAY), LAST_DAY)
        self._search.clear()
        self._typing.stop()
        if shown == (self._current(), self._days()):  # Moving within a week needs no reading.
            self._show_place()
        else:
            self.refresh()

    def refresh(self) -> None:
        """Read what is shown, one read at a time, so that a held key queues none up."""
        today = self.shell.now().date()
        if self.day == self._today:  # Left open overnight, it moves on with the day.
            self.day = today
        self._today = today
        self._show_place()
        self._outdated = self._reading is not None
        self.tasks.show_days(self._days()[0], self._days()[-1] + timedelta(days=1))
        if self._reading:
            return
        view, days, words = self._reading = self._question()
        if not self._slow.isActive():
            self._slow.start()

        def query(ctx: Context) -> Answer:
            found = view_data.search(ctx, words) if words else view_data.read(ctx, view, days)
            return calendars.every(ctx), birthdays.exist(ctx), found

        self.shell.read(query, self._show, self._fail, self)

    def open(self, ref: str) -> None:
        """Edit the event. Someone else's meeting shows its details, where it can be answered."""

        def query(ctx: Context) -> tuple[Occurrence, bool]:
            from deskhand_tools.meetings import overview

            found = overview.of_event(ctx, ref)
            return found.details.occurrence, found.answer is not None

        def show(found: tuple[Occurrence, bool]) -> None:
            event, is_invitation = found
            self._reveal(event)
            if is_invitation:
                self._show_details(event, QRect(), True)
            else:
                self._edit(event)

        self.shell.read(query, show, owner=self)

    def create_new(self) -> None:
        self.changes.create(self.day)

    def focus_search(self) -> None:
        self._search.setFocus()
        self._search.selectAll()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._hide_details()
        super().resizeEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._hide_details()
        super().hideEvent(event)

    def _edit(self, event: Occurrence) -> None:
        self._hide_details()
        if view_data.is_birthday(event):
            self.shell.open(event.ref)
        elif event.read_only:
            self._show_details(event, QRect(), True)
        else:
            self.changes.edit(event)

    def _show_details(self, event: Occurrence, anchor: QRect, takes_focus: bool) -> None:
        from deskhand.ui.calendar.meetings.details import EventDetails  # See `draft.SLOW_IMPORTS`.

        self._details = self._details or EventDetails(self, self.shell, self.requests)
        self._details.open(event, anchor, takes_focus)

    def _hide_details(self) -> None:
        if self._details:
            self._details.dismiss()

    def _make_header(self) -> PageHeader:
        steps = row(
            IconButton("caret-left", "Previous", partial(self._step, -1)),
            Button("Today", partial(self._step, 0)),
            IconButton("caret-right", "Next", partial(self._step, 1)),
            spacing=2,
        )
        new = Button("New event", self.create_new, "primary", "plus")
        return PageHeader("Calendar", steps, self._switch, new)

    def _make_sidebar(self) -> QWidget:
        parts = self._search, self.mini_month, (self.calendars, 1), self.tasks
        sidebar = frame(column(*parts, margins=(12, 12, 12, 4)), "sidebar")
        sidebar.setFixedWidth(SIDEBAR_WIDTH)
        return sidebar

    def _connect(self) -> None:
        requests, changes = self.requests, self.changes
        requests.create.connect(changes.create)
        requests.edit.connect(self._edit)
        requests.duplicate.connect(changes.duplicate)
        requests.show.connect(self._show_details)
        requests.hide.connect(self._hide_details)
        self._search.textEdited.connect(self._hide_details)
        for view in (self.week, self.listing):
            view.verticalScrollBar().actionTriggered.connect(self._hide_details)
        requests.delete.connect(changes.delete)
        requests.move.connect(changes.move)
        requests.refused.connect(changes.refuse)
        requests.go.connect(self.go)
        requests.step.connect(self._step)
        requests.list_day.connect(self._list_day)
        changes.saved.connect(self._follow)
        for grid in (self.week, self.month):
            changes.dropped.connect(grid.drop_ghost)
        self.mini_month.picked.connect(self.go)
        self._switch.chosen.connect(self.show_view)
        self._search.textChanged.connect(lambda: self._typing.start())
        self._search.returnPressed.connect(self._enter_results)
        self._typing.timeout.connect(self.refresh)
        self._slow.timeout.connect(self._show_busy)
        on_key(self.listing, Qt.Key.Key_Escape, self._search.clear)

    def _words(self) -> str:
        return self._search.text().strip()

    def _days(self) -> list[date]:
        return periods.days_of(self.view, self.day, self.shell.settings.preferences.week_start)

    def _question(self) -> Question:
        return self.view, self._days(), self._words()

    def _current(self) -> WeekView | MonthView | Listing:
        if self._words() or self.view is View.AGENDA:
            return self.listing
        return self.month if self.view is View.MONTH else self.week

    def _showing(self) -> tuple[QWidget, list[date]] | None:
        view = self._views.currentWidget()
        assert isinstance(view, WeekView | MonthView | Listing)
        settled = not self._reading and self.state.state == "content"
        return (view, view.data.days) if settled else None

    def _show_place(self) -> None:
        week_start = self.shell.settings.preferences.week_start
        if not self._words():
            self._header.title.setText(periods.title_of(self.view, self.day, week_start))
        self.mini_month.show_days(self.day, self._days() if self.view is View.WEEK else [self.day])
        for grid in (self.week, self.month):
            grid.day = self.day
            grid.redraw()

    def _answered(self) -> bool:
        """Whether the answer is to the question that stands now."""
        wanted, self._reading = self._reading == self._question(), None
        if wanted:
            self._slow.stop()
        if self._outdated or not wanted:
            self.refresh()
        return wanted

    def _note_focus(self) -> None:
        """Remember that a view had the focus, to give it back after an empty or busy state."""
        focused = self.window().focusWidget()
        self._had_focus |= focused is not None and self._views.isAncestorOf(focused)

    def _show(self, answer: Answer) -> None:
        if not self._answered():
            return
        listed, has_birthdays, found = answer
        self.calendars.offer_birthdays(has_birthdays)
        self.calendars.show_calendars(listed)
        if found.caveat != self.caveat.label.text():
            self.caveat.show_text(found.caveat)
            self._caveat_area.setVisible(bool(found.caveat))
        self._note_focus()
        view = self._current()
        self._views.setCurrentWidget(view)
        self.setFocusProxy(view)
        if view is self.listing and not found.lines:
            self._show_empty()
        else:
            self.state.show_content()
            if self._had_focus and not self._search.hasFocus():
                view.setFocus()
        view.show_data(found, self.day, self._wanted)
        self._had_focus = False
        if not self._reading:
            self._wanted = ""
        if self._words():
            part = f"{len(found.lines)} of " if len(found.lines) < found.total else ""
            self._header.title.setText(part + count(found.total, "result"))
            announce(self, self._header.title.text())

    def _show_empty(self) -> None:
        if words := self._words():
            detail = f"No title, place or attendee matches “{shorten(words, 60)}”."
            self.state.show_empty("magnifying-glass", "No events found", detail)
            return
        first = self.shell.phrasing.day(self.day)
        detail = f"The calendars shown are clear for {periods.AGENDA_DAYS} days from {first}."
        self.state.show_empty(
            "calendar-blank", "Nothing planned", detail, "Add an event", self.create_new
        )

    def _show_busy(self) -> None:
        """Show the spinner, unless the same days are only being read again."""
        if self._words() or self._current().data.days != self._days():
            self._note_focus()
            self.state.show_busy("Searching…" if self._words() else "")

    def _fail(self, message: str) -> None:
        if self._answered():
            self.state.show_error(message, self.refresh)

    def _step(self, steps: int) -> None:
        today = self.shell.now().date()
        self.go(periods.stepped(self.view, self.day, steps) if steps else today)

    def _list_day(self, day: date) -> None:
        self.show_view(View.AGENDA if self.view is View.DAY else View.DAY, day)

    def _enter_results(self) -> None:
        if self._words():
            self.listing.setFocus()

    def _follow(self, ref: str) -> None:
        """Keep a saved event in sight, wherever it went."""
        if not self._words():
            self.shell.read(lambda ctx: agenda.get(ctx, ref), self._reveal, lambda _: None, self)

    def _reveal(self, event: Occurrence) -> None:
        days, first = self._days(), periods.day_of(event.start)
        if periods.last_day(event.start, event.end) < days[0] or first > days[-1]:
            self.day = min(max(first, FIRST_DAY), LAST_DAY)
        self._wanted = event.ref
        self._search.clear()
        self._typing.stop()
        self.refresh()
