"""The quick box: one line that floats over whatever the user is doing."""

import time

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QCursor,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainterPath,
    QRegion,
    QResizeEvent,
    QShortcut,
)
from PySide6.QtWidgets import QDialog, QWidget

from deskhand import quick_entry
from deskhand.agent import events as e
from deskhand.ui.chat.chat import Chat
from deskhand.ui.chat.entry_bar import EntryBar
from deskhand.ui.chat.request_edit import RequestEdit
from deskhand.ui.chat.time_hint import TimeHint
from deskhand.ui.chat.transcript import Tail, Transcript
from deskhand.ui.dictation.voice_input import VoiceInput
from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.focus import move_focus
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, column, divider, frame, row, scrolled
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import Label
from deskhand.ui.kit.toast import Notice
from deskhand.ui.shell import Shell
from deskhand_tools.errors import ToolError

WIDTH, MAX_RESULTS_HEIGHT, RADIUS, BORDER = 680, 420, 14, 2
# Opened again within this time, the box still takes follow-ups such as "make it 4".
FOLLOW_UP_SECONDS = 120
NEXT_KIND = "Ctrl+K"


class QuickBox(QWidget):
    def __init__(self, shell: Shell) -> None:
        kind = Qt.WindowType
        super().__init__(None, kind.Tool | kind.FramelessWindowHint | kind.WindowStaysOnTopHint)
        self.setWindowTitle("Deskhand quick box")
        # X11 may have no compositor, and would then draw clear corners black.
        self._masked = QGuiApplication.platformName() == "xcb"
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground, not self._masked)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self._shell = shell
        self.chat = Chat(shell, self)
        self.edit = RequestEdit(self.chat, "Ask Deskhand", self._take)
        self.voice = VoiceInput(shell, self.edit, self, margins=(16, 0, 16, 12))
        self.entry = EntryBar(shell)
        self._is_adding = False
        self.edit.setObjectName("quick-line")
        self.hint = TimeHint(shell)
        self.transcript = Transcript(shell, self.chat, latest_only=True)
        self._keys = Label(role="caption")
        self._expand = Button("Open in window", self._open_in_window, "quiet")
        self._news, self._problem = Banner(), Banner(role="danger")
        self._inside = column(
            self.transcript, self._news, self._problem, STRETCH, spacing=4, margins=(16, 4, 16, 8)
        )
        self._area = scrolled(self._inside)
        self._results = frame(column(divider(), self._area, spacing=0))
        self._lay_out()
        self._wire()

    def prepare(self) -> None:
        """Do ahead of time what would slow the first showing."""
        self.ensurePolished()
        self.winId()
        self._fit()

    def toggle(self) -> None:
        if self.isVisible() and (self.isActiveWindow() or not self._is_held()):
            self.hide()
        else:
            self.present()

    def present(self) -> None:
        idle = time.monotonic() - self.chat.last_active
        if idle > FOLLOW_UP_SECONDS and not (self.chat.busy or self.transcript.is_empty()):
            self.chat.switch_to()
        if not self.isVisible() and self.edit.document().isEmpty():
            self.entry.pick(None)
        self.show_notice(Notice(""))
        if not self.isVisible():
            screen = (QGuiApplication.screenAt(QCursor.pos()) or self.screen()).availableGeometry()
            self.move(screen.center().x() - WIDTH // 2, screen.top() + screen.height() // 5)
        self.show()
        self.raise_()
        self.activateWindow()
        self.edit.setFocus()
        self.edit.expect()

    def show_notice(self, notice: Notice) -> None:
        self._news.show_text("" if notice.failed else notice.text)
        self._problem.show_text(notice.text if notice.failed else "")
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.chat.busy:
            self.chat.stop()
        else:
            self.hide()

    def focusNextPrevChild(self, forward: bool) -> bool:  # noqa: N802
        return move_focus(self, forward)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self._leave.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._masked:
            outline = QPainterPath()
            outline.addRoundedRect(QRectF(self.rect()), RADIUS, RADIUS)
            self.setMask(QRegion(outline.toFillPolygon().toPolygon()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return False

    def _lay_out(self) -> None:
        sparkle = Glyph("sparkle", "accent_text", 24)
        line = row(sparkle, (self.edit, 1), self.voice.button, spacing=12, margins=(16, 14, 14, 14))
        foot = row(self.entry.switch, STRETCH, self._keys, self._expand, margins=(12, 6, 16, 6))
        self._hint_row = frame(row(self.hint, margins=(20, 0, 16, 8)))
        self.hint.setFixedHeight(20)
        parts = line, self.voice, self._hint_row, self.entry, self._results, divider(), foot
        box = frame(column(*parts, spacing=0))
        box.setObjectName("quick")
        self._outer = row(box)
        self.setLayout(self._outer)
        for watched in (box, self._area.widget()):
            if watched:
                watched.installEventFilter(self)
        Tail(self._area, self.transcript)

    def _wire(self) -> None:
        self.edit.textChanged.connect(self._typed)
        self.entry.changed.connect(self._show_state)
        self.hint.changed.connect(self._show_state)
        self.voice.changed.connect(self._show_state)
        QShortcut(QKeySequence(NEXT_KIND), self).activated.connect(self.entry.cycle)
        self.chat.busy_changed.connect(self._show_state)
        self._shell.worker.activity_changed.connect(self._show_state)
        self.chat.happened.connect(self._happened)
        self._shell.navigated.connect(self.hide)
        QShortcut(QKeySequence.StandardKey.Undo, self).activated.connect(lambda: self._shell.undo())
        # The shortcut's own key grab takes the focus away for an instant.
        self._leave = QTimer(self, singleShot=True, interval=300)
        self._leave.timeout.connect(self._hide_if_left)
        self._show_state()

    def _typed(self) -> None:
        self.hint.follow(self.edit.toPlainText())
        self.entry.follow(self.edit.toPlainText())

    def _take(self, text: str) -> bool:
        """A line for quick entry stays in the field until it is stored, so a refusal loses none."""
        if not self.entry.is_on:
            return self.chat.ask(text)
        if text.strip() and not self._is_adding:
            try:
                call = quick_entry.call_for(self.entry.line())
            except ToolError as error:
                self._refused(str(error))
            else:
                self._is_adding = True
                self.chat.run(text.strip(), call, lambda _: self._added(text), self._refused)
        return False

    def _added(self, text: str) -> None:
        self._is_adding = False
        self.edit.set_text(self.edit.toPlainText().removeprefix(text))
        self.entry.pick(None)

    def _refused(self, problem: str) -> None:
        self._is_adding = False
        self.show_notice(Notice(problem, failed=True))

    def _happened(self, event: e.Event) -> None:
        if isinstance(event, e.Asked):
            self.show_notice(Notice(""))
        elif isinstance(event, e.ApprovalNeeded | e.Question | e.Failed) and not self.isVisible():
            self.present()

    def _show_state(self) -> None:
        busy = self.chat.busy
        enter = "adds" if self.entry.is_on else "queues" if busy else "asks"
        switch = QKeySequence(NEXT_KIND).toString(QKeySequence.SequenceFormat.NativeText)
        escape = "stops" if busy else "closes"
        usual = f"Enter {enter}  ·  {switch} switches  ·  Esc {escape}"
        self._keys.setText("Esc cancels" if self.voice.is_active else usual)
        self._hint_row.setVisible(bool(self.hint.label.text()) and not self.entry.is_on)
        self._expand.setVisible(not busy and self.chat.conversation.id is not None)
        self.edit.setPlaceholderText(self._invitation())
        self._fit()

    def _invitation(self) -> str:
        if self.entry.is_on:
            return "Lunch with Sam on Friday at 1, buy milk, or tea 4 min"
        if self._shell.worker.activity and not self.chat.busy:
            return "The model is loading. Ask, or pick a kind below to add at once"
        return "Ask Deskhand" if self.transcript.is_empty() else "Follow up, or ask something else"

    def _fit(self) -> None:
        quiet = self._news.isHidden() and self._problem.isHidden()
        self._results.setVisible(not (quiet and self.transcript.is_empty()))
        wanted = self._inside.totalHeightForWidth(WIDTH - 2 * BORDER)
        self._area.setFixedHeight(min(max(wanted, 0), MAX_RESULTS_HEIGHT))
        wrapped = self._outer.totalHeightForWidth(WIDTH)  # Negative if no text in it wraps.
        self.setFixedSize(WIDTH, wrapped if wrapped > 0 else self._outer.sizeHint().height())

    def _is_held(self) -> bool:
        has_dialog = any(one.isVisible() for one in self.findChildren(QDialog))
        return self.chat.busy or self._is_adding or has_dialog

    def _hide_if_left(self) -> None:
        if not self.isActiveWindow() and not self._is_held():
            self.hide()

    def _open_in_window(self) -> None:
        self._shell.go("assistant", str(self.chat.conversation.id))
