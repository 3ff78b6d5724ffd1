"""The content lines that iCalendar and vCard files are made of: `group.NAME;PARAMETER=x:value`."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from deskhand_tools.text.decoding import (
    NotTextError,
    byte_lines,
    decode_declared,
    decode_undeclared,
)

FOLD_BYTES = 75
HEAD = re.compile(r'([A-Za-z0-9_.-]+)((?:;(?:[^":]|"[^"]*")*+)?+):')
PARAMETER = re.compile(r';((?:[^";]|"[^"]*")++)')
PARAMETER_VALUE = re.compile(r'(?:[^",]|"[^"]*")++')
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")
CHARSET = re.compile(rb'[^:]*;CHARSET="?([\w-]+)', re.I)
CARD_EDGE = re.compile(rb"\s*(?:\xef\xbb\xbf)?(?:BEGIN|END):\s*VCARD\s*", re.I)
# Files that were joined end to end often lack a line break at the seam.
SEAM = re.compile(rb"(END:V(?:CARD|CALENDAR))((?:\xef\xbb\xbf)?BEGIN:.*)", re.I)
ESCAPES = {"n": "\n", "N": "\n", "\\": "\\", ",": ",", ";": ";", ":": ":"}
CARETS = {"^n": "\n", "^^": "^", "^'": '"'}  # RFC 6868.


class Line(NamedTuple):
    """One property. `head` is the name as written, with its group and parameters.

    `name` is in upper case and has no group. `value` is as written, with its escapes.
    """

    name: str
    head: str
    value: str

    @property
    def group(self) -> str:
        return self.head.partition(";")[0].rpartition(".")[0].lower()

    @property
    def parameters(self) -> tuple[tuple[str, ...], ...]:
        """Each is its name in upper case, then its values. A name may repeat or stand alone."""
        return _parameters(self.head) if ";" in self.head else ()

    @property
    def params(self) -> Mapping[str, str]:
        """The parameters by name, several values joined by commas."""
        return {name: ",".join(values) for name, *values in self.parameters}

    @property
    def text(self) -> str:
        return unescape(self.value)


def parse(unfolded: str) -> Line | None:
    """The property on one unfolded line, or None if there is none."""
    head = HEAD.match(unfolded)
    if head is None:
        return None
    name = head[1].rpartition(".")[2].upper()
    return Line(name, unfolded[: head.end() - 1], unfolded[head.end() :])


def read(data: bytes, warnings: list[str]) -> Iterator[tuple[int, str]]:
    """A file's unfolded lines, each with the number of the line at which it starts.

    Lines are joined before they are decoded, because some programs fold inside a character.
    """
    for number, raw in _unfolded(_numbered(data)):
        charset = CHARSET.match(raw)
        try:
            if charset:
                text = decode_declared(raw, charset[1].decode())
            else:
                text = raw.decode("ascii") if raw.isascii() else decode_undeclared(raw, warnings)
        except NotTextError as error:
            warnings.append(f"Line {number} was left out. {error}")
            continue
        if text := CONTROL.sub("", text).lstrip("\ufeff \t"):
            yield number, text


def write(unfolded: str) -> str:
    """The line folded between characters, with its line end."""
    data, pieces, start = unfolded.encode(), [], 0
    while start < len(data):
        end = start + FOLD_BYTES - 1
        while end < len(data) and data[end] & 0xC0 == 0x80:  # Inside a character.
            end -= 1
        pieces.append(data[start:end].decode())
        start = end
    return "\r\n ".join(pieces) + "\r\n"


def escape(text: str) -> str:
    return re.sub(r"\r\n?|\n", r"\\n", re.sub(r"[\\;,]", r"\\\g<0>", text))


def quote(parameter: str) -> str:
    """A parameter's value as it is written."""
    written = parameter.replace("^", "^^").replace("\n", "^n").replace('"', "^'")
    return f'"{written}"' if re.search("[;:,]", written) else written


def unescape(value: str) -> str:
    if "\\" not in value:
        return value
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[0]), value)


def _numbered(data: bytes) -> Iterator[tuple[int, bytes]]:
    for number, raw in enumerate(byte_lines(data), 1):
        if seam := SEAM.fullmatch(raw):
            yield from ((number, part) for part in seam.groups())
        else:
            yield number, raw


def _unfolded(lines: Iterator[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """The lines with folds joined, and vCard 2.1's long values, which have no indent."""
    start, pieces, head = 0, list[bytes](), b""
    for number, raw in lines:
        is_indented = raw[:1] in (b" ", b"\t")
        is_edge = CARD_EDGE.fullmatch(raw) and not (head and is_indented)
        if b"QUOTED-PRINTABLE" in head and pieces[-1].rstrip().endswith(b"=") and not is_edge:
            pieces[-1:] = pieces[-1].rstrip()[:-1], raw
        elif pieces and is_indented and not is_edge:
            pieces.append(raw[1:])
        elif b"BASE64" in head and b":" not in raw:
            pieces.append(raw)
        elif raw.strip():
            if pieces:
                yield start, b"".join(pieces)
            start, pieces = number, [raw]
            head = b"" if is_edge else raw.partition(b":")[0].upper()
            if is_edge:
                yield start, pieces.pop()
    if pieces:
        yield start, b"".join(pieces)


@lru_cache(maxsize=4096)
def _parameters(head: str) -> tuple[tuple[str, ...], ...]:
    found = (parameter.partition("=") for parameter in PARAMETER.findall(head))
    return tuple(
        (name.strip().upper(), *map(_parameter_value, PARAMETER_VALUE.findall(values)))
        for name, _, values in found
    )


def _parameter_value(written: str) -> str:
    return re.sub(r"\^[n^']", lambda match: CARETS[match[0]], written.strip().replace('"', ""))
