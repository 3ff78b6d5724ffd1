"""The user's data as standard files, and as JSON for scripts."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from sqlalchemy import select

from deskhand_tools.alarms import importing as alarms
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.contacts import store
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import drafts, messages
from deskhand_tools.storage import scratch
from deskhand_tools.storage.tables.chat import PostRow
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.timestamps import stamp
from deskhand_tools.transfer import parts

MAX_YEARS = 100
NO_MATRIX = "Matrix messages are not exported. A backup holds them."


def as_json(ctx: Context, start: date, end: date) -> dict[str, list[Any]]:
    """The range, whose end is exclusive, applies to events alone."""
    if end <= start:
        raise ToolError(f"The range must end after it starts; {end} itself is not included.")
    if end.year - start.year > MAX_YEARS:
        raise ToolError(f"The range is over {MAX_YEARS} years. Choose a shorter one.")
    first, after = agenda.moment_of(ctx, start), agenda.moment_of(ctx, end)
    return {
        "events": [_event(one) for one in agenda.between(ctx, first, after, hidden=True)],
        "alarms": alarms.entries(ctx),
        "drafts": [
            {"to": [to.address for to in draft.to], "subject": draft.subject, "body": draft.body}
            for draft in drafts.list_all(ctx)
        ],
        "contacts": [{"name": one.name, "emails": list(one.emails)} for one in store.list_all(ctx)],
        "messages": [
            {"from": message.sender.address, "subject": message.subject, "body": message.body}
            for message in messages.list_all(ctx)
        ],
    }


def to_folder(ctx: Context, folder: Path) -> Card:
    """Into a new or empty folder, so that nothing is overwritten. All files appear, or none."""
    from deskhand_tools.mail.files.exporting import left_out

    home = ctx.workspace.database.path.parent
    scratch.sweep(home)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ToolError(f"{folder} is not an empty folder. Choose a new or empty one.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    with scratch.folder(home, folder) as staging:
        for name, content in _files(ctx):
            relative = Path(name)
            for parent in reversed(relative.parents):
                (staging / parent).mkdir(mode=0o700, exist_ok=True)
            (staging / relative).touch(mode=0o600, exist_ok=False)
            (staging / relative).write_bytes(content)
            counts[relative.parts[0]] += 1
        for name in counts:
            (staging / name).replace(folder / name)
    items = tuple(
        Item(name, count(files, "file") if (folder / name).is_dir() else "")
        for name, files in sorted(counts.items())
    )
    has_chat = ctx.db.scalar(select(PostRow.id).limit(1)) is not None
    notes = (*left_out(ctx), *((NO_MATRIX,) if has_chat else ()))
    return Card(f"Exported to {folder}" if items else "There is nothing to export", items, notes)


def _files(ctx: Context) -> Iterator[tuple[str, bytes]]:
    from deskhand_tools.calendar.exporting import ics_files
    from deskhand_tools.contacts.importing import export_vcf
    from deskhand_tools.mail.files.exporting import eml_files

    yield from ((f"calendars/{name}", content) for name, content in ics_files(ctx))
    yield from ((f"mail/{name}", content) for name, content in eml_files(ctx))
    cards = re.split(r"(?im)^(?=BEGIN:VCARD\r?$)", export_vcf(ctx))
    for suffix, part in parts.numbered(filter(None, cards)):
        yield f"contacts{suffix}.vcf", "".join(part).encode()
    if own := alarms.export_json(ctx):
        yield "alarms.json", own.encode()


def _event(event: agenda.Occurrence) -> dict[str, Any]:
    return {
        "title": event.title,
        "start": stamp(event.start),
        "end": stamp(event.end),
        "location": event.location,
        "repeats": event.repeats,
    }
