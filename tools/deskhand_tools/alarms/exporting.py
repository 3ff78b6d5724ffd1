"""Exporting alarms as JSON, in the form that `importing` reads."""

import json
from datetime import datetime

from deskhand_tools.alarms import rows, schedule, store
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.calendar import reminders
from deskhand_tools.calendar.recurrence import month_ends
from deskhand_tools.core.exporter import Exporter, JsonList
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import queries
from deskhand_tools.text.timestamps import stamp

FIELDS = ("kind", "label", "next", "repeat")
Entry = dict[str, str | None]


def entries(ctx: Context) -> list[Entry]:
    """All that will ring, with the reminders of events and tasks."""
    rings = [(at, event.title) for at, event in reminders.upcoming(ctx)]
    rings += [(at, task.title) for at, task in queries.ringing_between(ctx, ctx.now, None)]
    others = [
        dict(zip(FIELDS, (AlarmKind.REMINDER.value, title, stamp(at), None), strict=True))
        for at, title in rings
    ]
    own = [entry_of(alarm) for alarm in store.list_all(ctx) if alarm.rings_at]
    return sorted((*own, *others), key=identity)


def export_json(ctx: Context) -> str:
    """The text of alarms.json; empty if there is no alarm. Events carry their own reminders."""
    own = [_whole(ctx, alarm) for alarm in store.list_all(ctx)]
    return json.dumps(own, indent=2, ensure_ascii=False) + "\n" if own else ""


def _whole(ctx: Context, alarm: Alarm) -> dict[str, object]:
    stored = rows.one(ctx, alarm.id)
    entry: dict[str, object] = {**entry_of(alarm)}
    if alarm.zone:  # With its offset, it is the same moment wherever it is imported.
        at = alarm.next or alarm.snoozed_until or alarm.time
        entry |= {"next": at.astimezone(alarm.zone).isoformat(), "zone": alarm.zone.key}
    first = schedule.name(stored.schedule.reading(alarm.time))
    extras = {
        "skipped": [turn for turn in stored.row.skipped if turn > first],
        "seconds": stored.row.seconds,
        "paused": stored.row.paused,
        "overdue": alarm.overdue,
    }
    off = {} if alarm.rings_at or alarm.overdue else {"enabled": False}
    return entry | {name: value for name, value in extras.items() if value} | off


def entry_of(alarm: Alarm) -> Entry:
    at = stamp(alarm.next or alarm.snoozed_until or alarm.time)
    values = (
        alarm.kind.value,
        alarm.label,
        at,
        alarm.repeat if alarm.next or not alarm.enabled else None,
    )
    return dict(zip(FIELDS, values, strict=True))


def identity(entry: Entry) -> tuple[str, ...]:
    """What makes two entries the same alarm. Older exports have rules that skip short months."""
    at, kind, label, repeat = (entry[field] or "" for field in ("next", "kind", "label", "repeat"))
    return at, kind, label, month_ends.clamped(repeat, datetime.fromisoformat(at))


def _files(ctx: Context) -> list[tuple[str, bytes]]:
    return [("alarms.json", text.encode())] if (text := export_json(ctx)) else []


EXPORTERS = (Exporter(_files, json=(JsonList("alarms", 20, lambda ctx, *_: entries(ctx)),)),)
