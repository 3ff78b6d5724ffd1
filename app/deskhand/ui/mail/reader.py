"""Shows one mail as plain text. Nothing in it is a link, and nothing is loaded for it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractButton, QWidget

from deskhand.ui.calendar.meetings.invitation import InvitationPanel
from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.kit.layout import GUTTER, STRETCH, Part, column, divider, frame, row
from deskhand.ui.kit.panels import BANNERS, Banner
from deskhand.ui.kit.text import ElidedLabel, Label, shorten, tooltip
from deskhand.ui.listing.avatar import Avatar
from deskhand.ui.listing.editor import TextBox
from deskhand.ui.mail.attachment_list import AttachmentList
from deskhand.ui.mail.details import MailDetail, Verb
from deskhand.ui.shell import Shell
from deskhand.visible import printable
from deskhand_tools.mail import messages

FIRST_PART = 50_000
BUTTONS = {
    Verb.REPLY: "arrow-bend-up-left",
    Verb.REPLY_ALL: "arrow-bend-double-up-left",
    Verb.FORWARD: "arrow-bend-up-right",
    Verb.SEND: "paper-plane-tilt",
    Verb.RETRY: "arrow-clockwise",
    Verb.RESEND: "paper-plane-tilt",
    Verb.WIFI: "wifi-high",
    Verb.EDIT: "pencil-simple",
    Verb.HAND_OVER: "arrow-square-out",
    Verb.CANCEL: "x",
    Verb.DISMISS: "x",
}
ICON_BUTTONS = {
    Verb.MARK_READ: "envelope-open",
    Verb.MARK_UNREAD: "envelope-simple",
    Verb.SAVE: "download-simple",
    Verb.RESTORE: "tray",
    Verb.ARCHIVE: "archive",
    Verb.JUNK: "prohibit",
    Verb.DELETE: "trash",
}


class Reader(QWidget):
    acted = Signal(object)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.detail = MailDetail("", "", "", (), "", "", ())
        self._buttons: dict[Verb, QAbstractButton] = {}
        self._subject = Label(role="title", wrap=True, selectable=True)
        self._avatar = Avatar(40)
        self._who, self._date = ElidedLabel(role="strong"), Label(role="caption")
        self._lines = Label(role="caption", wrap=True, selectable=True)
        self._banners = {role: Banner(role=role) for role in BANNERS}
        self.invitation = InvitationPanel(shell)
        self.attached = AttachmentList("download-simple", "Save", "Save all")
        self.body = TextBox("Message text")
        self.body.setProperty("role", "bare")
        self.body.setReadOnly(True)
        self.body.setMinimumHeight(40)  # In a small window it gives way to an invitation.
        self.body.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
            | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self._rest = Button("Show the whole message", self._show_whole, "flat")
        people = column(row((self._who, 1), self._date), self._lines, STRETCH, spacing=2)
        head = row(column(self._avatar, STRETCH), (people, 1), spacing=12)
        parts: list[Part] = [*self._banners.values(), self._subject, head]
        parts += self.invitation, self.attached
        page = column(
            *parts, (self.body, 1), self._rest, spacing=16, margins=(GUTTER, 20, GUTTER, 8)
        )
        self._bar = self._toolbar()
        self.setLayout(column(self._bar, (page, 1), spacing=0))

    def show_detail(self, detail: MailDetail) -> None:
        before, self.detail = self.detail, detail
        for verb, button in self._buttons.items():
            button.setVisible(verb in detail.verbs)
        self._bar.setVisible(bool(detail.verbs))
        self._subject.setText(printable(shorten(detail.subject, 140)))
        self._avatar.set_name(detail.who)
        self._who.setText(printable(detail.who))
        self._date.setText(detail.date)
        self._lines.setText(printable("\n".join(shorten(line, 160) for line in detail.lines)))
        self._lines.setToolTip(tooltip(shorten("\n".join(detail.lines), 4000)))
        self.attached.show_files(detail.attachments)
        message = messages.REF.fullmatch(detail.key)
        self.invitation.show_message(int(message[1]) if message else None)
        if before.notice != detail.notice:
            for role, banner in self._banners.items():
                banner.show_text(detail.notice[1] if role == detail.notice[0] else "")
        if (before.key, before.body) != (detail.key, detail.body):  # Or it would lose its place.
            self.body.setPlainText(detail.body[:FIRST_PART])
            self._rest.setVisible(len(detail.body) > FIRST_PART)

    def _toolbar(self) -> QWidget:
        for verb, icon in BUTTONS.items():
            self._buttons[verb] = Button(verb, partial(self.acted.emit, verb), "flat", icon)
        left = list(self._buttons.values())
        for verb, icon in ICON_BUTTONS.items():
            self._buttons[verb] = IconButton(icon, verb, partial(self.acted.emit, verb))
        right = (self._buttons[verb] for verb in ICON_BUTTONS)
        buttons = row(*left, STRETCH, *right, spacing=4, margins=(16, 8, 16, 8))
        return frame(column(buttons, divider(), spacing=0))

    def _show_whole(self) -> None:
        position = self.body.verticalScrollBar().value()
        self.body.setPlainText(self.detail.body)
        self.body.verticalScrollBar().setValue(position)
        self._rest.hide()
