"""Syncing one mail account: deliver what was approved, then fetch."""

from sqlalchemy import delete

from deskhand_tools.accounts import locks
from deskhand_tools.mail import account, delivery, fetching, filing, imap, messages, outbox
from deskhand_tools.mail.outbox import Delivery
from deskhand_tools.phrasing import count
from deskhand_tools.result import Card
from deskhand_tools.storage.tables.mail import MessageRow, OutboxRow
from deskhand_tools.workspace import Context, Workspace

UNSETTLED = {
    Delivery.WAITING: "waiting to be sent",
    Delivery.NOT_SENT: "not sent",
    Delivery.UNKNOWN: "that may or may not have been sent",
}


def sync_account(workspace: Workspace, account_id: int, eager: bool = False) -> Card:
    """With `eager`, mail that a server put off is tried now instead of after its pause."""
    tried = delivery.deliver_waiting(workspace, account_id, eager)
    with locks.holding(workspace, "outbox"):
        notes = filing.file_waiting(workspace, account_id)
    with workspace.reading() as ctx:
        own = account.get(ctx, account_id)
        unsettled = _unsettled(ctx, account_id)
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


def _unsettled(ctx: Context, account_id: int) -> list[str]:
    states = [entry.state for entry in outbox.list_all(ctx) if entry.account_id == account_id]
    return [
        f"{count(states.count(state), 'mail')} {words}. See 'deskhand outbox'."
        for state, words in UNSETTLED.items()
        if state in states
    ]
