"""What the reader's buttons and the composer do with mail."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from deskhand.ui.kit.toast import Notice
from deskhand.ui.shell import Shell
from deskhand_tools.core.toolbox import Work
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import MAIL, drafts, forwarding, messages, sending
from deskhand_tools.mail.attachments import disk, received, store
from deskhand_tools.mail.attachments.file import File
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.files import exporting
from deskhand_tools.outbox import queue
from deskhand_tools.outbox.channel import Entry

NO_MAIL_APP = "This computer has no mail app set up. The text is kept in Drafts."
TEXT_ONLY = "Only the text is forwarded, without the attachments."
ATTACH_THERE = "Opened in your mail app, without the attachments. Attach them again there."


def send(shell: Shell, draft: Draft) -> None:
    _propose(shell, draft, lambda ctx: sending.propose(ctx, draft.id))


def retry(shell: Shell, entry: Entry) -> None:
    work = partial(queue.retry, entry_id=entry.id)
    if entry.channel.kind == MAIL:
        _propose(shell, drafts.as_approved(entry), work)
    else:
        shell.perform(entry.channel.tool, work)


def hand_over(shell: Shell, draft: Draft) -> None:
    """Open the draft in the user's mail program. That sends it, so it needs no approval."""
    if QDesktopServices.openUrl(QUrl.fromEncoded(drafts.mailto_url(draft).encode())):
        opened = "Opened in your mail app. A copy stays in Drafts."
        shell.toast(ATTACH_THERE if draft.attachments else opened)
    else:
        shell.fail(NO_MAIL_APP)


def save_original(shell: Shell, ref: str, path: Path) -> None:
    def save() -> None:
        received.fetch(shell.services.workspace, ref)
        with shell.services.workspace.reading() as ctx:
            content = exporting.eml(ctx, ref)
        disk.save_as(path, File("message.eml", "message/rfc822", content))

    shell.run(save, lambda _: shell.toast(f"Saved as {path.name}"))


def forward(shell: Shell, ref: str, compose: Callable[[Draft, str, list[File]], object]) -> None:
    """Start a forward. If its attachments cannot go with it, the composer gets a note on why."""
    workspace = shell.services.workspace

    def prepare() -> tuple[Draft, str, list[File]]:
        with workspace.reading() as ctx:
            message = messages.get(ctx, ref)
            draft = forwarding.text_of(ctx, message)
        try:
            forwarding.check_size(message)
            files = received.fetched(workspace, ref) if message.attachments else []
            store.check_limits([len(file.content) for file in files])
        except ToolError as error:
            return draft, f"{TEXT_ONLY} {error}", []
        return draft, "", files

    shell.run(prepare, lambda prepared: compose(*prepared))


def mark_read(shell: Shell, ref: str, read: bool) -> None:
    """Mark mail read or unread, with no line in the activity log and nothing to undo."""

    def mark() -> None:
        with shell.services.workspace.writing() as ctx:
            messages.mark_read(ctx, ref, read)

    shell.jobs.start("write", mark, lambda _: shell.poll(), shell.fail)


def _propose(shell: Shell, draft: Draft, work: Work) -> None:
    show = partial(shell.open, draft.ref)

    def failed(message: str) -> None:
        shell.noticed.emit(Notice(message, "Show", show, failed=True))

    declined = partial(shell.toast, "Not approved. It is kept in Drafts.", "Show", show)
    shell.perform("send_email", work, on_error=failed, on_declined=declined)
