"""Reading, finding and changing contacts."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from email.utils import parseaddr
from typing import Any

from sqlalchemy import func, select

from deskhand_tools.contacts import cards, lookup, matrix_ids, vcard
from deskhand_tools.contacts.carddav.kind import CONTACTS
from deskhand_tools.contacts.contact import BIRTHDAY, Contact, digits, is_email, is_phone
from deskhand_tools.core.result import Card, Kind, Proposal, Result
from deskhand_tools.core.workspace import Context, Service
from deskhand_tools.dav import edits
from deskhand_tools.dav.kind import Copy
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.storage.tables.contacts import ContactRow
from deskhand_tools.text import matching

MAX_CHOICES = 8
REF = re.compile(rf"{Kind.CONTACT}([0-9]{{1,15}})")
PRONOUNS = frozenset({"he", "her", "him", "his", "it", "she", "that", "their", "them", "they"})
READ = (ContactRow.id, ContactRow.imported, ContactRow.book_id, ContactRow.details)
# The contacts by their `version`, since decoding and sorting a large book is slow.
_SORTED: Service[dict[int, list[Contact]]] = Service(lambda workspace: {})


def list_all(ctx: Context) -> list[Contact]:
    """The contacts in the order of their names."""
    kept, now = _SORTED.of(ctx.workspace), version(ctx)
    if (contacts := kept.get(now)) is None:
        rows = ctx.db.execute(select(*READ))
        found = (_contact(*row) for row in rows)
        contacts = sorted(found, key=lambda contact: (matching.words(contact.name), contact.id))
        kept.clear()
        kept[now] = contacts
    return list(contacts)


def version(ctx: Context) -> int:
    """A number that differs after any change to a contact. Much cheaper than reading them."""
    stored = func.printf("%d %d %d %s", *READ)
    return hash(ctx.db.scalar(select(func.group_concat(stored))))


def get(ctx: Context, contact: int | str) -> Contact:
    """The contact with that id or ref."""
    row = _row(ctx, contact)
    return _contact(row.id, row.imported, row.book_id, row.details)


def find(ctx: Context, words: str) -> list[Contact]:
    """The contacts by ref, name, relation, organisation, email or number; "her" is the latest."""
    return search(ctx, words).contacts


def address_for(ctx: Context, words: str, about: str = "to") -> tuple[str, str]:
    """The name and email of one recipient. Anything short of certain becomes a question."""
    name, typed = parseaddr(words.strip().rstrip("."))
    if is_email(typed):
        owners = lookup.look_up(list_all(ctx), typed).contacts
        return name or (owners[0].name if len(owners) == 1 else ""), typed
    if "@" in words:
        raise QuestionError(f"{words!r} is not a whole email address. What is it?", about)
    found = search(ctx, words)
    choices = [contact.choice() for contact in found.contacts[:MAX_CHOICES]]
    if not choices:
        if not matching.keywords(words):
            raise QuestionError("Who is it for?", about)
        raise QuestionError(f"No contact matches {words!r}. What is the email address?", about)
    if len(choices) > 1:
        raise QuestionError(f"Several contacts match {words!r}. Which one?", about, choices)
    contact = found.contacts[0]
    if not contact.emails:
        raise QuestionError(f"{contact.name} has no email in your contacts. What is it?", about)
    if not found.sure:
        raise QuestionError(f"Do you mean {contact.name}?", about, choices)
    said = matching.words(words)
    labelled = (email for email in contact.emails if contact.labels.get(email) in said)
    return contact.name, next(labelled, contact.emails[0])


def save(ctx: Context, contact: Contact) -> Result | Proposal:
    """Add a contact that has no id, or change the one that has. One in an account asks first."""
    return edits.commit(ctx, CONTACTS, lambda: write(ctx, contact))


def write(ctx: Context, contact: Contact) -> Result:
    """As `save`, for a contact that is only on this computer."""
    row = _row(ctx, contact.id) if contact.id else ContactRow(imported=False)
    before = get(ctx, contact.id) if contact.id else Contact("")
    contact = _checked(contact, before)
    if contact == before:
        return Result(Card("Already in your contacts", (before.item(),)))
    lines = cards.edited(vcard.load(row.vcard) if contact.id else [], contact, ctx.now)
    uid = row.uid or (vcard.first(lines, "UID") if contact.book_id else None)
    if contact.book_id and contact.book_id != before.book_id:
        _require_room(ctx, contact.book_id, uid)
    with edits.changing(ctx, CONTACTS, row):
        fill(row, lines)
        row.book_id, row.uid = contact.book_id, uid
        ctx.db.add(row)
    headline = "Contact changed" if contact.id else "Contact added"
    return Result(Card(headline, (get(ctx, row.id).item(),)))


def delete(ctx: Context, contact: int | str) -> Result | Proposal:
    def work() -> Result:
        gone, row = get(ctx, contact), _row(ctx, contact)
        with edits.changing(ctx, CONTACTS, row):
            ctx.db.delete(row)
        return Result(Card("Contact deleted", (replace(gone.item(whole=False), ref=""),)))

    return edits.commit(ctx, CONTACTS, work)


def fill(row: ContactRow, lines: list[vcard.Line]) -> None:
    """Set a row's card, and with it the details that are read from the card."""
    row.details = cards.details(lines)
    row.vcard = vcard.dump(lines)


def search(ctx: Context, words: str) -> lookup.Found:
    """As `find`, and whether the match is sure."""
    refs = [words.strip().lower()]
    if not matching.keywords(words, PRONOUNS | lookup.GENERIC):
        refs += ctx.recent if PRONOUNS & set(matching.words(words)) or not words.strip() else ()
    for match in filter(None, map(REF.fullmatch, refs)):
        if ctx.db.get(ContactRow, int(match[1])):
            return lookup.Found([get(ctx, match[0])])
    found = lookup.look_up(list_all(ctx), words)
    return lookup.Found(_without_twins(found.contacts), found.sure)


def _without_twins(contacts: list[Contact]) -> list[Contact]:
    """Leave out one of this computer's that an account has too, as after importing its export."""

    def looks(contact: Contact) -> Contact:
        return replace(contact, id=0, foreign=False, book_id=None)

    synced = {looks(contact) for contact in contacts if contact.book_id}
    return [one for one in contacts if one.book_id or not synced or looks(one) not in synced]


def _require_room(ctx: Context, book_id: int, uid: str | None) -> None:
    copy = Copy(CONTACTS, book_id)
    name = copy.existing(ctx).name
    if copy.texts(ctx, [uid or ""]):
        raise ToolError(f"{name!r} has that contact already. Edit it there, and delete this one.")


def _checked(contact: Contact, before: Contact) -> Contact:
    """The contact tidied and checked. Old values pass, so an odd import blocks no edit."""
    contact = replace(
        contact,
        name=" ".join(contact.name.split()),
        emails=_distinct(contact.emails, str.casefold),
        phones=_distinct(contact.phones, lambda phone: digits(phone) or phone),
        addresses=_distinct(contact.addresses, str),
        nicknames=_distinct(contact.nicknames, str),
        matrix_ids=_distinct(
            tuple(matrix_ids.parse(one) or one for one in contact.matrix_ids), str
        ),
    )
    if not contact.name:
        raise QuestionError("What is the contact's name?", "name")
    for email in contact.emails:
        if email not in before.emails and not is_email(email):
            raise QuestionError(f"{email!r} is not a whole email address. What is it?", "email")
    for phone in contact.phones:
        if phone not in before.phones and not is_phone(phone):
            raise QuestionError(f"{phone!r} is not a phone number. What is it?", "phone")
    for matrix_id in contact.matrix_ids:
        if not matrix_ids.is_matrix_id(matrix_id):
            raise ToolError(f"{matrix_id!r} is not a Matrix id. Write it like @ines:example.org.")
    if contact.birthday not in ("", before.birthday) and not _is_birthday(contact.birthday):
        raise ToolError("Write the birthday as 1990-04-23, or as --04-23 without a year.")
    return contact


def _is_birthday(text: str) -> bool:
    try:
        date.fromisoformat(text.replace("--", "2000-"))
    except ValueError:
        return False
    return bool(BIRTHDAY.fullmatch(text))


def _distinct(values: tuple[str, ...], key: Callable[[str], str]) -> tuple[str, ...]:
    kept: dict[str, str] = {}
    for value in filter(None, map(str.strip, values)):
        kept.setdefault(key(value), value)
    return tuple(kept.values())


def _row(ctx: Context, contact: int | str) -> ContactRow:
    match = REF.fullmatch(contact if isinstance(contact, str) else f"{Kind.CONTACT}{contact}")
    row = ctx.db.get(ContactRow, int(match[1])) if match else None
    if row is None:
        raise NotFoundError("That contact is no longer there.", retry="Look it up by name.")
    return row


def _contact(
    contact_id: int, imported: bool, book_id: int | None, details: dict[str, Any]
) -> Contact:
    values: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in details.items()
    }
    return Contact(**values, id=contact_id, foreign=imported, book_id=book_id)
