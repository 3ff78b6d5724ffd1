"""Events stored before the last change to how they are read."""

import json
import sqlite3
from contextlib import closing

from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.recurrence import plan
from deskhand_tools.core.clock import Clock
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.features import FEATURES
from deskhand_tools.storage import upgrade
from deskhand_tools.storage.database import Database
from tests.tools.calendar.helpers import BERLIN, at, ics

TEXT = ics(
    "SUMMARY;ENCODING=QUOTED-PRINTABLE;CHARSET=UTF-8:Cong=C3=A9 | DTSTART:20261020"
    " | X-MICROSOFT-CDO-BUSYSTATUS:OOF"
)
ENTRY = ["2026-10-20T00:00:00", "", True, 86400, 0, "Congé", "", False, False, []]
PLAN = json.dumps([ENTRY, "", "9000-01-01T00:00:00", [], [], []])


def test_events_and_their_undo_records_are_read_again(tmp_path):
    path = tmp_path / "old.db"
    upgrade.migrate(lambda: sqlite3.connect(path, isolation_level=None), "0007")
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("INSERT INTO calendars VALUES (1, 'Home', '#112233', 1, NULL, NULL, 0)")
        old.execute(
            "INSERT INTO events VALUES (1, 1, '0', 1, 0, 0, 0, 0, '', ?, '{}', ?)", (PLAN, TEXT)
        )
        old.execute("INSERT INTO changes VALUES (1, '2026-10-01', '', '', '', 'done', NULL, NULL)")
        image = json.dumps({"id": 2, "plan": PLAN, "text": TEXT})
        old.execute("INSERT INTO images VALUES (1, 'events', 2, ?)", (image,))
    clock = Clock(at("2026-10-19 09:00"), BERLIN)
    with closing(Database(path)) as database, Workspace(database, FEATURES, clock).reading() as ctx:
        [one] = agenda.between(ctx, at("2026-10-20 10:00"), at("2026-10-20 11:00"))
        image = ctx.db.connection().exec_driver_sql("SELECT image FROM images").scalar()
    assert (one.title, one.busy) == ("Congé", True)
    assert plan.load(json.loads(image)["plan"]).master.busy
