"""What the task editor's fields and the page's one line mean. It runs off the UI thread."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime

from deskhand_tools import when
from deskhand_tools.calendar.recurrence import month_ends
from deskhand_tools.core.result import Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import due_dates, lists, rows, store
from deskhand_tools.tasks.task import Fields, Priority, Task
from deskhand_tools.text.phrasing import Phrasing, length

LIST_TAG = re.compile(r"(?<!\S)#(\S+)")
PRIORITY_TAG = re.compile(r"(?<!\S)!{1,3}(?!\S)")
BEFORE_TIME = re.compile(r"(?i)[\s,]*\b(due|by|on|for)\s*$")
EDITED = ("title", "notes", "priority", "list_id")


@dataclass(frozen=True)
class Typed:
    """The editor's fields. Those that are as they opened stay as they are stored.

    Attributes:
        first: What the editor opened with: a stored task, or the start of a new one.
        plain: The fields that need no reading.
        due: The words for the due date, or None if they were not touched. Likewise `remind`.
    """

    first: Fields
    plain: Fields
    due: str | None
    remind: str | None

    def schedule(self, ctx: Context) -> Fields:
        """The fields with the due date and repeat read. A repeat in the words wins."""
        due, repeat = self.first.due, self.plain.repeat
        if self.due is not None:
            read = due_dates.with_due(ctx, Fields(""), self.due)
            due, repeat = read.due, read.repeat or (repeat if read.due or not due else None)
        if repeat and repeat != self.first.repeat:
            due = due or ctx.now.date()
            repeat = month_ends.clamped(repeat, due)
        plain = replace(self.plain, due=self.first.due, reminders=self.first.reminders)
        return due_dates.moved(plain, due, repeat)

    def fields(self, ctx: Context) -> Fields:
        fields = self.schedule(ctx)
        return fields if self.remind is None else due_dates.with_reminders(ctx, fields, self.remind)

    def save(self, ctx: Context) -> Result:
        fields = self.fields(ctx)
        if not isinstance(self.first, Task):
            return store.add(ctx, fields)
        # What was changed elsewhere while the editor was open is kept.
        names = (*EDITED, "due", "repeat", "reminders")
        edits = {it: getattr(fields, it) for it in names}
        edits = {it: value for it, value in edits.items() if value != getattr(self.first, it)}
        return store.change(ctx, self.first.ref, replace(rows.get(ctx, self.first.ref), **edits))


def read_line(ctx: Context, text: str, start: Fields) -> Fields:
    """A task from "Pay rent Friday 5pm #Home !!". One that is due at a time rings then."""
    fields = start
    for tag in LIST_TAG.finditer(text):
        if found := lists.find(ctx, tag[1].replace("_", " ")):
            fields, text = replace(fields, list_id=found.id), text.replace(tag[0], "", 1)
    if marks := PRIORITY_TAG.search(text):
        fields, text = replace(fields, priority=Priority(len(marks[0]))), PRIORITY_TAG.sub("", text)
    for span in reversed(when.find(text, ctx.setting)):
        rest = f"{BEFORE_TIME.sub('', text[: span.start])} {text[span.end :]}".strip(" ,")
        is_time = span.kind is when.Kind.MOMENT and when.try_read(span.text, ctx.setting)
        if rest and is_time and not span.text.endswith(("'s", "’s")):
            fields, text = due_dates.with_due(ctx, replace(fields, due=None), span.text), rest
            break
    rings = (fields.due,) if isinstance(fields.due, datetime) else ()
    return replace(fields, title=" ".join(text.split()), reminders=rings)


def words_for(moment: date | None, say: Phrasing) -> str:
    """A day or time as someone would type it. A past one needs its year to be read back."""
    if moment is None:
        return ""
    day = say.day(moment)
    if moment.year == say.now.year and moment.toordinal() < say.now.toordinal():
        day += f" {moment.year}"
    return f"{day}, {say.time(moment)}" if isinstance(moment, datetime) else day


def reminder_words(at: datetime, due: date | None, say: Phrasing) -> str:
    """A reminder by its distance from the due date, which stays true when that is changed."""
    if isinstance(due, datetime) and at <= due:
        return f"{length(due - at)} before" if at < due else "On time"
    if due is None or isinstance(due, datetime) or at.date() > due:
        return words_for(at, say)
    days = due - at.date()
    return f"{length(days)} before at {say.time(at)}" if days else f"At {say.time(at)}"
