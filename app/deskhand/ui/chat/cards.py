"""A result as a card, with the buttons that fit it."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QWidget

from deskhand.ui.chat import items
from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, column, divider, frame, row
from deskhand.ui.kit.text import Label, shorten, tooltip
from deskhand.ui.shell import PAGE_OF, Shell
from deskhand_tools.core.activity import Change
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.external import ExternalTool
from deskhand_tools.core.result import Card, Item, Kind, Result

FIRST_ITEMS = 6
MORE_ITEMS = 20
LONGEST_WHOLE = 10  # A button to show so few more would save no room.


@dataclass(frozen=True)
class CardStatus:
    """What has become of the things that cards show."""

    changes: dict[int, Change]
    waiting: frozenset[int]
    drafts: frozenset[str]


class CardView(QFrame):
    def __init__(self, shell: Shell, tool: str, card: Card, change_id: int | None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(card.headline)
        self.change_id = change_id
        self._shell, self._card = shell, card
        self._is_list = len(card.items) > 1 or any(item.section for item in card.items)
        only = card.items[0].ref if card.items and not self._is_list else ""
        self.ref = only if only[:1] in PAGE_OF else ""
        editable = change_id is not None and not self.ref.startswith(Kind.MESSAGE)
        self._open = Button("Edit" if editable else "Open", partial(shell.open, self.ref), "flat")
        self._send = Button("Send", partial(shell.call, "send_email", {"draft": self.ref}), "flat")
        self._undo = Button("Undo", partial(shell.undo, change_id), "flat")
        self._undone = Label("Undone", "badge")
        self._items = column(spacing=8)
        self._more = Button("", partial(self._add_items, MORE_ITEMS), "flat")
        self._shown, self._heading = 0, ""
        self._content = frame(column(self._items, spacing=8))
        role = "answer" if card.is_answer else "section" if card.items else "strong"
        headline = Label(card.headline, role, wrap=True, selectable=card.is_answer)
        headline.setMinimumHeight(28)
        top = row((headline, 1), self._undone, self._send, self._open, self._undo, spacing=0)
        if card.items and card.items[0].link:
            top.addWidget(_article_button(card.items[0].link))
        declared = shell.toolbox.find(tool)
        notes = [Label(note, "muted", wrap=True, selectable=True) for note in card.notes]
        words = column(top, self._content, row(self._more, STRETCH), *notes, spacing=4)
        self.setLayout(
            row(tile(declared.icon if declared else "check"), (words, 1), spacing=12, margins=12)
        )
        self._content.setVisible(bool(card.items))
        is_whole = len(card.items) <= LONGEST_WHOLE or card.items[0].section
        self._add_items(len(card.items) if is_whole else FIRST_ITEMS)
        self._show_buttons(change_id is not None, False, self.ref.startswith(Kind.DRAFT))

    def follow(self, status: CardStatus) -> None:
        change = status.changes.get(self.change_id or 0)
        can_undo, undone = bool(change and change.can_undo), bool(change and change.undone)
        self._show_buttons(can_undo, undone, self.ref in status.drafts)

    def _show_buttons(self, can_undo: bool, undone: bool, is_draft: bool) -> None:
        gone = undone or (self.ref.startswith(Kind.DRAFT) and not is_draft)
        self._open.setVisible(bool(self.ref) and not gone)
        self._send.setVisible(is_draft and not undone)
        self._undo.setVisible(can_undo)
        self._undone.setVisible(undone)
        self._content.setEnabled(not undone)

    def _add_items(self, number: int) -> None:
        for item in self._card.items[self._shown : self._shown + number]:
            heading = items.heading_of(item) if self._is_list else ""
            if heading and heading != self._heading:
                self._items.addWidget(items.heading_row(heading))
            elif self._shown and not (item.time or item.colour):
                self._items.addWidget(divider())
            self._heading = heading
            self._items.addWidget(self._item(item))
            self._shown += 1
        left = len(self._card.items) - self._shown
        self._more.set_label(f"Show {min(left, MORE_ITEMS)} more")
        self._more.setVisible(left > 0)

    def _item(self, item: Item) -> QWidget:
        if self._is_list:
            layout = items.listed_row(item, self._shell.phrasing.twelve_hour)
        else:
            layout = items.lone_row(item, self._card.title_of(item))
        if item.ref[:1] in PAGE_OF and not self.ref:
            name = f"Open {shorten(item.title, 60)}"
            button = IconButton("caret-right", name, partial(self._shell.open, item.ref))
            button.setProperty("role", "snug")
            layout.addWidget(button)
        return frame(layout)


class PendingView(QFrame):
    """An action that waits for approval."""

    def __init__(self, shell: Shell, pending: Pending) -> None:
        super().__init__()
        self.setProperty("role", "warning")
        self._shell, self._id, self._tool = shell, pending.id, pending.tool
        self._review = Button("Review", partial(shell.review, pending, self._show_answer))
        self._state = Label("Waits for your approval", "caption", wrap=True)
        words = column(Label(pending.preview.title, "strong", wrap=True), self._state, spacing=0)
        self._rows = column(row((words, 1), self._review), margins=(12, 8, 8, 8))
        self.setLayout(self._rows)

    def follow(self, status: CardStatus) -> None:
        if self._id not in status.waiting:
            self._review.hide()
            self._state.setText("No longer waiting")

    def _show_answer(self, result: Result) -> None:
        if is_for_reading(self._shell, self._tool, result):
            self._rows.addWidget(CardView(self._shell, self._tool, result.card, None))


def is_for_reading(shell: Shell, tool: str, result: Result) -> bool:
    """Whether an approved action gave an article or a server's answer, which no toast can hold."""
    is_external = isinstance(shell.toolbox.find(tool), ExternalTool)
    return is_external or any(item.link for item in result.card.items)


def _article_button(link: str) -> Button:
    """A button for the link, which comes from the connected address, never the text."""
    button = Button("Open article", lambda: QDesktopServices.openUrl(QUrl(link)), "flat")
    button.setToolTip(tooltip(link))
    return button


def tile(icon: str) -> QWidget:
    layout = column(Glyph(icon, "accent_text", 32, "accent_soft"))
    layout.setAlignment(Qt.AlignmentFlag.AlignTop)
    return frame(layout)
