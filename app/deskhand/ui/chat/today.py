"""Beside the conversation: what waits for approval, today's agenda, and the next alarms."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import QDate, QLocale, Qt
from PySide6.QtWidgets import QWidget

from deskhand.ui.chat.cards import PendingView
from deskhand.ui.kit.controls import Button, Tile
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, clear, column, frame, row, scrolled
from deskhand.ui.kit.panels import StateView
from deskhand.ui.kit.text import ElidedLabel, Label, tooltip
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand.ui.tasks import due
from deskhand.ui.tasks.views import Line
from deskhand.ui.upcoming import Upcoming, look_ahead, ring_time
from deskhand_tools.alarms.alarm import Alarm
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.core.approval import Pending

MAX_TODAY, MAX_TOMORROW, MAX_ALARMS, MAX_PENDING = 10, 3, 4, 3
MAX_TASKS = 5


class Today(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.setProperty("role", "sidebar")
        self.setFixedWidth(272)
        self._date = Label(role="caption")
        self._rows = column(spacing=2)
        self._state = StateView(scrolled(column(self._rows, STRETCH, margins=(8, 0, 8, 8))))
        self._shown: object = None
        self._countdowns: list[tuple[Alarm, Label]] = []
        title = frame(column(STRETCH, Label("Today", "heading"), self._date, STRETCH, spacing=0))
        title.setMinimumHeight(64)
        self.setLayout(column(row(16, title), (self._state, 1), spacing=0))
        shell.ticked.connect(self._count_down)
        shell.minute_passed.connect(self.invalidate)

    def refresh(self) -> None:
        now = self.shell.now()
        self._date.setText(QLocale.c().toString(QDate(now.year, now.month, now.day), "dddd d MMMM"))
        self.load(
            lambda ctx: (
                look_ahead(ctx),
                self.shell.toolbox.pending(),
                due.gather(ctx, None, MAX_TASKS + 1),
            ),
            self._show,
            self._state,
        )

    def _show(self, found: tuple[Upcoming, list[Pending], list[Line]]) -> None:
        upcoming, waiting, tasks = found
        now = self.shell.now()
        phases = [(one.begins <= now, one.ends <= now) for one in upcoming.today]
        state = found, phases, self.shell.settings
        if state != self._shown:  # Rebuilding would take the keyboard's focus away.
            self._shown, self._countdowns = state, []
            clear(self._rows)
            self._fill(upcoming, waiting, tasks)
        if (
            waiting
            or tasks
            or upcoming.today
            or upcoming.tomorrow
            or upcoming.alarms
            or upcoming.caveat
        ):
            self._state.show_content()
        else:
            self._state.show_empty("sun", "A clear day", "Events, tasks and alarms will show here.")

    def _fill(self, upcoming: Upcoming, waiting: list[Pending], tasks: list[Line]) -> None:
        for pending in waiting[:MAX_PENDING]:
            self._rows.addWidget(PendingView(self.shell, pending))
            self._rows.addSpacing(6)
        if upcoming.caveat:
            self._rows.addLayout(row(Label(upcoming.caveat, "caption", wrap=True), margins=8))
        elif not upcoming.today:
            self._rows.addLayout(row(Label("Nothing in the calendar", "muted"), margins=8))
        over = sum(one.ends <= self.shell.now() and not one.all_day for one in upcoming.today)
        skipped = min(over, max(0, len(upcoming.today) - MAX_TODAY))
        self._add_events(upcoming, upcoming.today, slice(skipped, skipped + MAX_TODAY))
        due.fill(self.shell, self._rows, tasks, MAX_TASKS)
        if upcoming.alarms:
            self._add_heading("Alarms")
        for alarm in upcoming.alarms[:MAX_ALARMS]:
            self._add_alarm(alarm)
        if upcoming.tomorrow:
            self._add_heading("Tomorrow")
        self._add_events(upcoming, upcoming.tomorrow, slice(MAX_TOMORROW))

    def _add_heading(self, text: str) -> None:
        self._rows.addLayout(row(Label(text, "section"), margins=(8, 16, 8, 4)))

    def _add_events(self, upcoming: Upcoming, events: list[Occurrence], part: slice) -> None:
        for event in events[part]:
            self._rows.addWidget(self._event(event, event.ref in upcoming.clashing))
        if rest := len(events) - len(events[part]):
            more = Button(f"{rest:,} more", partial(self.shell.go, "calendar"), "flat")
            self._rows.addLayout(row(more, STRETCH))

    def _event(self, event: Occurrence, clashes: bool) -> QWidget:
        say, now = self.shell.phrasing, self.shell.now()
        time = "All day"
        if isinstance(event.start, datetime) and isinstance(event.end, datetime):
            within = (event.ends - event.begins).days < 1
            time = f"{say.time(event.start)} – {(say.time if within else say.moment)(event.end)}"
        detail = "  ·  ".join(
            filter(None, (time, "Declined" if event.declined else "", event.location))
        )
        title = ElidedLabel(
            event.title or "(no title)",
            "muted" if event.ends <= now or event.declined else "strong",
        )
        words = column(title, ElidedLabel(detail, "caption"), spacing=0)
        stripe = frame(row())
        stripe.setFixedWidth(4)
        stripe.setStyleSheet(f"background: {event.colour}; border-radius: 2px; margin: 2px 0")
        layout = row(stripe, (words, 1), spacing=10, margins=(8, 6, 8, 6))
        if event.begins <= now < event.ends and not event.all_day:
            layout.addWidget(Label("Now", "badge"), 0, Qt.AlignmentFlag.AlignVCenter)
        if clashes:
            layout.addWidget(Glyph("warning", "warning", 16))
        name = f"{event.title}, {detail}{', clashes with another event' if clashes else ''}"
        tile = Tile(name, layout, partial(self.shell.open, event.ref))
        tile.setToolTip(tooltip(name))
        return tile

    def _add_alarm(self, alarm: Alarm) -> None:
        time = ElidedLabel(ring_time(alarm, self.shell.phrasing), "caption")
        words = column(ElidedLabel(alarm.title, "strong"), time, spacing=0)
        glyph = Glyph(
            {"timer": "timer", "reminder": "bell"}.get(alarm.kind, "alarm"), "accent_text"
        )
        layout = row(glyph, (words, 1), spacing=10, margins=(8, 6, 8, 6))
        self._rows.addWidget(Tile(alarm.title, layout, partial(self.shell.open, alarm.ref)))
        self._countdowns.append((alarm, time))

    def _count_down(self) -> None:
        for alarm, label in self._countdowns if self.isVisible() else ():
            label.setText(ring_time(alarm, self.shell.phrasing))
