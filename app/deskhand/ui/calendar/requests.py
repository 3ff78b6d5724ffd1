"""What a view asks of the page, and the keys and menu that all views share."""

from PySide6.QtCore import QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractScrollArea, QMenu, QWidget

from deskhand.ui.calendar.view_data import is_birthday
from deskhand.ui.kit import icons
from deskhand_tools.calendar.queries.agenda import Occurrence

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
ERASE = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
WIDE_PART = 48
PAGES = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


class Requests(QObject):
    """What the user asks of a calendar view, for the page to carry out.

    Signals:
        create: With `Times`, or with a day for an event at the usual time.
        edit, duplicate, delete: With an `Occurrence`.
        show: Its details, with where it is on the screen, and whether they take the focus.
        hide: Close any details.
        move: With an `Occurrence` and its new `Times`.
        refused: With an `Occurrence` that is read-only.
        go: Make this day the current one.
        list_day: Show all of this day's events.
        step: Go on by this many periods; 0 is today.
    """

    create = Signal(object)
    edit = Signal(object)
    duplicate = Signal(object)
    show = Signal(object, QRect, bool)
    hide = Signal()
    delete = Signal(object)
    move = Signal(object, object)
    refused = Signal(object)
    go = Signal(object)
    list_day = Signal(object)
    step = Signal(int)

    def press(self, key: QKeyEvent, event: Occurrence | None, place: QRect) -> bool:
        """Whether the key was one of those that all views share. `place` is the event's."""
        self.hide.emit()
        if event and key.key() in ENTER:
            self.edit.emit(event)
        elif event and key.key() in ERASE:
            self.delete.emit(event)
        elif event and key.key() == Qt.Key.Key_I:
            self.show.emit(event, place, True)
        elif key.key() == Qt.Key.Key_T and not key.modifiers():
            self.step.emit(0)
        else:
            return False
        return True

    def show_menu(self, parent: QWidget, at: QPoint, event: Occurrence) -> None:
        menu = QMenu(parent)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        place = QRect(at, at)
        menu.addAction(icons.icon("info"), "Details", lambda: self.show.emit(event, place, True))
        edit = menu.addAction(icons.icon("pencil-simple"), "Edit", lambda: self.edit.emit(event))
        edit.setEnabled(not event.read_only)
        copy = menu.addAction(icons.icon("copy"), "Duplicate", lambda: self.duplicate.emit(event))
        copy.setEnabled(not is_birthday(event))
        delete = menu.addAction(icons.icon("trash"), "Delete", lambda: self.delete.emit(event))
        delete.setEnabled(not event.read_only)
        menu.popup(at)


def on_screen(view: QAbstractScrollArea, area: QRect, click: QPoint | None = None) -> QRect:
    """Where an event is, for its details to open beside. Of a wide one, only the clicked part."""
    if area.width() > view.viewport().width() // 3:
        x = click.x() if click else area.x() + WIDE_PART
        area = area.intersected(QRect(x - WIDE_PART // 2, area.y(), WIDE_PART, area.height()))
    return QRect(view.viewport().mapToGlobal(area.topLeft()), area.size())
