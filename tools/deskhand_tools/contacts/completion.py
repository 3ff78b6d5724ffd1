"""Completing a recipient as it is typed, from an index that is kept until a contact changes."""

from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from deskhand_tools.contacts import lookup, store
from deskhand_tools.core.workspace import Context, Service
from deskhand_tools.text import folding, matching


class _Entry(NamedTuple):
    """`name_words` and `all_words` are folded, with a space before each word."""

    name: str
    email: str
    name_words: str
    all_words: str


@dataclass
class _Index:
    built: tuple[int | None, list[_Entry]] = field(default=(None, []))


_INDEX = Service(lambda workspace: _Index())


def complete(ctx: Context, prefix: str) -> list[tuple[str, str]]:
    """Names and emails in which each typed word starts a word. Those that fit by name go first."""
    entries = _entries(ctx)
    starts = [it if folding.is_unspaced(it) else f" {it}" for it in matching.words(prefix)]
    for start in starts:
        entries = [entry for entry in entries if start in entry.all_words]
    by_name = (it for it in entries if all(start in it.name_words for start in starts))
    best = dict.fromkeys((*islice(by_name, store.MAX_CHOICES), *entries[: 2 * store.MAX_CHOICES]))
    return [(entry.name, entry.email) for entry in best if starts][: store.MAX_CHOICES]


def prepare(ctx: Context) -> None:
    """Build the index now, so that the first letter does not wait for it."""
    _entries(ctx)


def _entries(ctx: Context) -> list[_Entry]:
    index, version = _INDEX.of(ctx.workspace), store.version(ctx)
    built, entries = index.built
    if built != version:
        entries = [
            _Entry(it.name, email, _words(it.name), _words(f"{lookup.all_names(it)} {email}"))
            for it in store.list_all(ctx)
            for email in it.emails
        ]
        index.built = version, entries
    return entries


def _words(text: str) -> str:
    return " ".join(("", *matching.tokens(text)))
