"""Which entries some words fit best, without loading every event that shares a few letters.

A text's gist is those of its words that resemble a word of the query. It scores as the text does,
and thousands of events share a few gists. A row's `words` hold those of all its entries, so their
gist scores at least as high as any entry's: a row is loaded only if that could win.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import cache

from sqlalchemy import func, or_, select

from deskhand_tools.calendar import rows
from deskhand_tools.calendar.recurrence.plan import Entry
from deskhand_tools.calendar.rows import Stored, in_utc
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.text import folding, matching

MAX_KEYWORDS = 30
BATCH = 500

TITLE_WORDS = func.substr(EventRow.words, 1, func.instr(EventRow.words + "\n", "\n"))
NOTE_WORDS = func.substr(EventRow.words, func.instr(EventRow.words, "\n"))

Range = tuple[datetime, datetime]
Found = dict[int | str, tuple[Stored, set[Entry]]]


def index(titles: Iterable[str], notes: Iterable[str]) -> str:
    """A row's `words`. `titles` includes places and people."""
    lines = (dict.fromkeys(matching.tokens(" ".join(texts))) for texts in (titles, notes))
    return "\n".join(map(" ".join, lines))


def in_notes(ctx: Context, words: str, generic: Collection[str]) -> Found:
    """The entries that have every keyword, if their notes are counted with their title."""
    keys = matching.keywords(words, generic)[:MAX_KEYWORDS]
    if not keys:
        return {}
    likely = [EventRow.words.contains(matching.stem(key)) for key in keys]
    noted = or_(*(NOTE_WORDS.contains(matching.stem(key)) for key in keys))
    ctx.db.flush()
    candidates = ctx.db.execute(select(EventRow.id, EventRow.words).where(*likely, noted)).all()
    numbers = [number for number, text in candidates if matching.has_all(keys, text.split())]
    found: Found = {}
    for item, entry, text, notes in _texts(ctx, numbers):
        if matching.has_all(keys, matching.tokens(f"{text} {notes}")):
            found.setdefault(item.id, (item, set()))[1].add(entry)
    return found


class Search:
    """One query. `generic` words only break ties, and `within` limits it to what happens then."""

    def __init__(
        self, ctx: Context, words: str, generic: Collection[str], within: Range | None = None
    ) -> None:
        self._ctx, self._words, self._generic, self._within = ctx, words, generic, within
        self._keys = [
            *(matching.keywords(words) or matching.words(words)),
            *filter(folding.is_emoji, matching.tokens(words)),
        ][:MAX_KEYWORDS]
        self._resembles = cache(self._test)
        self._normalised = cache(matching.tokens)

    def best(self) -> Found:
        """By id, each item that fits best, with the entries that do."""
        unread = self._candidates()
        read: dict[str, list[tuple[Stored, Entry]]] = {}
        while opening := [gist for gist in self._top([*unread, *read]) if gist in unread]:
            numbers = [number for gist in opening for number in unread.pop(gist)]
            for gist, item, entry in self._entries(numbers):
                read.setdefault(gist, []).append((item, entry))
        found: Found = {}
        for gist in self._top(read):
            for item, entry in read[gist]:
                found.setdefault(item.id, (item, set()))[1].add(entry)
        return dict(sorted(found.items()))

    def finds_any(self) -> bool:
        """Whether any entry fits. It stops at the first."""
        fits = cache(lambda gist: bool(self._top([gist])))
        hopeful = (number for number, gist in self._gists() if fits(gist))
        return any(fits(gist) for number in hopeful for gist, _, _ in self._entries([number]))

    def _top(self, gists: Collection[str]) -> list[str]:
        return matching.best(self._words, ((gist, gist) for gist in set(gists)), self._generic)

    def _candidates(self) -> dict[str, list[int]]:
        grouped: dict[str, list[int]] = {}
        for number, gist in self._gists():
            grouped.setdefault(gist, []).append(number)
        return grouped

    def _gists(self) -> Iterator[tuple[int, str]]:
        if not self._keys:
            return
        pieces = {piece for key in self._keys for piece in _pieces(key)}
        query = select(EventRow.id, TITLE_WORDS)
        query = query.where(or_(*(EventRow.words.like(f"%{piece}%") for piece in pieces)))
        if self._within:
            query = query.where(rows.near(*self._within))
        self._ctx.db.flush()
        with self._ctx.db.connection().execute(query) as result:
            for number, words in result:
                yield number, self._gist(words.split())

    def _entries(self, numbers: list[int]) -> Iterator[tuple[str, Stored, Entry]]:
        for item, entry, text, _ in _texts(self._ctx, numbers, self._within):
            words = (word for part in text.split() for word in self._normalised(part))
            yield self._gist(list(words)), item, entry

    def _gist(self, words: list[str]) -> str:
        return " ".join(sorted(set(filter(self._resembles, words))))

    def _test(self, word: str) -> bool:
        if word.isdigit() or word in self._keys:  # A number is only like itself.
            return word in self._keys
        return any(matching.best(key, [(True, word)]) for key in self._keys)


def _texts(
    ctx: Context, numbers: list[int], within: Range | None = None
) -> Iterator[tuple[Stored, Entry, str, str]]:
    """Each entry of those rows that takes place, with its title, place and people, then notes."""
    for start in range(0, len(numbers), BATCH):
        chosen = EventRow.id.in_(numbers[start : start + BATCH])
        extras = dict(ctx.db.execute(select(EventRow.id, EventRow.extras).where(chosen)).all())
        for item in rows.stored(ctx, chosen):
            for entry, slot in _slots(ctx, item, within):
                notes, people = rows.read_extras(extras[int(item.id)], slot)
                names = (f"{one.name} {one.address.partition('@')[0]}" for one in people)
                yield item, entry, " ".join((entry.title, entry.location, *names)), notes


def _slots(ctx: Context, item: Stored, within: Range | None) -> list[tuple[Entry, datetime | None]]:
    plan = item.plan
    if plan.master and plan.master.cancelled:
        return []
    slots = {plan.master: None} | {entry: slot for slot, entry in plan.overrides.items()}
    if within:
        start, end = map(in_utc, within)
        present = {one.entry for one in plan.instances(ctx.zone, start, end)}
        slots = {entry: slot for entry, slot in slots.items() if entry in present}
    return [(entry, slot) for entry, slot in slots.items() if entry and not entry.cancelled]


def _pieces(key: str) -> set[str]:
    """Patterns for LIKE. A word with one slip still has one end right; a number has no slips."""
    if re.fullmatch(r"[0-9]+", key):
        return {key}
    if folding.is_unspaced(key):
        return {key[:2], key[-2:]}
    return {key[:3], key[-3:], key[:2] + "_" + key[3:4]}
