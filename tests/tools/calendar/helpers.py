from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from sqlalchemy import text

from deskhand_tools.calendar import exporting
from deskhand_tools.core.clock import Clock
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.features import FEATURES
from deskhand_tools.storage.database import Database

BERLIN = ZoneInfo("Europe/Berlin")
OFFICE = (Path(__file__).parent / "samples" / "office.ics").read_bytes()


def ics(*events, header=""):
    """Each event is its lines with " | " between. It gets a UID unless it names one."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", *filter(None, header.split(" | "))]
    for number, event in enumerate(events):
        uid = [] if "UID:" in event else [f"UID:{number}"]
        lines += ["BEGIN:VEVENT", *uid, *event.split(" | "), "END:VEVENT"]
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


def at(moment):
    return datetime.fromisoformat(moment).replace(tzinfo=BERLIN)


def texts(ctx):
    return list(ctx.db.scalars(text("SELECT text FROM events ORDER BY id")))


@cache
def _empty_database():
    with TemporaryDirectory() as folder:
        Database(Path(folder) / "empty.db").close()
        return (Path(folder) / "empty.db").read_bytes()


@contextmanager
def fresh_toolbox():
    """For property tests, whose examples must not share a database."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "test.db"
        path.write_bytes(_empty_database())
        database = Database(path)
        try:
            yield Toolbox(Workspace(database, FEATURES, Clock(at("2026-10-19 09:00"), BERLIN)))
        finally:
            database.close()


def exported_ics(ctx):
    """The exported calendars, joined into one file."""
    return b"".join(content for _, content in exporting.ics_files(ctx))
