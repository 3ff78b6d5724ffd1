"""The dialog that adds or changes an event."""

import re
from collections.abc import Callable
from dataclasses import replace
from email.utils import getaddresses
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLayout, QWidget

from deskhand.ui.calendar import periods
from deskhand.ui.calendar.dialogs import with_scope
from deskhand.ui.calendar.editor.draft import Draft
from deskhand.ui.calendar.editor.line_field import LineField
from deskhand.ui.calendar.editor.reminder_field import ReminderField
from deskhand.ui.calendar.editor.repeat_field import RepeatField
from deskhand.ui.calendar.editor.time_fields import FieldError, TimeFields
from deskhand.ui.calendar.grids.gestures import Times
from deskhand.ui.calendar.requests import ENTER
from deskhand.ui.calendar.view_data import brief
from deskhand.ui.kit import icons
from deskhand.ui.kit.controls import Choice, LineEdit
from deskhand.ui.kit.dialogs import confirm, form
from deskhand.ui.kit.layout import STRETCH, column, row
from deskhand.ui.kit.text import Label, announce, set_role, shorten
from deskhand.ui.listing.editor import Editor, TextBox
from deskhand.ui.mail.recipients import RecipientField
from deskhand.ui.shell import Shell
from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.changes import deleting, editing
from deskhand_tools.calendar.fields import EventFields, Scope
from deskhand_tools.calendar.ical.write_fields import ADDRESS
from deskhand_tools.calendar.queries.agenda import Attendee, Occurrence
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.toolbox import Work
from deskhand_tools.core.workspace import Context
from deskhand_tools.text.addresses import Party, joined

PERSON = re.compile(r'(?:"(?:[^"\\]|\\.)*"|[^,;])+')


class _Notes(TextBox):
    """The notes field: low enough for the smallest window, and growing with the dialog."""

    def sizeHint(self) -> QSize:
        return QSize(200, 64)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class EventEditor(Editor):
    """Adds or edits an event. Only changed fields are written, over the event as it is then."""

    def __init__(self, shell: Shell, draft: Draft) -> None:
        self._event = event = draft.details.occurrence if draft.details else None
        self._old = old = draft.fields
        name = "change_event" if event else "create_event"
        super().__init__(shell, "Edit event" if event else "New event", name, 580)
        self._scope = Scope.ALL
        self._changes: dict[str, Any] = {}
        self._title = LineEdit("Title", old.title, "What is it?")
        self.calendar = _calendar_choice(draft)
        zone = draft.details.zone if draft.details else shell.services.clock.zone()
        self.times = TimeFields(shell, Times(old.start, old.end), zone)
        self.repeat = RepeatField(shell, old.rrule, draft.details)
        self._location = LineEdit("Location", old.location)
        self._people = RecipientField(shell, "Attendees", joined(map(Party._make, old.attendees)))
        self.reminders = ReminderField(
            shell.phrasing, old.reminders, self.times.all_day.isChecked()
        )
        self._notes = _Notes("Notes", old.notes)
        self._line = None if event or old.title else LineField(shell, old)
        self._foreign = draft.foreign
        self._remarks: dict[QWidget, Label] = {}
        self._lay_out()
        self._typed = self._texts()
        if event:
            self.add_button("Delete", partial(self._delete, event), "danger", left=True)
        self._connect()
        if self._line and not draft.is_placed:
            self._line.setFocus()
        self.resize(self.minimumWidth(), 0)  # Showing it grows it to what its fields need.

    def save(self) -> None:
        if self._line:
            self._line.once_read(self._save)
        else:
            self._save()

    def _save(self) -> None:
        self.error.show_text("")
        try:
            self._changes = changes = self._read()
        except FieldError as error:
            self._remark(error.field, str(error), "danger")
            error.field.setFocus()
            announce(self, str(error))
            return
        if self._event is None:
            self._send(Scope.ALL)
        elif changes:
            with_scope(self.shell, self._event, "Change", self._send, scopes=_scopes(changes))
        else:
            self.accept()

    def work(self) -> Work:
        event, changes, scope, blank = self._event, self._changes, self._scope, self._old
        foreign = self._foreign or bool(self._line and self._line.is_pasted)

        def write(ctx: Context) -> Result | Proposal:
            if event is None:
                return editing.create(ctx, replace(blank, **changes), foreign=foreign)
            fields = replace(editing.fields_of(ctx, event.ref), **changes)
            return editing.change(ctx, event.ref, fields, scope)

        return write

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.submit.click()
        elif event.key() == Qt.Key.Key_Escape and self._texts() != self._typed:
            text = "What you have typed is not saved."
            confirm(self, "Discard your changes?", text, "Discard", self.reject)
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        times = self.times
        starts = row(times.start_day, times.start_clock, 4, times.all_day, STRETCH)
        ends = row(times.end_day, times.end_clock, (times.zone, 1000), STRETCH)
        moments = times.start_clock, times.end_day, times.end_clock
        fields = form(
            ("Title", self._with_remark(self._title, self._title)),
            ("Calendar", self.calendar),
            ("Starts", starts),
            ("Ends", self._with_remark(ends, *moments)),
            ("Repeat", self._with_remark(self.repeat, self.repeat.phrase)),
            ("Location", self._location),
            ("Attendees", self._with_remark(self._people, self._people)),
            ("Reminders", self.reminders),
            ("Notes", self._notes),
        )
        if self._line:
            self.body.addLayout(self._with_remark(self._line, self._line))
        self.body.addLayout(fields)
        times.show_kind()
        for line in (self._title, self._location, self._people):
            line.setCursorPosition(0)
        self._title.setFocus()

    def _with_remark(self, part: QWidget | QLayout, *fields: QWidget) -> QLayout:
        """A line under the part, for what is wrong with its fields or how they are read."""
        remark = Label(role="caption", wrap=True)
        remark.hide()
        self._remarks |= dict.fromkeys(fields, remark)
        return column(part, remark, spacing=4)

    def _remark(self, field: QWidget, text: str = "", role: str = "caption") -> None:
        set_role(self._remarks[field], role)
        self._remarks[field].show_text(text)
        field.setAccessibleDescription(text)
        if self.isVisible():
            self.fit()

    def _connect(self) -> None:
        for line in (self._title, self._people):
            line.textChanged.connect(lambda _, line=line: self._remark(line))
        self.times.changed.connect(self._show_hints)
        self.repeat.changed.connect(self._show_hints)
        self.times.all_day.toggled.connect(self.reminders.set_all_day)
        self.reminders.changed.connect(self.fit)
        if self._line:
            self._line.understood.connect(self._follow_line)
            self._line.failed.connect(partial(self._remark, self._line))
        self._show_hints()

    def _follow_line(self, old: EventFields, new: EventFields) -> None:
        """Fill in what the line says anew, and leave what was set by hand since."""
        assert self._line
        self._remark(self._line)
        setters: dict[str, Callable[[Any], object]] = {
            "title": self._title.setText,
            "location": self._location.setText,
            "notes": self._notes.setPlainText,
            "rrule": self.repeat.set_rule,
            "reminders": self.reminders.set_leads,
            "calendar_id": self.calendar.set_value,
        }
        if (old.start, old.end) != (new.start, new.end):
            self.times.set_times(Times(new.start, new.end))
        for name, setter in setters.items():
            if getattr(old, name) != getattr(new, name):
                setter(getattr(new, name))

    def _show_hints(self) -> None:
        self._remark(self.times.end_clock, self.times.hint())
        self._remark(self.repeat.phrase, self.repeat.hint(self.times.start_day.day()))

    def _texts(self) -> dict[str, str]:
        """The texts as the widgets hold them, which need not be quite as they are stored."""
        return {
            "title": self._title.text(),
            "location": self._location.text(),
            "attendees": self._people.text(),
            "notes": self._notes.toPlainText(),
        }

    def _read(self) -> dict[str, Any]:
        texts = self._texts()
        if self._line and self._line.problem:
            raise FieldError(self._line, self._line.problem)
        if not texts["title"].strip():
            raise FieldError(self._title, "Give the event a title.")
        changes: dict[str, Any] = {
            name: text.strip() for name, text in texts.items() if text != self._typed[name]
        }
        start, end = self.times.times()
        if self.times.is_touched():
            changes |= {"start": start, "end": end}
        if self.repeat.is_touched():
            changes["rrule"], first = self.repeat.rule(start)
            if wait := first - periods.day_of(start):
                changes |= {"start": start + wait, "end": end + wait}
        if "attendees" in changes:
            changes["attendees"] = self._attendees()
        if self.reminders.leads != set(self._old.reminders):
            changes["reminders"] = tuple(sorted(self.reminders.leads))
        if self.calendar.value() != self._old.calendar_id:
            changes["calendar_id"] = self.calendar.value()
        return changes

    def _attendees(self) -> tuple[Attendee, ...]:
        """The attendees to save. Those who stay keep their answer to the invitation."""
        known = {str(Party(*one)): one for one in self._old.attendees}
        text = self._people.text()
        for name in (name for name in known if "," in name and '"' not in name):
            text = text.replace(name, f'"{name}"')
        people = []
        for part in filter(None, map(str.strip, PERSON.findall(text))):
            if kept := known.get(part) or known.get(part.strip('"')):
                people.append(kept)
                continue
            name, address = getaddresses([part])[0] if "@" in part else (part.strip('"'), "")
            if "@" in part and (part.count("@") > 1 or not ADDRESS.fullmatch(address)):
                raise FieldError(self._people, f"“{shorten(part, 60)}” is not an email address.")
            people.append(Attendee(name, address))
        return tuple(people)

    def _send(self, scope: Scope) -> None:
        self._scope = scope
        super().save()

    def _delete(self, event: Occurrence) -> None:
        def delete(scope: Scope) -> None:
            self._perform("delete_event", partial(deleting.delete, ref=event.ref, scope=scope))

        with_scope(self.shell, event, "Delete", delete)


def _calendar_choice(draft: Draft) -> Choice:
    own = draft.fields.calendar_id
    names: dict[int | None, str] = {one.id: brief(one.name) for one in draft.calendars}
    choice = Choice("Calendar", names if own else names | {None: calendars.DEFAULT_NAME}, own)
    choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for number, calendar in enumerate(draft.calendars):
        choice.setItemIcon(number, icons.icon("circle-fill", calendar.colour))
    return choice


def _scopes(changes: dict[str, Any]) -> list[Scope]:
    """The scopes that fit: a series has one calendar, and an occurrence no rule of its own."""
    if "calendar_id" in changes:
        return [Scope.ALL]
    return [Scope.FOLLOWING, Scope.ALL] if "rrule" in changes else list(Scope)
