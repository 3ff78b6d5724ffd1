"""The Tasks page: a side bar of views and lists, a line that adds a task, and the tasks."""

from datetime import timedelta
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.controls import Button, IconButton, LineEdit, SearchField, on_key
from deskhand.ui.kit.layout import STRETCH, centred, column, divider, frame, row
from deskhand.ui.kit.panels import PageHeader, StateView
from deskhand.ui.kit.text import ElidedLabel, set_role
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand.ui.tasks import actions, views
from deskhand.ui.tasks.editor import TaskEditor
from deskhand.ui.tasks.form_values import read_line
from deskhand.ui.tasks.sidebar import ListDialog, ViewList, name_of
from deskhand.ui.tasks.task_list import TaskListView
from deskhand.ui.tasks.views import Shown, Smart, View
from deskhand_tools import when
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import lists, store
from deskhand_tools.tasks.lists import TaskList
from deskhand_tools.tasks.task import Fields, Task

AT_A_TIME = 40
SIDEBAR_WIDTH = 224
HINT = "Add a day or a time, #list, or !, !! or !!! for the priority"
EMPTY = {
    Smart.TODAY: ("sun", "Nothing is due today", "What is due or overdue shows here."),
    Smart.UPCOMING: ("calendar-blank", "Nothing is coming up", "Tasks due after today show here."),
    Smart.ALL: ("check-circle", "Nothing to do", "Add a task above, or import an .ics file."),
    Smart.DONE: ("check-circle", "Nothing is completed yet", "Tasks that you tick off show here."),
}


class TasksPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.view: View = Smart.TODAY
        self._limit, self._has_more, self._lists = AT_A_TIME, False, [lists.INBOX]
        self._reading = self._outdated = False
        self._wanted_list = ""
        self.views, self.tasks = ViewList(), TaskListView()
        self.state = StateView(self.tasks)
        self._search = SearchField("Search tasks")
        self.line = LineEdit("Add a task", placeholder="Add a task, such as “Pay rent on Friday”")
        self.line.add_icon("plus", "Type a task", "accent_text")
        self.reading = ElidedLabel(role="caption")
        self._edit_list = IconButton("pencil-simple", "Edit list", self._change_list)
        self._move_late = Button("Move overdue to today", self._catch_up, "flat")
        new = Button("New task", self.create_new, "primary", "plus")
        self._header = PageHeader(name_of(self.view), self._move_late, self._edit_list, new)
        self._entry = frame(
            column(self.line, row(12, self.reading), spacing=4, margins=(4, 0, 4, 0))
        )
        content = frame(column(self._entry, (self.state, 1), spacing=0))
        main = column(
            self._header, divider(), (centred(content, 820, (20, 16, 20, 0)), 1), spacing=0
        )
        self.setLayout(row(self._make_sidebar(), divider(vertical=True), (main, 1), spacing=0))
        self._edit_list.hide()
        self._move_late.hide()
        self.setFocusProxy(self.line)
        self._connect()

    def refresh(self) -> None:
        self._outdated = self._reading
        if not self._reading:
            self._reading, search = True, self._search.text().strip()
            query = partial(views.gather, view=self.view, search=search, limit=self._limit)
            self.shell.read(query, self._show, self._show_error)

    def open(self, ref: str) -> None:
        """Edit a task, or show a view such as "today"."""
        if ref.upper() in Smart.__members__:
            self.show_view(Smart[ref.upper()])
        else:
            actions.edit(self.shell, ref)

    def create_new(self) -> None:
        """Open the editor, with whatever has been typed in the line."""
        text, start = self.line.text(), self._start()
        self.shell.read(partial(read_line, text=text, start=start), self._open_editor)

    def focus_search(self) -> None:
        self._search.setFocus()
        self._search.selectAll()

    def show_view(self, view: View) -> None:
        self.view = view
        self._search.clear()
        self._start_over()
        self._read_line()

    def _make_sidebar(self) -> QWidget:
        add = Button("New list", self._add_list, "flat", "plus")
        parts = self._search, (self.views, 1), row(add, STRETCH)
        sidebar = frame(column(*parts, spacing=12, margins=(12, 16, 12, 12)), "sidebar")
        sidebar.setFixedWidth(SIDEBAR_WIDTH)
        return sidebar

    def _connect(self) -> None:
        self.views.picked.connect(self.show_view)
        self._search.textChanged.connect(self._start_over)
        self.line.textChanged.connect(self._read_line)
        self.line.returnPressed.connect(self._add)
        on_key(self.line, Qt.Key.Key_Escape, self.line.clear)
        on_key(self.line, Qt.Key.Key_Down, self.tasks.setFocus)
        self.tasks.toggled.connect(self._toggle)
        self.tasks.edit_requested.connect(lambda task: self.shell.open(task.ref))
        self.tasks.delete_requested.connect(partial(actions.delete, self.shell))
        self.tasks.menu_requested.connect(self._show_menu)
        self.tasks.neared_end.connect(self._show_more)
        self.shell.minute_passed.connect(self.invalidate)  # A task may have become overdue.

    def _start_over(self) -> None:
        self._limit = AT_A_TIME
        self.tasks.setCurrentIndex(self.tasks.rootIndex())
        self._has_more = False
        self.tasks.scrollToTop()
        self.refresh()

    def _show_more(self) -> None:
        if self._has_more:
            self._limit, self._has_more = 2 * self._limit, False
            self.refresh()

    def _show(self, shown: Shown) -> None:
        self._reading = False
        if self._outdated:  # It may be of a view that the user has left.
            self.refresh()
            return
        self.view, self._lists, self._has_more = shown.view, shown.lists, shown.has_more
        added = next((one for one in shown.lists if one.name == self._wanted_list), None)
        if added:
            self._wanted_list = ""
            self.show_view(added)
            return
        self._show_chrome(shown, bool(self._search.text().strip()))
        if shown.lines != self.tasks.lines:
            self.tasks.set_lines(shown.lines)
        self.tasks.ticking.clear()
        self.tasks.viewport().update()

    def _show_chrome(self, shown: Shown, is_searching: bool) -> None:
        view = None if is_searching else shown.view
        self.views.show_views(shown, is_searching)
        self._header.title.setText(name_of(view) if view else "Search")
        self._edit_list.setVisible(isinstance(view, TaskList) and view != lists.INBOX)
        is_read_only = isinstance(view, TaskList) and view.read_only
        self._entry.setVisible(view not in (None, Smart.DONE) and not is_read_only)
        today = self.shell.now().date()
        tasks = (line.task for line in shown.lines if line.task and line.task.is_own)
        is_behind = any(task.day and task.day < today for task in tasks)
        self._move_late.setVisible(view is Smart.TODAY and is_behind)
        if shown.lines:
            self.state.show_content()
        elif isinstance(view, Smart):
            self.state.show_empty(*EMPTY[view])
        elif view:
            self.state.show_empty("list-bullets", "This list is empty", "Add a task above.")
        else:
            self.state.show_empty("magnifying-glass", "No task matches")

    def _show_error(self, message: str) -> None:
        self._reading = False
        self.state.show_error(message, self.refresh)

    def _start(self) -> Fields:
        """What a new task takes from the view, so that it shows there."""
        today = self.shell.now().date()
        if isinstance(self.view, TaskList):
            return Fields("", list_id=self.view.id)
        days = {Smart.TODAY: today, Smart.UPCOMING: today + timedelta(days=1)}
        return Fields("", days.get(self.view))

    def _read_line(self) -> None:
        query = partial(_describe, text=self.line.text(), start=self._start())
        self.shell.read(query, self._show_reading, self._show_reading)

    def _show_reading(self, text: str) -> None:
        self.reading.setText(text or (HINT if self.line.text() else ""))
        set_role(self.reading, "accent" if text else "caption")
        self.line.setAccessibleDescription(text)

    def _add(self) -> None:
        def put_back() -> None:
            self.line.setText(self.line.text() or text)

        def failed(message: str) -> None:
            put_back()
            self.shell.fail(message)

        def add(ctx: Context) -> Result | Proposal:
            return store.asking(ctx, lambda: store.add(ctx, read_line(ctx, text, start)))

        text, start = self.line.text(), self._start()
        if text.strip():
            self.line.clear()  # At once, so that the next one can be typed.
            self.shell.perform("add_task", add, None, failed, put_back)

    def _open_editor(self, fields: Fields) -> None:
        editor = TaskEditor(self.shell, fields, self._lists)
        editor.accepted.connect(self.line.clear)
        editor.open()

    def _toggle(self, task: Task) -> None:
        def failed(message: str) -> None:
            self.shell.fail(message)
            self.refresh()

        if task.ref not in self.tasks.ticking:
            self.tasks.ticking.add(task.ref)
            self.tasks.viewport().update()
            self.shell.perform("complete_task", actions.toggling(task), None, failed, self.refresh)

    def _show_menu(self, task: Task, at: QPoint) -> None:
        actions.show_menu(self.shell, self, task, self._lists, at)

    def _catch_up(self) -> None:
        self.shell.perform(
            "change_task", lambda ctx: store.asking(ctx, lambda: store.move_overdue_to_today(ctx))
        )

    def _add_list(self) -> None:
        def added() -> None:
            self._wanted_list = " ".join(dialog.name.text().split())
            self.refresh()

        dialog = ListDialog(self.shell)
        dialog.accepted.connect(added)
        dialog.open()

    def _change_list(self) -> None:
        if isinstance(self.view, TaskList):
            ListDialog(self.shell, self.view).open()


def _describe(ctx: Context, text: str, start: Fields) -> str:
    """What the line says beyond the title, such as "Due Fri 12 Mar · in Home"; empty if nothing."""
    fields = read_line(ctx, text, start)
    names = {one.id: one.name for one in lists.every(ctx)}
    facts = (
        f"Due {ctx.phrasing.moment(fields.due)}" if fields.due and fields.due != start.due else "",
        when.describe_repeat(fields.repeat, ctx.zone) if fields.repeat else "",
        "with a reminder" if fields.reminders else "",
        f"in {names[fields.list_id]}" if fields.list_id != start.list_id else "",
        f"{fields.priority.name.lower()} priority" if fields.priority else "",
    )
    return "  ·  ".join(filter(None, facts))
