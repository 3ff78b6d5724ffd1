"""Between a vCard's lines and a `Contact`."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from deskhand_tools.contacts import matrix_ids
from deskhand_tools.contacts.contact import Contact, digits, is_email
from deskhand_tools.contacts.vcard import Line, first, line

LISTS = {"EMAIL": "emails", "TEL": "phones", "ADR": "addresses", "NICKNAME": "nicknames"}
SINGLES = {"FN": "name", "ORG": "organisation", "TITLE": "job_title", "BDAY": "birthday"}
SINGLES |= {"NOTE": "note"}
KINDS = {"fax": "fax", "cell": "mobile", "work": "work", "home": "home"}
# Where phones and mail programs keep a name's reading and its other forms.
OTHER_NAMES = re.compile(r"F?N|SORT-STRING|X-MAIDENNAME|X-(PHONETIC|PRONUNCIATION|KANA)\b.*")
GROUP_MARKS = ("KIND", "X-ADDRESSBOOKSERVER-KIND")
APPLE_NO_YEAR = "1604"


def read(lines: list[Line]) -> Contact:
    found: dict[str, dict[str, str]] = {name: {} for name in LISTS}
    for entry in sorted((entry for entry in lines if entry.name in LISTS), key=_rank):
        for value in values(entry):
            found[entry.name].setdefault(value, _label(entry, lines))
    labels = {value: label for kind in found.values() for value, label in kind.items() if label}
    organisation = next((_joined(entry, ", ") for entry in lines if entry.name == "ORG"), "")
    ids = matrix_ids.read(lines)
    fallback = next(iter((*found["EMAIL"], *found["TEL"], *found["NICKNAME"], *ids)), "")
    name = " ".join((first(lines, "FN") or _name(lines) or organisation or fallback).split())
    return Contact(
        name=name,
        emails=tuple(found["EMAIL"]),
        phones=tuple(found["TEL"]),
        addresses=tuple(found["ADR"]),
        nicknames=tuple(found["NICKNAME"]),
        organisation=organisation,
        job_title=first(lines, "TITLE") or first(lines, "ROLE"),
        birthday=_birthday(first(lines, "BDAY")),
        note=first(lines, "NOTE"),
        labels=labels,
        matrix_ids=ids,
        other_names=tuple(dict.fromkeys(one for one in _other_names(lines) if one not in name)),
    )


def details(lines: list[Line]) -> dict[str, Any]:
    """What is stored beside the card, so that a look-up need not parse it."""
    return {key: value for key, value in asdict(read(lines)).items() if value or key == "name"}


def is_group(lines: list[Line]) -> bool:
    return any(first(lines, name).lower() == "group" for name in GROUP_MARKS)


def values(entry: Line) -> list[str]:
    """What a line adds to one of a contact's lists."""
    if entry.name == "EMAIL":
        parts = re.split(r"[\s,;<>]+", re.sub("(?i)mailto:", "", entry.value()))
        return [part for part in parts if is_email(part)]
    if entry.name == "NICKNAME":
        return list(filter(None, entry.split(",")))
    value = _joined(entry, ", ") if entry.name == "ADR" else entry.value().removeprefix("tel:")
    return [value] if value else []


def edited(lines: list[Line], contact: Contact, now: datetime) -> list[Line]:
    """The card with the contact's values. Lines that still hold stay as they are."""
    lines = lines or [line("VERSION", "3.0")]
    before = read(lines)
    for name, field in SINGLES.items():
        if (value := getattr(contact, field)) != getattr(before, field):
            stale = {"FN": ("FN", "N"), "TITLE": ("TITLE", "ROLE")}.get(name, (name,))
            lines = [entry for entry in lines if entry.name not in stale]
            lines += [line(name, value)] if value else []
    for name, field in LISTS.items():
        if (wanted := getattr(contact, field)) != getattr(before, field):
            others = [entry for entry in lines if entry.name != name]
            lines = others + list(_listed(name, wanted, lines, contact.labels))
    if contact.matrix_ids != before.matrix_ids:
        lines = matrix_ids.written(lines, contact.matrix_ids)
    present = {entry.name for entry in lines}
    given, _, family = contact.name.rpartition(" ")
    needed = (
        line("FN", contact.name),
        line("N", *((family, given) if given else ("", family)), "", "", ""),
        line("UID", str(uuid4())),
    )
    return revised(lines + [entry for entry in needed if entry.name not in present], now)


def revised(lines: list[Line], now: datetime) -> list[Line]:
    """The card, marked as last changed now."""
    kept = [entry for entry in lines if entry.name != "REV"]
    return [*kept, line("REV", f"{now.astimezone(UTC):%Y%m%dT%H%M%SZ}")]


def updated(ours: list[Line], source: list[Line], theirs: list[Line]) -> list[Line]:
    """Their later version of `source`, with what we have added to it or taken from it since."""
    removed, original = set(source) - set(ours), set(source)
    kept = [entry for entry in theirs if entry not in removed or entry.name == "REV"]
    return merged(kept, [entry for entry in ours if entry not in original])


def merged(ours: list[Line], theirs: list[Line]) -> list[Line]:
    """Our card, with whatever theirs adds. Nothing of ours is replaced."""
    names, texts = {entry.name for entry in ours}, {entry.text for entry in ours}
    keys = {key for entry in ours if entry.name in LISTS for key in _keys(entry)}
    groups = {entry.group for entry in ours} - {""}

    def adds(entry: Line) -> bool:
        if entry.name in LISTS:
            return not _keys(entry) <= keys
        if matrix_id := matrix_ids.of_line(entry):
            return matrix_id not in matrix_ids.read(ours)
        if entry.name in ("NOTE", "URL", "IMPP"):
            return all(entry.value() != our.value() for our in ours if our.name == entry.name)
        return entry.name not in names | {"UID", "REV", "PRODID"}

    # A group ties a line to its label, and the two cards number their groups apart.
    new = [entry for entry in theirs if entry.text not in texts and adds(entry)]
    return ours + [Line(e.text.partition(".")[2]) if e.group in groups else e for e in new]


def _listed(
    name: str, wanted: tuple[str, ...], lines: list[Line], labels: dict[str, str]
) -> Iterator[Line]:
    kept = {tuple(values(entry)): entry for entry in lines if entry.name == name}
    types = {label: f";TYPE={kind.upper()}" for kind, label in KINDS.items()}
    for place, value in enumerate(wanted):
        entry = kept.get((value,))
        # A line marked as preferred would jump the order that the user chose.
        if entry and (place == 0 or _rank(entry) == _rank(Line("X:"))):
            yield entry
        else:
            fields = ("", "", value, "", "", "", "") if name == "ADR" else (value,)
            yield line(name + types.get(labels.get(value, ""), ""), *fields)


def _keys(entry: Line) -> set[tuple[str, str]]:
    plain = digits if entry.name == "TEL" else str.casefold
    return {(entry.name, plain(value)) for value in values(entry)}


def _rank(entry: Line) -> int:
    ranks = [int(value) for value in entry.parameter("PREF") if re.fullmatch("[0-9]{1,3}", value)]
    return min(ranks, default=1 if "pref" in entry.parameter("TYPE") else 1000)


def _label(entry: Line, lines: list[Line]) -> str:
    types = entry.parameter("TYPE")
    label = next((label for kind, label in KINDS.items() if kind in types), "")
    if entry.group and not label:  # Apple and Google keep other labels on a line of their own.
        own = first((other for other in lines if other.group == entry.group), "X-ABLABEL")
        return own.removeprefix("_$!<").removesuffix(">!$_").lower()
    return label


def _other_names(lines: list[Line]) -> Iterator[str]:
    for entry in lines:
        is_reading = entry.name == "SOUND" and "x-irmc-n" in entry.parameter("TYPE")
        if is_reading or OTHER_NAMES.fullmatch(entry.name):
            yield from entry.split(";")[:3]  # After the third part come titles, such as "Dr".
            yield from entry.parameter("SORT-AS")


def _name(lines: list[Line]) -> str:
    parts = next((entry.split(";") for entry in lines if entry.name == "N"), [])
    family, given, middle = [*parts, "", "", ""][:3]
    return f"{given} {middle} {family}".strip()


def _joined(entry: Line, separator: str) -> str:
    parts = (part.strip() for field in entry.split(";") for part in field.split("\n"))
    return separator.join(filter(None, parts))


def _birthday(text: str) -> str:
    match = re.fullmatch(r"(\d{4}|-)-?(\d\d)-?(\d\d)(T.*)?", text)
    if not match:
        return text
    return f"{'-' if match[1] == APPLE_NO_YEAR else match[1]}-{match[2]}-{match[3]}"
