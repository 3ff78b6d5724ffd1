"""Fetching, archiving and deleting, against real IMAP servers."""

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.mail import messages
from deskhand_tools.mail.files import exporting
from deskhand_tools.mail.imap import downloading
from tests.support.mail_servers import QUOTA_BYTES, letter

SEEN, DELETED = b"\\Seen", b"\\Deleted"


def local(desk):
    return sorted((one.folder, one.subject, one.unread) for one in desk.messages())


def bulk(size):
    return ("x" * 60 + "\n") * (size // 62)


def test_fetching_changes_nothing_on_the_server(desk, any_mail, call):
    content = letter("Agenda", "The venue is the boathouse.")
    any_mail.imap.add(content)
    any_mail.imap.add(letter("Old"), flags=[SEEN])
    assert desk.sync().card.headline == "2 new messages"
    assert desk.sync().card.headline == "0 new messages"
    assert local(desk) == [("inbox", "Agenda", True), ("inbox", "Old", False)]
    (found,) = call("search_mail", query="boathouse").card.items
    assert desk.read(exporting.eml, found.ref) == content
    assert SEEN not in any_mail.imap.flags()["Agenda"]
    assert any_mail.untouched()


def test_flags_and_deletions_arrive_and_a_local_flag_stays(desk, any_mail):
    for subject in "ABC":
        any_mail.imap.add(letter(subject))
    desk.sync()
    desk.do(messages.mark_read, next(one.id for one in desk.messages() if one.subject == "C"))
    with any_mail.imap.client() as client:
        client.select_folder("INBOX")
        first, second, _ = client.search()
        client.add_flags([first], [SEEN])
        client.delete_messages([second])
        client.expunge()
    desk.sync()
    assert local(desk) == [("inbox", "A", False), ("inbox", "C", False)]


def test_a_recreated_folder_voids_its_copy_and_its_approvals(desk, any_mail, call):
    any_mail.imap.add(letter("Before"), "Archive")
    desk.sync()
    pending = call("delete_mail", message="Before", forever=True)
    with any_mail.imap.client() as client:
        client.delete_folder("Archive")
    any_mail.imap.add(letter("After"), "Archive")
    with pytest.raises(ToolError, match="changed on the server"):
        desk.approve(pending)
    assert any_mail.untouched()
    desk.sync()
    assert local(desk) == [("archive", "After", True)]


def test_large_mail_is_searched_whole_but_its_bytes_are_not_kept(desk, mail, call, monkeypatch):
    monkeypatch.setattr(downloading, "MAX_SOURCE_BYTES", 5000)
    mail.imap.add(letter("Huge", bulk(9000) + "postscript"))
    desk.sync()
    (found,) = call("search_mail", query="postscript").card.items
    with pytest.raises(ToolError, match="too large"):
        desk.read(exporting.eml, found.ref)


def test_one_unreadable_message_does_not_stop_the_rest(desk, mail):
    mail.imap.add(b"X-Only: this\r\n\r\nbody\r\n")
    mail.imap.add(letter("Fine"))
    assert desk.sync().card.headline == "2 new messages"


def test_a_dropped_fetch_loses_nothing(desk, mail):
    mail.imap.add(letter("A"))
    desk.sync()
    mail.imap_relay.cut_at = lambda data: b"SEARCH" in data
    assert "connection" in desk.sync().problem
    assert local(desk) == [("inbox", "A", True)]


def test_archiving_asks_and_so_does_its_undo(desk, any_mail, call):
    any_mail.imap.add(letter("Receipt"))
    desk.sync()
    desk.toolbox.reject(call("archive_mail", message="receipt").id)
    pending = call("archive_mail", message="receipt")
    assert any_mail.untouched()
    desk.approve(pending)
    desk.sync()
    assert (any_mail.imap.subjects(), any_mail.imap.subjects("Archive")) == ([], ["Receipt"])
    assert local(desk) == [("archive", "Receipt", True)]

    back = desk.toolbox.undo(Origin("window"))
    assert any_mail.imap.subjects() == []
    desk.approve(back)
    assert any_mail.imap.subjects() == ["Receipt"]
    assert any_mail.imap_writes().count("MOVE") == 2


def test_deleting_goes_to_the_trash_and_from_there_for_good(desk, any_mail, call):
    any_mail.imap.add(letter("Coupon"))
    desk.sync()
    desk.approve(call("delete_mail", message="coupon"))
    assert any_mail.imap.subjects("Trash") == ["Coupon"]
    assert call("search_mail", query="coupon").card.items == ()
    pending = call("delete_mail", message="trash")
    assert "cannot be undone" in pending.preview.text()
    desk.approve(pending)
    assert (any_mail.imap.subjects("Trash"), local(desk)) == ([], [])


def test_erasing_spares_what_another_program_flagged(desk, any_mail, call):
    any_mail.imap.add(letter("Mine"))
    any_mail.imap.add(letter("Theirs"), flags=[DELETED])
    desk.sync()
    desk.approve(call("delete_mail", message="mine", forever=True))
    assert any_mail.imap.subjects() == ["Theirs"]


def test_several_are_deleted_only_when_several_are_asked_for(desk, mail, call):
    for subject in ("Digest one", "Digest two", "Contract"):
        mail.imap.add(letter(subject))
    desk.sync()
    for vague in ("digest", "it", "all my mail"):
        with pytest.raises(QuestionError):
            call("delete_mail", message=vague)
    desk.approve(call("delete_mail", message="all digest emails"))
    assert mail.imap.subjects() == ["Contract"]


def test_a_full_mailbox_leads_step_by_step_to_one_sent_mail(desk, mail, call):
    mail.imap.add(letter("Photos", bulk(20_000)))
    mail.imap.add(letter("Contract"))
    mail.smtp.full = lambda: "Photos" in mail.imap.subjects() + mail.imap.subjects("Trash")
    desk.sync()
    with pytest.raises(ToolError, match="mailbox is full") as full:
        desk.approve(call("send_email", to="noor@example.com", body="Signed."))
    assert full.value.suggested_tools == ("mailbox_usage", "delete_mail", "send_email")
    assert "draft d1" in full.value.retry

    usage = call("mailbox_usage").card
    assert usage.advice == f"To free space, call delete_mail with message {usage.items[0].ref}."
    pending = call("delete_mail", message=usage.items[0].ref)
    assert pending.preview.verb == "Delete for good"
    assert desk.approve(pending).card.advice == "Now call send_email with draft d1."

    desk.approve(call("send_email", draft="d1"))
    assert (len(mail.smtp.received), mail.imap.subjects()) == (1, ["Contract"])


def test_a_copy_that_the_quota_kept_out_is_filed_once_there_is_room(desk, dovecot_mail, call):
    dovecot_mail.imap.add(letter("Photos", bulk(QUOTA_BYTES - 5000)))
    desk.sync()
    card = desk.approve(
        call("send_email", to="noor@example.com", subject="S", body=bulk(9000))
    ).card
    assert (card.headline, "mailbox is full" in card.text()) == ("Email sent", True)
    assert "of 102.4 kB used" in call("mailbox_usage").card.headline

    desk.approve(call("delete_mail", message="the largest"))
    assert dovecot_mail.imap.subjects("Gesendet") == ["S"]
    assert len(dovecot_mail.smtp.received) == 1
    assert "full" not in call("mailbox_usage").card.headline
