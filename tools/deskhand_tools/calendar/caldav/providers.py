"""The two kinds of calendar account: a CalDAV server, and a subscription to an .ics address."""

from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.store import Account
from deskhand_tools.calendar import CALDAV, SUBSCRIPTION
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.dav.provider import DavProvider


class CaldavProvider(DavProvider):
    kind, title, icon = CALDAV, "Calendar", "calendar-blank"


class SubscriptionProvider(DavProvider):
    kind, title, icon = SUBSCRIPTION, "Subscription", "rss-simple"
    secret_name = "Address"  # It is all that protects a private feed, so it is kept as a password.

    def sync(
        self, workspace: Workspace, account: Account, eager: bool, progress: SyncProgress
    ) -> Card:
        from deskhand_tools.calendar.caldav import subscriptions

        return subscriptions.sync(workspace, account)


PROVIDERS = (CaldavProvider(), SubscriptionProvider())
