"""Syncing one mail account: deliver what was approved, then fetch."""

from sqlalchemy import delete

from deskhand_tools.accounts import locks
from deskhand_tools.mail import account, delivery, dispatch, fetching, filing, imap, messages
from deskhand_tools.mail.outbox import Delivery
from deskhand_tools.phrasing import count
from deskhand_tools.result import Card
from deskhand_tools.storage.tables.mail import MessageRow, OutboxRow
from deskhand_tools.workspace import Context, Workspace


def sync_account(workspace: Workspace, account_id: int, eager: bool = False) -> Card:
    """With `eager`, mail that a server put off is tried now instead of after its pause."""
    tried = delivery.deliver_waiting(workspace, account_id, eager)
    with locks.holding(workspace, "outbox"):
        notes = filing.file_waiting(workspace, account_id)
    with workspace.reading() as ctx:
        own = account.get(ctx, account_id)
        unsettled = dispatch.unsettled(ctx, account_id, "mail")
    with locks.holding(workspace, "mailbox"), imap.signed_in(workspace, own) as client:
        new = fetching.fetch_all(workspace, client, account_id)
    sent = [entry for entry in tried if entry.state == Delivery.SENT]
    if any(entry.refused for entry in sent):
        notes += ("The server refused some recipients. See 'deskhand outbox'.",)
    headline = count(new, "new message") + (f", {len(sent):,} sent" if sent else "")
    return Card(headline, notes=(*unsettled, *notes))


def forget_account(ctx: Context, account_id: int) -> None:
    """Mail that was waiting stays among the drafts."""
    messages.discard(ctx, MessageRow.account_id == account_id)
    ctx.db.execute(delete(OutboxRow).filter_by(account_id=account_id))
