"""Who some words name: a contact, someone the user has had mail with, or a typed address."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process
from sqlalchemy import func, select

from deskhand_tools.contacts import lookup, store
from deskhand_tools.contacts.contact import Contact, is_email
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError
from deskhand_tools.mail import account, messages
from deskhand_tools.mail.search import searching
from deskhand_tools.storage.tables.mail import Folder, MessageRow
from deskhand_tools.text import matching
from deskhand_tools.text.addresses import Party, parties, split_list
from deskhand_tools.text.folding import fold

MAX_NEAR = 100
MAX_TYPED = 20_000
MAX_NAME = 700
# A quoted name or a bracketed address is one piece, whatever it holds.
PIECES = re.compile(r"""("(?:[^"\\]|\\.){0,500}"|<[^<>]*>)|([,;\n]|\s(?:and|&|'?n'?)\s)""")
BARE_ADDRESSES = re.compile(r"[^\s<>\"@]+@\S+(?:\s+[^\s<>\"@]+@\S+)+")
BRACKETED = re.compile(r'([^<>"@]*[^<>"@\s])\s*<([^<>@\s]+)@[^<>\s]+>')
ONESELF = ("me", "myself")


def recipients(ctx: Context, text: str, about: str = "to") -> tuple[Party, ...]:
    """The people named, parted by commas or "and". No address is ever guessed."""
    if len(text) > MAX_TYPED or any(len(name) > MAX_NAME for name in pieces(text)):
        raise QuestionError("That is too long for a list of recipients. Who is it for?", about)
    if any(lookup.is_called(contact, text) for contact in store.find(ctx, text[:MAX_NAME])):
        return (_recipient(ctx, text, about),)  # Such as "Hale and Sons".
    names, found = _split(ctx, text), []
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


def pieces(text: str) -> list[str]:
    """The text cut at each comma and "and", with nobody looked up."""
    marked = PIECES.sub(lambda piece: piece[1] or "\0", text)
    names = filter(None, map(str.strip, marked.split("\0")))
    return [
        one
        for name in names
        for one in (name.split() if BARE_ADDRESSES.fullmatch(name) else [name])
    ]


def senders(ctx: Context, text: str, guess: bool = True) -> list[Party]:
    """The senders that the words name, also through contacts. With `guess`, near spellings too."""
    if typed := re.search(r"[^\s<>]*@[^\s<>]+", text.casefold()):
        exact = not typed[0].startswith("@")
        known = searching.senders(ctx, searching.sender_has(typed[0]))
        fits = (party for party in known if party.address.casefold().endswith(typed[0]))
        return [party for party in fits if not exact or len(party.address) == len(typed[0])]
    wanted = matching.keywords(text, lookup.GENERIC | store.PRONOUNS)
    in_book = lookup.look_up(store.list_all(ctx), text)
    if not wanted or store.REF.fullmatch(text):
        in_book = lookup.Found(store.find(ctx, text))
    emails = {email.lower() for contact in in_book.contacts for email in contact.emails}
    is_theirs = searching.among(func.lower(MessageRow.sender_address), emails)
    of_contacts = searching.senders(ctx, is_theirs) if emails else []
    has_words = [searching.sender_has(word) for word in wanted[: searching.MAX_TERMS]]
    named = searching.senders(ctx, *has_words) if wanted else []
    sure = named + of_contacts if in_book.sure else named
    # A contact who has sent nothing must not be mistaken for someone of a similar name.
    if sure or not guess or (in_book.sure and in_book.contacts):
        return sure
    return of_contacts + _look_up(searching.senders(ctx), text)[0]


def own_addresses(ctx: Context) -> set[str]:
    """The addresses of the accounts and of the mail in Sent, in lower case."""
    sent_from = searching.senders(ctx, MessageRow.folder == Folder.SENT)
    addresses = [one.address for one in sent_from] + [one.address for one in account.list_all(ctx)]
    return set(map(str.casefold, addresses)) - {""}


def _split(ctx: Context, text: str) -> list[str]:
    """One string a recipient. Mail programs copy "Surname, Name <address>" without quotes."""
    copied = [BRACKETED.fullmatch(entry.strip()) for entry in re.split("[;\n]", text.strip("; \n"))]
    if len(copied) > 1 and all(copied):
        return [str(party) for party in split_list(text.replace("\n", ";"))]
    names: list[str] = []
    for piece in pieces(text):
        entry = BRACKETED.fullmatch(piece)
        if entry and names and (whole := _whole_entry(ctx, text, names[-1], entry)):
            names[-1] = whole
        else:
            names.append(piece)
    return names


def _whole_entry(ctx: Context, text: str, before: str, entry: re.Match[str]) -> str:
    """`before` and the entry as one recipient, if it starts the entry's name and is nobody else."""
    both = re.search(rf"{re.escape(before)}(,| and| &| '?n'?)\s*{re.escape(entry[0])}", text)
    if not both or "@" in before:
        return ""
    whole = split_list(both[0])[0]
    start, given = matching.words(before), matching.words(entry[1])
    rest_of_address = re.sub("|".join(map(re.escape, given)), " ", fold(entry[2]))
    if any(len(word) > 2 and word in rest_of_address for word in start):
        return str(whole)
    try:
        known = _recipient(ctx, before, "")
        if known.address.casefold() == whole.address.casefold():
            return str(whole)
        names = [known.name]
    except QuestionError as question:
        names = [label for label, _ in question.choices]
    is_surname = all(set(start) <= set(matching.words(name)[1:]) for name in names)
    is_first_name = sum(len(word) > 1 for word in given) == 1
    return str(whole) if both[1] == "," and is_surname and is_first_name else ""


def _recipient(ctx: Context, name: str, about: str) -> Party:
    if name.lower() in ONESELF and (own := account.list_all(ctx)):
        return Party("", own[0].address)
    try:
        return Party(*store.address_for(ctx, name, about))
    except QuestionError as question:
        if "@" in name:
            raise
        if not matching.keywords(name, store.PRONOUNS) and (shown := _recent_sender(ctx)):
            return shown
        found, sure = _look_up(_correspondents(ctx), name)
        in_book = lookup.look_up(store.list_all(ctx), name)
        if not found or (question.choices and (in_book.sure or not sure)):
            raise
    if len(found) == 1 and sure:
        return found[0]
    choices = [(str(party), party.address) for party in found[: store.MAX_CHOICES]]
    raise QuestionError(
        f"{name!r} is not in your contacts. Who in your mail is it?", about, choices
    )


def _recent_sender(ctx: Context) -> Party | None:
    """Who "him" or "her" is, after a message was shown."""
    ref = next(filter(messages.REF.fullmatch, ctx.recent[:1]), "")
    sender = messages.get(ctx, ref).sender if ref else None
    return sender if sender and is_email(sender.address) else None


def _look_up(known: Sequence[Party], text: str) -> tuple[list[Party], bool]:
    """The people who fit by the address book's rules, each once, and whether that is sure."""
    known = _shortlist(known, text)
    cards = [Contact(party.name, (party.address,), id=index) for index, party in enumerate(known)]
    found = lookup.look_up(cards, text)
    distinct = {known[card.id].address.casefold(): known[card.id] for card in found.contacts}
    return list(distinct.values()), found.sure


def _shortlist(known: Sequence[Party], text: str) -> list[Party]:
    """The people with one of the words, and the nearest others: a look-up of all is too slow."""
    said = set(matching.keywords(text, lookup.GENERIC) or matching.words(text))
    relations = {lookup.RELATIONS.get(word) for word in said}
    said |= {word for word, relation in lookup.RELATIONS.items() if relation in relations}
    described = [matching.words(" ".join(party)) for party in known]
    places = {place for place, words in enumerate(described) if not said.isdisjoint(words)}
    texts = [" ".join(words) for words in described]
    for word in sorted(said)[: searching.MAX_TERMS]:
        near = process.extract(word, texts, scorer=fuzz.partial_ratio, limit=MAX_NEAR)
        places |= {place for _, _, place in near}
    return [known[place] for place in sorted(places)]


def _correspondents(ctx: Context) -> list[Party]:
    sent = select(MessageRow.people).filter_by(folder=Folder.SENT).order_by(MessageRow.date.desc())
    written_to = (
        party
        for people in ctx.db.scalars(sent)
        for party in parties((*people["to"], *people["cc"]))
    )
    heard_from = searching.senders(ctx, MessageRow.folder.in_((Folder.INBOX, Folder.ARCHIVE)))
    return [party for party in dict.fromkeys((*heard_from, *written_to)) if is_email(party.address)]
