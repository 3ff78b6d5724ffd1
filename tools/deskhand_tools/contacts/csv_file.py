"""Finding the table in a CSV file, however a spreadsheet or a mail program saved it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from deskhand_tools.contacts import columns
from deskhand_tools.contacts.vcard import Line
from deskhand_tools.core.importer import Report
from deskhand_tools.errors import ToolError
from deskhand_tools.text import files
from deskhand_tools.text.decoding import NotTextError, byte_lines, decode_undeclared

MAX_MEGABYTES = 50
MAX_COLUMNS = 1000
MAX_BROKEN_ROWS = 200
HEADER_WITHIN = 30
DELIMITERS = ",;\t|"
TOTAL = re.compile(r"((grand|sub) ?)?totals?:?", re.I)

Row = tuple[int, list[str]]


def read_cards(path: Path, report: Report, day_first: bool) -> Iterator[tuple[int, list[Line]]]:
    """Each row as a vCard, with the line at which it starts."""
    text = "\n".join(_lines(files.read_bytes(path, MAX_MEGABYTES), report))
    text = text.replace("\0", "").rstrip("\x1a") + "\n"
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    if not text.strip():
        raise ToolError("It is empty. Export the contacts again.")
    delimiter, (start, header) = _header(text)
    rows = [row for row in _rows(text, delimiter, (start, header), report) if row[1] != header]
    layout = columns.Layout(header, [cells for _, cells in rows], day_first, report.warnings)
    for number, cells in rows:
        if any(cells[len(header) :]):
            reason = "it has more cells than the header; put quotes around the one with a separator"
        elif len(cells) == 1 < len(header):
            reason = "it is a line of text, not a row of the table"
        elif TOTAL.fullmatch(cells[0]) and not any("@" in cell for cell in cells):
            reason = "it is a row of totals"
        else:
            yield number, layout.card(number, cells)
            continue
        report.skipped.append(f"Line {number}: {reason}.")


def _lines(data: bytes, report: Report) -> Iterator[str]:
    for number, line in enumerate(byte_lines(data), 1):
        try:
            yield decode_undeclared(line, report.warnings)
        except NotTextError as error:
            report.skipped.append(f"Line {number}: {error}")
            yield ""


def _header(text: str) -> tuple[str, Row]:
    """The early row, and the way to split it, that gives the most columns we know."""
    candidates: list[tuple[int, str, Row]] = []
    for delimiter in DELIMITERS:
        for number, line in enumerate(islice(io.StringIO(text), HEADER_WITHIN), 1):
            try:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            except csv.Error:
                continue
            if len(cells) > MAX_COLUMNS:
                raise ToolError(f"It has over {MAX_COLUMNS:,} columns.")
            candidates.append((columns.score(cells), delimiter, (number, list(map(_clean, cells)))))
    score, delimiter, row = max(candidates, key=lambda found: found[0], default=(0, "", (0, [])))
    if not score:
        raise ToolError(
            "It has no header with a column such as Name, First Name or E-mail Address."
            " Export the contacts as .vcf, or as CSV with English column names."
        )
    return delimiter, row


def _rows(text: str, delimiter: str, header: Row, report: Report) -> Iterator[Row]:
    """The rows under the header. After a broken one, the next that is as wide as the header."""
    # Spaces between a closing quote and the end of the line do no harm, but strict mode objects.
    lines = [
        re.sub(r'" +$', '"', line) if line.endswith(" \n") else line for line in io.StringIO(text)
    ]
    done, broken, is_lost = header[0], 0, False
    while done < len(lines):
        rest = (lines[at] for at in range(done, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = list(map(_clean, next(reader)))
        except csv.Error:
            done, broken, is_lost = done + 1, broken + 1, True
            if broken > MAX_BROKEN_ROWS:
                raise ToolError(
                    f"Over {MAX_BROKEN_ROWS} rows have a stray or unclosed quote. Export it again."
                ) from None
            report.skipped.append(f"Line {done}: it has a stray or unclosed quote.")
            continue
        is_lost = is_lost and len(cells) != len(header[1])
        if any(cells) and is_lost:
            report.skipped.append(f"Line {done + 1}: it may be part of the broken row above.")
        elif any(cells):
            yield done + 1, cells
        done += reader.line_num


def _clean(cell: str) -> str:
    """The cell without what spreadsheets add: '+49 and ="0301" for phones, 12.0 for 12."""
    cell = cell.strip().strip("\ufeff\u200b\u202a\u202c")
    if re.fullmatch(r"\d+\.0", cell):
        return cell.removesuffix(".0")
    return re.sub(r"""^="(.*)"$|^'([+\d].*)""", lambda match: match[1] or match[2] or "", cell)
