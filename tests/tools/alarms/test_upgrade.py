"""Alarms that were stored with rules which skip short months."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

from deskhand_tools.alarms.schedule import Schedule
from deskhand_tools.storage import upgrade

RINGS = {
    ("FREQ=MONTHLY", "2030-01-31"): "01-31 02-28 03-31 04-30",
    ("FREQ=MONTHLY;BYMONTHDAY=30", "2030-01-30"): "01-30 02-28 03-30 04-30",
    ("FREQ=MONTHLY;BYMONTHDAY=12,29", "2030-01-29"): "01-29 02-12 02-28 03-12 03-29 04-12",
    ("FREQ=YEARLY", "2032-02-29"): "02-29 02-28 02-28 02-28 02-29",
    ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29", "2032-02-29"): "02-29 02-28",
    ("FREQ=MONTHLY;BYDAY=-1TH", "2030-01-31"): "01-31 02-28 03-28",
    ("FREQ=WEEKLY", "2030-01-31"): "01-31 02-07",
    (None, "2030-01-31"): "01-31",
}


def test_alarms_and_their_undo_records_ring_in_short_months(tmp_path):
    def connect():
        return sqlite3.connect(tmp_path / "old.db", isolation_level=None)

    upgrade.migrate(connect, "0007")
    with closing(connect()) as old:
        old.execute("INSERT INTO changes VALUES (1, '2029-10-01', '', '', '', 'done', NULL, NULL)")
        old.execute("INSERT INTO images VALUES (1, 'alarms', 0, NULL)")
        for number, (repeat, day) in enumerate(RINGS, 1):
            row = {"id": number, "start": f"{day}T08:00:00", "repeat": repeat}
            old.execute(
                "INSERT INTO alarms (id, start, repeat, kind, label, zone, skipped, enabled, since,"
                " imported) VALUES (:id, :start, :repeat, 'alarm', '', '', '[]', 1, '', 0)",
                row,
            )
            old.execute("INSERT INTO images VALUES (1, 'alarms', ?, ?)", (number, json.dumps(row)))
    upgrade.migrate(connect)
    with closing(connect()) as new:
        stored = new.execute("SELECT start, repeat FROM alarms ORDER BY id").fetchall()
        images = new.execute("SELECT image FROM images WHERE row_id ORDER BY row_id").fetchall()
    assert [json.loads(image)["repeat"] for (image,) in images] == [rule for _, rule in stored]
    for (start, repeat), days in zip(stored, RINGS.values(), strict=True):
        schedule = Schedule(datetime.fromisoformat(start), ZoneInfo("UTC"), repeat)
        turns = islice(schedule.after(datetime(2030, 1, 1, tzinfo=UTC)), len(days.split()))
        assert " ".join(f"{turn:%m-%d}" for turn in turns) == days
