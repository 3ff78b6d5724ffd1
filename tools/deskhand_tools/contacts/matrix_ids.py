"""Matrix ids, and the many ways in which address books write them."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote, unquote

from deskhand_tools.contacts.vcard import Line

MATRIX_ID = re.compile(
    r"@[!-9;-~]+:(?:[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?"
)
LINK = re.compile(
    r"(?i)(?:matrix:(?://)?(?:u/|user/|@)|https://matrix\.to/#/(?:@|%40))([^?#\s]+)\S*"
)
# Properties that name their service in a parameter, or in the value itself.
SERVICES = ("IMPP", "SOCIALPROFILE", "X-SOCIALPROFILE", "X-CUSTOM-IM", "X-IM", "URL")
OWN = ("X-MATRIX", "X-MATRIX-ID", "X-MATRIXID")


def is_matrix_id(text: str) -> bool:
    return len(text) <= 255 and text.isascii() and bool(MATRIX_ID.fullmatch(text))


def parse(text: str) -> str:
    """The id in "@ines:example.org", a matrix: URI or a matrix.to link; empty if it is none."""
    link = LINK.fullmatch(text.strip())
    found = f"@{unquote(link[1])}" if link else text.strip()
    return found if is_matrix_id(found) else ""


def of_line(entry: Line) -> str:
    if "matrix" not in entry.text.lower() or entry.name not in (*SERVICES, *OWN):
        return ""
    value = entry.value()
    named = entry.name in OWN or any("matrix" in " ".join(p).lower() for p in entry.parameters)
    if not named:
        return parse(value) if LINK.fullmatch(value) else ""
    bare = unquote(re.sub(r"(?i)^(?:x-apple|matrix):", "", value))
    is_room = bare.startswith(("#", "!")) or "/" in bare
    return parse(value) or ("" if is_room else parse(f"@{bare.removeprefix('@')}"))


def read(lines: Iterable[Line]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(of_line, lines))))


def written(lines: Sequence[Line], wanted: Sequence[str]) -> list[Line]:
    """The card with these ids, in this order. One that it had keeps its form."""
    kept = [entry for one in wanted for entry in _lines_for(one, lines)]
    return [entry for entry in lines if not of_line(entry)] + kept


def _lines_for(matrix_id: str, lines: Sequence[Line]) -> list[Line]:
    new = Line(f"IMPP:matrix:u/{quote(matrix_id[1:], safe=':')}")
    return [entry for entry in lines if of_line(entry) == matrix_id] or [new]
