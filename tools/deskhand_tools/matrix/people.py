"""Who some words name on Matrix: a contact or a typed id. No id is ever guessed."""

import re
from typing import NamedTuple

from sqlalchemy import select

from deskhand_tools.contacts import lookup, matrix_ids, store
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, QuestionError
from deskhand_tools.matrix import rooms
from deskhand_tools.storage.tables.chat import ChatRow
from deskhand_tools.text import folding, matching

MAX_NAME = 700
NAMED = re.compile(r"[^@]*[<(]([^<>()\s]+)[>)]")
ANYONE = frozenset(matching.words("anybody anyone everybody everyone latest new recent unread"))
GENERIC = ANYONE | frozenset(matching.words("chat chats matrix message messages text texts"))


class Recipient(NamedTuple):
    """Someone on Matrix. `name` is the contact's, never one that the person chose there."""

    name: str
    matrix_id: str
    foreign: bool = False

    def __str__(self) -> str:
        return f"{self.name} ({self.matrix_id})" if self.name else self.matrix_id


def contacts_by_id(ctx: Context) -> dict[str, Contact]:
    return {one: contact for contact in store.list_all(ctx) for one in contact.matrix_ids}


def known_as(ctx: Context, matrix_id: str) -> Recipient:
    contact = contacts_by_id(ctx).get(matrix_id)
    return (
        Recipient(contact.name, matrix_id, contact.foreign) if contact else Recipient("", matrix_id)
    )


def recipient(ctx: Context, words: str) -> Recipient:
    """The one person whom the words name. Anything short of certain becomes a question."""
    if len(words) > MAX_NAME:
        raise QuestionError("That is too long for a name. Who is it for?", "to")
    if typed := _typed(words):
        return known_as(ctx, typed)
    found = store.search(ctx, words)
    if not found.contacts:
        raise QuestionError(_nobody(words), "to")
    if len(found.contacts) > 1:
        ordered = sorted(found.contacts, key=lambda contact: not contact.matrix_ids)
        choices = map(_choice, ordered[: store.MAX_CHOICES])
        raise QuestionError(f"Several contacts match {words!r}. Which one?", "to", choices)
    (contact,) = found.contacts
    if not contact.matrix_ids:
        raise QuestionError(f"{contact.name} has no Matrix id in your contacts. What is it?", "to")
    if not found.sure:
        raise QuestionError(f"Do you mean {contact.name}?", "to", [_choice(contact)])
    ids = contact.matrix_ids
    in_use = [one for one in ids if rooms.direct(ctx, one)] or ids
    if len(in_use) > 1:
        question = f"{contact.name} has several Matrix ids. Which one?"
        raise QuestionError(question, "to", zip(ids, ids, strict=True))
    return Recipient(contact.name, in_use[0], contact.foreign)


def senders(ctx: Context, words: str) -> set[str] | None:
    """The ids whose messages the words ask for; None for everyone's."""
    if typed := _typed(words):
        return {typed}
    found = store.search(ctx, words[:MAX_NAME]) if words else lookup.Found([])
    wanted = set(matching.keywords(words, GENERIC | store.PRONOUNS))
    if not (wanted or found.contacts):
        return None
    of_contacts = {one for contact in found.contacts for one in contact.matrix_ids}
    if of_contacts and found.sure:
        return of_contacts
    seen = ctx.db.execute(select(ChatRow.sender, ChatRow.sender_name).distinct())
    named = {who for who, name in seen if _is_named(f"{who.split(':')[0]} {name}", wanted)}
    if ids := (wanted and named) or of_contacts:
        return ids
    if found.contacts and found.sure:
        raise NotFoundError(f"{found.contacts[0].name} has no Matrix id in your contacts.")
    raise NotFoundError(f"Nobody in your contacts or messages matches {words[:80]!r}.")


def _is_named(name: str, wanted: set[str]) -> bool:
    have = matching.tokens(name)
    return all(
        word in have or (folding.is_unspaced(word) and lookup.starts_any(word, have))
        for word in wanted
    )


def _typed(words: str) -> str:
    bare = words.strip().rstrip(".,!?")
    named = NAMED.fullmatch(bare)
    return matrix_ids.parse(named[1] if named else bare)


def _choice(contact: Contact) -> tuple[str, str]:
    return f"{contact.name} ({', '.join(contact.matrix_ids) or 'no Matrix id'})", contact.ref


def _nobody(words: str) -> str:
    if not matching.keywords(words, store.PRONOUNS):
        return "Who is it for?"
    if re.search(r"[,;&]|\sand\s|\s@", words):
        return "A message goes to one person at a time. Who is it for?"
    if "@" in words:
        return f"{words!r} is not a Matrix id, which looks like @name:example.org. What is it?"
    return f"No contact matches {words!r}. What is their Matrix id?"
