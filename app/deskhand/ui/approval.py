"""The dialog that stands before every change to an account."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QTextEdit, QWidget

from deskhand.agent.events import Approved
from deskhand.ui.kit.dialogs import Dialog, form
from deskhand.ui.kit.layout import STRETCH, column, scrolled
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import Label
from deskhand.ui.threads.jobs import Jobs
from deskhand.visible import reveal
from deskhand_tools.core.approval import Field, Pending, Preview
from deskhand_tools.core.toolbox import Toolbox

GUARD_MS = 900
WIDTH, WIDEST = 600, 920
SCREEN_MARGIN = 64  # For the title bar, and so that it does not touch the edges.
CHECK_AGAIN = "This is how your changes were read. Check it, then approve again."
HIDDEN = "This holds hidden characters. Each is shown by its number, such as [U+200B]."


class FieldView(QTextEdit):
    """One field, grown to its whole value so that no recipient or line is out of sight."""

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field = field
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.setAccessibleName(field.label)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(1)
        if not field.key:
            self.setReadOnly(True)
            self.setStyleSheet("background: transparent; border-color: transparent")
        self.setPlainText(reveal(field.value))
        self._original = self.toPlainText()
        self.textChanged.connect(self._fit)

    def edit(self) -> str | None:
        """The text as it is shown, if the user changed it."""
        return None if self.toPlainText() == self._original else self.toPlainText()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        least = 120 if self.field.long and self.field.key else 32
        self.setFixedHeight(max(least, round(self.document().size().height()) + 12))


class ApprovalDialog(Dialog):
    """Emits `answered` exactly once: `Approved`, or None for any other way of closing.

    Edits are tried out first. If they are refused, or come out as other than what was typed (a
    name becomes an address), the dialog stays open and shows that.
    """

    answered = Signal(object)

    def __init__(
        self, parent: QWidget | None, pending: Pending, toolbox: Toolbox, jobs: Jobs
    ) -> None:
        preview = pending.preview
        super().__init__(parent, reveal(preview.title), WIDTH)
        self.pending = pending
        self._toolbox, self._jobs = toolbox, jobs
        self._answered = False
        self._warned: dict[str, Banner] = {}
        account = Field("Account", preview.account or "This computer")
        self.fields = [FieldView(field) for field in (account, *preview.fields)]
        rows = form(*((reveal(view.field.label), view) for view in self.fields))
        self._content = column(rows, STRETCH)
        self._area = scrolled(self._content, "What you approve")
        self._area.setMinimumHeight(32)
        self.body.addWidget(self._area, 1)
        self._warn(preview)
        self.buttons.insertWidget(0, Label("Nothing happens until you approve.", "caption"))
        self.decline = self.add_button("Cancel", self.reject)
        self.approve = self.add_button(preview.verb, self._approve, "primary")
        self.decline.setFocus()
        self._guard = QTimer(self, singleShot=True, interval=GUARD_MS)
        self._guard.timeout.connect(lambda: self.approve.setEnabled(True))
        self.approve.setEnabled(False)
        if content := self._area.widget():
            content.installEventFilter(self)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._hold()
        if not event.spontaneous():
            self._place(self._middle())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Follow the fields, whose heights change as they are laid out and as the user types."""
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self._grow()
        return False

    def done(self, result: int) -> None:
        self._answer(None)
        super().done(result)

    def _hold(self) -> None:
        """Give the user a moment to read, before the button can be pressed."""
        self._area.setEnabled(True)
        self._guard.start()
        self._grow()

    def _grow(self) -> None:
        """Show all the fields if the screen has room: taller first, and then wider."""
        room, middle = self.screen().availableGeometry(), self.frameGeometry().center()
        tallest, before = room.height() - SCREEN_MARGIN, self.size()
        if self._whole_height() > tallest:
            widest = min(WIDEST, room.width() - SCREEN_MARGIN)
            self.resize(max(self.width(), widest), self.height())
        self.resize(self.width(), min(self._whole_height(), tallest))
        if self.size() != before:
            self._place(middle)

    def _whole_height(self) -> int:
        """The height at which nothing scrolls. It does not wait for the window manager."""
        for layout in (self.layout(), self._content, self._content):  # Widths first, then heights.
            assert layout is not None
            layout.activate()
        return self.height() - self._area.height() + self._content.sizeHint().height()

    def _middle(self) -> QPoint:
        """That of its window, or of the screen while the window is out of sight."""
        parent = self.parentWidget()
        window = parent.window() if parent else None
        if window and window.isVisible() and not window.isMinimized():
            return window.frameGeometry().center()
        return self.screen().availableGeometry().center()

    def _place(self, middle: QPoint) -> None:
        """Centre it on the point, as far as it then stays on the screen."""
        room = (QGuiApplication.screenAt(middle) or self.screen()).availableGeometry()
        place = self.frameGeometry()
        place.moveCenter(middle)
        left = max(room.left(), min(place.left(), room.right() + 1 - place.width()))
        self.move(left, max(room.top(), min(place.top(), room.bottom() + 1 - place.height())))

    def _warn(self, preview: Preview) -> bool:
        """Show the preview's warnings, and return whether any is new."""
        hidden = reveal(preview.text()) != preview.text().replace("\r\n", "\n")
        warnings = (*preview.warnings, *([HIDDEN] if hidden else []))
        new = [warning for warning in warnings if warning not in self._warned]
        for warning in new:
            self._warned[warning] = Banner(reveal(warning), "warning")
            self.body.addWidget(self._warned[warning])
        for stale in self._warned.keys() - {*warnings, HIDDEN}:
            self._warned.pop(stale).hide()
        return bool(new)

    def _edits(self) -> dict[str, str]:
        edits = ((view.field.key, view.edit()) for view in self.fields if view.field.key)
        return {key: text for key, text in edits if text is not None}

    def _approve(self) -> None:
        if not (edits := self._edits()):
            self._accept()
            return
        self.decline.setFocus()
        self.approve.setEnabled(False)
        self._area.setEnabled(False)
        work = partial(self._toolbox.preview_edits, self.pending, edits)
        self._jobs.start("write", work, self._previewed, self._refused)

    def _previewed(self, preview: Preview) -> None:
        """Show how the edits were read, in every field: encryption, say, follows the recipient."""
        values = {field.key or field.label: reveal(field.value) for field in preview.fields}
        differs = self._warn(preview)
        for view in self.fields:
            key, shown = view.field.key, view.toPlainText()
            value = values.get(key or view.field.label, "" if key else shown)
            if value.split() != shown.split():
                view.setPlainText(value)
                differs = True
        if differs:
            self._refused(CHECK_AGAIN)
        else:
            self._accept()

    def _refused(self, problem: str) -> None:
        self.show_error(problem)
        self._hold()

    def _accept(self) -> None:
        self._answer(Approved(self.pending.id, tuple(self._edits().items())))
        self.accept()

    def _answer(self, answer: Approved | None) -> None:
        if not self._answered:
            self._answered = True
            self.hide()
            self.answered.emit(answer)
