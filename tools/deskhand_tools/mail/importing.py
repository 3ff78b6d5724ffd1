"""Importing .mbox and .eml files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from sqlalchemy import select

from deskhand_tools.errors import ToolError
from deskhand_tools.files.report import Progress, Report
from deskhand_tools.mail import drafts, messages, parsing
from deskhand_tools.mail.parsing import Parsed, UnreadableError
from deskhand_tools.storage.tables.mail import Folder, MessageRow
from deskhand_tools.workspace import Context

MAX_MBOX_BYTES = 2_000_000_000
MAX_LINE = 1_000_000
# Some programs leave "From " in a body as it is, so a separator must look like one.
SEPARATOR = re.compile(r"From (?:\S+ +)?\w{3},? +\w+ +\w+ .{0,8}\d:\d\d|From (?:- *|\S+@\S+ *)?$")
HEADER = re.compile(r"[!-9;-~]+:")
ESCAPED_FROM = re.compile(r">+From ")
UTF8_MARK, UTF16_MARKS = "\xef\xbb\xbf", (b"\xff\xfe", b"\xfe\xff")
GMAIL_FOLDERS = {
    "trash": Folder.TRASH,
    "spam": Folder.JUNK,
    "inbox": Folder.INBOX,
    "sent": Folder.SENT,
    "archived": Folder.ARCHIVE,
}


def import_eml(ctx: Context, path: Path, progress: Progress) -> Report:
    size, report = _checked_size(path, parsing.MAX_BYTES), Report("message")
    try:
        _add(ctx, path.read_bytes(), report, "The message")
    except UnreadableError as error:
        raise ToolError(f"{path.name} cannot be read as mail: {error}.") from None
    progress(size, size)
    return report


def import_mbox(ctx: Context, path: Path, progress: Progress) -> Report:
    size, report, done = _checked_size(path, MAX_MBOX_BYTES), Report("message"), 0
    # Latin-1 keeps every byte as it is, while lines may end in any of the three ways.
    with path.open(encoding="latin-1", newline="") as file:
        for number, (line, content) in enumerate(_split(file), 1):
            which = f"Message {number} (line {line})"
            try:
                _add(ctx, content, report, which)
            except UnreadableError as error:
                if line == 1:
                    raise ToolError(f"{path.name} cannot be read as mail: {error}.") from None
                report.skipped.append(f"{which}: {error}.")
            done += len(content)
            progress(done, size)
    if not done:
        report.warnings.append("It holds no messages.")
    progress(size, size)
    return report


def _checked_size(path: Path, limit: int) -> int:
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            start = file.read(2)
    except OSError as error:
        raise ToolError(f"{path} cannot be read: {error.strerror}.") from None
    if size > limit:
        raise ToolError(f"{path.name} is over {limit // 10**6:,} MB. Export it in smaller parts.")
    if start in UTF16_MARKS:
        raise ToolError(f"{path.name} was saved as UTF-16. Export it from the mail program again.")
    return size


def _split(file: TextIO) -> Iterator[tuple[int, bytes]]:
    """Each message with the number of its first line. Of one that is too large, just enough."""
    lines: list[str] = []
    first, size = 1, 0
    line, number = file.readline(MAX_LINE).removeprefix(UTF8_MARK), 1
    while line:
        following = file.readline(MAX_LINE)
        if line.startswith("From ") and _separates(line, following, lines):
            yield from _message(first, lines)
            lines, first, size = [], number + 1, 0
        elif size <= parsing.MAX_BYTES + 2:
            lines.append(line[1:] if ESCAPED_FROM.match(line) else line)
            size += len(lines[-1])
        line, number = following, number + 1
    yield from _message(first, lines)


def _separates(line: str, following: str, before: list[str]) -> bool:
    if SEPARATOR.match(line.rstrip("\r\n")):
        return bool(HEADER.match(following)) or not before or not before[-1].strip()
    return not before


def _message(first: int, lines: list[str]) -> Iterator[tuple[int, bytes]]:
    if any(line.strip() for line in lines):
        own = lines if lines[-1].strip("\r\n") else lines[:-1]  # The blank line is the file's.
        yield first, "".join(own).encode("latin-1")


def _add(ctx: Context, content: bytes, report: Report, which: str) -> None:
    parsed = parsing.parse(content)
    if parsed.deleted:
        report.skipped.append(f"{which}: it had been deleted in the mail program.")
    elif _add_draft(ctx, parsed) if _is_draft(parsed) else _add_message(ctx, parsed, content):
        report.added += 1
        report.warnings += (f"{which}: {warning}." for warning in parsed.warnings)
    else:
        report.unchanged += 1


def _is_draft(parsed: Parsed) -> bool:
    """A draft here holds no attachments, so one that has some is kept whole, as a message."""
    return parsed.unsent and not parsed.attachments


def _add_message(ctx: Context, parsed: Parsed, content: bytes) -> bool:
    if ctx.db.scalar(select(MessageRow.id).filter_by(fingerprint=parsed.fingerprint()).limit(1)):
        return False
    folders = (folder for label, folder in GMAIL_FOLDERS.items() if label in parsed.labels)
    messages.store(ctx, parsed, content, folder=next(folders, Folder.INBOX), size=len(content))
    return True


def _add_draft(ctx: Context, parsed: Parsed) -> bool:
    to, cc, bcc = (parsed.people[name] for name in ("to", "cc", "bcc"))
    draft = drafts.Draft(to, parsed.subject, parsed.body, cc, bcc, parsed.thread, foreign=True)
    try:
        draft = drafts.cleaned(draft)
    except ToolError:
        raise UnreadableError("it is a draft whose recipients or subject cannot be used") from None
    return not drafts.twin_of(ctx, draft) and bool(drafts.put(ctx, draft))
