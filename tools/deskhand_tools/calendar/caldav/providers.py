"""The two kinds of calendar account: a CalDAV server, and a subscription to an .ics address."""

from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.provider import AccountProvider
from deskhand_tools.accounts.store import Account
from deskhand_tools.calendar import CALDAV, SUBSCRIPTION
from deskhand_tools.calendar.caldav import collections, erasing, uploads
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace


class CalendarProvider(AccountProvider):
    def forget(self, ctx: Context, account: Account) -> None:
        erasing.before_removal(ctx, account.id)
        collections.forget_account(ctx, account.id)


class CaldavProvider(CalendarProvider):
    kind, title, icon = CALDAV, "Calendar", "calendar-blank"

    def sync(
        self, workspace: Workspace, account: Account, eager: bool, progress: SyncProgress
    ) -> Card:
        from deskhand_tools.calendar.caldav import syncing

        return syncing.sync(workspace, account)

    def after_restore(self, ctx: Context) -> None:
        uploads.distrust_waiting(ctx)


class SubscriptionProvider(CalendarProvider):
    kind, title, icon = SUBSCRIPTION, "Subscription", "rss-simple"
    secret_name = "Address"  # It is all that protects a private feed, so it is kept as a password.

    def sync(
        self, workspace: Workspace, account: Account, eager: bool, progress: SyncProgress
    ) -> Card:
        from deskhand_tools.calendar.caldav import subscriptions

        return subscriptions.sync(workspace, account)


PROVIDERS = (CaldavProvider(), SubscriptionProvider())
