"""Attachments, the signature and the bins, worked by hand."""

import os
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDropEvent

from deskhand.ui.window.main_window import MINIMUM_SIZE
from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.mail import drafts
from deskhand_tools.mail.attachments import store
from tests.support.attachments import AWKWARD, files_in, saved_in, with_files
from tests.support.mail_servers import letter

FILES = {"Floor.pdf": AWKWARD, "run.sh": b"echo"}


@pytest.fixture
def opened(monkeypatch):
    paths = []
    monkeypatch.setattr(
        QDesktopServices, "openUrl", lambda url: paths.append(Path(url.toLocalFile())) or True
    )
    return paths


@pytest.fixture
def page(user, mail, workspace, opened):
    mail.imap.add(with_files("Plans", {"../Floor.pdf": AWKWARD, "run.sh": b"echo"}))
    sync_all(workspace)
    return user.visit("mail", "m1")


def test_a_document_opens_only_on_a_click_and_a_program_never(user, window, page, opened):
    assert (opened, user.unnamed()) == ([], [])
    user.click("Open run.sh")
    assert "Save this one" in window.toast.notice.text
    user.click("Open Floor.pdf")
    assert [(path.name, path.read_bytes()) for path in opened] == [("Floor.pdf", AWKWARD)]


def test_saving_one_all_or_the_message(user, page, tmp_path):
    (folder := tmp_path / "saved").mkdir()
    user.click("Save all")
    user.pick(folder)
    user.click("Save Floor.pdf")
    user.pick(folder / "mine.pdf")
    assert saved_in(folder) == FILES | {"mine.pdf": AWKWARD}
    user.click("Save the message")
    user.pick(tmp_path / "plans.eml")
    assert list(files_in((tmp_path / "plans.eml").read_bytes()).values()) == list(FILES.values())


def test_a_forward_with_one_file_removed_one_picked_and_one_dropped(user, page, mail, tmp_path):
    for name in ("picked.txt", "dropped.txt"):
        (tmp_path / name).write_text(name)
    user.click("Forward")
    user.fill("To", "noor@example.com")
    user.click("Remove run.sh")
    user.click("Attach files")
    user.pick(tmp_path / "picked.txt")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "dropped.txt")])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.dialog().dropEvent(QDropEvent(QPointF(), *how))
    user.settle()
    user.click("Send")
    assert "picked.txt (0.1 kB)" in user.find("Attached", user.approval()).toPlainText()
    user.approve()
    expected = {"Floor.pdf": AWKWARD, "picked.txt": b"picked.txt", "dropped.txt": b"dropped.txt"}
    assert files_in(mail.smtp.received[0].content) == expected


def test_too_large_a_file_is_refused_and_the_text_stays(user, page, read, tmp_path, monkeypatch):
    (film := tmp_path / "film.mp4").touch()
    os.truncate(film, 10**8)
    user.click("New email")
    user.fill("Message", "The film")
    user.click("Attach files")
    user.pick(film)
    assert "a mail can carry 25 MB" in user.reads()
    user.click("Close")
    assert [(it.body, it.attachments) for it in read(drafts.list_all)] == [("The film", ())]

    monkeypatch.setattr(store, "MAX_FILES", 1)
    user.click("Forward")
    assert "Only the text is forwarded" in user.reads()


def test_what_was_read_here_reaches_the_server_after_approval(user, page, mail):
    user.click("Mark 1 as read on the server")
    user.approval()
    assert mail.untouched()
    user.approve()
    assert b"\\Seen" in mail.imap.flags()["Plans"]
    user.wait(lambda: not user.find_all("Mark 1 as read on the server"))


def test_the_folders_fit_the_smallest_window(user, window, page):
    window.resize(MINIMUM_SIZE)
    user.wait(page.boxes.isHidden)
    user.settle()
    assert page.minimumSizeHint().width() <= page.width()
    user.find("Folder").chosen.emit("trash")
    user.settle()
    assert "The trash is empty" in user.reads()


def test_junk_and_back_and_emptying_the_trash(user, page, mail):
    steps = ("Move to junk", "Junk"), ("Move to the inbox", "Inbox"), ("Delete", "Trash")
    for button, box in steps:
        user.click(button, page.reader)
        user.approve()
        user.click(box, page.boxes)
        assert [row.subtitle for row in page.list.rows] == ["Plans"]
    user.click("Empty the trash")
    user.approve()
    assert (mail.imap.subjects("Trash"), page.list.rows) == ([], [])


def test_the_signature_goes_below_new_mail_and_above_a_quotation(user, mail, workspace, read):
    mail.imap.add(letter("Lunch"))
    sync_all(workspace)
    user.visit("settings", "mail")
    user.fill("Signature", "-- \nRobin")
    user.visit("mail")
    user.click("New email")
    assert user.find("Message").toPlainText() == "\n\n-- \nRobin"
    user.click("Close")
    assert read(drafts.list_all) == []
    user.click("Reply")
    assert user.find("Message").toPlainText().startswith("\n\n-- \nRobin\n\nOn ")
