import json

import pytest

RANGE = ("export", "--json", "--from", "2026-10-01", "--to", "2026-11-01")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("Name,Email,Notes\nUma Reyes,uma@example.org,\n,,only a note\n")
    return path


def test_skipped_items_go_to_standard_error_and_are_no_failure(deskhand, table):
    status, out, err = deskhand("import", table)
    assert (status, out) == (0, "Imported: people.csv, 1 contact added, 1 skipped\n")
    assert err.startswith("people.csv: skipped: The contact at line 3")
    assert json.loads(deskhand(*RANGE)[1]) == {
        "events": [],
        "alarms": [],
        "tasks": [],
        "drafts": [],
        "contacts": [{"name": "Uma Reyes", "emails": ["uma@example.org"]}],
        "messages": [],
    }


def test_imported_alarms_warn_that_nothing_will_ring_them(deskhand, tmp_path):
    alarms = [{"kind": "alarm", "label": "Up", "next": "2026-10-20T07:00", "repeat": "FREQ=DAILY"}]
    (tmp_path / "a.json").write_text(json.dumps(alarms))
    assert "will not ring" in deskhand("import", tmp_path / "a.json")[2]
    assert json.loads(deskhand(*RANGE)[1])["alarms"] == alarms


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("import", "missing.ics"), "missing.ics"),
        (("export",), "either a folder"),
        (("export", "--json", "--from", "soon"), "--from"),
        (("export", "--json", "--from", "2026-10-02", "--to", "2026-10-01"), "end after"),
        (("restore", "missing.zip"), "missing.zip"),
    ],
)
def test_mistake_gets_one_line(deskhand, arguments, cause):
    status, out, err = deskhand(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


def test_backup_then_restore(deskhand, table, tmp_path):
    assert deskhand("backup", tmp_path)[0] == 0
    deskhand("import", table)
    status, out, _ = deskhand("restore", tmp_path / "deskhand-20261019-090000.zip")
    assert (status, "before-restore" in out) == (0, True)
    assert json.loads(deskhand(*RANGE)[1])["contacts"] == []
