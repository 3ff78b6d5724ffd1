"""What can be done to a task from its row, and the menu that offers it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from deskhand.ui.kit import icons
from deskhand.ui.kit.text import literal, shorten
from deskhand.ui.shell import Shell
from deskhand.ui.tasks.editor import USUAL_DAYS, TaskEditor, deleting
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.toolbox import Work
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import due_dates, lists, rows, store
from deskhand_tools.tasks.lists import TaskList
from deskhand_tools.tasks.task import Fields, Priority, Task


def toggling(task: Task) -> Work:
    if task.done:
        return lambda ctx: store.asking(ctx, lambda: store.reopen(ctx, task.ref), "Reopen")
    return partial(store.tick_off, ref=task.ref)


def edit(shell: Shell, ref: str) -> None:
    shell.read(
        lambda ctx: (rows.get(ctx, ref), lists.every(ctx)),
        lambda found: TaskEditor(shell, *found).open(),
    )


def delete(shell: Shell, task: Task) -> None:
    if task.is_own:
        shell.perform("delete_task", deleting(task))


def show_menu(shell: Shell, parent: QWidget, task: Task, known: list[TaskList], at: QPoint) -> None:
    def add(within: QMenu, text: str, action: Callable[[], object], icon: str = "") -> None:
        entry = within.addAction(literal(shorten(text, 40)))
        entry.triggered.connect(lambda: action())
        if icon:
            entry.setIcon(icons.icon(icon))

    def change(edited: Callable[[Context, Task], Fields]) -> Callable[[], object]:
        def work(ctx: Context) -> Result | Proposal:
            fields = edited(ctx, rows.get(ctx, task.ref))
            return store.asking(ctx, lambda: store.change(ctx, task.ref, fields))

        return partial(shell.perform, "change_task", work)

    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    tick = partial(shell.perform, "complete_task", toggling(task))
    add(menu, "Mark as not done" if task.done else "Mark as done", tick, "check-circle")
    add(menu, "Edit", partial(shell.open, task.ref), "pencil-simple")
    if task.is_own:
        menu.addSeparator()
        days = menu.addMenu(icons.icon("calendar-blank"), "Due")
        for name, phrase in USUAL_DAYS.items():
            add(days, name, change(partial(due_dates.with_due, phrase=phrase)))
        levels = menu.addMenu(icons.icon("flag"), "Priority")
        for level in reversed(Priority):
            add(levels, level.name.capitalize(), change(partial(_with_priority, level)))
        places = menu.addMenu(icons.icon("list-bullets"), "Move to")
        for other in (one for one in known if one.id != task.list_id and not one.read_only):
            add(places, other.name, change(partial(_within, other)))
        places.setEnabled(len(known) > 1)
        menu.addSeparator()
        add(menu, "Delete", partial(delete, shell, task), "trash")
    menu.popup(at)


def _with_priority(priority: Priority, ctx: Context, task: Task) -> Fields:
    return replace(task, priority=priority)


def _within(target: TaskList, ctx: Context, task: Task) -> Fields:
    return replace(task, list_id=target.id)
