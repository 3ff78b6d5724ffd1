"""The frame that dialogs share. Show one with `open()`: nothing here blocks the event loop."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QFormLayout, QLayout, QWidget

from deskhand.ui.kit.controls import Action, Button
from deskhand.ui.kit.focus import move_focus
from deskhand.ui.kit.layout import GUTTER, STRETCH, column, row
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import Label


class Dialog(QDialog):
    """A heading, `body`, a line for errors, and buttons. It deletes itself when closed."""

    def __init__(self, parent: QWidget | None, title: str, width: int = 480) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.heading = Label(title, "heading", wrap=True)
        self.body = column(spacing=12)
        self.error = Banner(role="danger")
        self.buttons = row(STRETCH)
        parts = self.heading, (self.body, 1), self.error, self.buttons
        self.setLayout(column(*parts, spacing=16, margins=GUTTER))

    def add_button(
        self, text: str, action: Action, role: str = "", default: bool = False, left: bool = False
    ) -> Button:
        """Add a button at the foot. Enter presses the `default` one."""
        button = Button(text, action, role)
        self.buttons.insertWidget(0 if left else -1, button)
        button.setDefault(default)
        return button

    def show_error(self, message: str) -> None:
        self.error.show_text(message)
        self.fit()

    def fit(self) -> None:
        """Grow to hold wrapped text, which Qt does not do for a window by itself."""
        if layout := self.layout():
            layout.activate()
            self.resize(self.width(), max(self.height(), layout.totalHeightForWidth(self.width())))

    def sizeHint(self) -> QSize:
        return super().sizeHint().expandedTo(self.minimumSize())  # Text wraps at the real width.

    def focusNextPrevChild(self, forward: bool) -> bool:  # noqa: N802
        return move_focus(self, forward)

    def showEvent(self, event: QShowEvent) -> None:
        self.fit()
        super().showEvent(event)


def form(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    """Labels beside fields. A field with no accessible name takes its label's."""
    layout = QFormLayout()
    layout.setHorizontalSpacing(16)
    layout.setVerticalSpacing(8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in rows:
        label = Label(name, "muted")
        label.setFixedHeight(32)
        if isinstance(field, QWidget) and not field.accessibleName():
            field.setAccessibleName(name)
        layout.addRow(label, field)
    return layout


def confirm(parent: QWidget | None, title: str, text: str, verb: str, action: Action) -> None:
    """Ask before something that Undo cannot take back."""
    dialog = Dialog(parent, title, 420)
    dialog.body.addWidget(Label(text, "muted", wrap=True))
    dialog.add_button("Cancel", dialog.reject, default=True)
    dialog.add_button(verb, dialog.accept, "danger")
    dialog.accepted.connect(action)
    dialog.open()


def pick_files(
    parent: QWidget, title: str, kinds: str, on_picked: Callable[[list[Path]], object], many: bool
) -> None:
    """Open a file chooser. `kinds` is a filter such as "Calendars (*.ics)"."""
    dialog = QFileDialog(parent, title, "", kinds)
    mode = QFileDialog.FileMode
    dialog.setFileMode(mode.ExistingFiles if many else mode.ExistingFile)
    _open(dialog, on_picked)


def pick_destination(
    parent: QWidget, title: str, name: str, on_picked: Callable[[Path], object]
) -> None:
    dialog = QFileDialog(parent, title)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    _open(dialog, lambda paths: on_picked(paths[0]))


def pick_folder(parent: QWidget, title: str, on_picked: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    _open(dialog, lambda paths: on_picked(paths[0]))


def _open(dialog: QFileDialog, on_picked: Callable[[list[Path]], object]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: on_picked([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()
