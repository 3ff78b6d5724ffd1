"""Who a call may be addressed to: only people whom the user named or pointed at."""

import re

from deskhand.agent import examples
from deskhand.agent.checks.evidence import Evidence, UngroundedError, is_within, telling_words
from deskhand_tools.contacts import lookup, store
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Parameter
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import matching

ADDRESS = re.compile(r"[^\s@<>(),;:\"]+@[\w-]+(?:\.[\w-]+)+")
MATRIX_ID = re.compile(r"(?<![\w@])[@#!][^\s:@]+:[\w\[][\w.:\[\]-]*(?<![.:])")  # Rooms' ids too.
REPLYING = re.compile(r"\b(?:reply|respond|answer|write back)\b", re.IGNORECASE)
DICTATED = re.compile(r"\b(\w+(?: dot \w+)*) at (\w+(?: dot \w+)+)\b")
PRONOUN = re.compile(r"\b(?:him|her|them|he|she|they)\b", re.IGNORECASE)
SEPARATOR = re.compile(r"\s*(?:[,;&]|\band\b)\s*")


def written_out(text: str) -> str:
    """With dictated addresses, such as "kim at example dot org", as they are written."""
    return DICTATED.sub(lambda found: f"{found[1]}@{found[2]}".replace(" dot ", "."), text)


def grounded(ctx: Context, parameter: Parameter, value: str, evidence: Evidence) -> str:
    if is_within(value, evidence.said) and not _address_in(value):
        return (referent(ctx, evidence) or value) if PRONOUN.fullmatch(value) else value
    names = (_one(ctx, parameter, name, evidence) for name in SEPARATOR.split(value) if name)
    return ", ".join(names)


def is_given(value: str, evidence: Evidence) -> bool:
    """Whether an address or number is in the user's words, or heads a result that they meant."""
    heads = (f"{item.title} {item.detail}" for item in evidence.items if evidence.is_meant(item))
    return any(_bare(value) in _bare(text) for text in (written_out(evidence.said), *heads))


def named_in(ctx: Context, text: str) -> list[str]:
    """The runs of words in the text that name someone in the address book, longest first."""
    contacts = store.list_all(ctx)
    tokens = re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*", ADDRESS.sub(" ", MATRIX_ID.sub(" ", text)))
    found: list[str] = []
    start = 0
    while start < len(tokens):
        runs = (tokens[start:end] for end in range(min(start + 3, len(tokens)), start, -1))
        run = next((run for run in runs if _names_someone(contacts, run)), [])
        surname = tokens[start + len(run) : start + len(run) + 1]
        if run and surname and _is_surname(text, run[-1], surname[0]):
            run = [*run, *surname]  # Someone else of that first name, whom the book may not have.
        found += [" ".join(run)] if run else []
        start += len(run) or 1
    return list(dict.fromkeys(found))


def referent(ctx: Context, evidence: Evidence) -> str:
    """Whom "him" or "her" points back to."""
    latest = evidence.items[0] if evidence.items else None
    if latest and latest.ref.startswith(Kind.CONTACT):
        return latest.ref
    if latest and latest.sender:
        return latest.sender  # Their id, since anyone can take a contact's name.
    before = evidence.requests[-1].partition(evidence.words)[0]
    shown = f"{latest.title} {latest.detail}" if latest else ""
    for text in (before, *reversed(evidence.requests[-2:-1]), shown):
        if names := named_in(ctx, text):
            return names[-1]
    return ""


def _is_surname(text: str, name: str, word: str) -> bool:
    is_capitalised = name.istitle() and word.istitle() and f"{name} {word}" in text
    return is_capitalised and not examples.knows(word)


def _names_someone(contacts: list[Contact], run: list[str]) -> bool:
    if any(not telling_words(word) for word in run) and not all(map(str.istitle, run)):
        return False
    text = " ".join(run)
    found = lookup.look_up(contacts, text)
    by_name = (f"{contact.name} {' '.join(contact.nicknames)}" for contact in found.contacts)
    related = text.casefold() in lookup.RELATIONS
    wanted = set(matching.words(text))
    return found.sure and any(related or wanted <= set(matching.words(name)) for name in by_name)


def _one(ctx: Context, parameter: Parameter, name: str, evidence: Evidence) -> str:
    address = _address_in(name)
    typed = (*ADDRESS.findall(written_out(evidence.said)), *MATRIX_ID.findall(evidence.said))
    if address and address[0].casefold() in map(str.casefold, typed):
        return address[0] if address.re is MATRIX_ID else name
    if not address and is_within(name, evidence.said):
        return name
    # The model may spell out what the user shortened, but our own lookup decides who that is.
    owners = store.find(ctx, address[0] if address else name)
    mentions = named_in(ctx, evidence.said)
    if PRONOUN.search(evidence.words) or _answers_chat(evidence):
        mentions.append(referent(ctx, evidence))
        if address and address.re is MATRIX_ID and address[0] == mentions[-1]:
            return address[0]
    for mention in filter(None, mentions):
        meant = store.find(ctx, mention)
        if chosen := [owner for owner in owners if owner in meant]:
            was_shown = any(evidence.item(owner.ref) for owner in chosen)
            return (
                name if len(meant) == 1 or (was_shown and len(evidence.requests) > 1) else mention
            )
    said = [word for word in name.split() if not address and is_within(word, evidence.said)]
    if telling_words(" ".join(said)):
        return " ".join(said)
    raise UngroundedError(
        f"The user did not name that person. Give {parameter.name} in their words."
    )


def _answers_chat(evidence: Evidence) -> bool:
    """Whether the words reply to the chat message just shown, and name nobody to reply to."""
    latest, reply = evidence.latest, REPLYING.search(evidence.words)
    if not (reply and latest and latest[0].sender):
        return False
    return not re.match(r" to (?!it\b|that\b)", evidence.words[reply.end() :])


def _address_in(text: str) -> re.Match[str] | None:
    return MATRIX_ID.search(text) or ADDRESS.search(text)


def _bare(text: str) -> str:
    return re.sub(r"[\s().+-]", "", text.casefold())
