"""Which of an event's people is the user."""

from sqlalchemy import select

from deskhand_tools.calendar import CALDAV, SUBSCRIPTION
from deskhand_tools.calendar.ical.component import Component
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import MAIL
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.calendar import CalendarRow

OWN_ANSWER = "X-DESKHAND-ANSWER"  # Where none of the attendees is known to be the user.


def own_addresses(ctx: Context) -> dict[int, frozenset[str]]:
    """The user's addresses in each calendar, in lower case.

    They are those of the mail and CalDAV accounts, and that of the calendar's owner, after whom
    Google names an export or a feed.
    """
    connection, everywhere = ctx.db.connection(), account_addresses(ctx)
    feeds = select(AccountRow.id, AccountRow.config).filter_by(kind=SUBSCRIPTION)
    owners = {number: config.get("owner", "") for number, config in connection.execute(feeds)}
    calendars = connection.execute(select(CalendarRow.id, CalendarRow.name, CalendarRow.account_id))
    return {
        number: everywhere | _addresses(name, owners.get(account_id or 0, ""))
        for number, name, account_id in calendars
    }


def account_addresses(ctx: Context) -> frozenset[str]:
    """The addresses of the mail and CalDAV accounts, in lower case."""
    found: list[str] = []
    query = select(AccountRow.kind, AccountRow.name, AccountRow.user, AccountRow.config)
    for kind, name, user, config in ctx.db.connection().execute(query):
        if kind == MAIL:
            found += (name, user)
        elif kind == CALDAV:
            found += (user, *config.get("addresses", ()))
    return _addresses(*found)


def taken_for_user(event: Component) -> set[str]:
    """The address under which it was answered while no account could say who the user is."""
    return {one.params["EMAIL"] for one in event.all(OWN_ANSWER) if "EMAIL" in one.params}


def _addresses(*names: str) -> frozenset[str]:
    return frozenset(name.lower() for name in names if "@" in name)
