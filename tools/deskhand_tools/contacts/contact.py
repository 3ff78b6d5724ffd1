"""A contact, and how it is shown."""

import re
from dataclasses import dataclass, field

from deskhand_tools.core.result import Item, Kind
from deskhand_tools.text.folding import fold
from deskhand_tools.text.phrasing import MONTHS

EMAIL = re.compile(r"[^\s@<>(),;:\"\\]+@[^\s@<>(),;:\"\\.]+(?:\.[^\s@<>(),;:\"\\.]+)+")
BIRTHDAY = re.compile(r"(\d{4}|-)-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")


@dataclass(frozen=True)
class Contact:
    """One person or firm. Preferred emails and phones come first.

    Attributes:
        birthday: "1990-04-23", or "--04-23" without a year.
        labels: The kind of an email, phone or address, such as "work", by its value.
        other_names: How the name is read aloud, and its other forms. They are only searched.
        id: Zero until it is saved.
        foreign: It came from a file or a server, so someone else may have written it.
        book_id: Its address book in an account; None if it is only on this computer.
    """

    name: str
    emails: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    nicknames: tuple[str, ...] = ()
    organisation: str = ""
    job_title: str = ""
    birthday: str = ""
    note: str = ""
    labels: dict[str, str] = field(default_factory=dict, compare=False)
    id: int = 0
    foreign: bool = False
    matrix_ids: tuple[str, ...] = ()
    other_names: tuple[str, ...] = field(default=(), compare=False)
    book_id: int | None = None

    @property
    def ref(self) -> str:
        return f"{Kind.CONTACT}{self.id}"

    def choice(self) -> tuple[str, str]:
        """An answer to "which one?"."""
        mark = next(iter((*self.emails, *self.phones, *self.matrix_ids, self.organisation)))
        return f"{self.name} ({mark})" if mark else self.name, self.ref

    def item(self, whole: bool = True) -> Item:
        reach = ", ".join(map(self._labelled, (*self.emails, *self.phones, *self.matrix_ids)))
        facts = (
            *(("Address", self._labelled(address)) for address in self.addresses),
            ("Birthday", _spoken(self.birthday)),
            ("Organisation", ", ".join(filter(None, (self.organisation, self.job_title)))),
            ("Known as", ", ".join(self.nicknames)),
        )
        body = "\n".join(f"{label}: {value}" for label, value in facts if value and whole)
        return Item(self.name, reach, body, self.ref, self.foreign)

    def in_full(self) -> Item:
        """Every fact on a line of its own, to approve or to compare."""
        reach = map(self._labelled, (*self.emails, *self.phones, *self.matrix_ids))
        lines = (*reach, self.item().body, self.note and f"Note: {self.note}")
        return Item(self.name, body="\n".join(filter(None, lines)), untrusted=True)

    def _labelled(self, value: str) -> str:
        return f"{value} ({self.labels[value]})" if value in self.labels else value


def digits(phone: str) -> str:
    return re.sub(r"\D", "", fold(phone))


def is_phone(text: str) -> bool:
    """Whether it is a phone number, with any dash, space or width that pasting brings."""
    shape = r"\+?[\d\s().\-\u2010-\u2015\u2212\u30fc·•/*#,;]+(?:(?:x|ext\.?)\s*\d+)?"
    plain = fold(text).strip().replace("(+", "(", 1)
    return len(text) < 60 and len(digits(text)) >= 3 and bool(re.fullmatch(shape, plain))


def is_email(text: str) -> bool:
    return len(text) <= 254 and text.isprintable() and bool(EMAIL.fullmatch(text))


def _spoken(birthday: str) -> str:
    if not (match := BIRTHDAY.fullmatch(birthday)):
        return birthday
    year, month, day = match.groups()
    return f"{int(day)} {MONTHS[int(month) - 1]} {year}".removesuffix(" -")
