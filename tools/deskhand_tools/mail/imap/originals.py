"""Fetching the original of one large mail, which a sync reads but does not keep."""

from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import account, messages
from deskhand_tools.mail.imap import downloading
from deskhand_tools.mail.link import signed_in
from deskhand_tools.storage.tables.mail import SourceRow

GONE = "That mail has moved on the server. Sync, then try again."


def fetch(workspace: Workspace, message_id: int) -> None:
    """Fetch and keep it. Nothing on the server changes."""
    with workspace.reading() as ctx:
        row = messages.row_of(ctx, message_id)
        if not (row.account_id and row.mailbox and row.uid):
            raise ToolError(GONE)
        own = account.get(ctx, row.account_id)
        mailbox, validity, uid = row.mailbox, row.uid_validity, row.uid
    with signed_in(workspace, own) as client:
        same = client.select_folder(mailbox, readonly=True)[b"UIDVALIDITY"] == validity
        found = next(downloading.download(client, [uid]), {}) if same else {}
    if uid not in found:
        raise ToolError(GONE)
    with workspace.writing() as ctx:
        ctx.db.merge(SourceRow(id=messages.row_of(ctx, message_id).id, content=found[uid].content))
