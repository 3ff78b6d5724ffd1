"""A button of the window's rail: an icon over the page's name."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from deskhand.ui.kit import icons, theme
from deskhand.ui.kit.checkable import Checkable
from deskhand.ui.kit.painting import CENTRE, Brush

ICON, WIDTH, PADDING, RADIUS = 22, 64, 8, 10


class PageButton(Checkable, QAbstractButton):
    """A radio button to a screen reader. A QToolButton would be a check box, whatever its group."""

    def __init__(self, title: str, icon: str, keys: QKeySequence) -> None:
        super().__init__()
        self._icon = icon
        self.setText(title)
        self.setAccessibleName(title)
        self.setToolTip(keys.toString(QKeySequence.SequenceFormat.NativeText))
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        words = QFontMetrics(theme.font("small", bold=True)).size(0, self.text())
        return QSize(max(WIDTH, words.width() + 4), ICON + words.height() + 2 * PADDING + 2)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, is_current = self.rect(), self.isChecked()
        tone = "accent_text" if is_current else "muted"
        with QPainter(self) as painter:
            brush = Brush(painter)
            if is_current or self.underMouse():
                brush.fill(area, "accent_soft" if is_current else "pressed", RADIUS)
            if self.hasFocus():
                brush.ring(area, radius=RADIUS)
            icons.draw(painter, QRect(0, PADDING, area.width(), ICON), self._icon, tone)
            painter.setFont(theme.font("small", bold=is_current))
            painter.setPen(theme.colour(tone))
            painter.drawText(area.adjusted(0, ICON + PADDING, 0, -4), CENTRE, self.text())
