"""Folders and zip files as other programs write them."""

import shutil
import zipfile

import pytest

from deskhand_tools.calendar import calendars
from deskhand_tools.contacts import store
from deskhand_tools.core import exporter
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import messages
from deskhand_tools.transfer import exporting, sources
from deskhand_tools.transfer.importing import import_files, problems
from tests.support.dav_server import event
from tests.support.homes import fresh_services, prepare
from tests.support.table_rows import snapshot

WINDOW = Origin("window")


def card(name):
    return f"BEGIN:VCARD\nVERSION:3.0\nFN:{name}\nEMAIL:{name.lower()}@example.org\nEND:VCARD\n"


def mail(subject):
    return f"From: uma@example.org\nMessage-ID: <{subject}@example.org>\nSubject: {subject}\n\nHi\n"


def mbox(subject):
    return f"From - Thu Oct 15 10:00:00 2026\n{mail(subject)}"


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def stored(workspace):
    with workspace.reading() as ctx:
        found = {message.subject: message.folder for message in messages.list_all(ctx)}
        return found, [contact.name for contact in store.list_all(ctx)]


@pytest.fixture(autouse=True)
def migrated(services):
    prepare(services.paths)


@pytest.fixture(params=["folder", "zip", "zip in a folder"])
def bring(request, toolbox, tmp_path):
    def run(files):
        path = written(tmp_path / "brought", files)
        if request.param != "folder":
            archive = shutil.make_archive(tmp_path / "downloads/all", "zip", path)
            path = tmp_path / "downloads" if request.param != "zip" else type(path)(archive)
        result, reports = import_files(toolbox, [path], WINDOW)
        return result.card, "\n".join(problems(reports))

    return run


def test_takeout_is_read_and_the_rest_is_listed(bring, workspace):
    receipt, told = bring(
        {
            "Takeout/Calendar/Club.ics": event("a", "Choir"),
            "Takeout/Contacts/Starred/Starred.vcf": card("Uma"),
            "Takeout/Mail/Inbox.mbox": mbox("Scores"),
            "Takeout/Keep/note.json": '[{"kind": "keep#note", "next": "week"}]',
            "Takeout/Play/Installs.csv": "Name,Title\nChess,A game\n",
            "Takeout/Drive/cut.ics": "nothing",
            "Takeout/.DS_Store": "x",
            **{f"Takeout/Photos/{number}.jpg": "x" for number in range(7)},
        }
    )
    assert stored(workspace) == ({"Scores": "inbox"}, ["Uma"])
    assert len(snapshot(workspace, "events")["events"]) == 1
    assert receipt.notes == ("10 files passed over.",)
    for words in ("note.json", "Installs.csv", "cut.ics", "0.jpg and 6 more like it"):
        assert words in told


def test_mail_programs_folders_keep_their_mailboxes(bring, workspace):
    apple = "V10/id/Sent Messages.mbox/id/Data/1/2"
    _, told = bring(
        {
            "Local Folders/Inbox.sbd/shop.example": mbox("Order"),
            "Local Folders/Trash": mbox("Advert"),
            "Local Folders/Trash.msf": "// <!-- <mdb:mork:z v='1.4'/> -->",
            "abook.sqlite": "SQLite format 3",
            "Archive.mbox/mbox": mbox("Lease"),
            f"{apple}/Messages/7.emlx": f"{len(mail('Reply'))}\n{mail('Reply')}",
            f"{apple}/Attachments/7/2/stranger.vcf": card("Stranger"),
            "Maildir/.Junk/cur/1760000000.1.host!2,S": mail("Prize"),
        }
    )
    folders = {"Order": "inbox", "Advert": "trash", "Lease": "archive", "Reply": "sent"}
    assert stored(workspace) == (folders | {"Prize": "junk"}, [])
    assert "abook.sqlite. Export Thunderbird's contacts" in told


def test_what_is_too_deep_is_named(bring, workspace, monkeypatch):
    monkeypatch.setattr(sources, "MAX_DEPTH", 2)
    _, told = bring({"a/b/near.vcf": card("Uma"), "a/b/c/far.vcf": card("Ben")})
    assert (stored(workspace)[1], "more than 2 folders down" in told) == (["Uma"], True)


def test_too_many_files_stop_the_import(bring, workspace, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILES", 3)
    with pytest.raises(ToolError, match=r"over 3 files.*Nothing was imported"):
        bring({f"people/{name}.vcf": card(name) for name in "ABCD"})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": "hello"}, "no readable file.*a.txt"),
        ({"in.zip": "PK"}, "inside another"),
        ({"deskhand.db": "x"}, "It is a backup"),
        ({"[Content_Types].xml": "x"}, "workbook"),
        ({"a.mbox": "\n" * 2_000_000}, "unpacks to over"),
    ],
)
def test_zip_that_gives_nothing_says_why(toolbox, tmp_path, monkeypatch, files, cause):
    monkeypatch.setattr(sources, "ANY_RATIO_BELOW", 1_000_000)
    with pytest.raises(ToolError, match=cause):
        import_files(toolbox, [zipped(tmp_path / "a.zip", files)], WINDOW)


def test_zip_is_unpacked_only_inside_the_data_folder_and_leaves_nothing(toolbox, tmp_path):
    path = zipped(tmp_path / "a.zip", {"../../up.vcf": card("Uma"), "/root.vcf": card("Ben")})
    import_files(toolbox, [path], WINDOW)
    assert sorted(stored(toolbox.workspace)[1]) == ["Ben", "Uma"]
    assert not [*tmp_path.rglob("*.vcf"), *tmp_path.rglob(".deskhand-*")]


def test_large_export_is_split_and_imports_whole(toolbox, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(exporter, "MAX_ITEMS", 2)
    files = {"c.vcf": "".join(map(card, "ABC")), "Club.ics": "".join(map(event, "abc", "XYZ"))}
    import_files(toolbox, [written(tmp_path / "in", files)], WINDOW)
    with workspace.reading() as ctx:
        exporting.to_folder(ctx, tmp_path / "out")
        names = [calendar.name for calendar in calendars.every(ctx)]
    assert len([*tmp_path.glob("out/*.vcf"), *tmp_path.glob("out/calendars/*")]) == 4
    with fresh_services() as other, other.workspace.reading() as ctx:
        import_files(other.toolbox, [tmp_path / "out"], WINDOW)
        assert sorted(stored(other.workspace)[1]) == ["A", "B", "C"]
        assert len(snapshot(other.workspace, "events")["events"]) == 3
        assert [calendar.name for calendar in calendars.every(ctx)] == names
