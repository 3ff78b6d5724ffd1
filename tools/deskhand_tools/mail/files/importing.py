"""Importing mailboxes and single messages: .mbox, .eml and Apple Mail's .emlx."""

from dataclasses import replace
from pathlib import Path

from sqlalchemy import update

from deskhand_tools.core.importer import Progress, Report
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import calendar_parts, copies, drafts, messages
from deskhand_tools.mail.attachments import store
from deskhand_tools.mail.attachments.file import File
from deskhand_tools.mail.files import marks, mbox
from deskhand_tools.mail.mime import extracting, parsing, structure
from deskhand_tools.mail.mime.parsing import Parsed
from deskhand_tools.mail.mime.structure import UnreadableError
from deskhand_tools.storage.tables.mail import Folder, MessageRow

MAX_MBOX_BYTES = 50_000_000_000
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
PRECEDENCE = (Folder.INBOX, Folder.SENT, Folder.ARCHIVE, Folder.JUNK, Folder.TRASH)
FIRST_ADDED = "first imported message"  # In the session's notes, which last for one import.
DRAFT_ARCHIVED = "it is in the archive, since a draft here cannot hold its {}"


def import_eml(ctx: Context, path: Path, progress: Progress) -> Report:
    """Import one message in a file of its own, which may be in a Maildir."""
    size = _checked_size(path, structure.MAX_BYTES)
    report = _import_one(ctx, path, path.read_bytes())
    progress(size, size)
    return report


def import_emlx(ctx: Context, path: Path, progress: Progress) -> Report:
    """Import Apple Mail's file: a line with the length, the message, and a list of flags."""
    size = _checked_size(path, structure.MAX_BYTES)
    length, _, rest = path.read_bytes().partition(b"\n")
    if not length.strip().isdigit() or len(length) > 20:
        raise ToolError(f"{path.name} cannot be read as mail: it does not start with its length.")
    # The length is wrong if the line ends were changed, so the flags are found by their own start.
    content, start, plist = rest.rpartition(b"<?xml")
    if b"<plist" not in plist or not plist.rstrip().endswith(b"</plist>"):
        content, start, plist = rest[: int(length)], b"", b""
    report = _import_one(ctx, path, content, start + plist)
    if report.added and path.name.endswith(".partial.emlx"):
        report.warnings.append(
            "Apple Mail keeps this message's attachments elsewhere, so only their names are here."
        )
    progress(size, size)
    return report


def import_mbox(ctx: Context, path: Path, progress: Progress) -> Report:
    """Import a file of many messages, one at a time."""
    size, report, done = _checked_size(path, MAX_MBOX_BYTES), Report("message"), 0
    # Latin-1 keeps every byte as it is, while lines may end in any of the three ways.
    with path.open(encoding="latin-1", newline="") as file:
        for number, (line, content) in enumerate(mbox.split(file), 1):
            which = f"Message {number} (line {line})"
            try:
                _add(ctx, path, content, report, which)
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


def _import_one(ctx: Context, path: Path, content: bytes, plist: bytes = b"") -> Report:
    report = Report("message")
    try:
        _add(ctx, path, content, report, "The message", plist)
    except UnreadableError as error:
        raise ToolError(f"{path.name} cannot be read as mail: {error}.") from None
    return report


def _add(
    ctx: Context, path: Path, content: bytes, report: Report, which: str, plist: bytes = b""
) -> None:
    parsed = parsing.parse(content)
    marked = marks.with_path(marks.with_plist(parsed.marks, plist) if plist else parsed.marks, path)
    if marked.deleted:
        report.skipped.append(f"{which}: it had been deleted in the mail program.")
        return
    if copies.is_imported(ctx, parsed.fingerprint):
        _refile(ctx, parsed.fingerprint, marked.folder)
        report.unchanged += 1
        return
    folder, warnings = marked.folder or Folder.INBOX, list(parsed.warnings)
    is_draft = marked.draft and folder not in (Folder.TRASH, Folder.JUNK)
    draft, files = _draft(parsed, content) if is_draft else (None, [])
    if is_draft and not draft:
        folder = Folder.ARCHIVE
        warnings.append(DRAFT_ARCHIVED.format("attachments" if parsed.attachments else "headers"))
    if draft and drafts.twin_of(ctx, draft):
        report.unchanged += 1
        return
    if draft:
        store.keep(ctx, files)
        drafts.put(ctx, draft)
    else:
        parsed = replace(parsed, unread=not marked.read)
        row = messages.store(ctx, parsed, content, folder=folder, size=len(content))
        ctx.db.info.setdefault(FIRST_ADDED, row.id)
        ctx.db.flush()
        calendar_parts.announce(ctx, row, parsed)
    report.added += 1
    report.warnings += (f"{which}: {warning}." for warning in warnings)


def _refile(ctx: Context, fingerprint: str, folder: Folder | None) -> None:
    """Move a mail that one import finds in several folders to the first in `PRECEDENCE`.

    Mail from an earlier import stays where it is, since the user may have put it there.
    """
    if folder and (first := ctx.db.info.get(FIRST_ADDED)):
        added = update(MessageRow).filter_by(fingerprint=fingerprint).where(MessageRow.id >= first)
        lesser = MessageRow.folder.in_(PRECEDENCE[PRECEDENCE.index(folder) + 1 :])
        ctx.db.execute(added.where(lesser, MessageRow.uid.is_(None)).values(folder=folder))


def _draft(parsed: Parsed, content: bytes) -> tuple[drafts.Draft | None, list[File]]:
    """The message as a draft with its files, unless that would lose a part of it."""
    to, cc, bcc = (parsed.people[name] for name in ("to", "cc", "bcc"))
    draft = drafts.Draft(to, parsed.subject, parsed.body, cc, bcc, parsed.thread, foreign=True)
    try:
        files = list(map(extracting.file, extracting.attached(content)))
        return drafts.cleaned(replace(draft, attachments=tuple(map(store.describe, files)))), files
    except ToolError:
        return None, []
