"""The calendar's edits in the terms of the queue of approved writes."""

from collections.abc import Iterable

from deskhand_tools.calendar.changes.writes import Edit
from deskhand_tools.dav.items import Write


def as_writes(edits: Iterable[Edit]) -> list[Write]:
    return [Write(edit.calendar_id, edit.uid, edit.before, edit.after) for edit in edits]
