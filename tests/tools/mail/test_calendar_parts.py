"""Mail that carries an invitation, and what only the outbox holds when its account is removed."""

from contextlib import suppress

import pytest

from deskhand_tools.accounts import removal
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import ListeningFeature, calendar_parts, drafts, sending
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.network.backend import Radio
from deskhand_tools.outbox import queue
from deskhand_tools.text.addresses import Party

CALENDAR = (
    "BEGIN:VCALENDAR\r\nMETHOD:REQUEST\r\nBEGIN:VEVENT\r\nSUMMARY:Café\r\nEND:VEVENT\r\n"
    "END:VCALENDAR\r\n"
)
INVITATION = Draft((Party("", "noor@example.com"),), "Invitation", "Come.", calendar=CALENDAR)


def listen(ctx, message, calendar):
    drafts.put(ctx, Draft(subject=message.folder, body=calendar))
    if message.folder == "sent":
        raise ToolError("That is the user's own.")


def test_a_calendar_part_goes_out_and_is_announced_once_on_arrival(desk, mail, clock):
    listening = ListeningFeature("listening", on_calendar_part=f"{__name__}:listen")
    desk.workspace.features = (*desk.workspace.features, listening)
    desk.do(sending.enqueue, INVITATION)
    (sent,) = mail.smtp.received
    (part,) = (it for it in sent.message.walk() if it.get_content_type() == "text/calendar")
    assert (part.get_param("method"), part.get_content()) == ("REQUEST", CALENDAR)

    mail.imap.add(sent.content)
    desk.sync()
    desk.sync()
    assert [draft.subject for draft in desk.drafts()] == ["inbox"]
    assert len(desk.messages()) == 2
    (arrived,) = desk.read(calendar_parts.carriers, clock.now().replace(year=2000))
    assert desk.read(calendar_parts.of, arrived.id) == (CALENDAR,)


def test_a_refused_invitation_is_proposed_again_whole(desk, mail):
    mail.smtp.faults.append("554 No")
    with pytest.raises(ToolError, match="Not sent"):
        desk.do(sending.enqueue, INVITATION)
    pending = desk.do(queue.retry, 1)
    assert "Café" in pending.preview.text()
    desk.approve(pending)
    assert b"text/calendar" in mail.smtp.received[-1].content


def test_removing_an_account_keeps_what_its_server_never_got(desk, mail, call):
    mail.imap_relay.reachable = lambda: False
    desk.approve(call("send_email", to="noor@example.com", subject="Keys", body="Under the mat."))
    mail.network.radio = Radio.OFF
    with suppress(ToolError):
        desk.do(sending.enqueue, INVITATION)
    assert desk.states() == ["waiting", "sent"]

    card = removal.remove(desk.workspace, 1)
    (kept,) = desk.messages()
    assert (kept.folder, kept.subject, kept.body) == ("sent", "Keys", "Under the mat.")
    assert (kept.unread, desk.drafts()) == (False, [INVITATION])
    assert "Kept in Sent here" in card.text()
