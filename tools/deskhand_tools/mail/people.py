"""Who some words name: a contact, someone the user has had mail with, or a typed address."""

import re
from collections.abc import Iterable, Sequence

from sqlalchemy import func, select

from deskhand_tools import matching
from deskhand_tools.contacts import book, lookup
from deskhand_tools.contacts.contact import Contact, is_email
from deskhand_tools.errors import QuestionError
from deskhand_tools.mail import messages
from deskhand_tools.mail.address import Party, parties
from deskhand_tools.storage.tables.mail import Folder, MessageRow
from deskhand_tools.workspace import Context

MAX_KNOWN = 5000
MAX_TYPED = 20_000
MAX_NAME = 700
# A quoted name or a bracketed address is one piece, whatever it holds.
PIECES = re.compile(r'("(?:[^"\\]|\\.){0,500}"|<[^<>]*>)|([,;\n]|\sand\s|\s&\s)')
BARE_ADDRESSES = re.compile(r"[^\s<>\"@]+@\S+(?:\s+[^\s<>\"@]+@\S+)+")
ONESELF = ("me", "myself")


def recipients(ctx: Context, text: str, about: str = "to") -> tuple[Party, ...]:
    """Those named, parted by commas or "and". No address is ever guessed."""
    names, found = _split(text[:MAX_TYPED]), []
    if len(text) > MAX_TYPED or any(len(name) > MAX_NAME for name in names):
        raise QuestionError("That is too long for a list of recipients. Who is it for?", about)
    if any(lookup.is_called(contact, text) for contact in book.find(ctx, text[:MAX_NAME])):
        return (_recipient(ctx, text, about),)  # Such as "Hale and Sons".
    for index, name in enumerate(names):
        try:
            found.append(_recipient(ctx, name, about))
        except QuestionError as question:
            # An answer replaces the whole parameter, so each choice keeps the other recipients.
            choices = (
                (label, ", ".join((*names[:index], value, *names[index + 1 :])))
                for label, value in question.choices
            )
            raise QuestionError(str(question), about, choices) from None
    return tuple(found)


def senders(ctx: Context, text: str, guess: bool = True) -> list[Party]:
    """The senders that the words name, also through contacts. With `guess`, near spellings too."""
    known = _senders(ctx, tuple(Folder))
    if typed := re.search(r"[^\s<>]*@[^\s<>]+", text.casefold()):
        exact = not typed[0].startswith("@")
        fits = (party for party in known if party.address.casefold().endswith(typed[0]))
        return [party for party in fits if not exact or len(party.address) == len(typed[0])]
    wanted = matching.keywords(text, lookup.GENERIC | book.PRONOUNS)
    in_book = lookup.look_up(book.list_all(ctx), text)
    if not wanted or book.REF.fullmatch(text):
        in_book = lookup.Found(book.find(ctx, text))
    emails = {email.casefold() for contact in in_book.contacts for email in contact.emails}
    of_contacts = [party for party in known if party.address.casefold() in emails]
    named = [p for p in known if wanted and set(wanted) <= set(matching.words(" ".join(p)))]
    sure = named + of_contacts if in_book.sure else named
    # A contact who has sent nothing must not be mistaken for someone of a similar name.
    if sure or not guess or (in_book.sure and in_book.contacts):
        return sure
    return of_contacts + _look_up(known, text)[0]


def _split(text: str) -> list[str]:
    marked = PIECES.sub(lambda piece: piece[1] or "\0", text)
    names = filter(None, map(str.strip, marked.split("\0")))
    return [
        one
        for name in names
        for one in (name.split() if BARE_ADDRESSES.fullmatch(name) else [name])
    ]


def _recipient(ctx: Context, name: str, about: str) -> Party:
    if name.lower() in ONESELF and (own := _own_address(ctx)):
        return Party("", own)
    try:
        return Party(*book.address_for(ctx, name, about))
    except QuestionError as question:
        if "@" in name:
            raise
        if not matching.keywords(name, book.PRONOUNS) and (shown := _recent_sender(ctx)):
            return shown
        found, sure = _look_up(_correspondents(ctx), name)
        in_book = lookup.look_up(book.list_all(ctx), name)
        if not found or (question.choices and (in_book.sure or not sure)):
            raise
    if len(found) == 1 and sure:
        return found[0]
    choices = [(str(party), party.address) for party in found[: book.MAX_CHOICES]]
    raise QuestionError(
        f"{name!r} is not in your contacts. Who in your mail is it?", about, choices
    )


def _own_address(ctx: Context) -> str:
    from deskhand_tools.mail import account

    return next((own.address for own in account.list_all(ctx)), "")


def _recent_sender(ctx: Context) -> Party | None:
    """Who "him" or "her" is, after a message was shown."""
    ref = next(filter(messages.REF.fullmatch, ctx.recent[:1]), "")
    sender = messages.get(ctx, ref).sender if ref else None
    return sender if sender and is_email(sender.address) else None


def _look_up(known: Sequence[Party], text: str) -> tuple[list[Party], bool]:
    """By the address book's rules. Each address comes once."""
    cards = [Contact(party.name, (party.address,), id=index) for index, party in enumerate(known)]
    found = lookup.look_up(cards, text)
    distinct = {known[card.id].address.casefold(): known[card.id] for card in found.contacts}
    return list(distinct.values()), found.sure


def _correspondents(ctx: Context) -> list[Party]:
    sent = select(MessageRow.people).filter_by(folder=Folder.SENT).order_by(MessageRow.date.desc())
    written_to = (
        party
        for people in ctx.db.scalars(sent.limit(MAX_KNOWN))
        for party in parties((*people["to"], *people["cc"]))
    )
    everyone = dict.fromkeys((*_senders(ctx, (Folder.INBOX, Folder.ARCHIVE)), *written_to))
    return [party for party in everyone if is_email(party.address)]


def _senders(ctx: Context, folders: Iterable[Folder]) -> list[Party]:
    sender = (MessageRow.sender_name, MessageRow.sender_address)
    query = select(*sender).where(MessageRow.folder.in_(folders)).group_by(*sender)
    latest = query.order_by(func.max(MessageRow.date).desc()).limit(MAX_KNOWN)
    return [Party(*row) for row in ctx.db.execute(latest)]
