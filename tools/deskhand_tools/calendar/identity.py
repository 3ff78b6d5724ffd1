"""Which of an event's people is the user."""

from sqlalchemy import select

from deskhand_tools.calendar import CALDAV, SUBSCRIPTION
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import MAIL
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.calendar import CalendarRow


def own_addresses(ctx: Context) -> dict[int, frozenset[str]]:
    """The user's addresses in each calendar, in lower case.

    They are those of the mail and CalDAV accounts, and that of the calendar's owner, after whom
    Google names an export or a feed.
    """
    connection, everywhere, owners = ctx.db.connection(), set(), {}
    query = select(
        AccountRow.id, AccountRow.kind, AccountRow.name, AccountRow.user, AccountRow.config
    )
    for number, kind, name, user, config in connection.execute(query):
        if kind == MAIL:
            everywhere |= {name, user}
        elif kind == CALDAV:
            everywhere |= {user, *config.get("addresses", ())}
        elif kind == SUBSCRIPTION:
            owners[number] = config.get("owner", "")
    calendars = connection.execute(select(CalendarRow.id, CalendarRow.name, CalendarRow.account_id))
    return {
        number: frozenset(
            one.lower()
            for one in (*everywhere, name, owners.get(account_id or 0, ""))
            if "@" in one
        )
        for number, name, account_id in calendars
    }
