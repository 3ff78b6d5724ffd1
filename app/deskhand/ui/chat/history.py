"""The saved conversations."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu

from deskhand.agent.conversation import Heading
from deskhand.ui.chat.chat import Chat
from deskhand.ui.kit import theme
from deskhand.ui.kit.dialogs import confirm
from deskhand.ui.kit.layout import column, row
from deskhand.ui.kit.panels import StateView
from deskhand.ui.kit.text import Label, tooltip
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell

ID = Qt.ItemDataRole.UserRole


class History(Page):
    def __init__(self, shell: Shell, chat: Chat) -> None:
        super().__init__(shell)
        self.setProperty("role", "sidebar")
        self.setFixedWidth(232)
        self._chat = chat
        self.list = QListWidget()
        self.list.setAccessibleName("Conversations")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemClicked.connect(self._pick)
        self.list.itemActivated.connect(self._pick)
        self._delete = QAction("Delete conversation", self.list)
        self._delete.setShortcut(QKeySequence.StandardKey.Delete)
        self._delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._delete.triggered.connect(self._confirm_delete)
        self.list.addAction(self._delete)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._show_menu)
        self._state = StateView(self.list)
        title = Label("Conversations", "strong")
        title.setMinimumHeight(64)
        self.setLayout(column(row(9, title), self._state, spacing=0, margins=(8, 0, 8, 8)))
        chat.replaced.connect(self._mark_current)

    def refresh(self) -> None:
        self.load(lambda _: self.shell.services.conversations.headings(), self._show, self._state)

    def _show(self, headings: list[Heading]) -> None:
        phrasing, scroll = self.shell.phrasing, self.list.verticalScrollBar().value()
        self.list.clear()
        last_day = ""
        for heading in headings:
            age = (phrasing.now.date() - phrasing.local(heading.updated).date()).days
            day = {0: "Today", 1: "Yesterday"}.get(age) or phrasing.day(heading.updated)
            if day != last_day:
                last_day, item = day, QListWidgetItem(day, self.list)
                item.setFlags(Qt.ItemFlag.NoItemFlags)
                item.setFont(theme.font("caption", bold=True))
            item = QListWidgetItem(heading.title, self.list)
            item.setData(ID, heading.id)
            item.setToolTip(tooltip(heading.title))
        self._mark_current()
        self.list.verticalScrollBar().setValue(scroll)
        if headings:
            self._state.show_content()
        else:
            self._state.show_empty("chats-circle", "None yet", "They will be kept here.")

    def _mark_current(self) -> None:
        ids = [self.list.item(place).data(ID) for place in range(self.list.count())]
        current = self._chat.conversation.id
        self.list.setCurrentRow(ids.index(current) if current and current in ids else -1)

    def _pick(self, item: QListWidgetItem) -> None:
        if (number := item.data(ID)) and number != self._chat.conversation.id:
            self._chat.open_saved(number)

    def _show_menu(self, place: QPoint) -> None:
        item = self.list.itemAt(place)
        if item and item.data(ID):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(self._delete)
            menu.popup(self.list.viewport().mapToGlobal(place))

    def _confirm_delete(self) -> None:
        item = self.list.currentItem()
        if item and (number := item.data(ID)):
            text = f"“{item.text()}” is erased. What it changed stays as it is."
            confirm(self, "Delete this conversation?", text, "Delete", lambda: self._erase(number))

    def _erase(self, number: int) -> None:
        self.shell.conversation_dropped.emit(number)
        delete = partial(self.shell.services.conversations.delete, number)
        self.shell.worker.between_turns(delete, None, self.shell.fail)
