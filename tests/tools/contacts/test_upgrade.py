import json
import sqlite3
from contextlib import closing

from deskhand_tools.contacts import store
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.features import FEATURES
from deskhand_tools.storage import journal, upgrade
from deskhand_tools.storage.database import Database

CARD = "VERSION:3.0\nFN:健\nX-PHONETIC-FIRST-NAME:Ken\nIMPP:matrix:u/k:example.org"


def test_a_contact_deleted_before_the_upgrade_comes_back_whole(tmp_path):
    path = tmp_path / "old.db"
    upgrade.migrate(lambda: sqlite3.connect(path, isolation_level=None), "0007")
    image = {"id": 4, "details": '{"name": "健"}', "imported": 1, "vcard": CARD}
    with closing(sqlite3.connect(path)) as old, old:
        old.execute(
            "INSERT INTO changes (id, at, summary, who, request, state)"
            " VALUES (1, '2030-01-01 00:00:00', 'Contact deleted', 'window', '', 'done')"
        )
        old.execute("INSERT INTO images VALUES (1, 'contacts', 4, ?)", (json.dumps(image),))
    with closing(Database(path)) as database, Workspace(database, FEATURES).writing() as ctx:
        journal.swap(ctx.db, 1)
        assert [one.matrix_ids for one in store.find(ctx, "Ken")] == [("@k:example.org",)]
