"""A vCard as a list of lines, so that whatever Deskhand does not know passes through unchanged."""

import quopri
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from deskhand_tools.text import content_lines
from deskhand_tools.text.content_lines import escape, unescape
from deskhand_tools.text.decoding import NotTextError, decode_declared

# Where version 2.1 means a comma or a backslash as itself, and later versions do not.
TEXTS = frozenset({"ADR", "FN", "LABEL", "N", "NOTE", "ORG", "ROLE", "TITLE"})


@dataclass(frozen=True)
class Line:
    """One unfolded property, as it is written."""

    text: str

    @cached_property
    def _parsed(self) -> content_lines.Line:
        return content_lines.parse(self.text) or content_lines.Line("", "", "")

    @property
    def name(self) -> str:
        """The property's name; empty if the text is no property."""
        return self._parsed.name.replace("_", "-")

    @property
    def parameters(self) -> tuple[tuple[str, ...], ...]:
        """Each is its name, then its values."""
        return self._parsed.parameters

    @property
    def raw(self) -> str:
        return self._parsed.value

    @property
    def group(self) -> str:
        return self._parsed.group

    def parameter(self, name: str) -> list[str]:
        values = (value for key, *values in self.parameters if key == name for value in values)
        return [part.lower() for value in values for part in value.split(",")]

    def value(self) -> str:
        return unescape(self.raw).strip()

    def split(self, separator: str) -> list[str]:
        parts = [""]
        for piece in re.findall(r"\\.|[^\\;,]+|.", self.raw):
            if piece == separator:
                parts.append("")
            else:
                parts[-1] += piece
        return [unescape(part).strip() for part in parts]


def line(head: str, *fields: str) -> Line:
    return Line(f"{head}:{';'.join(map(escape, fields))}")


def load(stored: str) -> list[Line]:
    return [Line(text) for text in stored.split("\n")]


def dump(lines: Iterable[Line]) -> str:
    """The form that is stored: no BEGIN or END, and no folds."""
    return "\n".join(entry.text for entry in lines)


def write(stored: str) -> str:
    lines = ("BEGIN:VCARD", *stored.split("\n"), "END:VCARD")
    return "".join(map(content_lines.write, lines))


def first(lines: Iterable[Line], name: str) -> str:
    return next((entry.value() for entry in lines if entry.name == name), "")


def modernise(lines: list[Line], warnings: list[str]) -> list[Line]:
    """The card with VERSION first, and 2.1 turned into 3.0, which has one way to encode."""
    version = first(lines, "VERSION")
    modern = [Line(f"VERSION:{version if version in ('3.0', '4.0') else '3.0'}")]
    for entry in lines:
        try:
            modern += (
                [_modern(entry, version == "2.1", warnings)] if entry.name != "VERSION" else []
            )
        except NotTextError as error:
            warnings.append(f"Its {entry.name} was left out. {error}")
    return modern


def _modern(entry: Line, old: bool, warnings: list[str]) -> Line:
    parameters = tuple(one if len(one) > 1 else _named(one[0]) for one in entry.parameters)
    quoted = any(p[0] == "ENCODING" and p[1].upper() == "QUOTED-PRINTABLE" for p in parameters)
    if not (old or quoted or parameters != entry.parameters):
        return entry
    value = _unquote(entry) if quoted else entry.raw
    if quoted and "\ufffd" in value:
        warnings.append(f"Its {entry.name} has a letter that cannot be read.")
    if old and entry.name in TEXTS:
        value = re.sub(r"\\(?![;n\\,])|(?<!\\),", lambda match: "\\" + match[0], value)
    head = [f"{entry.group}.{entry.name}".lstrip(".")]
    for name, *values in parameters:
        if name == "ENCODING" and values[0].upper() in ("B", "BASE64"):
            head.append("ENCODING=b")
            value = "".join(value.split())
        elif name not in ("CHARSET", "ENCODING"):
            listed = map(content_lines.quote, values)
            head.append(f"{name}={','.join(listed)}")
    return Line(";".join(head) + ":" + re.sub(r"\r\n?|\n", r"\\n", value))


def _named(bare: str) -> tuple[str, str]:
    encodings = ("QUOTED-PRINTABLE", "BASE64", "8BIT", "7BIT")
    return "ENCODING" if bare in encodings else "TYPE", bare


def _unquote(entry: Line) -> str:
    data = quopri.decodestring(entry.raw.encode())
    charset = next(iter(entry.parameter("CHARSET")), None)
    return decode_declared(data, charset).replace("\0", "")
