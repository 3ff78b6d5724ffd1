"""Exporting tasks: as iCalendar, with every line as it was stored, and as JSON."""

import re
from collections.abc import Iterator
from datetime import date

from sqlalchemy import select

from deskhand_tools.core.exporter import Exporter, JsonList, split_into_files
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.tasks import TaskRow
from deskhand_tools.tasks import lists, rows
from deskhand_tools.text.timestamps import stamp


def ics_files(ctx: Context) -> Iterator[tuple[str, bytes]]:
    """A file for each list that has tasks. The number keeps names apart."""
    from deskhand_tools.calendar.ical import outgoing  # Slow to load, and JSON needs none of it.

    for number, one in enumerate(lists.every(ctx), 1):
        name = "-".join((str(number), *re.findall(r"[^\W_]+", one.name[:50])))
        query = select(TaskRow.text).filter_by(list_id=one.id).order_by(TaskRow.id)
        for suffix, texts in split_into_files(ctx.db.scalars(query)):
            yield f"tasks/{name}{suffix}.ics", outgoing.joined(one.name, one.colour, texts).encode()


def _listed(ctx: Context, start: date, end: date) -> list[dict[str, object]]:
    """Every task, whatever the range."""
    return [
        {
            "title": task.title,
            "due": stamp(task.due) if task.due else None,
            "done": task.done,
            "list": task.list_name,
        }
        for task in rows.load(ctx, rows.EVERY.order_by(TaskRow.id))
    ]


EXPORTERS = (Exporter(ics_files, json=(JsonList("tasks", 90, _listed),)),)
