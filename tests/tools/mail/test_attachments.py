"""Attachments: between real servers, in drafts, and on disk."""

import os
import random
import smtplib
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath

import pytest
from sqlalchemy import func, select

from deskhand_tools.errors import ToolError
from deskhand_tools.mail import drafts, messages, smtp
from deskhand_tools.mail.attachments import disk, received
from deskhand_tools.mail.attachments.file import OCTETS, File, safe_name
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.files import exporting
from deskhand_tools.mail.imap import downloading
from deskhand_tools.mail.mime import composing, extracting
from deskhand_tools.network.backend import Radio
from deskhand_tools.storage.tables.mail import AttachmentContentRow
from tests.support.attachments import AWKWARD, files_in, saved_in, with_files
from tests.support.desk import ORIGIN
from tests.support.mail_servers import letter

FILES = {
    "plan.pdf": AWKWARD + random.Random(1).randbytes(20_000),
    "Gebühr für 2026; 見積.txt": b"caf\xe9\nbare\r\nmixed \n",
    "old.eml": letter("Inside"),
    "empty.bin": b"",
}
NOTE = {"to": "noor@example.com", "body": "See these."}


def picked(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return disk.read([folder / name for name in files])


def stored(desk):
    return desk.read(lambda ctx: ctx.db.scalar(select(func.count(AttachmentContentRow.digest))))


def test_attachments_arrive_byte_for_byte(desk, any_mail, call, tmp_path):
    call("draft_email", **NOTE)
    desk.do(drafts.attach, "d1", picked(tmp_path, FILES))
    (tmp_path / "plan.pdf").write_bytes(b"changed after it was picked")
    pending = call("send_email", draft="d1")
    assert all(name in pending.preview.text() for name in FILES)
    assert any_mail.untouched()

    desk.approve(pending)
    (sent,) = any_mail.smtp.received
    assert files_in(sent.content) == FILES
    assert stored(desk) == 0

    any_mail.imap.add(sent.content)
    desk.sync()
    (arrived,) = (one for one in desk.messages() if one.folder == "inbox")
    (folder := tmp_path / "saved").mkdir()
    for file in received.fetched(desk.workspace, arrived.ref):
        disk.save_in(folder, file)
    assert saved_in(folder) == FILES


def test_a_forward_carries_the_attachments_under_safe_names(desk, mail, call):
    mail.imap.add(with_files("Plans", {"../../plan.pdf": AWKWARD}, body="As promised."))
    desk.sync()
    pending = call("forward_email", message="plans", to="noor@example.com", body="For you")
    assert mail.untouched()
    desk.approve(pending)
    (sent,) = mail.smtp.received
    text = sent.message.get_body().get_content()
    assert (sent.recipients, sent.message["Subject"]) == (["noor@example.com"], "Fwd: Plans")
    assert text.startswith("For you")
    assert "ines@example.net" in text
    assert "As promised." in text
    assert files_in(sent.content) == {"plan.pdf": AWKWARD}


def test_a_large_mail_is_fetched_when_its_attachment_is_needed(desk, mail, call, monkeypatch):
    monkeypatch.setattr(downloading, "MAX_SOURCE_BYTES", 100)
    mail.imap.add(with_files("Plans", FILES))
    desk.sync()
    mail.network.radio = Radio.OFF
    with pytest.raises(ToolError):
        call("forward_email", message="m1", to="noor@example.com")
    assert (desk.read(messages.source, 1), desk.drafts()) == (None, [])

    mail.network.radio = Radio.ON
    card = call("forward_email", message="m1", to="noor@example.com").card
    assert mail.untouched()
    assert card.suggested_tools == ("send_email",)
    desk.approve(*desk.toolbox.pending())
    assert files_in(mail.smtp.received[0].content) == FILES
    assert b"\\Seen" not in mail.imap.flags()["Plans"]


def test_attaching_after_the_preview_lapses_the_approval(desk, mail, call, tmp_path):
    pending = call("send_email", **NOTE)
    desk.do(drafts.attach, "d1", picked(tmp_path, {"late.txt": b"x"}))
    with pytest.raises(ToolError, match="lapsed"):
        desk.approve(pending)
    assert mail.untouched()


def test_a_refused_mail_keeps_its_attachment_for_the_next_try(desk, mail, call, tmp_path):
    call("draft_email", **NOTE)
    desk.do(drafts.attach, "d1", picked(tmp_path, FILES))
    mail.smtp.faults.append("554 No")
    with pytest.raises(ToolError, match="Not sent"):
        desk.approve(call("send_email", draft="d1"))
    desk.approve(call("send_email", draft="d1"))
    assert files_in(mail.smtp.received[-1].content) == FILES


def test_mail_past_the_servers_own_limit_is_not_uploaded(mail):
    with smtplib.SMTP("127.0.0.1", mail.smtp.port, "[127.0.0.1]") as client:
        client.ehlo()
        content = b"x" * (int(client.esmtp_features["size"]) + 1)
        with pytest.raises(ToolError, match="the server takes"):
            smtp.transmit(client, "a@example.org", ["b@example.org"], content, print)
    assert not mail.smtp.started


def test_undo_and_redo_keep_the_contents(desk, call, tmp_path):
    def contents():
        return [file.content for file in desk.read(drafts.files, desk.drafts()[0])]

    call("draft_email", **NOTE)
    desk.do(drafts.attach, "d1", picked(tmp_path, {"a.txt": b"a", "b.txt": b"b"}))
    desk.do(drafts.detach, "d1", "a.txt")
    desk.do(drafts.delete, "d1")
    for expected in ([b"b"], [b"a", b"b"], []):
        desk.toolbox.undo(ORIGIN)
        assert contents() == expected
    desk.toolbox.redo()
    assert contents() == [b"a", b"b"]


def test_an_exported_draft_is_imported_with_its_attachments(desk, call, tmp_path):
    call("draft_email", **NOTE)
    desk.do(drafts.attach, "d1", picked(tmp_path, FILES))
    exported = desk.read(exporting.eml, "d1")
    desk.do(drafts.delete, "d1")
    desk.load(exported)
    assert {it.name: it.content for it in desk.read(drafts.files, *desk.drafts())} == FILES


def test_what_cannot_be_attached_is_refused_with_the_cause(tmp_path):
    # Windows really writes the zeros.
    huge, said = (10**8, "100.0 MB") if sys.platform == "win32" else (10**11, "100.0 GB")
    for name, size in (("huge", huge), ("half", 13 * 10**6), ("small", 1)):
        (tmp_path / name).touch()
        os.truncate(tmp_path / name, size)
    cases = {
        f"{said} of attachments, and a mail can carry 25 MB": ["huge"],
        "26.0 MB": ["half", "half"],
        "100 files at most": ["small"] * 101,
        "is not a file": ["."],
        "gone cannot be attached: .*[Ff]ile": ["gone"],  # In the system's words.
    }
    for cause, names in cases.items():
        with pytest.raises(ToolError, match=cause):
            disk.read([tmp_path / name for name in names])


@pytest.mark.parametrize(
    ("given", "safe"),
    [
        ("../../.bashrc", "bashrc"),
        ("C:\\Windows\\win.ini", "win.ini"),
        ("..", "attachment"),
        ("NUL.txt", "_NUL.txt"),
        ("report.pdf:run.exe. ", "report.pdf_run.exe"),
        ("photo\u202egpj.exe", "photogpj.exe"),
        ("a\r\nBcc: b.pdf", "a Bcc_ b.pdf"),
        ("é" * 300 + ".pdf", "é" * 88 + ".pdf"),
    ],
    ids=range(8),
)
def test_a_name_stays_a_name(given, safe):
    assert safe_name(given) == safe


def test_any_name_and_content_survive_a_mail_and_stay_in_the_folder(tmp_path, clock):
    chance = random.Random(17)
    pieces = [*"./\\ :;\"'%*\0\r\n\té見😀\u202e\ud800", "..", "con", "=?utf-8?q?a=2Fb?=", "x" * 90]
    for _ in range(300):
        name = safe_name("".join(chance.choices(pieces, k=chance.randint(0, 8))))
        assert safe_name(name) == name == PureWindowsPath(name).name
        file = File(name, OCTETS, chance.randbytes(chance.randint(0, 200)))
        content = composing.unsent(Draft(subject="Files"), clock.now(), [file])
        assert content.isascii()
        assert max(map(len, content.splitlines())) < 998
        (back,) = map(extracting.file, extracting.attached(content))
        assert back == (replace(file, name=back.name) if "=_" in name else file)
        assert disk.save_in(tmp_path, back).parent == tmp_path


def test_saving_replaces_nothing_and_follows_no_link(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"mine")
    with suppress(OSError):
        (tmp_path / "a (2).txt").symlink_to(tmp_path / "elsewhere")
    if not (tmp_path / "a (2).txt").is_symlink():
        pytest.skip("Wine makes no links, and Windows only with a privilege")
    assert disk.save_in(tmp_path, File("a.txt", OCTETS, b"theirs")).name == "a (3).txt"
    assert (tmp_path / "a.txt").read_bytes() == b"mine"
    assert not (tmp_path / "elsewhere").exists()


def test_only_documents_are_opened_and_old_copies_go(tmp_path):
    for name in ("run.exe", "a.pdf.sh", "page.html", "x.desktop", "macro.docm", "pdf"):
        with pytest.raises(ToolError, match="Save this one"):
            disk.copy_to_open(tmp_path, File(name, "application/pdf", b""))
    old = disk.copy_to_open(tmp_path, File("Plan.PDF", OCTETS, b"old"))
    os.utime(old.parent, (0, 0))
    new = disk.copy_to_open(tmp_path, File("Plan.PDF", OCTETS, b"new"))
    mode = 0o444 if sys.platform == "win32" else 0o400  # Windows tells only that it is read-only.
    assert (old.exists(), new.read_bytes(), new.stat().st_mode & 0o777) == (False, b"new", mode)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has the mark of the web")
def test_a_saved_file_is_marked_as_from_the_internet(tmp_path):
    path = disk.save_in(tmp_path, File("Plan.docx", OCTETS, b"theirs"))
    assert "ZoneId=3" in path.with_name("Plan.docx:Zone.Identifier").read_text()


def test_an_attached_mail_is_whole_and_a_damaged_file_is_refused():
    def carrying(head, content):
        part = head + b"\r\nContent-Disposition: attachment\r\n\r\n" + content
        start = b"Subject: x\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n"
        return extracting.file(*extracting.attached(start + part + b"\r\n--b--\r\n"))

    inner = with_files("Inside", {"a.bin": AWKWARD})
    file = carrying(b"Content-Type: message/rfc822", inner)
    assert (file.name, files_in(file.content)) == ("Inside.eml", {"a.bin": AWKWARD})
    with pytest.raises(ToolError, match="damaged"):
        carrying(b"Content-Transfer-Encoding: base64", b"QUJDR")


def test_searching_for_attachments(desk, call):
    desk.load(with_files("Plans", {"deck.pdf": b"x"}))
    desk.load(letter("Plans again", "The file is not attached."))
    for query in ("", "attachments", "plans", "pdf file"):
        card = call("search_mail", query=query, attachments=True).card
        assert card.headline == "1 message with attachments"
        assert card.items[0].body == "Attached: deck.pdf"
