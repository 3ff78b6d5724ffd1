"""What every kind of account that sends has in common."""

from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.provider import AccountProvider
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.outbox import delivery, entries
from deskhand_tools.storage import erasure
from deskhand_tools.storage.tables.outbox import Delivery, OutboxRow
from deskhand_tools.text.phrasing import count

UNSETTLED = {
    Delivery.WAITING: "waiting to be sent",
    Delivery.NOT_SENT: "not sent",
    Delivery.UNKNOWN: "that may or may not have been sent",
}


class SendingProvider(AccountProvider):
    """The base for a kind of account that has a channel. Override `sync` to fetch as well."""

    def sync(
        self, workspace: Workspace, account: Account, eager: bool, progress: SyncProgress
    ) -> Card:
        tried = delivery.deliver_waiting(workspace, account.id, eager)
        sent = sum(entry.state == Delivery.SENT for entry in tried)
        with workspace.reading() as ctx:
            return Card(f"{sent:,} sent", notes=unsettled(ctx, account.id))

    def forget(self, ctx: Context, account: Account) -> None:
        """Erase what quotes its entries, which go with the account. Drafts stay."""
        for entry in entries.where(ctx, OutboxRow.account_id == account.id):
            erasure.request(ctx.db, quote=entry.channel.quote(entry))


def unsettled(ctx: Context, account_id: int) -> tuple[str, ...]:
    """Notes for a sync's card that count the account's entries which have not been sent."""
    ours = [entry for entry in entries.list_all(ctx) if entry.account_id == account_id]
    return tuple(
        f"{count(len(found), found[0].channel.noun)} {words}. See the outbox."
        for state, words in UNSETTLED.items()
        if (found := [entry for entry in ours if entry.state == state])
    )
