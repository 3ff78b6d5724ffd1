"""The rows of each of the Mail page's lists. All of this runs on the reading thread."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial

from deskhand.ui.listing.browser import Listing, Query
from deskhand.ui.listing.rows import Row
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import account, drafts
from deskhand_tools.mail.archive_delete import BINS
from deskhand_tools.mail.messages import Folder, Message
from deskhand_tools.mail.search import coverage, searching
from deskhand_tools.mail.search.searching import Filter
from deskhand_tools.outbox import entries
from deskhand_tools.outbox.channel import Entry, Outgoing
from deskhand_tools.outbox.entries import Delivery
from deskhand_tools.text import matching
from deskhand_tools.text.addresses import Party, joined
from deskhand_tools.text.phrasing import MONTHS, count

OUTBOX_MARK = "o"
STATES = {
    Delivery.WAITING: ("Waiting", "accent_text"),
    Delivery.SENDING: ("Sending", "accent_text"),
    Delivery.SENT: ("Sent", "success"),
    Delivery.NOT_SENT: ("Not sent", "danger"),
    Delivery.UNKNOWN: ("Unknown", "warning"),
}


def query_for(box: str) -> Query:
    return {"drafts": _drafts, "outbox": _outbox}.get(box) or partial(_messages, Folder(box))


def missing(box: str, text: str, ctx: Context) -> str:
    """What the list leaves out: mail that is not on this computer, and in a search the bins."""
    if box not in tuple(Folder):
        return ""
    if text and box not in BINS:
        binned = searching.search(ctx, text, 0, within=BINS).total
        unlisted = [f"Not listed: {count(binned, 'message')} in junk or trash."] if binned else []
        return " ".join((*unlisted, *coverage.unsearched(ctx)))
    accounts = account.list_all(ctx)
    return " ".join(gap for own in accounts for gap in coverage.gaps(own.entry, [Folder(box)]))


def names(people: Iterable[Party]) -> str:
    return ", ".join(party.name or party.address for party in people)


def titled(entry: Entry) -> Outgoing:
    """The entry's message, with its channel's title for a subject if it has none."""
    return replace(entry.message, subject=entry.message.subject or entry.channel.title)


def _messages(folder: Folder, ctx: Context, text: str, offset: int, limit: int) -> Listing:
    if text:
        within = (folder,) if folder in BINS else searching.KEPT
        page = searching.search(ctx, text, limit, offset, within)
    else:
        page = searching.page(ctx, Filter(folders=(folder,)), limit, offset)
    caption = f"{page.total:,} found" if text else count(page.total, "message")
    if not text and (
        unread := searching.page(ctx, Filter(unread=True, folders=(folder,)), 0).total
    ):
        caption += f" · {unread:,} unread"
    rows = [_message_row(ctx, message) for message in page.messages]
    return Listing(rows, caption, offset + len(rows) < page.total)


def _drafts(ctx: Context, text: str, offset: int, limit: int) -> Listing:
    """The drafts, except those on their way, which are in the outbox."""
    leaving = {e.draft_id for e in entries.list_all(ctx) if e.state in entries.UNDER_WAY}
    rows = [
        _draft_row(draft.ref, draft.outgoing(), _short_date(ctx, draft.updated))._replace(
            attached=bool(draft.attachments)
        )
        for draft in drafts.list_all(ctx)
        if draft.id not in leaving and _mentions(draft.outgoing(), text)
    ]
    return Listing(rows, count(len(rows), "draft"))


def _outbox(ctx: Context, text: str, offset: int, limit: int) -> Listing:
    found = [entry for entry in entries.list_all(ctx) if _mentions(entry.message, text)]
    noun = "message" if any(entry.channel.title for entry in found) else "email"
    return Listing(list(map(_outbox_row, found)), count(len(found), noun))


def _outbox_row(entry: Entry) -> Row:
    return _draft_row(f"{OUTBOX_MARK}{entry.id}", titled(entry), *STATES[entry.state])


def _message_row(ctx: Context, message: Message) -> Row:
    people = message.to if message.folder == Folder.SENT else (message.sender,)
    date = _short_date(ctx, message.date)
    who = names(people) or "Unknown"
    marks = {"unread": message.unread, "attached": bool(message.attachments)}
    return Row(message.ref, who, message.title, message.snippet, date, "muted", **marks)


def _draft_row(key: str, draft: Outgoing, aside: str, tone: str = "muted") -> Row:
    who = names(draft.recipients) or "No recipient"
    return Row(key, who, draft.subject or "(no subject)", draft.body[:200], aside, tone)


def _mentions(draft: Outgoing, text: str) -> bool:
    if not text:
        return True
    whole = " ".join(matching.words(f"{joined(draft.recipients)} {draft.subject} {draft.body}"))
    return all(word in whole for word in matching.words(text))


def _short_date(ctx: Context, moment: datetime | None) -> str:
    if moment is None:
        return ""
    local = ctx.phrasing.local(moment)
    age = (ctx.now.date() - local.date()).days
    if age in (0, 1):
        return "Yesterday" if age else ctx.phrasing.time(local)
    year = "" if local.year == ctx.now.year else f" {local.year}"
    return f"{local.day} {MONTHS[local.month - 1]}{year}"
