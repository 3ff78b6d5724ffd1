import re
from datetime import date
from functools import partial

import pytest

from deskhand_tools.calendar import calendars
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.exporter import Exporter, JsonList
from deskhand_tools.core.feature import Feature
from deskhand_tools.core.importer import Importer, Report
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import CalendarRow
from deskhand_tools.transfer import exporting
from deskhand_tools.transfer.importing import import_files
from tests.support.homes import fresh_services
from tests.support.table_rows import snapshot

WINDOW = Origin("window")
TABLES = ("calendars", "events", "contacts", "alarms", "messages", "message_sources", "drafts")
FILES = {
    "choir.ICS": "BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nUID:1\nSUMMARY:Choir\n"
    "DTSTART;TZID=Europe/Berlin:20261021T190000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY\n"
    "BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER:-PT30M\nEND:VALARM\nEND:VEVENT\nEND:VCALENDAR\n",
    "card.txt": "BEGIN:VCARD\nVERSION:3.0\nFN:Uma Reyes\nEMAIL:uma@example.org\nEND:VCARD\n",
    "Inbox": "From uma@example.org Thu Oct 15 10:00:00 2026\nFrom: uma@example.org\n"
    "Date: Thu, 15 Oct 2026 10:00:00 +0000\nSubject: Scores\n\nBring them.\n",
    "alarms.json": '[{"kind": "alarm", "label": "Up", "next": "2026-10-20T07:00", "repeat": null}]',
}


@pytest.fixture
def paths(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in FILES]


def everything(workspace):
    with workspace.reading() as ctx:
        return exporting.as_json(ctx, date(2026, 10, 19), date(2026, 11, 1))


def test_files_of_every_type_are_one_change(toolbox, workspace, paths):
    empty = snapshot(workspace, *TABLES)
    result, reports = import_files(toolbox, paths, WINDOW)
    assert [report.added for report in reports.values()] == [1, 1, 1, 1]
    assert import_files(toolbox, paths, WINDOW)[0].change_id is None
    toolbox.undo(WINDOW, result.change_id)
    assert snapshot(workspace, *TABLES) == empty


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.ics", None, "No such file|cannot find|not found"),
        ("notes.txt", b"hello", "only these types"),
        ("book.csv", b"PK\x03\x04", "damaged"),
        ("cut.json", b"[{", "not JSON"),
    ],
)
def test_one_bad_file_stops_them_all(toolbox, workspace, paths, tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ToolError, match=f"{name}: .*({cause}).*Nothing was imported"):
        import_files(toolbox, [*paths, tmp_path / name], WINDOW)
    assert not any(snapshot(workspace, *TABLES).values())


def test_file_past_the_limit_is_refused_unread(toolbox, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(ToolError, match="50 MB"):
        import_files(toolbox, [tmp_path / "huge.csv"], WINDOW)


def test_cancelling_from_the_progress_leaves_nothing(toolbox, workspace, paths):
    def progress(name, done, total):
        if name == "alarms.json":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_files(toolbox, paths, WINDOW, progress)
    assert not any(snapshot(workspace, *TABLES).values())


def test_exported_folder_imports_as_the_same_data(toolbox, workspace, paths, tmp_path, call):
    import_files(toolbox, paths, WINDOW)
    call("draft_email", to="Uma", subject="Re: scores", body="Will do.")
    with workspace.reading() as ctx:
        exporting.to_folder(ctx, tmp_path / "out")
        with pytest.raises(ToolError, match="not an empty folder"):
            exporting.to_folder(ctx, tmp_path / "out")
    with fresh_services() as other:
        import_files(other.toolbox, [tmp_path / "out"], WINDOW)
        assert everything(other.workspace) == everything(workspace)
    assert [len(items) for items in everything(workspace).values()] == [2, 2, 1, 1, 1, 0]


def test_calendars_of_one_name_are_exported_apart(toolbox, workspace, call, tmp_path):
    for name in ("Home", "Club"):
        toolbox.perform("add", partial(calendars.create, name=name), WINDOW)
        call("create_event", title=f"At {name}", when="tomorrow 9am", calendar=name)
    with workspace.writing() as ctx:  # Two accounts may each have one.
        ctx.db.get_one(CalendarRow, 2).name = "Home"
    with workspace.reading() as ctx:
        exporting.to_folder(ctx, tmp_path / "out")
    files = (tmp_path / "out/calendars").iterdir()
    found = {path.name: re.findall("SUMMARY:(.*)", path.read_text()) for path in files}
    assert found == {"1-Home.ics": ["At Home"], "2-Home.ics": ["At Club"]}


def read_notes(ctx, path, progress):
    return Report("note", added=len(path.read_text("utf-8").splitlines()))


def test_a_feature_brings_its_own_importer_and_exporter(workspace, tmp_path):
    importer = Importer("notes", (".note",), f"{__name__}:read_notes")
    listed = JsonList("notes", 15, lambda ctx, start, end: [start.isoformat()])
    exporter = Exporter(lambda ctx: [("all.note", b"one\ntwo\n")], json=(listed,))
    notes = Feature("notes", importers=[importer], exporters=[exporter])
    workspace.features = (*workspace.features, notes)
    with workspace.reading() as ctx:
        printed = exporting.as_json(ctx, date(2031, 5, 1), date(2031, 6, 1))
        exporting.to_folder(ctx, tmp_path / "out")
    assert list(printed) == ["events", "notes", "alarms", "drafts", "contacts", "messages", "tasks"]
    assert printed["notes"] == ["2031-05-01"]
    result, _ = import_files(Toolbox(workspace), [tmp_path / "out"], Origin("window"))
    assert "2 notes added" in result.card.text()
