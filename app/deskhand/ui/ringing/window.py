"""The small window that shows what is ringing, and what was missed."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from deskhand.ui.calendar.meetings.joining import JoinButton
from deskhand.ui.kit import theme
from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.focus import move_focus
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, column, frame, row, scrolled
from deskhand.ui.kit.text import Label, announce, shorten
from deskhand.ui.shell import Shell
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.alarms.ringing import Ring
from deskhand_tools.core.result import Kind
from deskhand_tools.meetings.links import Link
from deskhand_tools.text.phrasing import Phrasing, count

WIDTH, MAX_HEIGHT, MISSED_LINES = 440, 600, 8
FRAME = 48  # Room for the title bar, whose size is unknown until the window shows.
ICONS = {AlarmKind.ALARM: "alarm", AlarmKind.TIMER: "timer", AlarmKind.REMINDER: "bell"}


class Answer(Enum):
    DISMISS = auto()
    DONE = auto()
    SNOOZE = auto()
    SKIP = auto()
    OFF = auto()


class RingingWindow(QFrame):
    """Shows what is ringing. Closing it dismisses everything in it.

    It does not take the keyboard, or a key meant for another program could answer it.
    """

    answered = Signal(object, object)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.setObjectName("ringing")
        self.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setWindowTitle("Deskhand alarm")
        self.setWindowIcon(theme.app_icon())
        self._shell = shell
        self._cards: dict[Ring | None, QWidget] = {}
        self._missed: list[Ring] = []
        self._list = column(STRETCH, margins=12)
        self.setLayout(row(scrolled(self._list)))
        QShortcut(QKeySequence.StandardKey.Cancel, self).activated.connect(self.close)

    def focusNextPrevChild(self, forward: bool) -> bool:  # noqa: N802
        return move_focus(self, forward)

    def add(self, ring: Ring, comes_again: bool, call: Link | None = None) -> None:
        def button(text: str, answer: Answer, role: str = "") -> Button:
            return Button(text, partial(self.answered.emit, ring, answer), role)

        title = Label(shorten(ring.title, 300), "title", wrap=True)
        time = f"{ring.kind.capitalize()}, {self._shell.phrasing.time(ring.due)}"
        words = column(title, Label(shorten(ring.detail or time, 300), "muted", True), spacing=0)
        icon = "check-circle" if ring.ref.startswith(Kind.TASK) else ICONS[ring.kind]
        top = row(Glyph(icon, "on_accent", 48, "accent"), (words, 1), spacing=16)
        dismiss = button("Dismiss", Answer.DISMISS, "" if ring.can_be_done else "primary")
        main = row(button(snooze_label(self._shell), Answer.SNOOZE), dismiss)
        if ring.can_be_done:
            main.addWidget(button("Done", Answer.DONE, "primary"))
        layout = column(top, 8, main, margins=16)
        if comes_again:
            skip = button("Skip the next one", Answer.SKIP, "flat")
            layout.addLayout(row(skip, button("Switch off", Answer.OFF, "flat")))
        join = JoinButton(self._shell)
        layout.insertWidget(2, join)
        join.joined.connect(dismiss.click)  # Or it would ring into the call.
        card = frame(layout, "card")
        join.show_link(call)  # Only now that it has a parent, or it would be a window.
        self._insert(ring, card, ring.title)

    def add_missed(self, rings: Sequence[Ring]) -> None:
        missed = [*self._missed, *rings]
        self.remove(None)
        self._missed = missed
        why = "Deskhand was off, or the computer was asleep."
        words = column(
            Label(missed_title(missed), "heading"), Label(why, "caption", True), spacing=0
        )
        top = row(Glyph("moon", "warning", 48, "warning_soft"), (words, 1), spacing=16)
        lines = Label(missed_lines(missed, self._shell.phrasing), wrap=True)
        buttons = row(Button("Got it", partial(self.remove, None)))
        if any(ring.can_be_done for ring in missed):
            buttons.insertWidget(0, Button("Show what is overdue", self._show_overdue))
        layout = column(top, lines, buttons, spacing=12, margins=16)
        self._insert(None, frame(layout, "card"), missed_title(missed))

    def remove(self, ring: Ring | None) -> None:
        """Remove a ring, or with None the summary of missed ones."""
        if ring is None:
            self._missed = []
        if card := self._cards.pop(ring, None):
            self._list.removeWidget(card)
            card.hide()
            card.deleteLater()
            self._fit()

    def present(self) -> None:
        """Come to the front and take the keyboard, because the user asked."""
        if self._cards:
            self.showNormal()
            self.raise_()
            self.activateWindow()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.remove(None)
        if event.spontaneous() or self.isActiveWindow():  # Quitting answers nothing.
            for ring in list(self._cards):
                self.answered.emit(ring, Answer.DISMISS)

    def _show_overdue(self) -> None:
        self.remove(None)
        self._shell.go("tasks", "today")

    def _insert(self, key: Ring | None, card: QWidget, spoken: str) -> None:
        self._cards[key] = card
        self._list.insertWidget(0 if key else self._list.count() - 1, card)
        card.show()
        self._fit()
        self.showNormal()
        self.raise_()
        announce(self, spoken)

    def _fit(self) -> None:
        if self._cards:
            self.ensurePolished()
            most = min(MAX_HEIGHT, self.screen().availableSize().height() - FRAME)
            self.setFixedSize(WIDTH, min(self._list.totalHeightForWidth(WIDTH), most))
            if self.isVisible():
                self._keep_on_screen()
        else:
            self.hide()

    def _keep_on_screen(self) -> None:
        """A window grows downwards, so one near the foot of the screen moves up."""
        room, place = self.screen().availableGeometry(), self.frameGeometry()
        x = max(room.left(), min(place.left(), room.right() + 1 - place.width()))
        y = max(room.top(), min(place.top(), room.bottom() + 1 - place.height()))
        if (x, y) != (place.left(), place.top()):
            self.move(x, y)


def snooze_label(shell: Shell) -> str:
    return f"Snooze {shell.settings.preferences.snooze_minutes} min"


def missed_title(rings: Sequence[Ring]) -> str:
    kinds = {ring.kind for ring in rings}
    return f"You missed {count(len(rings), kinds.pop().value if len(kinds) == 1 else 'alarm')}"


def missed_lines(rings: Sequence[Ring], phrasing: Phrasing) -> str:
    latest, earlier = rings[-MISSED_LINES:], len(rings) - MISSED_LINES
    lines = [f"{phrasing.moment(ring.due)}  ·  {shorten(ring.title, 80)}" for ring in latest]
    return "\n".join([*lines, f"and {earlier:,} earlier"] if earlier > 0 else lines)
