"""Events that a server has but that cannot be read, and a new reading of the stored ones."""

import json
import quopri
import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

DERIVED = ("first", "last", "lasting", "rings", "words", "plan", "extras")
PROSE = ("SUMMARY", "LOCATION", "DESCRIPTION")
BATCH = 500


def upgrade() -> None:
    calendar = sa.ForeignKey("calendars.id", name="fk_unread_events_calendar_id")
    op.create_table(
        "unread_events",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("calendar_id", sa.Integer, calendar, nullable=False),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("first", sa.BigInteger, nullable=False),
        sa.Column("last", sa.BigInteger, nullable=False),
    )
    db = op.get_bind()
    for number, text in _rows(db, "SELECT id, text FROM events WHERE id > ? ORDER BY id"):
        if values := _derived(text):
            names = ", ".join(f'"{name}" = ?' for name in values)
            db.exec_driver_sql(
                f"UPDATE events SET {names} WHERE id = ?", (*values.values(), number)
            )
    images = (
        "SELECT rowid, image FROM images WHERE rowid > ? AND table_name = 'events'"
        " AND image NOTNULL ORDER BY rowid"
    )
    for number, image in _rows(db, images):
        row = json.loads(image)
        image = json.dumps(row | _derived(row["text"]), ensure_ascii=False)
        db.exec_driver_sql("UPDATE images SET image = ? WHERE rowid = ?", (image, number))


def _rows(db: sa.Connection, query: str) -> Iterator[tuple[int, str]]:
    last = 0
    while batch := db.exec_driver_sql(f"{query} LIMIT {BATCH}", (last,)).all():
        yield from ((number, text) for number, text in batch)
        last = batch[-1][0]


def _derived(text: str) -> dict[str, Any]:
    """Empty if the text cannot be read now; its row then stays as it is."""
    from deskhand_tools.calendar.changes.writes import derive
    from deskhand_tools.errors import ToolError

    try:
        text = _without_quoted_printable(text) if re.search("(?i)QUOTED-PRINT", text) else text
        columns = derive(text)
    except ToolError:
        return {}
    return {name: columns[name] for name in DERIVED} | {"text": text}


def _without_quoted_printable(text: str) -> str:
    """iCalendar has no such encoding, but earlier imports stored it and decoded it on reading."""
    from deskhand_tools.calendar.ical import component
    from deskhand_tools.text.decoding import decode_declared

    calendar = component.parse(text)
    for event in calendar.named("VEVENT"):
        for source in filter(None, map(event.first, PROSE)):
            if "QUOTED-PRINTABLE" in source.head.upper():
                data = quopri.decodestring(source.text.encode())
                event.put_text(source.name, decode_declared(data, source.params.get("CHARSET")))
    return calendar.dump()
