"""Syncing one mail account: deliver what was approved, then fetch."""

from sqlalchemy import delete

from deskhand_tools.accounts import locks, store
from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.mail import account, delivery
from deskhand_tools.mail.imap import fetching, reconcile, save_sent
from deskhand_tools.mail.search import coverage
from deskhand_tools.outbox import dispatch
from deskhand_tools.outbox.entries import Delivery
from deskhand_tools.storage.tables.mail import MessageRow, OutboxRow
from deskhand_tools.text.phrasing import count


def sync_account(
    workspace: Workspace, account_id: int, eager: bool = False, progress: SyncProgress | None = None
) -> Card:
    """One round. With `eager`, mail that a server put off is tried now, not after its pause."""
    progress = progress or SyncProgress()
    tried = delivery.deliver_waiting(workspace, account_id, eager)
    with locks.holding(workspace, "outbox"):
        notes = save_sent.file_waiting(workspace, account_id)
    with workspace.reading() as ctx:
        own = account.get(ctx, account_id)
        unsettled = dispatch.unsettled(ctx, account_id, "mail")
    fetching.fetch_round(workspace, own, progress)
    with workspace.reading() as ctx:
        notes += coverage.gaps(store.get(ctx, account_id))
    new = progress.fetched[account_id]
    sent = [entry for entry in tried if entry.state == Delivery.SENT]
    if any(entry.refused for entry in sent):
        notes += ("The server refused some recipients. See the outbox.",)
    headline = count(new, "new message") + (f", {len(sent):,} sent" if sent else "")
    return Card(headline, notes=(*unsettled, *notes))


def forget_mail(workspace: Workspace, account_id: int) -> None:
    """Remove what was fetched. There may be too much of it for one transaction."""
    with workspace.writing() as ctx:
        coverage.save(ctx, account_id, None)
    reconcile.forget(workspace, MessageRow.account_id == account_id)


def forget_account(ctx: Context, account_id: int) -> None:
    """After `forget_mail`. Mail that was waiting stays among the drafts."""
    ctx.db.execute(delete(OutboxRow).filter_by(account_id=account_id))
