"""The people that a text names."""

import re
from itertools import groupby

from deskhand.agent.context import vocabulary
from deskhand_tools.contacts import lookup, store
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import matching

ADDRESS = re.compile(r"[^\s@<>(),;:\"]+@[\w-]+(?:\.[\w-]+)+")
MATRIX_ID = re.compile(r"(?<![\w@])[@#!][^\s:@]+:[\w\[][\w.:\[\]-]*(?<![.:])")  # Rooms' ids too.
DICTATED = re.compile(r"\b(\w+(?: dot \w+)*) at (\w+(?: dot \w+)+)\b")
SHORTEST_NUMBER = 5


def written_out(text: str) -> str:
    """With dictated addresses, such as "kim at example dot org", as they are written."""
    return DICTATED.sub(lambda found: f"{found[1]}@{found[2]}".replace(" dot ", "."), text)


def phone_numbers(text: str) -> list[str]:
    """The runs of figures that are long enough to be one."""
    words = (word.strip(",;!?").rstrip(".") for word in text.split())
    runs = groupby(words, key=lambda word: not word.strip("0123456789+()-."))
    found = (" ".join(run).strip("- ") for is_figures, run in runs if is_figures)
    return [number for number in found if sum(map(str.isdigit, number)) >= SHORTEST_NUMBER]


def named_in(ctx: Context, text: str) -> list[str]:
    """The runs of words in the text that name someone in the address book, longest first."""
    contacts = store.list_all(ctx)
    plain = ADDRESS.sub(" ", MATRIX_ID.sub(" ", text))
    tokens = "".join(it if it.isalpha() or it == "-" else " " for it in plain).split()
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


def _is_surname(text: str, name: str, word: str) -> bool:
    is_capitalised = name.istitle() and word.istitle() and f"{name} {word}" in text
    return is_capitalised and not vocabulary.knows(word.lower())


def _names_someone(contacts: list[Contact], run: list[str]) -> bool:
    if any(not vocabulary.content_words(word) for word in run) and not all(map(str.istitle, run)):
        return False
    text = " ".join(run)
    found = lookup.look_up(contacts, text)
    by_name = (f"{contact.name} {' '.join(contact.nicknames)}" for contact in found.contacts)
    related = text.casefold() in lookup.RELATIONS
    wanted = set(matching.words(text))
    return found.sure and any(related or wanted <= set(matching.words(name)) for name in by_name)
