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

from deskhand.agent import events as e
from deskhand.ui.chat.chat import Chat
from deskhand.ui.chat.request_edit import RequestEdit
from deskhand.ui.chat.time_hint import TimeHint
from deskhand.ui.chat.transcript import Tail, Transcript
from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, column, divider, frame, row, scrolled
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import Label
from deskhand.ui.kit.toast import Notice
from deskhand.ui.shell import Shell

WIDTH, MAX_RESULTS_HEIGHT, RADIUS, BORDER = 680, 420, 14, 2
# Opened again within this time, the box still takes follow-ups such as "make it 4".
FOLLOW_UP_SECONDS = 120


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
        self.edit = RequestEdit(self.chat, "Ask Deskhand")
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
        self.show_notice(Notice(""))
        self._fit()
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

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.chat.busy:
            self.chat.stop()
        else:
            self.hide()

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
        line = row(Glyph("sparkle", "accent_text", 24), (self.edit, 1), spacing=12, margins=16)
        foot = row((self.hint, 1), self._keys, self._expand, margins=(20, 4, 12, 4))
        self.hint.setFixedHeight(26)
        box = frame(column(line, self._results, divider(), foot, spacing=0))
        box.setObjectName("quick")
        self._outer = row(box)
        self.setLayout(self._outer)
        for watched in (box, self._area.widget()):
            if watched:
                watched.installEventFilter(self)
        Tail(self._area, self.transcript)

    def _wire(self) -> None:
        self.edit.textChanged.connect(lambda: self.hint.follow(self.edit.toPlainText()))
        self.chat.busy_changed.connect(self._show_state)
        self.chat.happened.connect(self._happened)
        self._shell.navigated.connect(self.hide)
        QShortcut(QKeySequence.StandardKey.Undo, self).activated.connect(lambda: self._shell.undo())
        # The shortcut's own key grab takes the focus away for an instant.
        self._leave = QTimer(self, singleShot=True, interval=300)
        self._leave.timeout.connect(self._hide_if_left)
        self._show_state()

    def _happened(self, event: e.Event) -> None:
        if isinstance(event, e.Asked):
            self.show_notice(Notice(""))
        elif isinstance(event, e.ApprovalNeeded | e.Question | e.Failed) and not self.isVisible():
            self.present()

    def _show_state(self) -> None:
        busy = self.chat.busy
        self._keys.setText("Esc stops" if busy else "Enter asks  ·  Up recalls  ·  Esc closes")
        self._expand.setVisible(not busy and self.chat.conversation.id is not None)
        empty = self.transcript.is_empty()
        self.edit.setPlaceholderText(
            "Ask Deskhand" if empty else "Follow up, or ask something else"
        )
        self._fit()

    def _fit(self) -> None:
        quiet = self._news.isHidden() and self._problem.isHidden()
        self._results.setVisible(not (quiet and self.transcript.is_empty()))
        wanted = self._inside.totalHeightForWidth(WIDTH - 2 * BORDER)
        self._area.setFixedHeight(min(max(wanted, 0), MAX_RESULTS_HEIGHT))
        self.setFixedSize(WIDTH, self._outer.sizeHint().height())

    def _is_held(self) -> bool:
        return self.chat.busy or any(one.isVisible() for one in self.findChildren(QDialog))

    def _hide_if_left(self) -> None:
        if not self.isActiveWindow() and not self._is_held():
            self.hide()

    def _open_in_window(self) -> None:
        self._shell.go("assistant", str(self.chat.conversation.id))
