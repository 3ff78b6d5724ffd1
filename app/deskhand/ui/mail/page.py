"""Mail: the folders, drafts and outbox, each as a list beside the reader."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut

from deskhand.ui.kit.controls import Button, Choice, Segmented
from deskhand.ui.kit.dialogs import pick_destination, pick_folder
from deskhand.ui.kit.layout import frame, row
from deskhand.ui.kit.panels import Banner
from deskhand.ui.listing.browser import Browser, Query
from deskhand.ui.mail import actions, attachment_actions, details, lists
from deskhand.ui.mail.composer import Composer
from deskhand.ui.mail.details import Verb
from deskhand.ui.mail.reader import Reader
from deskhand.ui.shell import Shell
from deskhand_tools.core.result import Kind
from deskhand_tools.mail import account, archive_delete, drafts, read_marks, signature
from deskhand_tools.mail.attachments import disk
from deskhand_tools.mail.attachments.file import File
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.messages import Folder
from deskhand_tools.mail.search import searching
from deskhand_tools.outbox import entries

BOXES = {
    "inbox": "Inbox",
    "drafts": "Drafts",
    "outbox": "Outbox",
    "sent": "Sent",
    "archive": "Archive",
    "junk": "Junk",
    "trash": "Trash",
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
    "junk": ("prohibit", "No junk", "What you or your provider call junk is kept here."),
    "trash": ("trash", "The trash is empty", "Deleted mail stays here until you empty it."),
}
NO_ACCOUNT = (
    "envelope-simple",
    "No mail yet",
    "Connect an account to read and send mail here. Without one, you can still write drafts and"
    " open them in your mail app.",
    "Connect an account",
)
REST_OF_HEADER = 480
DESTINATIONS = {Verb.ARCHIVE: Folder.ARCHIVE, Verb.JUNK: Folder.JUNK, Verb.RESTORE: Folder.INBOX}
SHORTCUTS = {
    "Ctrl+R": Verb.REPLY,
    "Ctrl+Shift+R": Verb.REPLY_ALL,
    "Ctrl+Shift+F": Verb.FORWARD,
    "Ctrl+E": Verb.ARCHIVE,
}


class MailPage(Browser):
    """The Mail page. `open` takes the ref of a message or draft, or a key of `BOXES`."""

    def __init__(self, shell: Shell) -> None:
        reader = Reader(shell)
        super().__init__(shell, "Mail", 3, reader)
        self.reader = reader
        self.boxes = Segmented("Folder", BOXES)
        self._box_menu = Choice("Folder", BOXES)
        self._box_menu.chosen.connect(self.open)
        self.boxes.hide()
        self._missing = Banner("")
        self._notice = frame(row(self._missing, margins=(16, 0, 16, 12)))
        self._notice.hide()
        new = Button("New email", self.create_new, "primary", "plus")
        self.arrange((self.boxes, self._box_menu), new, self._notice)
        self._tidy = Button("", self._tidy_up, "flat")
        self._foot = frame(row(self._tidy, margins=(0, 0, 0, 8)))
        self._foot.hide()
        side = self._side.layout()
        assert side is not None
        side.addWidget(self._foot)
        reader.attached.opened.connect(self._open_attachment)
        reader.attached.acted.connect(self._save_attachment)
        reader.attached.all_wanted.connect(self._save_attachments)
        self.boxes.chosen.connect(self.open)
        reader.acted.connect(self._act)
        self.list.picked.connect(self._note_read)
        self.list.entered.connect(self._enter)
        self.list.delete_pressed.connect(partial(self._offer, Verb.DELETE, Verb.DISMISS))
        shell.run(partial(disk.clear_opened, shell.services.paths.opened))
        for keys, verb in SHORTCUTS.items():
            QShortcut(QKeySequence(keys), self).activated.connect(partial(self._offer, verb))

    def open(self, ref: str) -> None:
        if ref in BOXES:
            self._go((ref, ""))
        else:
            self.shell.read(lambda ctx: details.locate(ctx, ref), self._go)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the folders are a drop-down."""
        super().resizeEvent(event)
        fits = self.width() >= self.boxes.sizeHint().width() + REST_OF_HEADER
        self.boxes.setVisible(fits)
        self._box_menu.setVisible(not fits)

    def refresh(self) -> None:
        super().refresh()
        text = self.search.text().strip()
        self.shell.read(
            partial(lists.missing, self.boxes.value(), text), self._show_missing, owner=self
        )
        self.shell.read(read_marks.read_only_here, self._offer_tidying, owner=self)

    def _offer_tidying(self, read_here: list[int]) -> None:
        """Under the list: emptying a bin, or telling the server what was read here."""
        box = self.boxes.value()
        is_bin = box in archive_delete.BINS
        marking = f"Mark {len(read_here):,} as read on the server"
        self._tidy.set_label(f"Empty the {box}" if is_bin else marking)
        self._foot.setVisible(is_bin or bool(read_here and box in searching.KEPT))

    def _tidy_up(self) -> None:
        if (box := self.boxes.value()) in archive_delete.BINS:
            self.shell.call("delete_mail", {"message": box})
        else:
            self.shell.perform("mark_mail", read_marks.tell_server)

    def _show_missing(self, text: str) -> None:
        """Show what the list lacks. Not announced: its count changes all through a sync."""
        self._missing.label.setText(text)
        self._missing.setVisible(bool(text))
        self._notice.setVisible(bool(text))

    def create_new(self) -> None:
        self._compose(Draft(body=signature.signed(self.shell.settings.preferences, "")))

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
        self._box_menu.set_value(box)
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
            case Verb.REPLY | Verb.REPLY_ALL:
                everyone = verb == Verb.REPLY_ALL
                shell.read(lambda ctx: details.reply_to(ctx, key, everyone), self._compose)
            case Verb.FORWARD:
                actions.forward(shell, key, self._compose)
            case Verb.EDIT:
                shell.read(lambda ctx: details.draft_of(ctx, key), self._compose)
            case Verb.SAVE:
                save = partial(actions.save_original, shell, key)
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
            case _:
                move = partial(archive_delete.move, ids=[number], to=DESTINATIONS[verb])
                shell.perform("archive_mail" if verb == Verb.ARCHIVE else "mark_mail", move)

    def _open_attachment(self, index: int) -> None:
        detail = self.reader.detail
        load = attachment_actions.loader(self.shell, detail.key, index)
        attachment_actions.open_one(self.shell, detail.attachments[index][0], load)

    def _save_attachment(self, index: int) -> None:
        detail = self.reader.detail
        load = attachment_actions.loader(self.shell, detail.key, index)
        save = partial(attachment_actions.save_one, self.shell, load)
        pick_destination(self, "Save the attachment", detail.attachments[index][0], save)

    def _save_attachments(self) -> None:
        load = attachment_actions.loader(self.shell, self.reader.detail.key)
        save = partial(attachment_actions.save_all, self.shell, load)
        pick_folder(self, "Save the attachments in", save)

    def _compose(self, draft: Draft, note: str = "", files: Sequence[File] = ()) -> None:
        Composer(self.shell, draft, note, files).open()
