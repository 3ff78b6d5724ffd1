"""Which contacts some words name, and how sure that is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from deskhand_tools.contacts.contact import Contact, digits, is_phone
from deskhand_tools.text import folding, matching

RELATIONS = {
    word: group[0]
    for group in (
        ("mother", "mom", "mum", "mommy", "mummy", "mama", "mam"),
        ("father", "dad", "daddy", "papa"),
        ("grandmother", "grandma", "granny", "gran", "nana"),
        ("grandfather", "grandpa", "granddad", "grandad"),
        ("brother", "bro"),
        ("sister", "sis"),
        ("husband", "hubby"),
        ("aunt", "auntie", "aunty"),
    )
    for word in group
}
# Words around a name that say what is wanted of it, not who is meant.
GENERIC = frozenset(
    matching.words(
        "address addresses birthday card cell contact contacts details e email emails home info"
        " mail mobile number numbers people personal phone work everyone everybody"
        " dr miss mr mrs ms prof professor"
    )
)


@dataclass(frozen=True)
class Found:
    """The contacts found. `sure` is false for a guess: enough to show, not to write to."""

    contacts: list[Contact]
    sure: bool = True


def look_up(contacts: Sequence[Contact], text: str) -> Found:
    """The contacts that every word fits, so that "Sam Ortiz" never finds another Sam."""
    text = text.strip()
    if "@" in text:
        by_email = [c for c in contacts if text.casefold() in map(str.casefold, c.emails)]
        return Found(by_email or [c for c in contacts if text in c.matrix_ids])
    if is_phone(text) and (owners := _with_number(contacts, digits(text))):
        return Found(owners)
    if same := [contact for contact in contacts if text and _is_exactly(contact, text)]:
        return Found(same)
    bare = _terms(matching.keywords(text, GENERIC))
    for wanted in filter(None, (_terms(matching.keywords(text)), bare)):
        for describe in (_names, all_names, _names_and_work):
            if fitting := [c for c in contacts if set(wanted) <= set(_tokens(describe(c)))]:
                return Found(fitting)
    near = _near(contacts, bare, all_names) or _near(contacts, bare, everything)
    return Found(near, sure=False)


def is_called(contact: Contact, text: str) -> bool:
    """Whether the text is the whole name or a nickname, give or take "my"."""
    return _is_exactly(contact, text) or _is_exactly(contact, " ".join(matching.keywords(text)))


def starts_any(typed: str, words: Sequence[str]) -> bool:
    """Whether a word starts so. In a script without spaces, a word may start anywhere."""
    if folding.is_unspaced(typed):
        return any(typed in word for word in words)
    return any(word.startswith(typed) for word in words)


def all_names(contact: Contact) -> str:
    return " ".join((_names(contact), *contact.other_names))


def everything(contact: Contact) -> str:
    return " ".join((_names_and_work(contact), *contact.emails, contact.note[:200]))


def _is_exactly(contact: Contact, text: str) -> bool:
    def form(name: str) -> list[str] | str:
        words = _words(name)
        if words and all(map(folding.is_unspaced, words)):
            return "".join(words)  # Such a name is written with or without a space.
        return words or name

    return form(text) in map(form, (contact.name, *contact.nicknames))


def _near(
    contacts: Sequence[Contact], wanted: list[str], describe: Callable[[Contact], str]
) -> list[Contact]:
    def fits(word: str, text: str) -> bool:
        return starts_any(word, _tokens(text)) or bool(matching.best(word, [(True, text)]))

    return [c for c in contacts if wanted and all(fits(word, describe(c)) for word in wanted)]


def _with_number(contacts: Sequence[Contact], number: str) -> list[Contact]:
    """The contacts with that number, give or take its country code or leading zero."""
    tail = number.lstrip("0")[-9:]
    return [c for c in contacts if tail and any(digits(p).endswith(tail) for p in c.phones)]


def _names(contact: Contact) -> str:
    return " ".join((contact.name, *contact.nicknames))


def _names_and_work(contact: Contact) -> str:
    return f"{all_names(contact)} {contact.organisation} {contact.job_title}"


def _words(text: str) -> list[str]:
    return _terms(matching.words(text))


def _tokens(text: str) -> list[str]:
    return _terms(matching.tokens(text))


def _terms(words: list[str]) -> list[str]:
    return [RELATIONS.get(word, word) for word in words]
