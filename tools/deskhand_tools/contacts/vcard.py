"""A vCard as a list of lines, so that whatever Deskhand does not know passes through unchanged."""

import quopri
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from vobject.base import ParseError, parseLine

FOLD_BYTES = 75
ESCAPES = {"n": "\n", "N": "\n", "\\": "\\", ",": ",", ";": ";", ":": ":"}
# Where version 2.1 means a comma or a backslash as itself, and later versions do not.
TEXTS = frozenset({"ADR", "FN", "LABEL", "N", "NOTE", "ORG", "ROLE", "TITLE"})


class CardError(ValueError):
    """A card that cannot be read. The message says why."""


@dataclass(frozen=True)
class Line:
    """One unfolded property, as it is written."""

    text: str

    @cached_property
    def _parts(self) -> tuple[str, list[list[str]], str, str | None]:
        try:
            parts: tuple[str, list[list[str]], str, str | None] = parseLine(self.text)
        except ParseError:
            raise CardError(f"the line {self.text[:40]!r} is not a property") from None
        return parts

    @property
    def name(self) -> str:
        return self._parts[0].upper()

    @property
    def parameters(self) -> list[list[str]]:
        """Each is its name, then its values."""
        return [[name.upper(), *values] for name, *values in self._parts[1]]

    @property
    def raw(self) -> str:
        return self._parts[2]

    @property
    def group(self) -> str:
        return (self._parts[3] or "").lower()

    def is_property(self) -> bool:
        try:
            return bool(self.name)
        except CardError:
            return False

    def parameter(self, name: str) -> list[str]:
        values = (value for key, *values in self.parameters if key == name for value in values)
        return [part.lower() for value in values for part in value.split(",")]

    def value(self) -> str:
        return _unescape(self.raw).strip()

    def split(self, separator: str) -> list[str]:
        parts = [""]
        for piece in re.findall(r"\\.|[^\\;,]+|.", self.raw):
            if piece == separator:
                parts.append("")
            else:
                parts[-1] += piece
        return [_unescape(part).strip() for part in parts]


def line(head: str, *fields: str) -> Line:
    return Line(f"{head}:{';'.join(map(_escape, fields))}")


def load(stored: str) -> list[Line]:
    return [Line(text) for text in stored.split("\n")]


def dump(lines: Iterable[Line]) -> str:
    """The form that is stored: no BEGIN or END, and no folds."""
    return "\n".join(entry.text for entry in lines)


def write(stored: str) -> str:
    lines = ("BEGIN:VCARD", *stored.split("\n"), "END:VCARD")
    return "".join(f"{_fold(text)}\r\n" for text in lines)


def first(lines: Iterable[Line], name: str) -> str:
    return next((entry.value() for entry in lines if entry.name == name), "")


def modernise(lines: list[Line]) -> list[Line]:
    """Version 2.1 becomes 3.0, which has one way to fold, encode and escape. VERSION leads."""
    version = first(lines, "VERSION")
    old = version not in ("3.0", "4.0")
    rest = [_modern(entry, version == "2.1") for entry in lines if entry.name != "VERSION"]
    return [Line(f"VERSION:{'3.0' if old else version}"), *rest]


def _modern(entry: Line, old: bool) -> Line:
    parameters = [
        rest if len(rest) > 1 else _named(rest[0]) for rest in map(list, entry.parameters)
    ]
    quoted = any(p[0] == "ENCODING" and p[1].upper() == "QUOTED-PRINTABLE" for p in parameters)
    if not (old or quoted or parameters != entry.parameters):
        return entry
    value = _unquote(entry) if quoted else entry.raw
    if old and entry.name in TEXTS:
        value = re.sub(r"\\(?![;n\\,])|(?<!\\),", lambda match: "\\" + match[0], value)
    head = [f"{entry.group}.{entry.name}".lstrip(".")]
    for name, *values in parameters:
        if name == "ENCODING" and values[0].upper() in ("B", "BASE64"):
            head.append("ENCODING=b")
            value = "".join(value.split())
        elif name not in ("CHARSET", "ENCODING"):
            listed = (f'"{v}"' if re.search("[;:,]", v) else v for v in values)
            head.append(f"{name}={','.join(listed)}")
    return Line(";".join(head) + ":" + re.sub(r"\r\n?|\n", r"\\n", value))


def _named(bare: str) -> list[str]:
    encodings = ("QUOTED-PRINTABLE", "BASE64", "8BIT", "7BIT")
    return ["ENCODING" if bare in encodings else "TYPE", bare]


def _unquote(entry: Line) -> str:
    data = quopri.decodestring(entry.raw.encode())
    for charset in entry.parameter("CHARSET") or ("utf-8", "cp1252"):
        try:
            return data.decode(charset).encode().decode()
        except (LookupError, ValueError):
            continue
    raise CardError(f"its {entry.name} is not in the character set that it names")


def _escape(text: str) -> str:
    return re.sub(r"\r\n?|\n", r"\\n", re.sub(r"[\\;,]", r"\\\g<0>", text))


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[0]), text)


def _fold(text: str) -> str:
    data, pieces, start = text.encode(), [], 0
    while start < len(data):
        end = start + FOLD_BYTES - 1
        while end < len(data) and data[end] & 0xC0 == 0x80:  # Inside a character.
            end -= 1
        pieces.append(data[start:end].decode())
        start = end
    return "\r\n ".join(pieces)
