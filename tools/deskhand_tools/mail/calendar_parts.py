"""The iCalendar parts of stored mail, for the features that act on invitations."""

import logging
from collections.abc import Callable
from datetime import datetime
from pkgutil import resolve_name

from sqlalchemy import String, cast, select

from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import ListeningFeature, copies, messages
from deskhand_tools.mail.messages import Folder, Message
from deskhand_tools.mail.mime import body, extracting
from deskhand_tools.mail.mime.parsing import Parsed
from deskhand_tools.mail.search.searching import KEPT
from deskhand_tools.storage.tables.mail import MessageRow

Listener = Callable[[Context, Message, str], None]

log = logging.getLogger(__name__)


def of(ctx: Context, message_id: int) -> tuple[str, ...]:
    """The message's distinct calendar parts, as text."""
    has_any = messages.row_of(ctx, message_id).attachments
    content = messages.source(ctx, message_id) if has_any else None
    try:
        return body.calendars(extracting.attached(content)) if content else ()
    except ToolError:
        return ()


def carriers(ctx: Context, since: datetime) -> list[Message]:
    """The received mail since then that names an .ics file, the oldest first. No junk or trash."""
    query = select(MessageRow).where(
        MessageRow.date >= since,
        MessageRow.folder.in_(set(KEPT) - {Folder.SENT}),
        cast(MessageRow.attachments, String).icontains('.ics"'),
        copies.LISTED,
    )
    rows = ctx.db.scalars(query.order_by(MessageRow.date, MessageRow.id))
    return [messages.from_row(row) for row in rows]


def announce(ctx: Context, row: MessageRow, parsed: Parsed) -> None:
    """Tell the listening features of a new message's parts. A refusal never costs the mail."""
    features = (it for it in ctx.workspace.features if isinstance(it, ListeningFeature))
    for feature in features if parsed.calendars else ():
        listener: Listener = resolve_name(feature.on_calendar_part)
        for calendar in parsed.calendars:
            try:
                with ctx.db.begin_nested():
                    listener(ctx, messages.from_row(row), calendar)
            except ToolError:
                log.info("%s refused a calendar part of message %s", feature.name, row.id)
