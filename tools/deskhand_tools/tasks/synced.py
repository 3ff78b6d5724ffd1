"""Tasks as a kind of synced item. Their lists belong to the account that holds the calendars."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from deskhand_tools import when
from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.caldav.icalendar_kind import IcalendarKind
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav.items import Resource, Version
from deskhand_tools.dav.kind import Tables
from deskhand_tools.dav.operations import EditedKind
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.tasks import TaskListRow, TaskRow
from deskhand_tools.tasks import lists, rows

# Ticking a task off in two places is no conflict, though the times differ.
VISIBLE = ("title", "done", "due", "repeat", "priority", "rings", "notes")


class Tasks(IcalendarKind, EditedKind):
    name, collection, ref, component = "task", "task list", Kind.TASK, "VTODO"
    tables = Tables(TaskListRow, TaskRow, TaskRow.list_id, TaskRow.text, TaskRow.foreign)
    nowhere = lists.INBOX.name

    def read(self, resource: Resource) -> Version | None:
        from deskhand_tools.calendar.caldav import content
        from deskhand_tools.tasks.todo import Todo

        item = content.item_in(resource.text, self.component)
        if item is None or item.source.named("VEVENT"):
            return None
        calendar = item.calendar()
        columns, digest = rows.columns(Todo(calendar)), content.digest_of(calendar)
        return Version(resource.href, resource.etag, item.uid, columns["text"], digest, columns)

    def derive(self, text: str) -> dict[str, Any]:
        from deskhand_tools.calendar.ical import component
        from deskhand_tools.tasks.todo import Todo

        calendar = component.parse(text)
        if not calendar.named(self.component):
            raise ToolError("It holds no task.")
        return rows.columns(Todo(calendar))

    def look_alike(self, one: str, other: str) -> bool:
        with suppress(ToolError):
            first, second = self.derive(one), self.derive(other)
            return all(first[name] == second[name] for name in VISIBLE)
        return False

    def shown(self, ctx: Context, text: str) -> Item:
        """Each fact on a line. No word depends on today's date, which would lapse an approval."""
        task = rows.tasks(ctx, [TaskRow(**self.derive(text))])[0]
        say = replace(ctx.phrasing, now=ctx.now.replace(year=1, month=1, day=2))
        facts = (
            "Done" if task.done else "",
            f"Due {say.moment(task.due)}" if task.due else "",
            f"Repeats {when.describe_repeat(task.repeat, ctx.zone)}" if task.repeat else "",
            *(f"Reminder {say.moment(at)}" for at in task.reminders),
            f"{task.priority.name.capitalize()} priority" if task.priority else "",
            task.notes,
        )
        return Item(task.title, body="\n".join(filter(None, facts)), untrusted=True)

    def add_collection(self, ctx: Context, name: str, colour: str = "") -> TaskListRow:
        made = lists.called(ctx, name, colour if calendars.is_colour(colour) else "")
        return ctx.db.get_one(TaskListRow, made.id)

    def collection_names(self, ctx: Context) -> list[str]:
        return [one.name for one in lists.every(ctx)]


TASKS = Tasks()
KINDS = (TASKS,)
