"""Listing the local copy of the user's mail, by words, sender, time and folder."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Integer, func, literal_column, or_, select, table

from deskhand_tools.mail.address import Party
from deskhand_tools.mail.messages import Message, from_row
from deskhand_tools.storage.tables.mail import Folder, MessageRow
from deskhand_tools.workspace import Context

KEPT = (Folder.INBOX, Folder.SENT, Folder.ARCHIVE)
MAX_TERMS = 20
# Thai, kana and Chinese put no spaces between words, so the index cannot find a word in them.
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True)
class Filter:
    """Every part that is given must hold. `end` is exclusive; `partial` terms may start a word."""

    terms: Sequence[str] = ()
    senders: Collection[Party] | None = None
    start: datetime | None = None
    end: datetime | None = None
    unread: bool = False
    folders: Collection[Folder] = KEPT
    partial: bool = False


@dataclass(frozen=True)
class Page:
    messages: list[Message]
    total: int


def page(ctx: Context, wanted: Filter | None = None, limit: int = 50, offset: int = 0) -> Page:
    """The newest first."""
    conditions = _conditions(wanted or Filter())
    query = select(MessageRow).where(*conditions)
    newest = query.order_by(MessageRow.date.desc(), MessageRow.id.desc())
    rows = ctx.db.scalars(newest.limit(limit).offset(offset))
    total = ctx.db.scalar(select(func.count(MessageRow.id)).where(*conditions))
    return Page([from_row(row) for row in rows], total or 0)


def search(ctx: Context, text: str, limit: int = 50, offset: int = 0) -> Page:
    """For a search box: mail in which each typed word starts a word."""
    return page(ctx, Filter(text.split(), partial=True), limit, offset)


def _conditions(wanted: Filter) -> list[ColumnElement[bool]]:
    terms = [term for term in wanted.terms if any(map(str.isalnum, term))][:MAX_TERMS]
    conditions = [_contains(term, wanted.partial) for term in terms]
    conditions.append(MessageRow.folder.in_(wanted.folders))
    if wanted.senders is not None:
        addresses = {party.address for party in wanted.senders if party.address}
        names = {party.name for party in wanted.senders if not party.address}
        conditions.append(
            MessageRow.sender_address.in_(addresses) | MessageRow.sender_name.in_(names)
        )
    if wanted.start:
        conditions.append(MessageRow.date >= wanted.start)
    if wanted.end:
        conditions.append(MessageRow.date < wanted.end)
    if wanted.unread:
        conditions.append(MessageRow.unread.is_(True))
    return conditions


def _contains(term: str, partial: bool) -> ColumnElement[bool]:
    if UNSPACED.search(term):
        columns = (MessageRow.subject, MessageRow.keywords, MessageRow.body)
        return or_(*(column.contains(term[:200], autoescape=True) for column in columns))
    # In quotes, so that no word is taken for query syntax.
    phrase = '"{}"'.format(term.replace('"', " ").replace("\0", " ")) + "*" * partial
    hits = select(literal_column("rowid", Integer)).select_from(table("message_index"))
    return MessageRow.id.in_(hits.where(literal_column("message_index").op("MATCH")(phrase)))
