"""Mail: the folders, drafts and outbox, each as a list beside the reader."""

from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut

from deskhand.ui.kit.controls import Button, Segmented
from deskhand.ui.kit.dialogs import pick_destination
from deskhand.ui.kit.layout import frame, row
from deskhand.ui.kit.panels import Banner
from deskhand.ui.listing.browser import Browser, Query
from deskhand.ui.mail import actions, details, lists
from deskhand.ui.mail.composer import Composer
from deskhand.ui.mail.details import Verb
from deskhand.ui.mail.reader import Reader
from deskhand.ui.shell import Shell
from deskhand_tools.core.result import Kind
from deskhand_tools.mail import account, archive_delete, drafts
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.outbox import entries

BOXES = {
    "inbox": "Inbox",
    "drafts": "Drafts",
    "outbox": "Outbox",
    "sent": "Sent",
    "archive": "Archive",
}
EMPTY = {
    "inbox": ("tray", "Your inbox is empty", "New mail is fetched in the background."),
    "drafts": ("note-pencil", "No drafts", "What you or the assistant write is kept here."),
    "outbox": (
        "paper-plane-tilt",
        "Nothing to send",
        "Approved mail and messages wait here while offline.",
    ),
    "sent": ("paper-plane-tilt", "No sent mail", "Mail that you have sent appears here."),
    "archive": ("archive", "Nothing archived", "Archived mail leaves the inbox, and is kept."),
}
NO_ACCOUNT = (
    "envelope-simple",
    "No mail yet",
    "Connect an account to read and send mail here. Without one, you can still write drafts and"
    " open them in your mail app.",
    "Connect an account",
)
TEXT_ONLY = "Only the text is forwarded, without the attachments."
SHORTCUTS = {
    "Ctrl+R": Verb.REPLY,
    "Ctrl+Shift+R": Verb.REPLY_ALL,
    "Ctrl+Shift+F": Verb.FORWARD,
    "Ctrl+E": Verb.ARCHIVE,
}


class MailPage(Browser):
    """The Mail page. `open` takes the ref of a message or draft, or a key of `BOXES`."""

    def __init__(self, shell: Shell) -> None:
        reader = Reader()
        super().__init__(shell, "Mail", 3, reader)
        self.reader = reader
        self.boxes = Segmented("Folder", BOXES)
        self._missing = Banner("")
        self._notice = frame(row(self._missing, margins=(16, 0, 16, 12)))
        self._notice.hide()
        new = Button("New email", self.create_new, "primary", "plus")
        self.arrange((self.boxes,), new, self._notice)
        self.boxes.chosen.connect(self.open)
        reader.acted.connect(self._act)
        self.list.picked.connect(self._note_read)
        self.list.entered.connect(self._enter)
        self.list.delete_pressed.connect(partial(self._offer, Verb.DELETE, Verb.DISMISS))
        for keys, verb in SHORTCUTS.items():
            QShortcut(QKeySequence(keys), self).activated.connect(partial(self._offer, verb))

    def open(self, ref: str) -> None:
        if ref in BOXES:
            self._go((ref, ""))
        else:
            self.shell.read(lambda ctx: details.locate(ctx, ref), self._go)

    def refresh(self) -> None:
        super().refresh()
        text = self.search.text().strip()
        self.shell.read(
            partial(lists.missing, self.boxes.value(), text), self._show_missing, owner=self
        )

    def _show_missing(self, text: str) -> None:
        """Show what the list lacks. Not announced: its count changes all through a sync."""
        self._missing.label.setText(text)
        self._missing.setVisible(bool(text))
        self._notice.setVisible(bool(text))

    def create_new(self) -> None:
        self._compose(Draft())

    def query(self) -> Query:
        return lists.query_for(self.boxes.value())

    def show_detail(self, key: str) -> None:
        self.load_detail(key, lambda ctx: details.read(ctx, key), self.reader.show_detail)

    def show_nothing(self) -> None:
        def show(connected: bool) -> None:
            box = self.boxes.value()
            if self.selected:
                return
            if box == "inbox" and not connected:
                self.state.show_empty(*NO_ACCOUNT, partial(self.shell.go, "settings", "accounts"))
            else:
                self.state.show_empty(*EMPTY[box])

        self.load(account.connected, show, self.state)

    def _go(self, place: tuple[str, str]) -> None:
        box, key = place
        self.boxes.set_value(box)
        super().open(key)
        if key.startswith(Kind.MESSAGE):
            actions.mark_read(self.shell, key, True)

    def _note_read(self, key: str) -> None:
        """Mark the chosen message read. One that merely came first stays unread."""
        if any(one.unread and one.key == key for one in self.list.rows):
            actions.mark_read(self.shell, key, True)

    def _enter(self) -> None:
        self._note_read(self.selected)
        self.reader.body.setFocus()
        self._offer(Verb.EDIT)

    def _offer(self, *verbs: Verb) -> None:
        """Act on a key, if the reader has a button for one of these verbs."""
        detail = self.reader.detail
        for verb in verbs:
            if detail.key == self.selected and verb in detail.verbs:
                self._act(verb)

    def _act(self, verb: Verb) -> None:
        shell, key = self.shell, self.reader.detail.key
        number = int(key[1:])
        match verb:
            case Verb.REPLY | Verb.REPLY_ALL | Verb.FORWARD | Verb.EDIT:
                left_out = verb == Verb.FORWARD and self.reader.detail.attachments
                compose = partial(self._compose, note=TEXT_ONLY if left_out else "")
                shell.read(lambda ctx: details.draft_to_write(ctx, key, verb), compose)
            case Verb.SAVE:
                save = partial(actions.save_original, shell, number)
                pick_destination(self, "Save the message", "Message.eml", save)
            case Verb.SEND | Verb.HAND_OVER:
                action = actions.send if verb == Verb.SEND else actions.hand_over
                shell.read(lambda ctx: drafts.get(ctx, key), partial(action, shell))
            case Verb.RETRY | Verb.RESEND:
                shell.read(lambda ctx: entries.get(ctx, number), partial(actions.retry, shell))
            case Verb.WIFI:
                shell.call("set_wifi", {"on": True}, lambda _: shell.sync_requested.emit())
            case Verb.CANCEL | Verb.DISMISS:
                shell.perform("cancel_email", lambda ctx: entries.cancel(ctx, number))
            case Verb.MARK_READ | Verb.MARK_UNREAD:
                actions.mark_read(shell, key, verb == Verb.MARK_READ)
            case _:
                self._put_away(verb, key)

    def _put_away(self, verb: Verb, key: str) -> None:
        shell, number = self.shell, int(key[1:])
        match verb:
            case Verb.DELETE if key.startswith(Kind.DRAFT):
                shell.perform("delete_draft", lambda ctx: drafts.delete(ctx, key))
            case Verb.DELETE:
                shell.perform("delete_mail", lambda ctx: archive_delete.delete(ctx, [number]))
            case Verb.ARCHIVE:
                shell.perform("archive_mail", lambda ctx: archive_delete.archive(ctx, [number]))

    def _compose(self, draft: Draft, note: str = "") -> None:
        Composer(self.shell, draft, note).open()
