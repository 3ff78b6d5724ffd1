"""Importing the to-dos of an .ics file. The calendar reads the same file for its events."""

import re
from hashlib import sha256
from pathlib import Path

from sqlalchemy import select

from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.ical import component, entries, incoming
from deskhand_tools.calendar.ical.component import Component, line
from deskhand_tools.calendar.ical.date_times import Zones, database_name
from deskhand_tools.calendar.importing import MAX_MEGABYTES
from deskhand_tools.core.importer import Progress, Report
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.tasks import TaskRow
from deskhand_tools.tasks import lists, rows
from deskhand_tools.tasks.todo import Todo
from deskhand_tools.text.files import read_bytes

MAX_TASKS = 100_000
MAX_DOUBTS = 5
BATCH = 500


def import_ics(ctx: Context, path: Path, progress: Progress) -> Report:
    report, data = Report("task"), read_bytes(path, MAX_MEGABYTES)
    mentions = len(re.findall(rb"(?i)VTODO", data.replace(b"\0", b"")))
    if mentions > 2 * MAX_TASKS:  # Each has a BEGIN and an END.
        raise ToolError(f"It is over the limit of {MAX_TASKS:,} tasks. Split it.")
    # The calendar's reader reports what is wrong with the file as a whole.
    for source in incoming.read_sources(data, []) if mentions else ():
        todos, importer = _todos(source, report), _Importer(ctx, source, report)
        for start in range(0, len(todos), BATCH):
            progress(start, len(todos))
            importer.take(todos[start : start + BATCH])
    return report


def _todos(source: Component, report: Report) -> list[Todo]:
    """The source's to-dos by UID, each with the definitions of its own zones."""
    groups: dict[str, list[Component]] = {}
    for todo in source.named("VTODO"):
        if source.text("METHOD").upper() in incoming.ANSWERS:
            report.skipped.append(f"{incoming.label(todo)}: It is an answer, not a task.")
        elif todo.fault:
            report.skipped.append(f"{incoming.label(todo)}: {todo.fault}")
        else:
            if source.text("METHOD").upper() == "CANCEL":
                todo.put(line("STATUS", "CANCELLED"))
            _join(groups, todo, report)
    defined = Zones(source).defined
    own = {tzid: zone for tzid, zone in defined.items() if "/" not in database_name(tzid)}
    return [
        Todo(component.wrap([*(own[it] for it in sorted(_zones(group) & own.keys())), *group]))
        for group in groups.values()
    ]


def _zones(group: list[Component]) -> set[str]:
    return {one.params.get("TZID", "").strip() for todo in group for one in todo.lines}


def _join(groups: dict[str, list[Component]], todo: Component, report: Report) -> None:
    """Put a to-do with those of its UID. It gets a new one if a different task has its own."""
    uid, content = todo.text("UID"), incoming.content(todo)
    rivals = [
        one
        for one in groups.get(uid, ())
        if one.text("RECURRENCE-ID") == todo.text("RECURRENCE-ID")
    ]
    if content in map(incoming.content, rivals):
        return
    if rivals:
        report.warnings.append(f"{incoming.label(todo)}: Another task has its UID. Both are kept.")
    if rivals or not uid:
        # Made from the content, so that importing the file again finds the same task.
        uid = sha256(content.encode()).hexdigest()[:32]
        todo.put(line("UID", uid))
        groups.pop(uid, None)
    groups.setdefault(uid, []).append(todo)


class _Importer:
    def __init__(self, ctx: Context, source: Component, report: Report) -> None:
        self._ctx, self._source, self._report = ctx, source, report
        self._list: lists.TaskList | None = None
        # An import never writes to an account.
        self._synced = {one.id: one.name.casefold() for one in lists.every(ctx) if one.account_id}

    def take(self, todos: list[Todo]) -> None:
        query = select(TaskRow).where(TaskRow.uid.in_([one.main.text("UID") for one in todos]))
        # Of several with one UID, one on this computer counts.
        found = sorted(self._ctx.db.scalars(query), key=lambda row: row.list_id not in self._synced)
        known = {row.uid: row for row in found}
        for todo in todos:
            row = known.get(todo.main.text("UID"))
            if row and not self._is_news(todo, Todo.parse(row.text)):
                self._report.unchanged += 1
                continue
            if row and row.list_id in self._synced:
                label = incoming.label(todo.main)
                self._report.skipped.append(f"{label}: An account has it, and is not changed.")
                continue
            self._report.added += row is None
            self._report.updated += row is not None
            row = row or TaskRow(list_id=self._target().id)
            for name, value in (rows.columns(todo) | {"foreign": True}).items():
                setattr(row, name, value)
            self._ctx.db.add(row)
            self._warn(todo)
        self._ctx.db.flush()

    def _is_news(self, todo: Todo, stored: Todo) -> bool:
        if _contents(todo) <= _contents(stored):
            return False
        if todo.revision()[:2] < stored.revision()[:2]:
            label = incoming.label(todo.main)
            self._report.warnings.append(f"{label}: The copy here is newer, so it is kept.")
            return False
        return True

    def _warn(self, todo: Todo) -> None:
        unread = (
            f"The line {raw[:40]!r} cannot be read." for raw in entries.unread_lines(todo.main)
        )
        doubts = list(dict.fromkeys((*todo.faults, *unread)))[:MAX_DOUBTS]
        self._report.warnings += (f"{incoming.label(todo.main)}: {one}" for one in doubts)

    def _target(self) -> lists.TaskList:
        if self._list is None:
            source = self._source
            colour = (source.text("X-APPLE-CALENDAR-COLOR") or source.text("COLOR"))[:7].lower()
            name = source.text("X-WR-CALNAME") or source.text("NAME")
            while lists.tidied(name).casefold() in self._synced.values():
                name = f"Imported {name}"
            self._list = lists.called(
                self._ctx, name, colour if calendars.is_colour(colour) else ""
            )
        return self._list


def _contents(todo: Todo) -> set[str]:
    return set(map(incoming.content, todo.calendar.named("VTODO")))
