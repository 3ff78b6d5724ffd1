"""The folders and flags of mail that other programs saved, and of Deskhand's own export."""

import plistlib
import sqlite3
from contextlib import closing

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.core.result import Card, Result
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import archive_delete, messages
from deskhand_tools.mail.files import exporting, importing
from deskhand_tools.mail.mime import parsing
from deskhand_tools.storage.upgrade import migrate
from deskhand_tools.transfer.exporting import to_folder
from deskhand_tools.transfer.importing import import_files
from tests.support.mail_servers import ADDRESS, letter

SEPARATOR = b"From - Mon Oct 19 09:00:00 2026\n"


def load(desk, name, content, importer=importing.import_mbox):
    path, reports = desk.folder / name, []
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(SEPARATOR + content if importer is importing.import_mbox else content)

    def work(ctx):
        reports.append(importer(ctx, path, lambda done, total: None))
        return Result(Card("Imported"))

    desk.do(work)
    return reports[0]


def state(desk):
    return [(one.folder, one.unread) for one in desk.messages()] + ["draft" for _ in desk.drafts()]


def emlx(content, flags):
    return b"%-10d\n" % len(content) + content + plistlib.dumps({"flags": flags})


@pytest.mark.parametrize(
    ("name", "headers", "stored"),
    [
        ("Local Folders/Sent-1", {"X_Mozilla_Status": "0001"}, [("sent", False)]),
        ("Archives.sbd/2025", {}, [("archive", True)]),
        ("Trash.sbd/Sent", {}, [("trash", True)]),
        ("trash/Club.mbox", {}, [("inbox", True)]),
        ("Gesendete Elemente.mbox/mbox", {}, [("sent", True)]),
        ("Drafts", {}, ["draft"]),
        ("INBOX", {"X_Mozilla_Status2": "00200000"}, []),
        ("Sent.mbox", {"X_Gmail_Labels": "Inbox,Sent,Opened"}, [("inbox", False)]),
        ("a.mbox", {"X_Gmail_Labels": '"Boats,Spam",Opened'}, [("archive", False)]),
        ("a.mbox", {"X_Gmail_Labels": "Envoyés,Non lus"}, [("sent", True)]),
        ("a.mbox", {"X_Gmail_Labels": "Archived,Drafts"}, ["draft"]),
        ("a.mbox", {"X_Gmail_Labels": "Trash,Drafts"}, [("trash", False)]),
        ("a.mbox", {"X_Gmail_Labels": "Drafts", "Cc": "jo@nowhere"}, [("archive", False)]),
    ],
)
def test_a_mailbox_gives_its_mail_a_folder_and_flags(desk, name, headers, stored):
    content = letter("Oars", **headers)
    load(desk, name, content)
    assert load(desk, name, content).added == 0
    assert state(desk) == stored


@pytest.mark.parametrize(
    ("flags", "stored"), [(0, [("sent", True)]), (1, [("sent", False)]), (3, []), (64, ["draft"])]
)
def test_apple_mails_files(desk, flags, stored):
    name = "V10/Sent Messages.mbox/0A1B/Data/2/Messages/2041.emlx"
    load(desk, name, emlx(letter("Oars", "<?xml in the text"), flags), importing.import_emlx)
    assert state(desk) == stored
    assert all(one.body == "<?xml in the text" for one in (*desk.messages(), *desk.drafts()))


def test_an_emlx_file_must_start_with_its_length(desk):
    with pytest.raises(ToolError, match="its length"):
        load(desk, "1.emlx", letter("Oars"), importing.import_emlx)


def test_a_maildir_keeps_flags_in_file_names(desk):
    load(desk, "Maildir/.Sent/cur/17.host!2,RS", letter("Oars"), importing.import_eml)
    assert state(desk) == [("sent", False)]


def test_a_mail_in_several_mailboxes_goes_to_the_most_telling(desk):
    received, sent, filed = letter("Received"), letter("Sent"), letter("Filed")
    mailboxes = {
        "All Mail": [received, sent],
        "Boats": [filed],
        "Deleted Items": [received],
        "Inbox": [received],
        "Sent Mail": [sent],
        "Trash": [filed],
    }
    paths = [desk.folder / name for name in mailboxes]
    for path, contents in zip(paths, mailboxes.values(), strict=True):
        path.write_bytes(b"".join(SEPARATOR + content + b"\n" for content in contents))
    import_files(desk.toolbox, paths, Origin("window"))
    assert [one.folder for one in desk.messages()] == ["inbox", "sent", "archive"]
    desk.do(archive_delete.archive, [1])
    import_files(desk.toolbox, paths, Origin("window"))
    assert [one.folder for one in desk.messages()] == ["archive", "sent", "archive"]


def test_folders_and_read_marks_survive_an_export(desk):
    for subject in ("One", "Two", ""):
        desk.load(letter(subject, X_Gmail_Labels="Inbox,Unread"))
    desk.do(archive_delete.archive, [1])
    desk.do(messages.mark_read, 3)
    before = sorted((one.subject, one.folder, one.unread) for one in desk.messages())
    desk.read(to_folder, desk.folder / "out")
    desk.do(archive_delete.delete, [1, 2, 3])
    assert state(desk) == []
    import_files(desk.toolbox, [desk.folder / "out"], Origin("window"))
    assert sorted((one.subject, one.folder, one.unread) for one in desk.messages()) == before


def test_an_export_says_what_it_left_out(desk):
    desk.load(letter("Whole"))
    assert desk.read(exporting.left_out) == []
    with desk.workspace.writing() as ctx:
        messages.store(ctx, parsing.parse(letter("Film")), None, folder="inbox", size=10**8)
    assert "too large to keep here: 1 message" in desk.read(exporting.left_out)[0]


@pytest.mark.parametrize(
    ("name", "headers", "answered"),
    [
        ("Sent", {"To": "yard@example.com"}, "yard@example.com"),
        ("Sent", {"To": "yard@example.com", "Reply_To": "me@example.net"}, "yard@example.com"),
        ("Sent", {"Reply_To": "visitor@example.com"}, "visitor@example.com"),
        ("Sent", {}, ADDRESS),
        ("Archive", {"To": "yard@example.com"}, "yard@example.com"),
    ],
)
def test_ones_own_mail_is_followed_up(desk, call, name, headers, answered):
    load(desk, "Sent Items", letter("Earlier", sender=ADDRESS))
    load(desk, name, letter("Varnish", sender=ADDRESS, **headers))
    call("reply_email", message="varnish", body="Well?")
    assert [party.address for party in desk.drafts()[0].to] == [answered]


def test_mail_stored_by_an_earlier_version_is_found_and_not_imported_twice(tmp_path):
    path, contents = tmp_path / "old.db", [letter("Kept", "Bodø"), letter("Deleted")]
    migrate(lambda: sqlite3.connect(path, isolation_level=None), "0007")
    with closing(sqlite3.connect(path)) as old, old:
        old.execute(
            "INSERT INTO messages (id, fingerprint, message_id, thread, sender_name,"
            " sender_address, people, subject, attachments, unread, size, folder, keywords, body)"
            " VALUES (1, 'old', '', '[]', '', '', '{}', 'Kept', '[]', 1, 9, 'inbox', '', 'Bodø')"
        )
        old.execute("INSERT INTO message_sources (id, content) VALUES (1, ?)", contents[:1])
        image = "INSERT INTO images (change_id, table_name, row_id, image) VALUES (1, ?, 2, ?)"
        old.execute(image, ("messages", '{"fingerprint": "old"}'))
        old.execute(image, ("message_sources", f'{{"content": "{contents[1].hex()}"}}'))
    migrate(lambda: sqlite3.connect(path, isolation_level=None), "0010")
    with closing(sqlite3.connect(path)) as new:
        stored = new.execute(
            "SELECT fingerprint FROM messages UNION ALL SELECT"
            " json_extract(image, '$.fingerprint') FROM images WHERE table_name = 'messages'"
        ).fetchall()
        assert stored == [(parsing.parse(content).fingerprint,) for content in contents]
        for index in ("message_index", "message_stems"):
            assert new.execute(f"SELECT rowid FROM {index}('bodo')").fetchall() == [(1,)]
