"""Syncing and removing a mail account. The IMAP library is slow to load, so it is imported late."""

from dataclasses import replace

from deskhand_tools.accounts import locks, store
from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.mail import MAIL, drafts, messages
from deskhand_tools.mail.account import from_stored
from deskhand_tools.mail.mime import parsing
from deskhand_tools.mail.search import coverage
from deskhand_tools.outbox import delivery, entries
from deskhand_tools.outbox.channel import Entry
from deskhand_tools.outbox.provider import SendingProvider, unsettled
from deskhand_tools.storage.tables.mail import Folder, MessageRow
from deskhand_tools.storage.tables.outbox import Delivery, OutboxRow
from deskhand_tools.text.phrasing import count


class MailProvider(SendingProvider):
    kind, title, icon = MAIL, "Mail", "envelope-simple"
    slow = True
    locks = ("mailbox",)

    def sync(
        self, workspace: Workspace, account: Account, eager: bool, progress: SyncProgress
    ) -> Card:
        """Deliver what was approved, then fetch for one round."""
        from deskhand_tools.mail.imap import fetching, protocol, save_sent

        tried = delivery.deliver_waiting(workspace, account.id, eager)
        with locks.holding(workspace, "outbox"):
            filed = save_sent.file_waiting(workspace, account.id)
        with workspace.reading() as ctx:
            own = from_stored(store.get(ctx, account.id))
            notes = (*unsettled(ctx, account.id), *filed)
        try:
            fetching.fetch_round(workspace, own, progress)
        except protocol.ExpiredError:
            fetching.fetch_round(workspace, own, progress)
        with workspace.reading() as ctx:
            notes += coverage.gaps(store.get(ctx, account.id))
        sent = [entry for entry in tried if entry.state == Delivery.SENT]
        if any(entry.refused for entry in sent):
            notes += ("The server refused some recipients. See the outbox.",)
        new = count(progress.fetched[account.id], "new message")
        return Card(new + (f", {len(sent):,} sent" if sent else ""), notes=notes)

    def disconnect(self, workspace: Workspace, account: Account) -> str:
        forget_mail(workspace, account.id)
        with workspace.reading() as ctx:
            unfiled = sum(entry.state == Delivery.SENT for entry in _only_here(ctx, account.id))
        kept = f" Kept in Sent here, as the server has no copy: {count(unfiled, 'message')}."
        return super().disconnect(workspace, account) + (kept if unfiled else "")

    def forget(self, ctx: Context, account: Account) -> None:
        """Keep what only the outbox holds: sent mail in Sent, and unsent mail as a draft."""
        for entry in _only_here(ctx, account.id):
            content = entries.row_of(ctx, entry.id).content
            if content and entry.state == Delivery.SENT:
                parsed = replace(parsing.parse(content), unread=False)
                messages.store(ctx, parsed, content, folder=Folder.SENT, size=len(content))
            elif not drafts.exists(ctx, entry.draft_id):
                drafts.put(ctx, replace(drafts.as_approved(entry), id=0))
        super().forget(ctx, account)


def _only_here(ctx: Context, account_id: int) -> list[Entry]:
    """The account's entries that the server has not filed."""
    return entries.where(ctx, OutboxRow.account_id == account_id, OutboxRow.content.is_not(None))


def forget_mail(workspace: Workspace, account_id: int) -> None:
    """Remove what was fetched, of which there may be too much for one transaction."""
    from deskhand_tools.mail.imap import reconcile

    with workspace.writing() as ctx:
        coverage.save(ctx, account_id, None)
    reconcile.forget(workspace, MessageRow.account_id == account_id)


PROVIDERS = (MailProvider(),)
