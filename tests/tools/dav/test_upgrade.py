import sqlite3
from contextlib import closing

from deskhand_tools.core.workspace import Workspace
from deskhand_tools.dav import collections
from deskhand_tools.features import FEATURES
from deskhand_tools.storage import upgrade
from deskhand_tools.storage.database import Database
from deskhand_tools.tasks import store
from deskhand_tools.tasks.task import Fields

OLD = """
    INSERT INTO accounts VALUES (1, 'caldav', 'Office', '', '', '{}', NULL, '');
    INSERT INTO calendars (id, name, colour, shown, account_id, read_only)
        VALUES (3, 'Work', '', 1, 1, 0);
    INSERT INTO stopped_calendars VALUES (3, 1);
    INSERT INTO sqlite_sequence VALUES ('tasks', 7);
"""


def test_a_stop_keeps_its_number_and_no_deleted_tasks_id_is_reused(tmp_path):
    path = tmp_path / "old.db"
    upgrade.migrate(lambda: sqlite3.connect(path, isolation_level=None), "0016")
    with closing(sqlite3.connect(path)) as old:
        old.executescript(OLD)
    with closing(Database(path)) as database, Workspace(database, FEATURES).writing() as ctx:
        assert collections.stopped(ctx) == [collections.Stopped(3, "Work", "Office", 0, True)]
        assert store.add(ctx, Fields("Call")).card.items[0].ref == "t8"
