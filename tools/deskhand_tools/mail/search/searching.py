"""Listing the local copy of the user's mail, by words, sender, time and folder."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import (
    ColumnElement,
    Integer,
    SQLColumnExpression,
    func,
    literal_column,
    select,
    table,
)

from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import copies
from deskhand_tools.mail.messages import Message, from_row
from deskhand_tools.storage.search_index import indexed_words
from deskhand_tools.storage.tables.mail import Folder, MessageRow
from deskhand_tools.text import folding
from deskhand_tools.text.addresses import Party

KEPT = (Folder.INBOX, Folder.SENT, Folder.ARCHIVE)
HAS_ATTACHMENT = ("has:attachment", "has:attachments")
MAX_TERMS = 20
MAX_TERM_LENGTH = 200
# Hebrew and Arabic write "the", "and" and short prepositions as part of the next word.
PROCLITICS = {
    re.compile("[\u05d0-\u05ea]"): "ה ו ב כ ל מ ש וה וב ול מה שה".split(),
    re.compile("[\u0621-\u064a]"): "ال و ب ل ف وال بال فال كال لل".split(),
}


@dataclass(frozen=True)
class Filter:
    """What mail must all fit. `end` is exclusive; `partial` terms may start a word."""

    terms: Sequence[str] = ()
    senders: Collection[Party] | None = None
    start: datetime | None = None
    end: datetime | None = None
    unread: bool = False
    folders: Collection[Folder] = KEPT
    partial: bool = False
    attachments: bool = False


@dataclass(frozen=True)
class Page:
    messages: list[Message]
    total: int


def page(ctx: Context, wanted: Filter | None = None, limit: int = 50, offset: int = 0) -> Page:
    """Some of the messages that fit, the newest first, and how many there are."""
    conditions = _conditions(wanted or Filter())
    query = select(MessageRow).where(*conditions)
    newest = query.order_by(MessageRow.date.desc(), MessageRow.id.desc())
    rows = ctx.db.scalars(newest.limit(limit).offset(offset))
    total = ctx.db.scalar(select(func.count(MessageRow.id)).where(*conditions))
    return Page([from_row(row) for row in rows], total or 0)


def search(
    ctx: Context, text: str, limit: int = 50, offset: int = 0, within: Collection[Folder] = KEPT
) -> Page:
    """For a search box: each word starts a word, and "has:attachment" asks for attachments."""
    terms = [term for term in text.split() if term.lower() not in HAS_ATTACHMENT]
    wanted = Filter(terms, folders=within, partial=True, attachments=terms != text.split())
    return page(ctx, wanted, limit, offset)


def ids(ctx: Context, wanted: Filter) -> list[int]:
    """The ids of all messages that fit, the newest first."""
    query = select(MessageRow.id).where(*_conditions(wanted))
    return list(ctx.db.scalars(query.order_by(MessageRow.date.desc(), MessageRow.id.desc())))


def senders(ctx: Context, *conditions: ColumnElement[bool]) -> list[Party]:
    """Each sender of such mail once, the latest first."""
    sender = (MessageRow.sender_name, MessageRow.sender_address)
    query = select(*sender).where(*conditions).group_by(*sender)
    return [Party(*row) for row in ctx.db.execute(query.order_by(func.max(MessageRow.date).desc()))]


def sender_has(word: str) -> ColumnElement[bool]:
    """Whether the word is in the sender's name or address."""
    return _matching("message_index", f"sender : {_phrase(word)}")


def among(column: SQLColumnExpression[str], values: Collection[str]) -> ColumnElement[bool]:
    """An IN condition for more values than SQLite takes parameters."""
    each = func.json_each(json.dumps(list(values))).table_valued("value")
    return column.in_(select(each.c.value))


def _conditions(wanted: Filter) -> list[ColumnElement[bool]]:
    terms = [term for term in wanted.terms if folding.words(term)][:MAX_TERMS]
    conditions = [_contains(term, wanted.partial) for term in terms]
    conditions += (MessageRow.folder.in_(wanted.folders), copies.LISTED)
    if wanted.senders is not None:
        addresses = {party.address for party in wanted.senders if party.address}
        names = {party.name for party in wanted.senders if not party.address}
        conditions.append(
            among(MessageRow.sender_address, addresses) | among(MessageRow.sender_name, names)
        )
    if wanted.start:
        conditions.append(MessageRow.date >= wanted.start)
    if wanted.end:
        conditions.append(MessageRow.date < wanted.end)
    if wanted.unread:
        conditions.append(MessageRow.unread.is_(True))
    if wanted.attachments:
        conditions.append(func.json_array_length(MessageRow.attachments) > 0)
    return conditions


def _contains(term: str, partial: bool) -> ColumnElement[bool]:
    """The condition for a term: English in any form, other scripts with any ending."""
    words = folding.terms(term)
    if len(words) == 1 and words[0].isascii():
        phrase = _phrase(words[0])
        stemmed = _matching("message_stems", phrase)
        return stemmed | _matching("message_index", f"{phrase}*") if partial else stemmed
    starts = next((found for script, found in PROCLITICS.items() if script.match(words[0])), [])
    open_end = "*" * (partial or not words[-1].isascii())
    forms = (_phrase(start + " ".join(words)) + open_end for start in ("", *starts))
    return _matching("message_index", " OR ".join(forms))


def _phrase(text: str) -> str:
    """The text as an FTS phrase, in quotes so that no word is taken for query syntax."""
    return f'"{indexed_words(text[:MAX_TERM_LENGTH])}"'


def _matching(index: str, query: str) -> ColumnElement[bool]:
    hits = select(literal_column("rowid", Integer)).select_from(table(index))
    return MessageRow.id.in_(hits.where(literal_column(index).op("MATCH")(query)))
