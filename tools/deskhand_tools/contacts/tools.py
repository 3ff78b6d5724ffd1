"""The tools for contacts."""

from dataclasses import replace

from deskhand_tools.contacts import birthdays, books, lookup, matrix_ids, store
from deskhand_tools.contacts.carddav.kind import CONTACTS
from deskhand_tools.contacts.contact import Contact, is_email, is_phone
from deskhand_tools.core import examples
from deskhand_tools.core.result import Card, Kind, Proposal, Result
from deskhand_tools.core.tool import Address, Effect, Person, Time, Verb, tool
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import staleness
from deskhand_tools.errors import NotFoundError, QuestionError
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count

EXAMPLES = examples.beside(__name__)
MAX_LISTED = 20
MAX_WHOLE = 3
ANYONE = frozenset(matching.words("anybody anyone birthdays next somebody someone who whose"))
NEW = "new contact "
BIRTHDAYS = {True: "birthday,birthdays,bday,bdays,b day,birth,born,old,age,turn,turns,turning"}


@tool(Effect.READ, Verb.READ, icon="user", examples=EXAMPLES, cues={"birthday": BIRTHDAYS})
def find_contact(
    ctx: Context, name: Person = "", birthday: bool = False, when: Time = ""
) -> Result:
    """Look up a person's email, phone, address or birthday.

    Args:
        name: Who to look up.
        birthday: Give the next birthdays.
        when: The period of the birthdays.
    """
    if birthday and not matching.keywords(name, lookup.GENERIC | ANYONE):
        name = ""
    found = store.find(ctx, name) if name else []
    if not found and matching.keywords(name, lookup.GENERIC):
        raise NotFoundError(f"No contact matches {name!r}. Try another name, or add the contact.")
    if birthday or (when and not found):
        return Result(birthdays.answer(ctx, found or store.list_all(ctx), when, bool(found)))
    found = found or store.list_all(ctx)
    if not found:
        return Result(Card("You have no contacts yet"))
    items = tuple(contact.item(whole=len(found) <= MAX_WHOLE) for contact in found[:MAX_LISTED])
    more = len(found) - len(items)
    notes = (f"And {more:,} more. Give a name to narrow it down.",) if more else ()
    headline = "In your contacts" if len(found) == 1 else count(len(found), "contact")
    return Result(staleness.noted(ctx, CONTACTS, Card(headline, items, notes)))


@tool(Effect.LOCAL, Verb.CREATE, icon="user", examples=EXAMPLES, kind=Kind.CONTACT)
def add_contact(
    ctx: Context, name: Person, email: Address = "", phone: Address = ""
) -> Result | Proposal:
    """Save a person's email or phone number.

    Args:
        name: The person's name.
        email: Their email address.
        phone: Their phone number.
    """
    email = email.removeprefix("mailto:").strip("<>.")
    if is_phone(email) or is_email(phone):  # Each is plain from its shape, wherever it was put.
        email, phone = phone, email
    known = None if name.startswith(NEW) else _existing(ctx, name)
    contact = known or Contact(name.removeprefix(NEW), book_id=books.usual(ctx).id)
    if not (email or phone):
        raise QuestionError(f"What is the email or phone number of {contact.name}?", "email")
    if matrix_ids.parse(email):
        contact, email = replace(contact, matrix_ids=(*contact.matrix_ids, email)), ""
    emails, phones = (*contact.emails, email), (*contact.phones, phone)
    return store.save(ctx, replace(contact, emails=emails, phones=phones))


def _existing(ctx: Context, name: str) -> Contact | None:
    """The contact of that very name. A first name alone may be someone new, so that asks."""
    found = store.find(ctx, name)
    if store.REF.fullmatch(name) or set(matching.words(name)) <= store.PRONOUNS:
        if not found:
            raise QuestionError("What is the contact's name?", "name")
        return found[0]
    same = [contact for contact in found if lookup.is_called(contact, name)]
    if len(same) == 1:
        return same[0]
    said = set(matching.keywords(name))
    alike = same or [one for one in found if said and said <= set(matching.words(one.name))]
    if alike:
        choices = [contact.choice() for contact in alike[: store.MAX_CHOICES]]
        question = f"Is {name} one of your contacts, or someone new?"
        raise QuestionError(question, "name", [*choices, ("Someone new", NEW + name)])
    return None


TOOLS = (find_contact, add_contact)
