"""Proposing to archive or delete mail, and showing what takes up the mailbox's space."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import func, select

from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Item, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.mail import account, copies, messages
from deskhand_tools.mail.account import MailAccount
from deskhand_tools.mail.attachments.file import size_text
from deskhand_tools.mail.messages import Folder, Message
from deskhand_tools.mail.search import coverage, finding, searching
from deskhand_tools.mail.search.searching import Filter
from deskhand_tools.storage.tables.mail import MessageRow
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.plain import clipped

MAX_AT_ONCE = 500
MAX_UNASKED = 3
LARGEST_SHOWN = 5
NEARLY_FULL = 0.98
PLURAL_PRONOUNS = frozenset({"them", "these", "those"})
SEVERAL = PLURAL_PRONOUNS | {"all", "emails", "every", "everything", "mails", "messages"}
BIGGEST = frozenset({"biggest", "largest"})
BINS = (Folder.TRASH, Folder.JUNK)
PUT_AWAY = (*BINS, Folder.ARCHIVE)
FOR_GOOD = "This erases the mail from the server for good, to free its space. It cannot be undone."
WITH_IMPORTED = "The copy that you imported from a file is erased too."
IMPORTED_FOR_GOOD = "This erases the mail from Deskhand for good. It cannot be undone."
EMPTY = "That folder is empty."
AT_THE_LIMIT = f"At most {MAX_AT_ONCE} messages are taken at a time. Ask again for any others."
STILL_COUNTS = "Mail in the trash takes up space until it is deleted from there."


def named(ctx: Context, words: str, within: Collection[Folder] = searching.KEPT) -> list[int]:
    """The ids of the messages meant. Several only if the words ask for several."""
    said, telling = set(matching.words(words)), matching.keywords(words, finding.GENERIC | SEVERAL)
    if len(telling) == 1 and finding.FOLDERS.get(telling[0]) in BINS:
        return _in_bin(ctx, finding.FOLDERS[telling[0]])
    if telling and set(telling) <= BIGGEST:
        return [message.id for message in _largest(ctx)[: None if said & SEVERAL else 1]]
    if not (telling or "unread" in said or finding.wants_newest(words)):
        if said & {"all", "every", "everything"} and not said & PLURAL_PRONOUNS:
            raise QuestionError("Which messages? Name a sender or subject.", "message")
        return _pointed_at(ctx, said)
    fitting, exact = finding.matches(ctx, words, within)
    if exact and (said & SEVERAL or (telling and all(map(messages.REF.fullmatch, telling)))):
        return [message.id for message in fitting]
    if not exact or (len(fitting) > 1 and not finding.wants_newest(words)):
        raise finding.which(ctx, fitting)
    return [fitting[0].id]


def archive(ctx: Context, ids: Sequence[int]) -> Result | Proposal:
    return move(ctx, ids, Folder.ARCHIVE)


def move(ctx: Context, ids: Sequence[int], to: Folder) -> Result | Proposal:
    """Move mail to a folder: on a server after approval, imported mail at once."""
    found = [message for message in _all(ctx, ids) if message.folder != to]
    if not found:
        raise ToolError(f"That mail is in the {to} already.")
    payload = {"messages": [message.id for message in found], "to": to}
    return _move(ctx, payload) if _needs_no_approval(found) else Proposal("mail.move", payload)


def delete(ctx: Context, ids: Sequence[int], forever: bool = False) -> Result | Proposal:
    """Move mail to the trash, or erase it if it is there already or the mailbox needs space.

    Imported mail has Undo in place of the trash.
    """
    found = _all(ctx, ids)
    own = _owner(ctx, found)
    binned = all(message.folder in BINS for message in found)
    if own and not binned and (own.labels or not (forever or _is_full(own))):
        return move(ctx, ids, Folder.TRASH)
    payload: dict[str, object] = {"messages": [message.id for message in found]}
    if not own and (forever or binned):
        return Proposal("mail.erase", payload | {"forever": True})
    return _erase(ctx, payload) if _needs_no_approval(found) else Proposal("mail.erase", payload)


def usage(ctx: Context) -> Card:
    """A card of how full the mailbox is and what could be cleared, from the local copy."""
    accounts = account.list_all(ctx)
    if not accounts:
        raise ToolError("No mail account is connected. Connect one in Settings.")
    own = next(filter(_is_full, accounts), accounts[0])
    totals = select(MessageRow.folder, func.count(), func.sum(MessageRow.size))
    in_bins = totals.filter_by(account_id=own.id).where(MessageRow.folder.in_(BINS))
    bins = [
        Item(folder, f"{count(number, 'message')}, {size_text(size)}")
        for folder, number, size in ctx.db.execute(in_bins.group_by(MessageRow.folder))
    ]
    largest = _largest(ctx)
    headline = "The mailbox is full" if _is_full(own) else "Largest mail"
    if own.quota:
        headline += f" ({size_text(own.quota[0])} of {size_text(own.quota[1])} used)"
    first = bins[0].title if bins else largest[0].ref if largest else ""
    advice = f"To free space, call delete_mail with message {first}."
    items = (*bins, *(_sized(ctx, message) for message in largest))
    return Card(headline, items, tuple(coverage.gaps(own.entry)), advice=advice if first else "")


def _in_bin(ctx: Context, folder: Folder) -> list[int]:
    """The ids of the trash or junk that one change can take: the newest, of one account."""
    found = searching.page(ctx, Filter(folders=[folder]), MAX_AT_ONCE).messages
    if not found:
        unknown = coverage.notes(ctx, [folder])
        said = f"No mail of that folder is here. {' '.join(unknown)}" if unknown else EMPTY
        raise NotFoundError(said, retry="Call mailbox_usage to see what to clear.")
    return [message.id for message in found if message.account_id == found[0].account_id]


def _pointed_at(ctx: Context, said: set[str]) -> list[int]:
    shown = [int(ref[1:]) for ref in ctx.recent if messages.REF.fullmatch(ref)]
    if not shown:
        raise QuestionError("Which message do you mean?", "message")
    return shown if said & PLURAL_PRONOUNS else shown[:1]


def _largest(ctx: Context) -> list[Message]:
    accounts = account.list_all(ctx)
    ids = [own.id for own in accounts if _is_full(own)] or [own.id for own in accounts]
    query = select(MessageRow).where(MessageRow.account_id.in_(ids[:1]))
    rows = ctx.db.scalars(query.order_by(MessageRow.size.desc()).limit(LARGEST_SHOWN))
    return [messages.from_row(row) for row in rows]


def _is_full(own: MailAccount) -> bool:
    return own.full or bool(own.quota and own.quota[0] >= NEARLY_FULL * own.quota[1])


def _all(ctx: Context, ids: Sequence[int]) -> list[Message]:
    if not ids:
        raise QuestionError("Which message do you mean?", "message")
    if len(ids) > MAX_AT_ONCE:
        raise ToolError(f"That is over {MAX_AT_ONCE} messages. Take fewer at a time.")
    return [messages.get(ctx, message_id) for message_id in dict.fromkeys(ids)]


def _owner(ctx: Context, found: list[Message]) -> MailAccount | None:
    owner, *others = {message.account_id for message in found}
    if others:
        raise ToolError("That mail is in several accounts or files. Take one at a time.")
    return account.get(ctx, owner) if owner else None


def _needs_no_approval(found: list[Message]) -> bool:
    return len(found) <= MAX_UNASKED and not any(message.account_id for message in found)


def _sized(ctx: Context, message: Message) -> Item:
    """A row with its size. Such rows are not in order of time, so they are not grouped by day."""
    item = message.item(ctx)
    detail = f"{item.detail}, {size_text(message.size)}"
    return replace(item, detail=detail, day="", time="", caption="")


def _preview(ctx: Context, payload: Payload) -> Preview:
    found, to = _all(ctx, payload["messages"]), payload.get("to")
    if any(message.folder == to for message in found):
        raise ToolError(f"That mail is in the {to} already.")
    own, what = _owner(ctx, found), count(len(found), "message")
    rows = [messages.row_of(ctx, message.id) for message in found]
    final, mailbox = not to and (own or payload.get("forever")), payload.get("mailbox")
    creating = own and to and not mailbox and to not in (Folder.INBOX, *own.mailboxes)
    warnings = {
        FOR_GOOD: own and not to,
        WITH_IMPORTED: own and not to and copies.imported(ctx, payload["messages"]),
        IMPORTED_FOR_GOOD: payload.get("forever"),
        STILL_COUNTS: own and to == Folder.TRASH,
        f"The server has no {to} folder, so one is made.": creating,
    }
    verb = "Archive" if to == Folder.ARCHIVE else f"Move to {to}" if to else "Delete"
    place = f"“{mailbox}”" if mailbox else f"the {to}"
    return Preview(
        title=f"Move {what} to {place}?" if to else f"Delete {what}{' for good' if final else ''}?",
        verb="Delete for good" if final else "Move" if mailbox else verb,
        account=own.address if own else "",
        fields=tuple(Field(one.folder.capitalize(), _described(one)) for one in found),
        warnings=tuple(text for text, holds in warnings.items() if holds),
        basis=str([(row.mailbox, row.uid_validity, row.uid) for row in rows]),
    )


def _described(message: Message) -> str:
    """Describe mail without the clock or the read flag, whose change would lapse an approval."""
    day = f"{message.date:%Y-%m-%d}, " if message.date else ""
    heading = f"{clipped(message.title, 150)}, from {message.sender}"
    return f"{heading}, {day}{size_text(message.size)}"


def _move(ctx: Context, payload: Payload) -> Result:
    found, to = _all(ctx, payload["messages"]), Folder(payload["to"])
    items = tuple(message.item(ctx) for message in found)
    headline = "Moved back to its folder" if "mailbox" in payload else f"Moved to the {to}"
    card = Card(headline, items, (AT_THE_LIMIT,) * (len(found) == MAX_AT_ONCE))
    if not (own := _owner(ctx, found)):
        for message in found:
            messages.row_of(ctx, message.id).folder = to
        return Result(card)
    rows = (messages.row_of(ctx, message.id) for message in found)
    (origin, mailbox), *others = {(Folder(row.folder), row.mailbox) for row in rows}
    named = {} if mailbox == own.mailboxes.get(origin) else {"mailbox": mailbox}
    way_back = {"messages": payload["messages"], "to": origin, **named}
    back = False if others else Proposal("mail.move", way_back)
    waiting = replace(card, headline=f"Approved moving to the {to}")
    return Result(waiting, back, partial(_on_server, payload, card))


def _erase(ctx: Context, payload: Payload) -> Result:
    found = _all(ctx, payload["messages"])
    items = tuple(replace(_sized(ctx, message), ref="") for message in found)
    card = Card("Deleted for good", items, _remaining(ctx, found))
    if not _owner(ctx, found):
        messages.discard(ctx, MessageRow.id.in_(payload["messages"]))
        final = payload.get("forever")
        return Result(card, False) if final else Result(replace(card, headline="Deleted"))
    done = partial(_on_server, payload, card)
    return Result(Card("Approved deleting", items), False, done)


def _remaining(ctx: Context, erased: list[Message]) -> tuple[str, ...]:
    """Say what the folder still holds afterwards, so that it is not taken for empty."""
    folder, *others = {message.folder for message in erased}
    if others or folder not in BINS:
        return (AT_THE_LIMIT,) * (len(erased) == MAX_AT_ONCE)
    left = searching.page(ctx, Filter(folders=[folder]), 0).total - len(erased)
    more = (f"The {folder} still holds {count(left, 'message')}.",) * (left > 0)
    return (*more, *coverage.notes(ctx, [folder]))


def _on_server(payload: Payload, card: Card, workspace: Workspace) -> Card:
    from deskhand_tools.mail.imap import changing

    to = Folder(payload["to"]) if "to" in payload else None
    return changing.carry_out(workspace, payload["messages"], to, card, payload.get("mailbox", ""))


MOVE = Operation("mail.move", _preview, _move)
ERASE = Operation("mail.erase", _preview, _erase)
