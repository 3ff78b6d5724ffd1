"""Filing a copy of sent mail in Sent. No failure here sends anything."""

from imapclient import IMAPClient

from deskhand_tools.accounts import store
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import account
from deskhand_tools.mail.account import NO_ROOM, FullError
from deskhand_tools.mail.imap import folders, protocol
from deskhand_tools.mail.link import signed_in
from deskhand_tools.outbox import entries
from deskhand_tools.outbox.channel import Entry
from deskhand_tools.outbox.entries import Delivery
from deskhand_tools.storage.tables.mail import Folder
from deskhand_tools.storage.tables.outbox import OutboxRow

LATER = "The copy for the Sent folder will be filed at the next sync."


def file_waiting(workspace: Workspace, account_id: int) -> tuple[str, ...]:
    """File sent mail, and look in Sent for mail of unknown fate. Returns what to tell the user.

    The caller holds the "outbox" lock.
    """
    with workspace.reading() as ctx:
        own = account.get(ctx, account_id)
        open_ended = OutboxRow.state.in_((Delivery.SENT, Delivery.UNKNOWN))
        ours = OutboxRow.account_id == own.id
        found = entries.where(ctx, ours, open_ended, OutboxRow.content.is_not(None))
    if not found:
        return ()
    try:
        with signed_in(workspace, own) as client:
            # Unknown ones first, so that a full mailbox does not keep them from being settled.
            for entry in sorted(found, key=lambda one: (one.state == Delivery.SENT, one.id)):
                _file(workspace, client, entry)
    except FullError:
        with workspace.writing() as ctx:
            store.configure(ctx, own.id, full=True)
        return (NO_ROOM,)
    except ToolError:
        return (LATER,) if any(entry.state == Delivery.SENT for entry in found) else ()
    return ()


def _file(workspace: Workspace, client: IMAPClient, entry: Entry) -> None:
    """Put a copy in Sent, unless it is there: some providers file sent mail themselves."""
    sent = folders.layout(client).main.get(Folder.SENT)
    if not (sent and protocol.holding(client, sent, entry.message_id)):
        if entry.state == Delivery.UNKNOWN:
            return
        with workspace.reading() as ctx:
            content = entries.row_of(ctx, entry.id).content
        if content and not protocol.is_gmail(client):
            protocol.file(
                client, sent or protocol.create(client, Folder.SENT), content, entry.approved
            )
    with workspace.writing() as ctx:
        if entry.state == Delivery.UNKNOWN:
            entries.mark_sent(ctx, entry.id)
        entries.row_of(ctx, entry.id).content = None
