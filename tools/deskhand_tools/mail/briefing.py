"""Mail's part of a briefing."""

from datetime import date

from deskhand_tools.core.briefing import MAX_ROWS, Part
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail.search import coverage, searching
from deskhand_tools.storage.tables.mail import Folder
from deskhand_tools.text.phrasing import count

INBOX = (Folder.INBOX,)


def unread(ctx: Context, day: date) -> Part:
    """The newest unread mail, whichever day is asked about."""
    page = searching.page(ctx, searching.Filter(unread=True, folders=INBOX), MAX_ROWS)
    items = tuple(message.item(ctx) for message in page.messages)
    summary, notes = count(page.total, "unread email"), coverage.notes(ctx, INBOX)
    return Part("Unread mail", summary, items, page.total - len(items), notes)


BRIEFERS = (unread,)
