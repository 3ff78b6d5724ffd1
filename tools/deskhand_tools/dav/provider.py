"""What the kinds of account that have collections share."""

from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.provider import AccountProvider
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.dav import collections, erasing, uploads


class DavProvider(AccountProvider):
    def sync(
        self, workspace: Workspace, account: Account, eager: bool, progress: SyncProgress
    ) -> Card:
        from deskhand_tools.dav import syncing

        return syncing.sync(workspace, account)

    def forget(self, ctx: Context, account: Account) -> None:
        erasing.before_removal(ctx, account.id)
        collections.forget_account(ctx, account.id)

    def after_restore(self, ctx: Context) -> None:
        uploads.distrust_waiting(ctx)
