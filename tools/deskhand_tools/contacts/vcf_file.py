"""Cutting a .vcf file (versions 2.1, 3.0 and 4.0) into cards."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from deskhand_tools.contacts import vcard
from deskhand_tools.contacts.vcard import CardError, Line
from deskhand_tools.errors import ToolError
from deskhand_tools.files import reading
from deskhand_tools.files.report import Report

MAX_MEGABYTES = 200
MAX_PROPERTIES = 1000
MAX_HEAD = 2000
PROPERTY = re.compile(rb"[\w.-]{1,100}(?:;[^\n]{0,%d}?)?:" % MAX_HEAD)
CHARSET = re.compile(rb"[^:]*;CHARSET=([\w-]+)", re.I)
EDGE = re.compile(rb"\s*(?:\xef\xbb\xbf)?(BEGIN|END):\s*VCARD\s*", re.I)

Numbered = tuple[int, bytes]


def read_cards(path: Path, report: Report) -> Iterator[tuple[int, list[Line]]]:
    """Each card with the line at which it starts."""
    data = reading.read_bytes(path, MAX_MEGABYTES)
    if not re.search(rb"(?i)BEGIN:\s*VCARD", data):
        raise ToolError("It holds no vCard. Export the contacts again as .vcf.")
    # Files that were joined end to end often lack a line break at the seam.
    data = re.sub(rb"(?im)^END:VCARD(?=(?:\xef\xbb\xbf)?BEGIN:VCARD)", b"END:VCARD\n", data)
    for number, properties in _blocks(data, report):
        try:
            if len(properties) > MAX_PROPERTIES:
                raise CardError(f"it has over {MAX_PROPERTIES:,} properties")
            yield number, vcard.modernise(_lines(properties, report))
        except CardError as error:
            report.skipped.append(f"The card at line {number}: {error}.")


def _blocks(data: bytes, report: Report) -> Iterator[tuple[int, list[Numbered]]]:
    open_cards: list[tuple[int, list[Numbered]]] = []

    def give_up() -> None:
        report.skipped.extend(f"The card at line {at}: it is cut short." for at, _ in open_cards)
        open_cards.clear()

    for number, text in _unfolded(data):
        edge = EDGE.fullmatch(text)
        if edge and edge[1].upper() == b"BEGIN":
            # In version 2.1 an assistant's card sits inside its employer's.
            last = open_cards[-1][1][-1:] if open_cards else []
            if not (last and last[0][1].strip().upper() == b"AGENT:"):
                give_up()
            open_cards.append((number, []))
        elif edge and open_cards:
            yield open_cards.pop()
        elif edge:
            report.skipped.append(f"The card that ends at line {number}: it has no beginning.")
        elif open_cards:
            open_cards[-1][1].append((number, text))
    give_up()


def _unfolded(data: bytes) -> Iterator[Numbered]:
    """On bytes, because some programs fold in the middle of a character."""
    start, pieces, head = 0, list[bytes](), b""
    for number, text in enumerate(re.split(rb"\r*\n|\r", data), 1):
        edge = EDGE.fullmatch(text) and not (head and text[:1].isspace())
        if b"QUOTED-PRINTABLE" in head and pieces[-1].rstrip().endswith(b"=") and not edge:
            pieces[-1:] = pieces[-1].rstrip()[:-1], text
        elif pieces and text[:1] in (b" ", b"\t") and not edge:
            pieces.append(text[1:])
        elif b"BASE64" in head and b":" not in text:
            pieces.append(text)
        elif text.strip():
            if pieces:
                yield start, b"".join(pieces)
            start, pieces = number, [text]
            head = b"" if edge else text.partition(b":")[0].upper()
            if edge:
                yield start, pieces.pop()
    if pieces:
        yield start, b"".join(pieces)


def _lines(properties: list[Numbered], report: Report) -> list[Line]:
    lines: list[Line] = []
    for number, data in properties:
        entry = Line(_decode(data.lstrip(), report).replace("\0", ""))
        if PROPERTY.match(data.lstrip()) and entry.is_property():
            lines.append(entry)
        elif lines and lines[-1].name in ("NOTE", "LABEL"):  # A line break that was not escaped.
            lines[-1] = Line(f"{lines[-1].text}\\n{entry.text}")
        else:
            report.warnings.append(f"Line {number} was left out: it is not a vCard property.")
    return lines


def _decode(data: bytes, report: Report) -> str:
    if charset := CHARSET.match(data):
        with suppress(LookupError, ValueError):
            return data.decode(charset[1].decode()).encode().decode().replace("\n", "\\n")
    return reading.decode(data, report.warnings)
