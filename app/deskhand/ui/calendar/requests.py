"""What a view asks of the page, and the keys and menu that all views share."""

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QWidget

from deskhand.ui.kit import icons
from deskhand_tools.calendar.queries.agenda import Occurrence

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
ERASE = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
PAGES = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


class Requests(QObject):
    """What the user asks of a calendar view, for the page to carry out.

    Signals:
        create: With `Times`, or with a day for an event at the usual time.
        edit, delete: With an `Occurrence`.
        move: With an `Occurrence` and its new `Times`.
        refused: With an `Occurrence` that is read-only.
        go: Make this day the current one.
        list_day: Show all of this day's events.
        step: Go on by this many periods; 0 is today.
    """

    create = Signal(object)
    edit = Signal(object)
    delete = Signal(object)
    move = Signal(object, object)
    refused = Signal(object)
    go = Signal(object)
    list_day = Signal(object)
    step = Signal(int)

    def press(self, key: QKeyEvent, event: Occurrence | None) -> bool:
        """Whether the key was one of those that all views share."""
        if event and key.key() in ENTER:
            self.edit.emit(event)
        elif event and key.key() in ERASE:
            self.delete.emit(event)
        elif key.key() == Qt.Key.Key_T and not key.modifiers():
            self.step.emit(0)
        else:
            return False
        return True

    def show_menu(self, parent: QWidget, at: QPoint, event: Occurrence) -> None:
        menu = QMenu(parent)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        verb = "Show" if event.read_only else "Edit"
        menu.addAction(icons.icon("pencil-simple"), verb, lambda: self.edit.emit(event))
        delete = menu.addAction(icons.icon("trash"), "Delete", lambda: self.delete.emit(event))
        delete.setEnabled(not event.read_only)
        menu.popup(at)
