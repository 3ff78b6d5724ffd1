"""Labels and tooltips that show text as it is. Qt's own would take "<b>" for markup."""

import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget


class Label(QLabel):
    """Plain text. Roles: display, title, heading, answer, strong, muted, caption, section,
    badge, accent, danger, warning and success."""

    def __init__(
        self, text: str = "", role: str = "", wrap: bool = False, selectable: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(1)  # One long word must not widen the window.
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setText(text)

    def show_text(self, text: str) -> None:
        """Set the text, and take no room while there is none."""
        self.setText(text)
        if not text or self.parentWidget():
            self.setVisible(bool(text))


class ElidedLabel(Label):
    """One line that ends in an ellipsis where it does not fit."""

    def setText(self, text: str) -> None:  # noqa: N802
        super().setText(" ".join(text.split()))

    def minimumSizeHint(self) -> QSize:
        return QSize(16, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, area.width() + 1
        )
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(area, self.alignment(), text)


def tooltip(text: str) -> str:
    """The value for `setToolTip` or a tooltip role that shows this text literally."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """Escape text for a button, check box or menu, where "&" would mark a shortcut."""
    return " ".join(text.split()).replace("&", "&&")


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def set_role(widget: QWidget, value: object, name: str = "role") -> None:
    """Change a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def announce(widget: QWidget, text: str) -> None:
    """Have a screen reader say something that appeared away from the focus."""
    if QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))
