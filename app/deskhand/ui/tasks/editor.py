"""The dialog that adds or changes a task. Its due date and reminder are typed in words."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from deskhand.ui.alarms.editor import REPEATS
from deskhand.ui.kit.controls import Button, Choice, LineEdit, Segmented
from deskhand.ui.kit.dialogs import form
from deskhand.ui.kit.layout import STRETCH, column, row
from deskhand.ui.kit.text import Label, set_role, shorten
from deskhand.ui.listing.editor import Editor, TextBox
from deskhand.ui.shell import Shell
from deskhand.ui.tasks.form_values import Typed, reminder_words, words_for
from deskhand_tools import when
from deskhand_tools.core.toolbox import Work
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.tasks import store
from deskhand_tools.tasks.lists import TaskList
from deskhand_tools.tasks.task import Fields, Priority, Task

USUAL_DAYS = {"Today": "today", "Tomorrow": "tomorrow", "Next week": "next week", "No date": ""}
DUE_HINT = "Such as “Friday”, “tomorrow 5pm” or “every Monday”"
REMIND_HINT = "Such as “on time”, “1 hour before” or “Thursday 9am”"


@dataclass(frozen=True)
class _Reading:
    """How the words were read, or why they were not. `fields` is None if the due date was not."""

    fields: Fields | None
    due: str
    remind: str = ""
    is_valid: bool = False


class TaskEditor(Editor):
    """Edits `first` if it is a stored task, and otherwise adds one that starts from it."""

    def __init__(self, shell: Shell, first: Fields, known: list[TaskList]) -> None:
        is_stored = isinstance(first, Task)
        super().__init__(shell, "Edit task" if is_stored else "New task", "task", 560)
        self._first, self._chosen, say = first, first.repeat, shell.phrasing
        self._title = LineEdit("Task", first.title)
        self._notes = TextBox("Notes", first.notes)
        self._notes.setMinimumHeight(64)
        self._notes.setMaximumHeight(96)
        self._due = LineEdit("Due", words_for(first.due, say), "No date")
        rings = "; ".join(reminder_words(at, first.due, say) for at in first.reminders)
        self._remind = LineEdit("Reminder", rings, "None")
        self._opened_with = self._due.text(), rings, self._notes.toPlainText()
        self._due_reading, self._remind_reading = Label(wrap=True), Label(wrap=True)
        self._repeat = Choice("Repeat", {})
        usable = (one for one in known if not one.read_only or one.id == first.list_id)
        names = {one.id: shorten(one.name, 40) for one in usable}
        self._list = Choice("List", names, first.list_id)
        levels = {one: one.name.capitalize() for one in Priority}
        self._priority = Segmented("Priority", levels, first.priority)
        days = [Button(it, partial(self._use, USUAL_DAYS[it]), "chip") for it in USUAL_DAYS]
        self.body.addLayout(
            form(
                ("Task", self._title),
                ("Notes", self._notes),
                ("Due", column(self._due, self._due_reading, row(*days, STRETCH), spacing=6)),
                ("Repeat", self._repeat),
                ("Reminder", column(self._remind, self._remind_reading, spacing=6)),
                ("List", self._list),
                ("Priority", row(self._priority, STRETCH)),
            )
        )
        if isinstance(first, Task):
            delete = partial(self._perform, "delete_task", deleting(first))
            self.add_button("Delete task", delete, "danger", left=True)
        self._due.textChanged.connect(self._read)
        self._remind.textChanged.connect(self._read)
        self._repeat.chosen.connect(self._choose_repeat)
        self._title.setFocus()
        self._show_reading(_Reading(first, DUE_HINT, REMIND_HINT))
        self._read()

    def work(self) -> Work:
        typed = self._typed()
        return lambda ctx: store.asking(ctx, lambda: typed.save(ctx))

    def _typed(self) -> Typed:
        due, remind, notes = self._due.text(), self._remind.text(), self._notes.toPlainText()
        old_due, old_remind, old_notes = self._opened_with
        plain = Fields(
            self._title.text(),
            repeat=self._chosen,
            notes=self._first.notes if notes == old_notes else notes,
            priority=self._priority.value(),
            list_id=self._list.value(),
        )
        return Typed(
            self._first,
            plain,
            None if due == old_due else due,
            None if remind == old_remind else remind,
        )

    def _read(self) -> None:
        self.error.hide()
        self.shell.read(partial(_reading, self._typed()), self._show_reading)

    def _show_reading(self, reading: _Reading) -> None:
        fields = reading.fields
        has_rings = fields and fields.reminders and reading.is_valid
        for edit, label, text, is_set in (
            (self._due, self._due_reading, reading.due, fields and fields.due),
            (self._remind, self._remind_reading, reading.remind, has_rings),
        ):
            label.setText(text)
            set_role(label, "accent" if is_set else "muted")
            edit.setAccessibleDescription(text)
        repeat, options = fields.repeat if fields else self._chosen, dict(REPEATS)
        for rule in filter(None, (self._first.repeat, repeat)):
            words = when.describe_repeat(rule, self.shell.now().tzinfo)
            options.setdefault(rule, words[0].upper() + words[1:])
        self._repeat.set_options(options, repeat)
        if self.isVisible():
            self.fit()

    def _use(self, day: str) -> None:
        """Take one of the usual days, at the time of day that the task had."""
        old = self._first.due
        clock = f" at {self.shell.phrasing.time(old)}" if day and isinstance(old, datetime) else ""
        self._due.setText(day + clock)

    def _choose_repeat(self, repeat: str | None) -> None:
        self._chosen = repeat
        self._read()


def deleting(task: Task) -> Work:
    return lambda ctx: store.asking(ctx, lambda: store.delete(ctx, [task.ref]))


def _reading(typed: Typed, ctx: Context) -> _Reading:
    say = ctx.phrasing
    try:
        fields = typed.schedule(ctx)
    except ToolError as error:
        return _Reading(None, str(error), REMIND_HINT)
    due = f"Due {say.moment(fields.due)}" if fields.due else DUE_HINT
    try:
        fields = typed.fields(ctx)
    except ToolError as error:
        return _Reading(fields, due, str(error))
    rings = [say.moment(at) + " (passed)" * (at <= ctx.now) for at in fields.reminders]
    return _Reading(fields, due, f"Rings {' and '.join(rings)}" if rings else REMIND_HINT, True)
