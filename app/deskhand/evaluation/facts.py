"""A *fact* is one stored or sent thing, as text. A *pattern* says which facts are wanted."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

# Each kind of fact, with its fields.
FIELDS = {
    "event": (
        *("title", "start", "minutes", "location", "repeat", "remind", "notes", "calendar"),
        *("attendees", "answer"),
    ),
    "alarm": ("label", "kind", "at", "repeat", "on", "paused"),
    "task": ("title", "due", "list", "done", "repeat", "rings", "notes", "priority"),
    "contact": ("name", "email", "phone"),
    "draft": ("to", "cc", "subject", "body", "attachments"),
    "sent": ("to", "cc", "subject", "body", "attachments"),
    "mail": ("sender", "folder", "unread"),
    "message": ("to", "text"),
    "searched": (),
    "wifi": (),
    "pending": ("preview",),
}
TIMES = ("start", "at", "due", "rings")
OPTIONAL_TIMES = ("due", "rings")
FLAGS = ("on", "paused", "done", "unread")
EXACT = (*TIMES, *FLAGS, "minutes", "remind", "kind", "folder", "answer", "priority")
ADDRESSES = ("to", "cc", "attendees")


@dataclass(frozen=True)
class Fact:
    """One stored thing. `series` is shared by the occurrences of one repeating event."""

    kind: str
    name: str
    fields: tuple[tuple[str, str], ...] = ()
    series: str = ""

    @classmethod
    def of(cls, kind: str, name: str, /, **fields: object) -> "Fact":
        return cls(kind, name, tuple((key, str(fields[key])) for key in FIELDS[kind]))

    def get(self, field: str) -> str:
        return dict(self.fields).get(field, "")

    def having(self, **changes: str) -> "Fact":
        return replace(self, fields=tuple((dict(self.fields) | changes).items()))

    def __str__(self) -> str:
        told = (f"{key}: {value}" for key, value in self.fields if value and value not in self.name)
        return "; ".join((f"{self.kind} “{self.name}”", *told))


@dataclass(frozen=True)
class Changes:
    """What a scenario added and removed. An edit is both: removed as it was, added as it is."""

    added: tuple[Fact, ...] = ()
    removed: tuple[Fact, ...] = ()

    @classmethod
    def between(cls, before: Iterable[Fact], after: Iterable[Fact]) -> "Changes":
        old, new = Counter(before), Counter(after)
        return cls(_gathered((new - old).elements()), _gathered((old - new).elements()))

    def lines(self) -> list[str]:
        return [*(f"− {fact}" for fact in self.removed), *(f"+ {fact}" for fact in self.added)]


def holds(text: str, phrase: str) -> bool:
    """Whether the text has the phrase, or one of its alternatives, at the start of a word."""
    options = (re.escape(_folded(option)) for option in phrase.split("|"))
    return bool(re.search(rf"(?<![a-z0-9])(?:{'|'.join(options)})", _folded(text)))


def fits(pattern: Mapping[str, str], fact: Fact) -> bool:
    """Whether the fact matches. A field left out may be anything, but a repeat must be stated."""
    (kind, words), *fields = pattern.items()
    wanted = {"repeat": ""} | dict(fields)
    return _is_named(kind, words, fact) and all(
        _agrees(k, v, fact.get(k)) for k, v in wanted.items()
    )


def fits_edit(pattern: Mapping[str, str], old: Fact, new: Fact) -> bool:
    """Whether the pattern names the thing as it was, and gives each field that differs now."""
    (kind, words), *fields = pattern.items()
    kept = (key for key in FIELDS[kind] if key not in dict(fields))
    return (
        _is_named(kind, words, old)
        and new.kind == kind
        and (kind != "mail" or new.name == old.name)
        and all(_agrees(key, value, new.get(key)) for key, value in fields)
        and all(old.get(key) == new.get(key) for key in kept)
    )


def _is_named(kind: str, words: str, fact: Fact) -> bool:
    return fact.kind == kind and all(holds(fact.name, word) for word in words.split())


def _agrees(field: str, wanted: str, value: str) -> bool:
    if not wanted:
        return not value
    if field in EXACT:
        return any(fnmatchcase(_folded(value), _folded(one)) for one in wanted.split("|"))
    if field in ADDRESSES:
        return set(re.split(r",\s*", _folded(wanted))) == set(re.split(r",\s*", _folded(value)))
    if field == "repeat":
        return set(wanted.upper().split(";")) <= set(value.split(";"))
    if field == "phone":
        return re.sub(r"\D", "", wanted) in re.sub(r"[^\d,]", "", value)
    return all(holds(value, word) for word in wanted.split())


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def _gathered(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """The facts, with occurrences that changed alike as one. One alone has no `repeat`."""
    alone, series = [], dict[Fact, list[Fact]]()
    for fact in facts:
        if fact.series:
            series.setdefault(fact.having(start=""), []).append(fact)
        else:
            alone.append(fact)
    firsts = (first if rest else first.having(repeat="") for first, *rest in series.values())
    return (*alone, *firsts)
