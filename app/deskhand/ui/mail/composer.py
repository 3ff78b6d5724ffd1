"""The dialog in which mail is written. It saves as the user types, and however it is closed."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent, QKeySequence, QShortcut

from deskhand.ui.kit.controls import Button, Choice, IconButton, LineEdit
from deskhand.ui.kit.dialogs import Dialog, form, pick_files
from deskhand.ui.kit.layout import row
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import Label, set_role
from deskhand.ui.listing.editor import TextBox
from deskhand.ui.mail import actions, attachment_actions, details
from deskhand.ui.mail.attachment_list import AttachmentList
from deskhand.ui.mail.draft_autosave import DraftSaver, Typed
from deskhand.ui.mail.recipients import RecipientField
from deskhand.ui.shell import Shell
from deskhand_tools.contacts import completion
from deskhand_tools.mail import account, drafts, signature
from deskhand_tools.mail.account import MailAccount
from deskhand_tools.mail.attachments import disk, store
from deskhand_tools.mail.attachments.file import File
from deskhand_tools.mail.attachments.store import Attachment
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.text.addresses import joined

AUTOSAVE_MS = 1000
WIDTH, HEIGHT = 660, 540
ATTACHED_HEIGHT = 96


class Composer(Dialog):
    def __init__(
        self, shell: Shell, draft: Draft, note: str = "", files: Sequence[File] = ()
    ) -> None:
        new = "Forward" if signature.FORWARDED in draft.body else "New email"
        title = "Reply" if draft.thread else "Edit draft" if draft.id else new
        super().__init__(shell.dialog_parent(), title, WIDTH)
        # It outlives its closing until the text is stored, and comes back if that fails.
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self.shell = shell
        self._saver = DraftSaver(shell.services.workspace, draft)
        self._account_id = draft.account_id
        self._touched = False
        self._files: dict[Attachment, File | None] = dict.fromkeys(draft.attachments)
        self.body.addWidget(Banner(note))
        self._build_fields(draft)
        self._build_buttons()
        self._add_files(files)
        self.setAcceptDrops(True)
        self._autosave = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._autosave.timeout.connect(self._save)
        for field in (self.to, self._cc, self._bcc, self._subject, self._text):
            field.textChanged.connect(self._edited)
        self._from.chosen.connect(self._edited)
        (self.to if not draft.to else self._text if draft.subject else self._subject).setFocus()
        self.resize(WIDTH, HEIGHT + ATTACHED_HEIGHT * bool(self._files))
        shell.read(account.list_all, self._show_accounts, self.show_error)
        shell.read(completion.prepare, lambda _: None, self.show_error)

    def reject(self) -> None:
        if not self._touched:
            self._leave()
        elif self._typed().is_blank():
            self._discard()
        else:
            self._finish(lambda draft: self.shell.toast("Saved in Drafts"))

    def hideEvent(self, event: QHideEvent) -> None:
        """Save what is unsaved. Quitting hides every window, and then waits for the writes."""
        super().hideEvent(event)
        if self._autosave.isActive():
            self._autosave.stop()
            self._save()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(bool(urls) and all(url.isLocalFile() for url in urls))

    def dropEvent(self, event: QDropEvent) -> None:
        self._attach([Path(url.toLocalFile()) for url in event.mimeData().urls()])

    def _build_fields(self, draft: Draft) -> None:
        self._from = Choice("From", {})
        self.to = RecipientField(self.shell, "To", joined(draft.to))
        self._more = Button("Cc, Bcc", partial(self._show_copies, True), "flat")
        self._cc = RecipientField(self.shell, "Cc", joined(draft.cc))
        self._bcc = RecipientField(self.shell, "Bcc", joined(draft.bcc))
        self._subject = LineEdit("Subject", draft.subject)
        self._subject.setMaxLength(drafts.MAX_SUBJECT)
        self._text = TextBox("Message", _with_room(draft.body), "Write your message")
        self._text.setAcceptDrops(False)  # Or a dropped file would become its path.
        self._attached = AttachmentList("x", "Remove")
        self._attached.opened.connect(self._open_file)
        self._attached.acted.connect(self._remove_file)
        self._form = form(
            ("From", self._from),
            ("To", row(self.to, self._more)),
            ("Cc", self._cc),
            ("Bcc", self._bcc),
            ("Subject", self._subject),
        )
        self.body.addLayout(self._form)
        self.body.addWidget(self._text, 1)
        self.body.addWidget(self._attached)
        self._form.setRowVisible(self._from, False)
        self._show_copies(bool(draft.cc or draft.bcc))

    def _build_buttons(self) -> None:
        self._status = Label(role="caption")
        self.buttons.insertWidget(0, IconButton("trash", "Discard", self._discard))
        pick = partial(pick_files, self, "Attach files", "", self._attach, many=True)
        self.buttons.insertWidget(1, IconButton("paperclip", "Attach files", pick))
        self.buttons.insertWidget(2, self._status)
        self.add_button("Close", self.reject)
        self._hand_over = self.add_button("Open in my mail app", self._open_elsewhere)
        self._send_button = Button("Send", self._send, "primary", "paper-plane-tilt")
        self._send_button.hide()
        self.buttons.addWidget(self._send_button)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self._send)

    def _show_accounts(self, accounts: list[MailAccount]) -> None:
        self._from.set_options({own.id: str(own.sender) for own in accounts}, self._account_id)
        self._form.setRowVisible(self._from, len(accounts) > 1)
        self._send_button.setVisible(bool(accounts))
        if not accounts:
            set_role(self._hand_over, "primary")

    def _show_copies(self, shown: bool) -> None:
        if shown and self.isVisible():
            self._cc.setFocus()
        self._more.setVisible(not shown)
        for field in (self._cc, self._bcc):
            self._form.setRowVisible(field, shown)

    def _typed(self) -> Typed:
        lines = (field.text() for field in (self.to, self._cc, self._bcc, self._subject))
        to, cc, bcc, subject = lines
        sender = self._from.value() or self._account_id
        return Typed(to, cc, bcc, subject, self._text.toPlainText(), sender, dict(self._files))

    def _attach(self, paths: list[Path]) -> None:
        """Read the files. Until that is done, the mail can neither be sent nor closed."""

        def done(outcome: list[File] | str) -> None:
            self.setEnabled(True)
            self.show_error(outcome if isinstance(outcome, str) else "")
            if not isinstance(outcome, str):
                self._add_files(outcome)
                self._edited()

        self.setEnabled(False)
        self.shell.jobs.start(
            "slow", partial(disk.read, paths, list(self._files)), done, done, self
        )

    def _add_files(self, files: Sequence[File]) -> None:
        self._files |= {store.describe(file): file for file in files}
        self._attached.show_files(details.listed(self._files))

    def _remove_file(self, index: int) -> None:
        del self._files[list(self._files)[index]]
        self._attached.show_files(details.listed(self._files))
        self._text.setFocus()
        self._edited()

    def _open_file(self, index: int) -> None:
        attachment, file = list(self._files.items())[index]

        def load() -> list[File]:
            with self.shell.services.workspace.reading() as ctx:
                return [file or store.load(ctx, attachment)]

        attachment_actions.open_one(self.shell, attachment.name, load)

    def _edited(self) -> None:
        self._touched = True
        self._status.setText("Saving…")
        if not self._autosave.isActive():  # Not restarted: steady typing must be saved too.
            self._autosave.start()

    def _save(self) -> None:
        work = partial(self._saver.save, self._typed())
        self.shell.jobs.start("write", work, self._saved, self._not_saved)

    def _saved(self, draft: Draft) -> None:
        if not self._autosave.isActive():
            self._status.setText("Saved in Drafts")

    def _not_saved(self, message: str) -> None:
        self._status.setText("Not saved")
        self.show_error(message)

    def _send(self) -> None:
        typed = self._typed()
        if not f"{typed.to}{typed.cc}{typed.bcc}".strip(" ,;"):
            self.show_error("Who is it for? Add a recipient.")
            self.to.setFocus()
        else:
            self._finish(partial(actions.send, self.shell))

    def _open_elsewhere(self) -> None:
        self._finish(partial(actions.hand_over, self.shell))

    def _discard(self) -> None:
        """Delete the draft. It is stored first, so that Undo brings back every word."""
        self._autosave.stop()
        if self._touched or self._saver.draft.id:
            saver = self._saver
            self.shell.jobs.start(
                "write", partial(saver.save, self._typed()), None, self.shell.fail
            )
            self.shell.perform("delete_draft", lambda ctx: drafts.delete(ctx, saver.draft.id))
        self._leave()

    def _finish(self, then: Callable[[Draft], object]) -> None:
        """Store the draft, then go on. It hides at once, or it would stop the app quitting."""

        def stored(draft: Draft) -> None:
            self._leave()
            self.shell.poll()
            then(draft)

        self._autosave.stop()
        self.hide()
        work = partial(self._saver.finish, self._typed())
        self.shell.jobs.start("write", work, stored, self._come_back)

    def _come_back(self, message: str) -> None:
        self._touched = True
        self._status.clear()
        self.open()
        self.show_error(message)

    def _leave(self) -> None:
        super().reject()
        self.deleteLater()


def _with_room(body: str) -> str:
    """The body with an empty line to type in, if it starts with a signature or quoted mail."""
    own, tail = signature.split(body)
    return f"\n\n{tail}" if tail and not own else body
