"""The Tasks page's side bar of views and lists, and the dialog that adds or changes a list."""

from functools import partial

from PySide6.QtCore import QRect, QSize, Signal
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from deskhand.ui.kit import icons, theme
from deskhand.ui.kit.controls import LineEdit
from deskhand.ui.kit.dialogs import form
from deskhand.ui.kit.painting import RIGHT, Brush, Index, PaintedList
from deskhand.ui.kit.text import Label
from deskhand.ui.listing.editor import Editor
from deskhand.ui.shell import Shell
from deskhand.ui.tasks.views import Shown, Smart, View
from deskhand_tools.core.toolbox import Work
from deskhand_tools.tasks import lists
from deskhand_tools.tasks.lists import TaskList

ICONS = {
    Smart.TODAY: "sun",
    Smart.UPCOMING: "calendar-blank",
    Smart.ALL: "stack",
    Smart.DONE: "check-circle",
}


def name_of(view: View) -> str:
    return view.value if isinstance(view, Smart) else view.name


class ViewList(PaintedList):
    """The views and the lists, each with its number of open tasks."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__("Task lists")
        self.entries: list[tuple[View, int]] = []
        self.setUniformItemSizes(False)
        self.setItemDelegate(_Painter(self))
        self.selectionModel().selectionChanged.connect(self._pick)
        self.clicked.connect(self._pick)

    def show_views(self, shown: Shown, is_searching: bool) -> None:
        counts = shown.counts
        entries: list[tuple[View, int]] = [
            (Smart.TODAY, counts.today),
            (Smart.UPCOMING, counts.upcoming),
            (Smart.ALL, sum(counts.by_list.values()) + counts.missed),
            (Smart.DONE, 0),
            *((one, counts.by_list[one.id]) for one in shown.lists),
        ]
        position = self.verticalScrollBar().value()
        self.blockSignals(True)
        if entries != self.entries:
            self.entries = entries
            spoken = [name_of(view) + (f", {n:,} to do" if n else "") for view, n in entries]
            self.spoken.setStringList(spoken)
            self.doItemsLayout()
            self.verticalScrollBar().setValue(position)
        self.setCurrentIndex(self.spoken.index([view for view, _ in entries].index(shown.view)))
        if is_searching:
            self.clearSelection()
        self.blockSignals(False)

    def _pick(self) -> None:
        if selected := self.selectedIndexes():
            self.picked.emit(self.entries[selected[0].row()][0])


class _Painter(QStyledItemDelegate):
    """The Inbox is the first list, so its row has the lists' heading above it."""

    def __init__(self, view: ViewList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, _row_height() * (2 if index.row() == len(Smart) else 1))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, number = self._view.entries[index.row()]
        painter.save()
        brush, area = Brush(painter), QRect(option.rect)
        if view == lists.INBOX:
            brush.text(area.adjusted(10, 10, 0, -_row_height()), "Lists", "label", "muted")
            area.setTop(area.top() + _row_height())
        is_picked = bool(option.state & QStyle.StateFlag.State_Selected)
        if is_picked or option.state & QStyle.StateFlag.State_MouseOver:
            brush.fill(area.adjusted(0, 1, 0, -1), "accent_soft" if is_picked else "hover", 8)
        if is_picked and self._view.hasFocus():
            brush.ring(area, "accent_line", 8)
        mark = QRect(area.left() + 10, area.center().y() - 8, 18, 18)
        if isinstance(view, Smart):
            icons.draw(painter, mark, ICONS[view], "accent_text" if is_picked else "muted")
        else:
            brush.dot(mark.left() + 9, mark.top() + 9, 5, view.colour)
        words, figure = area.adjusted(38, 0, -10, 0), f"{number:,}" if number else ""
        brush.text(words, figure, "caption", "muted", RIGHT)
        words.setRight(words.right() - brush.width(figure, "caption") - 6)
        if isinstance(view, TaskList) and view.account_id:
            icons.draw(painter, QRect(words.right() - 16, mark.top() + 2, 14, 14), "cloud", "muted")
            words.setRight(words.right() - 22)
        brush.text(words, name_of(view), "strong" if is_picked else "body", "text")
        painter.restore()


def _row_height() -> int:
    return QFontMetrics(theme.font()).height() + 18


class ListDialog(Editor):
    """Adds a list, or renames or deletes the one given."""

    def __init__(self, shell: Shell, edited: TaskList | None = None) -> None:
        super().__init__(shell, "Edit list" if edited else "New list", "task_list", 420)
        self._id = edited.id if edited else None
        self.name = LineEdit("Name", edited.name if edited else "")
        self.body.addLayout(form(("Name", self.name)))
        if edited and edited.account_id:
            note = "It is synced with an account. The name changes on this computer only."
            self.body.addWidget(Label(note, "caption", wrap=True))
        elif self._id:
            note = "If you delete the list, its tasks move to the Inbox."
            self.body.addWidget(Label(note, "caption", wrap=True))
            work = partial(lists.delete, list_id=self._id)
            delete = partial(self._perform, "delete_task_list", work)
            self.add_button("Delete list", delete, "danger", left=True)
        self.name.setFocus()

    def work(self) -> Work:
        if self._id is None:
            return partial(lists.add, name=self.name.text())
        return partial(lists.rename, list_id=self._id, name=self.name.text())
