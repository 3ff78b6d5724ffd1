"""Cutting a .vcf file (versions 2.1, 3.0 and 4.0) into cards."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from deskhand_tools.contacts import vcard
from deskhand_tools.contacts.vcard import Line
from deskhand_tools.core.importer import Report
from deskhand_tools.errors import ToolError
from deskhand_tools.text import content_lines, files

MAX_MEGABYTES = 200
MAX_PROPERTIES = 1000
EDGE = re.compile(r"(BEGIN|END):\s*VCARD\s*", re.I)

Numbered = tuple[int, str]


def read_cards(path: Path, report: Report) -> Iterator[tuple[int, list[Line]]]:
    """Each card with the line at which it starts."""
    texts = content_lines.read(files.read_bytes(path, MAX_MEGABYTES), report.warnings)
    for number, properties in _blocks(texts, report):
        card = f"The card at line {number}"
        if len(properties) > MAX_PROPERTIES:
            report.skipped.append(f"{card}: it has over {MAX_PROPERTIES:,} properties.")
            continue
        warnings: list[str] = []
        yield number, vcard.modernise(_lines(properties, report), warnings)
        report.warnings.extend(f"{card}: {warning}" for warning in warnings)


def read_one(text: str) -> list[Line]:
    """The card that a server has at one URL. Anything but one whole card raises `ToolError`."""
    report = Report("contact")
    try:
        found = list(_blocks(content_lines.read(text.encode(), []), report))
    except ToolError:
        found = []
    if len(found) != 1 or report.skipped:
        raise ToolError("It is not one whole vCard.")
    if len(found[0][1]) > MAX_PROPERTIES:
        raise ToolError(f"It has over {MAX_PROPERTIES:,} properties.")
    return vcard.modernise(_lines(found[0][1], report), [])


def _blocks(texts: Iterable[Numbered], report: Report) -> Iterator[tuple[int, list[Numbered]]]:
    open_cards: list[tuple[int, list[Numbered]]] = []
    has_card = False

    def give_up() -> None:
        report.skipped.extend(f"The card at line {at}: it is cut short." for at, _ in open_cards)
        open_cards.clear()

    for number, text in texts:
        edge = EDGE.fullmatch(text)
        if edge and edge[1].upper() == "BEGIN":
            # In version 2.1 an assistant's card sits inside its employer's.
            last = open_cards[-1][1][-1:] if open_cards else []
            if not (last and last[0][1].strip().upper() == "AGENT:"):
                give_up()
            open_cards.append((number, []))
            has_card = True
        elif edge and open_cards:
            yield open_cards.pop()
        elif edge:
            report.skipped.append(f"The card that ends at line {number}: it has no beginning.")
        elif open_cards:
            open_cards[-1][1].append((number, text))
    if not has_card:
        raise ToolError("It holds no vCard. Export the contacts again as .vcf.")
    give_up()


def _lines(properties: list[Numbered], report: Report) -> list[Line]:
    lines: list[Line] = []
    for number, text in properties:
        if (entry := Line(text)).name:
            lines.append(entry)
        elif lines and lines[-1].name in ("NOTE", "LABEL"):  # A line break that was not escaped.
            lines[-1] = Line(f"{lines[-1].text}\\n{text}")
        else:
            report.warnings.append(f"Line {number} was left out: it is not a vCard property.")
    return lines
