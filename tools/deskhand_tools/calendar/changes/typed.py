"""The event in a typed line or a pasted booking, for an editor to show before it is saved."""

from dataclasses import replace
from datetime import datetime

from deskhand_tools import when
from deskhand_tools.calendar import bookings, calendars
from deskhand_tools.calendar.changes import leads, requests
from deskhand_tools.calendar.fields import EventFields
from deskhand_tools.core.workspace import Context


def fields_of(ctx: Context, text: str, blank: EventFields) -> EventFields:
    """`blank` with what the text says. A time with no day is on the day that `blank` has."""
    if "\n" in text.strip():
        booked = bookings.read(ctx, text).fields(ctx)
        return replace(booked, reminders=blank.reminders, calendar_id=blank.calendar_id)
    line = when.read_line(text, ctx.setting, when.LineKind.EVENT)
    fields = replace(blank, title=line.title, location=line.location)
    if line.when:
        said, day = when.try_read(line.when, ctx.setting), blank.start
        day = day.date() if isinstance(day, datetime) else day
        is_open = said and said.has_time and not (said.has_day or said.repeat)
        phrase = f"{day} {line.when}" if is_open and day != ctx.now.date() else line.when
        timed, _ = requests.timed(ctx, line.title, phrase)
        fields = replace(fields, start=timed.start, end=timed.end, rrule=timed.rrule)
    if line.remind:
        fields = replace(fields, reminders=leads.read(ctx, line.remind, fields.start))
    if line.collection:
        known = (one for one in calendars.every(ctx) if not one.read_only)
        named = (one.id for one in known if one.name.lower().startswith(line.collection.lower()))
        fields = replace(fields, calendar_id=next(named, blank.calendar_id))
    return fields
