"""The card above a mail's text: its invitation, or the event that it books.

What reads invitations is slow to load, so it is imported off the UI thread.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QLayout

from deskhand.ui.calendar.editor.draft import Draft
from deskhand.ui.calendar.view_data import brief, title_of
from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, Flow, clear, column, row
from deskhand.ui.kit.text import ElidedLabel
from deskhand.ui.shell import Shell
from deskhand.visible import printable
from deskhand_tools.calendar.fields import EventFields
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context

if TYPE_CHECKING:
    from deskhand_tools.meetings.overview import MailOverview


class InvitationPanel(QFrame):
    """Hidden while the mail has nothing for the calendar."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._shell = shell
        self._message_id: int | None = None
        self._shown: MailOverview | EventFields | None = None
        self._content = column(margins=12)
        self.setLayout(self._content)
        self.hide()

    def show_message(self, message_id: int | None) -> None:
        if message_id != self._message_id:  # Its buttons must never act on another mail.
            self._message_id = message_id
            self._show(message_id, None)
        if message_id is not None:
            query, show = partial(_read, message_id=message_id), partial(self._show, message_id)
            self._shell.read(query, show, lambda _: show(None), self)

    def _show(self, message_id: int | None, found: MailOverview | EventFields | None) -> None:
        if message_id != self._message_id or found == self._shown:
            return
        self._shown = found
        clear(self._content)
        if isinstance(found, EventFields):
            self._content.addLayout(self._booking(found))
        elif found and message_id:
            self._content.addLayout(self._invitation(found, message_id))
        self.setVisible(found is not None)

    def _booking(self, fields: EventFields) -> QLayout:
        said = (self._shell.phrasing.span(fields.start, fields.end), fields.location)
        words = column(
            ElidedLabel(printable(fields.title), "strong"),
            ElidedLabel(printable(" · ".join(filter(None, said))), "caption"),
            spacing=0,
        )
        add = Button("Add to calendar", partial(self._add, fields))
        return row(
            Glyph("calendar-plus", "accent_text", 32, "accent_soft"), (words, 1), add, spacing=12
        )

    def _invitation(self, found: MailOverview, message_id: int) -> QLayout:
        from deskhand.ui.calendar.meetings import parts
        from deskhand_tools.meetings import following

        shell, event = self._shell, found.occurrence
        heading = " · ".join(filter(None, (found.heading, str(found.organiser or ""))))
        body = column(ElidedLabel(printable(heading), "caption"), spacing=4)
        if event:
            body.addWidget(ElidedLabel(printable(title_of(event)), "heading"))
            when = (parts.when_words(event, shell.phrasing), found.repeat)
            body.addLayout(parts.fact("clock", ", ".join(filter(None, when))))
        if event and event.location:
            body.addLayout(parts.fact("map-pin", brief(event.location)))
        for line in parts.clash_facts(found.clashes, shell.phrasing):
            body.addLayout(line)
        if found.warning:
            body.addLayout(parts.fact("shield-warning", found.warning, "danger", "danger"))
        buttons = []
        if found.answer:
            buttons += parts.answer_buttons(found.answer, partial(self._answer, message_id))
        if found.can_apply:
            work = partial(following.apply, message_id=message_id)
            buttons.append(Button("Update calendar", lambda: shell.perform("change_event", work)))
        if found.ref:
            buttons.append(Button("Show in calendar", partial(shell.open, found.ref), "flat"))
        if buttons:
            body.addSpacing(4)
            body.addLayout(Flow(*buttons))
        glyph = Glyph("calendar-blank", "accent_text", 32, "accent_soft")
        return row(column(glyph, STRETCH), (body, 1), spacing=12)

    def _answer(self, message_id: int, answer: str) -> None:
        self._shell.call(
            "answer_invitation", {"event": f"{Kind.MESSAGE}{message_id}", "answer": answer}
        )

    def _add(self, fields: EventFields) -> None:
        from deskhand.ui.calendar.editor.dialog import EventEditor

        query = partial(Draft.like, fields=fields, foreign=True)
        self._shell.read(query, lambda draft: EventEditor(self._shell, draft).open(), owner=self)


def _read(ctx: Context, message_id: int) -> MailOverview | EventFields | None:
    from deskhand_tools.meetings import overview

    return overview.of_mail(ctx, message_id)
