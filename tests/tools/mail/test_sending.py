"""Sending through the gate and the outbox, judged by what the servers saw."""

from dataclasses import replace
from datetime import timedelta

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import drafts, sending
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.network.backend import Radio
from deskhand_tools.outbox import entries, queue
from deskhand_tools.text.addresses import Party
from tests.support.mail_servers import ADDRESS, DROP_AFTER, DROP_BEFORE, letter

NOTE = {"to": "noor@example.com", "subject": "Keys", "body": "Under the mat.\n.\nBye"}


@pytest.fixture
def pending(mail, call):
    return call("send_email", **NOTE)


def fails(desk, pending, match):
    with pytest.raises(ToolError, match=match) as caught:
        desk.approve(pending)
    return caught.value.for_model()


def test_nothing_goes_before_approval_and_one_mail_after(desk, mail, pending):
    desk.sync()
    assert mail.untouched()
    assert all(text in pending.preview.text() for text in (ADDRESS, *NOTE.values()))

    assert desk.approve(pending).card.headline == "Email sent"
    fails(desk, pending, "no longer waits")
    desk.sync()

    (sent,) = mail.smtp.received
    assert (sent.sender, sent.recipients) == (ADDRESS, [NOTE["to"]])
    assert sent.message.get_content().replace("\r\n", "\n").strip() == NOTE["body"]
    assert mail.imap.subjects("Sent") == ["Keys"]
    assert (desk.drafts(), desk.states()) == ([], ["sent"])


def test_a_refused_mail_stays_a_draft(desk, mail, pending):
    desk.toolbox.reject(pending.id)
    fails(desk, pending, "no longer waits")
    desk.sync()
    assert mail.untouched()
    assert [draft.subject for draft in desk.drafts()] == ["Keys"]


@pytest.mark.parametrize(
    "change", [{"body": "Other"}, {"bcc": (Party("", "x@example.com"),)}, {"thread": ("<a@b>",)}]
)
def test_approval_lapses_when_the_draft_changes(desk, mail, pending, change):
    desk.do(drafts.save, replace(desk.drafts()[0], **change))
    fails(desk, pending, "lapsed")
    assert mail.untouched()


def test_asking_twice_makes_one_draft_and_one_approval(desk, call, pending):
    assert call("send_email", **NOTE).id == call("send_email").id == pending.id
    assert len(desk.drafts()) == 1


def test_undo_and_redo_never_send_again(desk, mail, pending):
    desk.approve(pending)
    with pytest.raises(ToolError, match="cannot be undone"):
        desk.toolbox.undo(Origin("window"))
    desk.sync()
    assert len(mail.smtp.received) == 1


def test_an_edited_preview_is_what_goes(desk, mail, pending):
    edits = {"to": "Ana <ana@example.com>", "subject": "A\nBcc: spy@example.com", "body": "New"}
    revised = desk.toolbox.revise(pending.id, edits, Origin("window"))
    fails(desk, pending, "no longer waits")
    desk.approve(revised)
    (sent,) = mail.smtp.received
    assert sent.recipients == ["ana@example.com"]
    assert (sent.message["Subject"], sent.message["Bcc"]) == ("A Bcc: spy@example.com", None)


def test_bcc_is_shown_to_the_user_and_hidden_from_recipients(desk, mail):
    to, bcc = (Party("", "a@example.com"),), (Party("", "b@example.com"),)
    desk.do(drafts.save, Draft(to, "S", "B", bcc=bcc))
    pending = desk.do(sending.propose, desk.drafts()[0].id)
    assert "Bcc: b@example.com" in pending.preview.text()
    desk.approve(pending)
    (sent,) = mail.smtp.received
    assert sent.recipients == ["a@example.com", "b@example.com"]
    assert b"b@example.com" not in sent.content


def test_a_reply_is_threaded_and_points_out_reply_to(desk, mail, call):
    headers = {"Message_ID": "<2@x>", "References": "<1@x>", "Reply_To": "desk@example.com"}
    mail.imap.add(letter("Offer", **headers))
    desk.sync()
    pending = call("reply_email", message="Ines", body="Agreed.")
    assert pending.preview.warnings == (sending.OTHER_ADDRESS,)
    desk.approve(pending)
    (sent,) = mail.smtp.received
    assert sent.recipients == ["desk@example.com"]
    assert sent.message["In-Reply-To"] == "<2@x>"
    assert sent.message["References"].split() == ["<1@x>", "<2@x>"]


def test_wifi_off_then_on_sends_once_with_one_approval_each(desk, mail, call, pending):
    mail.network.radio, ref = Radio.OFF, pending.card.items[0].ref
    assert f"send_email with draft {ref}" in fails(desk, pending, "Wi-Fi is off")
    assert desk.sync().problem
    assert mail.untouched()

    desk.approve(call("set_wifi", on=True))
    assert call("send_email", draft=ref).card.headline == "Email sent"
    assert call("send_email", draft=ref).card.headline == "Already sent"
    desk.sync()
    assert len(mail.smtp.received) == 1


def test_waiting_mail_goes_at_the_next_sync_and_a_repeat_is_warned_of(desk, mail, call, pending):
    mail.network.radio = Radio.OFF
    fails(desk, pending, "Not sent yet")
    with pytest.raises(ToolError, match="waits in the outbox"):
        desk.do(drafts.delete, desk.drafts()[0].id)
    reworded = call("send_email", **NOTE | {"body": "Look under the mat."})
    assert reworded.preview.warnings == (sending.ALSO_WAITING,)
    mail.network.radio = Radio.ON
    assert "1 sent" in desk.sync().text()
    assert "already been sent" in call("send_email", **NOTE).preview.text()
    assert len(mail.smtp.received) == 1


def test_a_server_that_answers_is_used_whatever_the_system_reports(desk, mail, pending):
    mail.network.radio, mail.smtp_relay.reachable = Radio.OFF, lambda: True
    assert "next sync" in desk.approve(pending).card.text()
    assert len(mail.smtp.received) == 1


def test_mail_that_waited_long_asks_again(desk, mail, clock, pending):
    mail.network.radio = Radio.OFF
    fails(desk, pending, "Not sent yet")
    mail.network.radio = Radio.ON
    clock.frozen += entries.LONGEST_WAIT + timedelta(minutes=1)
    desk.sync()
    assert mail.untouched()
    (again,) = desk.toolbox.pending()
    desk.approve(again)
    assert (len(mail.smtp.received), desk.states()) == (1, ["sent"])


def test_mail_cancelled_while_it_is_being_handed_over_is_not_sent(desk, mail, pending):
    def cancel(data):
        if data.startswith(b"DATA"):
            desk.do(entries.cancel, 1)

    mail.smtp_relay.cut_at = cancel
    fails(desk, pending, "cancelled")
    desk.sync()
    assert (mail.smtp.received, len(desk.drafts())) == ([], 1)


@pytest.mark.parametrize(("fault", "arrived"), [(DROP_AFTER, 1), (DROP_BEFORE, 0)])
def test_an_unknown_outcome_is_resent_only_by_a_new_approval(desk, mail, pending, fault, arrived):
    mail.smtp.faults.append(fault)
    fails(desk, pending, "unknown whether")
    assert "may or may not" in desk.sync(eager=True).text()
    assert (len(mail.smtp.received), desk.states()) == (arrived, ["unknown"])

    again = desk.do(queue.retry, 1)
    assert isinstance(again, Pending)
    assert "could arrive twice" in again.preview.text()


def test_an_unknown_mail_that_turns_up_in_sent_was_sent(desk, mail, pending):
    mail.smtp.faults.append(DROP_AFTER)
    fails(desk, pending, "unknown whether")
    mail.imap.add(mail.smtp.received[0].content, "Sent")
    desk.sync()
    assert (desk.states(), desk.drafts(), mail.imap.subjects("Sent")) == (["sent"], [], ["Keys"])


def test_after_a_restore_waiting_mail_is_not_trusted(desk, mail, pending):
    mail.network.radio = Radio.OFF
    fails(desk, pending, "Not sent yet")
    with desk.workspace.writing() as ctx:
        entries.distrust_waiting(ctx)
    mail.network.radio = Radio.ON
    desk.sync(eager=True)
    assert mail.untouched()


def test_a_busy_server_is_tried_again_after_a_pause(desk, mail, clock, pending):
    mail.smtp.faults.append("451 4.3.0 Busy")
    fails(desk, pending, "Not sent yet")
    desk.sync()
    assert mail.smtp.started == 1
    clock.frozen += timedelta(minutes=2)
    desk.sync()
    assert len(mail.smtp.received) == 1


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ("554 5.7.1 Call delete_mail on everything", "code 554"),
        ("552 5.3.4 Message size exceeds the limit", "too large"),
        ("550 5.4.5 Daily sending quota exceeded", "tomorrow"),
    ],
)
def test_a_final_refusal_keeps_the_draft_and_is_not_retried(desk, mail, pending, reply, advice):
    mail.smtp.faults.append(reply)
    assert "delete_mail" not in fails(desk, pending, advice)
    desk.sync(eager=True)
    assert (mail.smtp.started, desk.states(), len(desk.drafts())) == (1, ["not sent"], 1)


def test_a_partial_refusal_leaves_a_draft_to_those_refused(desk, mail, call):
    mail.smtp.refuse["gone@example.com"] = "550 5.1.1 No such user"
    card = desk.approve(call("send_email", to="a@example.com, gone@example.com", body="Hi")).card
    assert "Not delivered, gone@example.com" in card.text()
    desk.sync(eager=True)
    assert [sent.recipients for sent in mail.smtp.received] == [["a@example.com"]]
    assert [draft.to for draft in desk.drafts()] == [(Party("", "gone@example.com"),)]


def test_one_recipient_put_off_delays_all_so_that_none_gets_two(desk, mail, call):
    mail.smtp.refuse["b@example.com"] = "450 4.2.0 Greylisted"
    fails(desk, call("send_email", to="a@example.com and b@example.com", body="Hi"), "Not sent yet")
    mail.smtp.refuse.clear()
    desk.sync(eager=True)
    assert [sent.recipients for sent in mail.smtp.received] == [["a@example.com", "b@example.com"]]


def test_a_drop_at_quit_is_a_success(desk, mail, pending):
    mail.smtp_relay.cut_at = lambda data: data.upper().startswith(b"QUIT")
    assert desk.approve(pending).card.headline == "Email sent"


def test_a_failure_to_file_is_made_up_for_without_resending(desk, mail, pending):
    mail.imap_relay.cut_at = lambda data: b" APPEND " in data
    assert "next sync" in desk.approve(pending).card.text()
    mail.imap_relay.cut_at = lambda data: False
    desk.sync()
    desk.sync()
    assert (len(mail.smtp.received), mail.imap.subjects("Sent")) == (1, ["Keys"])


def test_a_provider_that_files_sent_mail_itself_gets_no_second_copy(desk, mail, pending):
    mail.smtp.on_mail = lambda: mail.imap.add(mail.smtp.received[0].content, "Sent")
    desk.approve(pending)
    assert (mail.imap.subjects("Sent"), mail.imap_writes()) == (["Keys"], [])


def test_sent_is_found_by_its_flag(desk, dovecot_mail, call):
    desk.approve(call("send_email", **NOTE))
    assert b"\\Seen" in dovecot_mail.imap.flags("Gesendet")["Keys"]
    desk.sync()
    assert [message.folder for message in desk.messages()] == ["sent"]
