"""Buttons and inputs, each with an accessible name."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QShortcut, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QFrame,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QStyledItemDelegate,
    QToolButton,
    QWidget,
)

from deskhand.ui.kit import icons, theme
from deskhand.ui.kit.checkable import Checkable
from deskhand.ui.kit.layout import row
from deskhand.ui.kit.text import Label, literal, tooltip

Action = Callable[[], object]
ICON_TONES = {"primary": "on_accent", "danger": "danger", "flat": "accent_text"}


def on_key(widget: QWidget, key: Qt.Key, action: Action) -> None:
    """Act on a key while the widget has the focus."""
    QShortcut(key, widget, context=Qt.ShortcutContext.WidgetShortcut).activated.connect(action)


class Button(Checkable, QPushButton):
    """A push button. Roles: primary, danger, flat, quiet and chip."""

    def __init__(
        self, text: str, on_click: Action | None = None, role: str = "", icon: str = ""
    ) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        if icon:
            self.setIcon(icons.icon(icon, ICON_TONES.get(role, "muted")))
        self.set_label(text)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def set_label(self, text: str) -> None:
        gap = "" if self.icon().isNull() else " "  # Style sheets cannot space an icon from text.
        self.setText(gap + literal(text))
        self.setAccessibleName(text)


class Tile(Button):
    """A button that holds a layout, for a row or a "card" that can be clicked."""

    def __init__(self, name: str, content: QLayout, on_click: Action, role: str = "row") -> None:
        super().__init__("", on_click, f"tile-{role}")
        self._content = content
        self.setAccessibleName(name)
        self.setLayout(content)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()


class IconButton(Checkable, QToolButton):
    """A button with only an icon. `name` is its tooltip, and what a screen reader says."""

    def __init__(
        self, icon: str, name: str, on_click: Action | None = None, tone: str = "muted"
    ) -> None:
        super().__init__()
        self.setIcon(icons.icon(icon, tone, "accent_text"))
        self.setIconSize(QSize(18, 18))
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        if on_click:
            self.clicked.connect(lambda: on_click())


class LineEdit(QLineEdit):
    def __init__(self, name: str, text: str = "", placeholder: str = "") -> None:
        super().__init__(text)
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)

    def add_icon(self, icon: str, name: str, tone: str = "muted") -> None:
        """Put an icon before the text. Qt makes a button of it, which needs a name."""
        action = self.addAction(icons.icon(icon, tone), QLineEdit.ActionPosition.LeadingPosition)
        action.setText(name)
        action.triggered.connect(lambda: self.setFocus())


class SearchField(LineEdit):
    def __init__(self, name: str) -> None:
        super().__init__(name, placeholder=name)
        self.add_icon("magnifying-glass", "Search")
        clear = self.addAction(icons.icon("x"), QLineEdit.ActionPosition.TrailingPosition)
        clear.setText("Clear")
        clear.setVisible(False)
        clear.triggered.connect(self.clear)
        self.textChanged.connect(lambda text: clear.setVisible(bool(text)))
        on_key(self, Qt.Key.Key_Escape, self.clear)


class Choice(QComboBox):
    """A drop-down over `{value: label}`. `chosen` tells only of the user's own choices."""

    chosen = Signal(object)

    def __init__(self, name: str, options: Mapping[Any, str], value: Any = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._add_label(name)
        self.setItemDelegate(QStyledItemDelegate(self))  # The default ignores the style sheet.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.set_options(options, value)
        self.activated.connect(lambda: self.chosen.emit(self.value()))

    def set_options(self, options: Mapping[Any, str], value: Any = None) -> None:
        self._values = list(options)
        self.clear()
        self.addItems(list(options.values()))
        self.set_value(value)

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def set_value(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a page must not change what passes under the pointer.

    def _add_label(self, name: str) -> None:
        """On Linux and macOS, Qt gives the value as the name, and the purpose only by a label."""
        label = Label(literal(name))
        label.setBuddy(self)
        self.setParent(None)  # PySide has made the label our owner, and would hang on the circle.
        label.setParent(self)
        label.hide()


class CheckBox(Checkable, QCheckBox):
    """A check box whose `clicked` a screen reader can bring about."""


class Switch(CheckBox):
    """An on-off switch. Connect to `clicked` to hear only of the user's own changes."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedSize(42, 26)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def hitButton(self, pos: QPoint) -> bool:  # noqa: N802
        return self.rect().contains(pos)

    def paintEvent(self, event: QPaintEvent) -> None:
        track = QRectF(self.rect()).adjusted(3, 3, -3, -3)
        left = track.right() - 18 if self.isChecked() else track.left() + 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            if self.hasFocus():
                painter.setPen(QPen(theme.colour("accent_text"), 1.5))
                painter.drawRoundedRect(track.adjusted(-2, -2, 2, 2), 12, 12)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("accent" if self.isChecked() else "outline"))
            painter.drawRoundedRect(track, 10, 10)
            painter.setBrush(theme.colour("on_accent"))
            painter.drawEllipse(QRectF(left, track.top() + 2, 16, 16))


class Segmented(QFrame):
    """One of a few `{value: label}`, side by side. `chosen` tells of the user's own choices."""

    chosen = Signal(object)

    def __init__(self, name: str, options: Mapping[Any, str], value: Any = None) -> None:
        super().__init__()
        self.setProperty("role", "segments")
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._values = list(options)
        self._group = QButtonGroup(self)
        for number, label in enumerate(options.values()):
            button = Button(label, role="segment")
            button.setCheckable(True)
            button.setAutoExclusive(True)  # Which makes it a radio button to a screen reader.
            button.setChecked(number == 0)
            button.clicked.connect(self._tell)
            self._group.addButton(button, number)
        self.setLayout(row(*self._group.buttons(), spacing=0, margins=2))
        self.set_value(value)

    def value(self) -> Any:
        return self._values[self._group.checkedId()]

    def set_value(self, value: Any) -> None:
        if value in self._values:
            self._group.button(self._values.index(value)).setChecked(True)

    def set_offered(self, value: Any, is_offered: bool) -> None:
        self._group.button(self._values.index(value)).setHidden(not is_offered)

    def _tell(self) -> None:
        self.chosen.emit(self.value())
