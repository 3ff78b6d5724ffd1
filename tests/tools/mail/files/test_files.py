"""Reading and writing mail files."""

from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import drafts, messages
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.files import exporting, importing
from deskhand_tools.mail.mime import composing, parsing, structure
from deskhand_tools.mail.search import searching
from deskhand_tools.text.addresses import Party
from deskhand_tools.text.html_text import to_text
from tests.support.mail_servers import letter

SAMPLES = Path(__file__).parents[1] / "samples"
CLUB = (SAMPLES / "club.mbox").read_bytes()
NOW = datetime(2026, 10, 19, tzinfo=UTC)
SEPARATOR = b"From - Mon Oct 19 09:00:00 2026\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLUB,
        CLUB.replace(b"\n", b"\r\n"),
        CLUB.replace(b"\n", b"\r"),
        b"\xef\xbb\xbf" + CLUB,
        b"\n\n" + CLUB.rstrip(),
        CLUB.replace(b"\n\nFrom ", b"\nFrom "),
        CLUB.replace(b">From the", b"From the"),
    ],
    ids=["plain", "crlf", "cr", "bom", "blanks", "tight", "unescaped"],
)
def test_a_mailbox_reads_the_same_however_it_was_saved(desk, saved):
    assert desk.load(saved, ".mbox").added == 3
    regatta, invoice, dinner = desk.messages()
    assert (regatta.sender.name, regatta.unread) == ("Inês Duarte", False)
    assert (
        regatta.body == "The boats leave at nine, from the café.\nFrom the pier you can see them."
    )
    assert (invoice.body, invoice.attachments) == ("Gebühr: 40 €\n\nDue in May.", ("Gebühr.pdf",))
    assert (dinner.sender, dinner.unread) == (("Berg, Tomas", "tomas@example.com"), True)
    again = desk.load(CLUB, ".mbox")
    assert (again.added, again.unchanged) == (0, 3)


def test_undo_and_redo_keep_the_index_right(desk):
    desk.load(CLUB, ".mbox")
    before = desk.messages(), list(desk.read(lambda ctx: list(exporting.eml_files(ctx))))
    desk.do(messages.mark_read, 3)
    desk.toolbox.undo(Origin("window"))
    desk.toolbox.undo(Origin("window"))
    assert desk.read(searching.search, "regatta").total == 0
    desk.toolbox.redo()
    assert desk.read(searching.search, "regat").total == 2
    assert (desk.messages(), desk.read(lambda ctx: list(exporting.eml_files(ctx)))) == before
    with desk.workspace.writing() as ctx:
        check = "INSERT INTO message_index (message_index, rank) VALUES ('integrity-check', 1)"
        ctx.db.connection().exec_driver_sql(check)


def test_export_then_import_is_the_identity(desk):
    note = (SAMPLES / "note.eml").read_bytes()
    desk.load(note)
    desk.load(CLUB, ".mbox")
    desk.do(drafts.save, drafts.reply_to(desk.messages()[1], "Até já"))
    files = desk.read(lambda ctx: dict(exporting.eml_files(ctx)))
    assert next(iter(files.items())) == ("mail/Inbox/000001-Crème-brûlée.unread.eml", note)
    assert [desk.load(content).unchanged for content in files.values()] == [1] * 5

    def state():
        return [vars(one) | {"id": 0} for one in desk.messages()], desk.drafts()

    before = state()
    for _ in range(3):
        desk.toolbox.undo(Origin("window"))
    assert state() == ([], [])
    for content in files.values():
        desk.load(content)
    assert state() == before


texts = st.text(max_size=90) | st.text('ab ,"\\<>:@\r\n=?é\x85\u2028', max_size=120)
people = st.lists(st.builds(Party, texts, st.sampled_from(["a@x.org", "b.c+d@y.org"])), max_size=2)


@given(people, people, texts, texts)
def test_any_draft_survives_its_file_and_adds_no_header(to, bcc, subject, body):
    draft = drafts.cleaned(Draft(tuple(to), subject, body, bcc=tuple(bcc)))
    content = composing.unsent(draft, NOW)
    read = parsing.parse(content)
    assert (read.people["to"], read.people["bcc"]) == (draft.to, draft.bcc)
    assert read.subject == draft.subject
    assert read.body == draft.body.removeprefix("\ufeff")
    lines = content.partition(b"\r\n\r\n")[0].decode("ascii").splitlines()
    names = {line.partition(":")[0] for line in lines if not line.startswith((" ", "Content-"))}
    assert names <= {"Date", "Bcc", "X-Unsent", "To", "Subject", "MIME-Version"}


def test_an_encoded_word_in_a_subject_cannot_bring_a_line_break():
    draft = Draft((Party("", "a@x.org"),), "=?utf-8?q?x=0D=0ABcc:_spy@x.org?=")
    assert "=0D=0A" in parsing.parse(composing.unsent(draft, NOW)).subject


def test_a_mailto_link_carries_text_as_text():
    draft = Draft((Party("A", "a+b@x.org"),), "Q&A?bcc=spy@x.org", "one\ntwo")
    link = urlsplit(drafts.mailto_url(draft))
    assert link.path == "a%2Bb@x.org"
    assert parse_qs(link.query) == {"subject": [draft.subject], "body": ["one\r\ntwo"]}


@given(st.integers(0, len(CLUB)), st.integers(0, 40), st.binary(max_size=8))
def test_damage_never_crashes_the_parser(start, length, noise):
    invoice = CLUB.split(b"2026\n")[2]
    start %= len(invoice)
    read = parsing.parse(b"To: a@x.org\n" + invoice[:start] + noise + invoice[start + length :])
    assert len(read.fingerprint) == 64
    assert "\0" not in (read.subject + read.body).encode().decode()


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        (b"=?utf-8?q?na=C3?=\n =?utf-8?q?=AFve?= idea", "naïve idea"),
        (b"=?koi8-r?b?8NLJ18XU?=", "Привет"),
        (b"=?gb2312?b?6UY=?=", "镕"),
        (b"=?no-such-set?q?plain?=", "plain"),
        (b"=?base64?q?plain?=", "plain"),
        (b"=?utf-8?b?a?=", "=?utf-8?b?a?="),
        (b"=?utf-8?q?one=0Atwo?=", "one two"),
        (b"\x93quoted\x94", "“quoted”"),
    ],
)
def test_subjects(header, subject):
    assert parsing.parse(b"Subject: " + header + b"\n\n").subject == subject


@pytest.mark.parametrize(
    ("kind", "body", "text"),
    [
        (b"text/plain; charset=koi8-r", "Привет".encode("koi8-r"), "Привет"),
        (b"text/plain; charset=iso-2022-jp", "会議".encode("iso-2022-jp"), "会議"),
        (b"text/plain; format=flowed", b"one \r\ntwo\r\n-- \r\nme", "one two\n-- \nme"),
        (b"text/html", '<meta charset="koi8-r"><p>Да'.encode("koi8-r"), "Да"),
        (b"multipart/mixed; boundary=never", b"Still here", "Still here"),
        (
            b"multipart/alternative; boundary=b",
            b"--b\n\n \n--b\nContent-Type: text/html\n\n<i>Rich</i>\n--b--",
            "Rich",
        ),
    ],
)
def test_bodies(kind, body, text):
    assert parsing.parse(b"Subject: s\nContent-Type: " + kind + b"\n\n" + body).body == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("<ul><li>a<li>b</ul>c<br>d", "- a\n- b\nc\nd"),
        ('<div style="display: none"><b>unseen</b></div>seen<script>x()</script>', "seen"),
        ('<a href="https://example.org/x">Pay</a>', "Pay (https://example.org/x)"),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</table>", "a b\nc"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ("<div>" * 300 + "é" * 20_000, "é" * 20_000),
        ("top" + "<b>" * 50_000 + "end", "top\n[The rest is nested too deeply to show.]"),
    ],
    ids=range(8),
)
def test_html_is_shown_as_text(html, text):
    assert to_text(html) == text


@pytest.mark.parametrize(
    ("header", "unread", "folder"),
    [
        ({"Status": "O"}, True, "inbox"),
        ({"X_Mozilla_Status": "0001"}, False, "inbox"),
        ({"X_Gmail_Labels": "Sent,Opened"}, False, "sent"),
        ({"X_Gmail_Labels": "Spam,Unread"}, True, "junk"),
    ],
)
def test_status_headers(desk, header, unread, folder):
    desk.load(letter("s", **header))
    assert [(one.unread, one.folder) for one in desk.messages()] == [(unread, folder)]


def nested(depth):
    level = b"Content-Type: multipart/mixed; boundary=b%d\n\n--b%d\n"
    return b"Subject: s\n" + b"".join(level % (n, n) for n in range(depth)) + b"\nend\n"


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        (nested(40), "nested"),
        (nested(5000), "nested|parts"),
        (
            b"Subject: s\nContent-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nx\n" * 2000,
            "parts",
        ),
        (b"just words\n", "no From"),
        (b"To: a@x.org\n" * 6000, "header lines"),
        (b"Subject: s\nX-Mozilla-Status: 0008\n\n", "deleted"),
    ],
    ids=range(6),
)
def test_a_bad_message_is_skipped_with_its_reason(desk, bad, why):
    report = desk.load(SEPARATOR + bad + b"\n" + CLUB, ".mbox")
    (skipped,) = report.skipped
    assert report.added == 3
    assert skipped.startswith("Message 1 (line 2)")
    assert any(word in skipped for word in why.split("|"))


@pytest.mark.parametrize("suffix", [".eml", ".mbox"])
@pytest.mark.parametrize(
    ("content", "why"),
    [(b"\x89PNG\r\n\x1a\n\0", "cannot be read as mail"), (CLUB * 3, "is over")],
    ids=["picture", "large"],
)
def test_a_file_that_cannot_be_used_is_refused(desk, monkeypatch, suffix, content, why):
    monkeypatch.setattr(importing, "MAX_MBOX_BYTES", 2000)
    monkeypatch.setattr(structure, "MAX_BYTES", 2000)
    with pytest.raises(ToolError, match=why):
        desk.load(content, suffix)
    assert desk.messages() == []
