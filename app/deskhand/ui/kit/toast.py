"""A passing message at the foot of a view, with at most one button."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from deskhand.ui.kit.controls import Action, Button, IconButton
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import row
from deskhand.ui.kit.text import Label, announce, shorten

SHOWN_MS = 7000
FAILURE_SHOWN_MS = 15000
MAX_WIDTH = 640


@dataclass(frozen=True)
class Notice:
    text: str
    button: str = ""
    action: Action | None = None
    failed: bool = False


class Toast(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("toast")
        self.notice = Notice("")
        self._area = parent
        self._glyph = Glyph("check-circle-fill")
        self._label = Label(wrap=True)
        self.button = Button("", self._act, "flat")
        close = IconButton("x", "Dismiss", self.hide, "on_toast")
        self._row = row(self._glyph, (self._label, 1), self.button, close, margins=(16, 6, 6, 6))
        self.setLayout(self._row)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._expire)
        parent.installEventFilter(self)
        self.hide()

    def present(self, notice: Notice) -> None:
        self.notice = notice
        look = (
            ("warning-circle-fill", "#ff8a92") if notice.failed else ("info-fill", "toast_accent")
        )
        self._glyph.set_icon(*look)
        self._label.setText(shorten(notice.text, 400))
        self.button.set_label(notice.button)
        self.button.setVisible(notice.action is not None)
        self.show()
        self._place()
        self.raise_()
        self._timer.start(FAILURE_SHOWN_MS if notice.failed else SHOWN_MS)
        announce(self, notice.text)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self._place()
        return False

    def _place(self) -> None:
        text = self._label.fontMetrics().size(0, self._label.text()).width()
        button = self.button.sizeHint().width() + 8 if self.notice.action else 0
        width = min(text + button + 104, MAX_WIDTH, self._area.width() - 32)
        height = self._row.totalHeightForWidth(width)
        left, top = (self._area.width() - width) // 2, self._area.height() - height - 24
        self.setGeometry(left, top, width, height)

    def _act(self) -> None:
        self.hide()
        if self.notice.action:
            self.notice.action()

    def _expire(self) -> None:
        if self.underMouse() or self.button.hasFocus():
            self._timer.start()
        else:
            self.hide()
