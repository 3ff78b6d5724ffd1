"""The window: a rail of pages, each built when it is first shown."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QButtonGroup, QMainWindow, QStackedWidget, QWidget

from deskhand.ui.kit import theme
from deskhand.ui.kit.controls import Action
from deskhand.ui.kit.focus import move_focus
from deskhand.ui.kit.layout import column, frame, row
from deskhand.ui.kit.toast import Toast
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand.ui.window.dropping import DropZone
from deskhand.ui.window.page_button import PageButton
from deskhand.ui.window.status import StatusStrip

MINIMUM_SIZE = QSize(880, 580)
USUAL_SIZE = QSize(1280, 800)
FRAME = QSize(16, 48)  # Room for the title bar, whose size is unknown until the window shows.


@dataclass(frozen=True)
class PageEntry:
    title: str
    icon: str
    page: str


PAGES = {
    "assistant": PageEntry("Assistant", "chat-circle-dots", "deskhand.ui.chat.page:AssistantPage"),
    "calendar": PageEntry("Calendar", "calendar-blank", "deskhand.ui.calendar.page:CalendarPage"),
    "tasks": PageEntry("Tasks", "check-circle", "deskhand.ui.tasks.page:TasksPage"),
    "mail": PageEntry("Mail", "envelope-simple", "deskhand.ui.mail.page:MailPage"),
    "alarms": PageEntry("Alarms", "alarm", "deskhand.ui.alarms.page:AlarmsPage"),
    "contacts": PageEntry("Contacts", "users", "deskhand.ui.contacts.page:ContactsPage"),
    "activity": PageEntry(
        "Activity", "clock-counter-clockwise", "deskhand.ui.activity.page:ActivityPage"
    ),
    "settings": PageEntry("Settings", "gear-six", "deskhand.ui.settings.page:SettingsPage"),
}


class MainWindow(QMainWindow):
    """The window. A listener to `close_requested` keeps it open by ignoring the event."""

    close_requested = Signal(object)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.shell = shell
        shell.window = self
        self.setWindowTitle("Deskhand")
        self.setWindowIcon(theme.app_icon())
        self.setMinimumSize(MINIMUM_SIZE)
        self.resize(USUAL_SIZE.boundedTo(self.screen().availableSize() - FRAME))
        self._pages: dict[str, Page] = {}
        self._buttons: dict[str, PageButton] = {}
        self._stack = QStackedWidget()
        area = frame(row(self._stack))
        self.toast = Toast(area)  # In the stack, a screen reader would find only the pages.
        self.status = StatusStrip(shell)
        pages = row(self._rail(), (area, 1), spacing=0)
        self.setCentralWidget(frame(column((pages, 1), self.status, spacing=0)))
        DropZone(self, shell)
        shell.import_requested.connect(self._import)
        shell.navigated.connect(self.go)
        shell.noticed.connect(self.toast.present)
        self._add_shortcuts()

    def page(self, key: str) -> Page:
        if key not in self._pages:
            self._pages[key] = resolve_name(PAGES[key].page)(self.shell)
            self._stack.addWidget(self._pages[key])
        return self._pages[key]

    def current(self) -> Page:
        page = self._stack.currentWidget()
        assert isinstance(page, Page)
        return page

    def go(self, key: str, ref: str = "") -> None:
        page = self.page(key)
        self._stack.setCurrentWidget(page)
        self._buttons[key].setChecked(True)
        self.toast.raise_()
        if not self._buttons[key].hasFocus():
            page.setFocus()
        if ref:
            page.open(ref)

    def present(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def focusNextPrevChild(self, forward: bool) -> bool:  # noqa: N802
        return move_focus(self, forward)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.close_requested.emit(event)

    def _import(self, paths: list[Path]) -> None:
        from deskhand.ui.importing import start_import

        start_import(self, self.shell, paths)

    def _rail(self) -> QWidget:
        layout = column(spacing=4, margins=(6, 12, 7, 8))
        group = QButtonGroup(self)
        for number, (key, place) in enumerate(PAGES.items(), 1):
            keys = QKeySequence(f"Ctrl+{number}")
            button = self._buttons[key] = PageButton(place.title, place.icon, keys)
            button.clicked.connect(lambda _=False, key=key: self.go(key))
            self._shortcut(keys, partial(self.go, key))
            group.addButton(button)
            if key == "settings":
                layout.addStretch(1)
            layout.addWidget(button)
        rail = frame(layout)
        rail.setObjectName("rail")
        rail.setAccessibleName("Pages")
        return rail

    def _add_shortcuts(self) -> None:
        standard = QKeySequence.StandardKey
        self._shortcut(standard.Undo, self.shell.undo)
        self._shortcut(standard.Redo, self.shell.redo)
        self._shortcut(standard.New, lambda: self.current().create_new())
        self._shortcut(standard.Find, lambda: self.current().focus_search())
        self._shortcut(standard.Open, self.shell.import_files)
        self._shortcut(QKeySequence("Ctrl+,"), partial(self.go, "settings"))

    def _shortcut(self, keys: QKeySequence | QKeySequence.StandardKey, action: Action) -> None:
        QShortcut(keys, self).activated.connect(lambda: action())
