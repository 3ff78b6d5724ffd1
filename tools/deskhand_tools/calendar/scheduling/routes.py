"""Who carries a meeting's messages: its calendar's server, a mail account, or nobody."""

from collections.abc import Collection

from deskhand_tools.accounts import store
from deskhand_tools.accounts.store import Account
from deskhand_tools.calendar import CALDAV
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import account
from deskhand_tools.mail.account import MailAccount
from deskhand_tools.storage.tables.calendar import CalendarRow
from deskhand_tools.text.addresses import Party


def scheduling_server(ctx: Context, calendar_id: int) -> Account | None:
    """The calendar's account, if its server schedules. One that was never asked counts as such."""
    calendar = ctx.db.get(CalendarRow, calendar_id)
    found = store.get(ctx, calendar.account_id) if calendar and calendar.account_id else None
    is_one = found and found.kind == CALDAV and found.config.get("schedules", True)
    return found if is_one else None


def mail_account(ctx: Context, addresses: Collection[str]) -> MailAccount | None:
    """The mail account with one of these addresses, which are in lower case."""
    known = account.list_all(ctx)
    mine = (one for one in known if {one.address.lower(), one.entry.user.lower()} & {*addresses})
    return next(mine, None)


def identity(ctx: Context, calendar_id: int) -> Party | None:
    """Who the user is in a meeting of this calendar; None if nothing could be sent as them."""
    if server := scheduling_server(ctx, calendar_id):
        known = (*server.config.get("addresses", ()), server.user)
        return next((Party("", one) for one in known if "@" in one and "/" not in one), None)
    return next((one.sender for one in account.list_all(ctx)), None)
